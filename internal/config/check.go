package config

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
)

// The bounds of gateway.max_message_bytes and max_attachment_bytes, so that any run fits one gRPC message.
const (
	MaxMessageLimit    = 8 * MiB
	MaxAttachmentLimit = 48 * MiB
)

var (
	// A namespace is part of container and pod names.
	namespaceName = regexp.MustCompile(`^[a-z0-9]([a-z0-9_.-]{0,61}[a-z0-9])?$`)
	schemaName    = regexp.MustCompile(`^[a-z_][a-z0-9_-]{0,62}$`)
)

// checker examines a config whose defaults have been filled in, and complains to its reader.
type checker struct{ *yamlproto.Reader }

func (r checker) check(cfg *configv1.Config) {
	if !namespaceName.MatchString(cfg.Namespace) {
		r.Complain("namespace", "cannot use %q: write up to 63 letters, digits and dashes", cfg.Namespace)
	}
	r.checkDatabase(cfg)
	r.checkCheckpoints(cfg.Checkpoints)
	if store := cfg.Checkpoints.Url; store != "" && !strings.Contains(store, "://") {
		r.Complain("checkpoints.url", "%q is not a URL: write file:///absolute/path or s3://bucket/prefix", store)
	}
	for name, address := range map[string]string{
		"gateway": cfg.Services.Gateway, "queue": cfg.Services.Queue, "coordinator": cfg.Services.Coordinator,
		"sandboxd": cfg.Services.Sandboxd, "checkpointd": cfg.Services.Checkpointd,
	} {
		for one := range strings.SplitSeq(address, ",") {
			_, port, _ := net.SplitHostPort(strings.TrimSpace(one))
			if _, err := strconv.ParseUint(port, 10, 16); err != nil {
				r.Complain("services."+name, "cannot use %q: write host:port", one)
			}
		}
	}
	if tls := cfg.Services.Tls; tls != nil && (tls.CaFile == "" || tls.CertFile == "" || tls.KeyFile == "") {
		r.Complain("services.tls", "set ca_file, cert_file and key_file, which `turnstead certs` makes")
	}
	if address := cfg.GetTelemetry().GetListen(); address != "" {
		_, port, _ := net.SplitHostPort(address)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			r.Complain("telemetry.listen", `cannot use %q: write host:port, or ":9464" for every interface`, address)
		}
	}
	for name, model := range cfg.Models {
		r.checkModel(model, "models."+name)
	}
	if cfg.Queue.LeaseSeconds < 1 {
		r.Complain("queue.lease_seconds", "too short to renew reliably: write 1 or more")
	}
	if cfg.Queue.PollIntervalSeconds < 0.01 {
		r.Complain("queue.poll_interval_seconds", "too short: write 0.01 or more")
	}
	for _, provider := range providers.All {
		if provider.CheckConfig != nil {
			provider.CheckConfig(r.Reader, cfg)
		}
	}
	r.CheckVariable("secrets.key_env", cfg.Secrets.KeyEnv)
	r.checkMemory(cfg.Memory)
	r.checkBudgets(cfg)
	r.checkAuth(cfg.Auth)
	r.checkGateway(cfg.Gateway)
	r.checkWebhooks(cfg)
	r.checkPreviews(cfg.Previews)
	r.checkConsole(cfg)
	component.Check(r.Reader, cfg)
}

func (r checker) checkDatabase(cfg *configv1.Config) {
	if address := cfg.DatabaseUrl; address != "" {
		// SQLAlchemy's URLs name a Python driver, which means nothing here.
		if scheme, rest, ok := strings.Cut(address, "://"); ok && strings.HasPrefix(strings.ToLower(scheme), "postgres") {
			cfg.DatabaseUrl = "postgres://" + rest
		} else if ok || !strings.Contains(address, "=") {
			r.Complain("database_url", "not a Postgres URL: write postgres://user:password@host:5432/name, or use database_url_env")
		}
		if cfg.DatabaseUrlEnv != "" {
			r.Complain("database_url_env", "database_url is set too: keep one of the two")
		}
	}
	r.CheckVariable("database_url_env", cfg.DatabaseUrlEnv)
	if !schemaName.MatchString(cfg.DatabaseSchema) {
		r.Complain("database_schema", "cannot use %q: write up to 63 letters, digits and underscores", cfg.DatabaseSchema)
	}
	if strings.HasPrefix(cfg.DatabaseSchema, "pg_") {
		r.Complain("database_schema", "Postgres keeps names that start with pg_ for itself: choose another")
	}
	if cfg.DatabaseMaxConnections < 2 {
		r.Complain("database_max_connections", "too few: write 2 or more")
	}
	if cfg.DatabaseTimeoutSeconds < 1 {
		r.Complain("database_timeout_seconds", "too short for a busy server: write 1 or more")
	}
}

func (r checker) checkMemory(settings *configv1.Memory) {
	for service, size := range map[string]int64{
		"gateway": settings.GetGatewayBytes(), "queue": settings.GetQueueBytes(), "coordinator": settings.GetCoordinatorBytes(),
		"sandboxd": settings.GetSandboxdBytes(), "checkpointd": settings.GetCheckpointdBytes(),
	} {
		if size != 0 && size < memory.Least {
			r.Complain("memory."+service+"_bytes", "too small: write at least %s, with its unit", FormatBytes(memory.Least))
		}
	}
}

func (r checker) checkAuth(auth *configv1.Auth) {
	r.CheckVariable("auth.security_key_env", auth.GetSecurityKeyEnv())
	jwt := auth.GetJwt()
	if (jwt == nil) == (auth.GetSecurityKeyEnv() == "") && r.Written("auth") {
		r.Complain("auth", "set either security_key_env or jwt, or remove `auth` to serve loopback without it")
	}
	if jwt == nil {
		return
	}
	sources := slices.DeleteFunc([]string{jwt.SecretEnv, jwt.PublicKeyEnv, jwt.PublicKeyFile, jwt.JwksFile, jwt.JwksUrl},
		func(s string) bool { return s == "" })
	if len(sources) != 1 {
		r.Complain("auth.jwt", "set exactly one of secret_env, public_key_env, public_key_file, jwks_file and jwks_url")
	}
	r.CheckVariable("auth.jwt.secret_env", jwt.SecretEnv)
	r.CheckVariable("auth.jwt.public_key_env", jwt.PublicKeyEnv)
	if jwt.JwksUrl != "" {
		r.CheckURL("auth.jwt.jwks_url", jwt.JwksUrl)
	}
}

func (r checker) checkGateway(gateway *configv1.Gateway) {
	for i, origin := range gateway.CorsOrigins {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host || strings.Contains(origin, "*") {
			r.Complain(fmt.Sprintf("gateway.cors_origins[%d]", i), "%q is not an origin: write one such as https://app.example.com", origin)
		}
	}
	if tls := gateway.Tls; tls != nil && (tls.CertFile == "" || tls.KeyFile == "") {
		r.Complain("gateway.tls", "set both cert_file and key_file, or remove `tls` to serve plain text")
	}
	if gateway.MaxMessageBytes > MaxMessageLimit {
		r.Complain("gateway.max_message_bytes", "too large: write at most %s", FormatBytes(MaxMessageLimit))
	}
	if gateway.MaxAttachmentBytes > MaxAttachmentLimit {
		r.Complain("gateway.max_attachment_bytes", "too large: write at most %s, and push larger files to the workspace", FormatBytes(MaxAttachmentLimit))
	}
	if gateway.MaxMetadataBytes > MiB {
		r.Complain("gateway.max_metadata_bytes", "too large: write at most 1MiB")
	}
}
