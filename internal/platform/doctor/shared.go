package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
)

const (
	oldestPostgres = 14
	// renewalNotice is how long before its end a certificate gets a warning.
	renewalNotice = 14 * 24 * time.Hour
)

// Subject is the installation to check.
type Subject struct {
	Config *configv1.Config
	Getenv func(string) string
	// Patience is how long something has to answer before it counts as unreachable.
	Patience time.Duration
	// Serving says that it is for `turnstead serve`, which has no database or store of its own.
	Serving bool
	// CallModels allows a request to each model's API.
	CallModels bool

	once     sync.Once
	database *postgres.Inspection
	err      error
}

// Database inspects Postgres, once. It returns nil and no error if `turnstead dev` would embed one.
func (s *Subject) Database(ctx context.Context) (*postgres.Inspection, error) {
	s.once.Do(func() {
		cfg := proto.CloneOf(s.Config)
		if variable := cfg.GetDatabaseUrlEnv(); variable != "" {
			cfg.DatabaseUrl, s.err = config.Secret(s.Getenv, "database_url_env", variable)
		}
		if s.err == nil && (cfg.GetDatabaseUrl() != "" || s.Serving) {
			ctx, cancel := context.WithTimeout(ctx, s.Patience)
			defer cancel()
			s.database, s.err = postgres.Inspect(ctx, cfg)
		}
	})
	return s.database, s.err
}

// secrets returns the values that no finding may quote.
func (s *Subject) secrets() (values []string) {
	auth := s.Config.GetAuth()
	variables := []string{
		s.Config.GetDatabaseUrlEnv(), auth.GetSecurityKeyEnv(), auth.GetJwt().GetSecretEnv(),
		"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
	}
	for _, model := range s.Config.GetModels() {
		variables = append(variables, clouds.SecretVariables(model)...)
	}
	for _, variable := range variables {
		if variable != "" {
			values = append(values, s.Getenv(variable))
		}
	}
	return append(values, s.Config.GetDatabaseUrl())
}

// Shared returns the checks of what every service needs.
func Shared(s *Subject) []Check {
	return []Check{{Name: "postgres", Run: s.checkPostgres}, {Name: "services.tls", Run: s.checkInnerTLS}, {Name: "tracing", Run: s.checkTracing}}
}

func (s *Subject) checkPostgres(ctx context.Context, r *Report) {
	db, err := s.Database(ctx)
	if r.Failed(err) {
		return
	}
	if db == nil {
		r.Skip("none is configured: `turnstead dev` embeds one, and `turnstead serve` needs database_url")
		return
	}
	switch schema := s.Config.GetDatabaseSchema(); {
	case db.Major < oldestPostgres:
		r.Fail("%s runs Postgres %d: upgrade it to %d or newer", db.Address, db.Major, oldestPostgres)
	case db.Applied == 0:
		r.Pass("Postgres %d at %s; the first service to start will set up the schema %s", db.Major, db.Address, schema)
	case db.Applied < db.Known:
		r.Warn("the schema %s is at version %d, and this build will migrate it to %d when it starts: back it up first", schema, db.Applied, db.Known)
	case db.Applied > db.Known:
		r.Pass("Postgres %d at %s; a newer build has migrated the schema %s to version %d, which this build can use", db.Major, db.Address, schema, db.Applied)
	default:
		r.Pass("Postgres %d at %s; the schema %s is current", db.Major, db.Address, schema)
	}
	if db.Pooled && s.Config.DatabasePooler == nil {
		r.Pass("it seems to be behind a pooler, so the services poll and do not LISTEN; if it is not, set database_pooler: false")
	}
	// Besides its pool, a service has one connection for renewing leases and one for hints.
	if each := int(s.Config.GetDatabaseMaxConnections()) + 2; !db.Pooled && db.MaxConnections < 5*each {
		r.Warn("Postgres allows %d connections, and each service may open %d: raise its max_connections, or lower database_max_connections", db.MaxConnections, each)
	}
}

func (s *Subject) checkInnerTLS(_ context.Context, r *Report) {
	files := s.Config.GetServices().GetTls()
	if files == nil {
		r.Skip("not set, so the inner services listen only on loopback")
		return
	}
	if _, err := rpc.Credentials(files); r.Failed(err) {
		return
	}
	if pair, err := tls.LoadX509KeyPair(files.GetCertFile(), files.GetKeyFile()); !r.Failed(err) {
		r.Lifetime(files.GetCertFile(), pair.Leaf)
	}
}

// Lifetime reports how long a certificate lasts.
func (r *Report) Lifetime(file string, certificate *x509.Certificate) {
	until := certificate.NotAfter.UTC().Format(time.DateOnly)
	switch left := time.Until(certificate.NotAfter); {
	case time.Until(certificate.NotBefore) > 0:
		r.Fail("%s is not valid before %s: correct this machine's clock, or replace the certificate", file, certificate.NotBefore.UTC().Format(time.RFC3339))
	case left <= 0:
		r.Fail("%s expired on %s: replace its files; no restart is needed", file, until)
	case left < renewalNotice:
		r.Warn("%s expires on %s: replace its files; no restart is needed", file, until)
	default:
		r.Pass("%s is valid until %s", file, until)
	}
}

func (s *Subject) checkTracing(_ context.Context, r *Report) {
	if protocol, err := telemetry.ExportProtocol(s.Getenv); !r.Failed(err) && protocol != "" {
		r.Pass("the OTEL_* variables ask for spans over %s; the collector was not called", protocol)
	}
}
