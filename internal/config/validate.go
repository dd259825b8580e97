package config

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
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
	variableName  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

func (r *reader) validate(cfg *configv1.Config) {
	if !namespaceName.MatchString(cfg.Namespace) {
		r.complain("namespace", "cannot use %q: write up to 63 letters, digits and dashes", cfg.Namespace)
	}
	r.validateDatabase(cfg)
	r.validateLimits(cfg.Checkpoints)
	r.validateStorage(cfg.Checkpoints)
	if store := cfg.Checkpoints.Url; store != "" && !strings.Contains(store, "://") {
		r.complain("checkpoints.url", "%q is not a URL: write file:///absolute/path or s3://bucket/prefix", store)
	}
	for name, address := range map[string]string{
		"gateway": cfg.Services.Gateway, "queue": cfg.Services.Queue, "coordinator": cfg.Services.Coordinator,
		"sandboxd": cfg.Services.Sandboxd, "checkpointd": cfg.Services.Checkpointd,
	} {
		for one := range strings.SplitSeq(address, ",") {
			_, port, _ := net.SplitHostPort(strings.TrimSpace(one))
			if _, err := strconv.ParseUint(port, 10, 16); err != nil {
				r.complain("services."+name, "cannot use %q: write host:port", one)
			}
		}
	}
	if tls := cfg.Services.Tls; tls != nil && (tls.CaFile == "" || tls.CertFile == "" || tls.KeyFile == "") {
		r.complain("services.tls", "set ca_file, cert_file and key_file, which `turnstead certs` makes")
	}
	if address := cfg.GetTelemetry().GetListen(); address != "" {
		_, port, _ := net.SplitHostPort(address)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			r.complain("telemetry.listen", `cannot use %q: write host:port, or ":9464" for every interface`, address)
		}
	}
	for name, model := range cfg.Models {
		r.httpURL("models."+name+".base_url", model.BaseUrl)
		if model.ApiKeyEnv == "" {
			r.complain("models."+name+".api_key_env", "missing: name the variable that holds the key")
		}
		r.variable("models."+name+".api_key_env", model.ApiKeyEnv)
		if model.Auth != "" {
			r.oneOf("models."+name+".auth", model.Auth, []string{"header", "bearer"})
		}
	}
	if cfg.Queue.LeaseSeconds < 1 {
		r.complain("queue.lease_seconds", "too short to renew reliably: write 1 or more")
	}
	if cfg.Queue.PollIntervalSeconds < 0.01 {
		r.complain("queue.poll_interval_seconds", "too short: write 0.01 or more")
	}
	r.validateKubernetes(cfg.Kubernetes)
	r.validateAuth(cfg.Auth)
	r.validateGateway(cfg.Gateway)
	r.validateComponents(cfg)
}

func (r *reader) validateDatabase(cfg *configv1.Config) {
	if address := cfg.DatabaseUrl; address != "" {
		// SQLAlchemy's URLs name a Python driver, which means nothing here.
		if scheme, rest, ok := strings.Cut(address, "://"); ok && strings.HasPrefix(strings.ToLower(scheme), "postgres") {
			cfg.DatabaseUrl = "postgres://" + rest
		} else if ok || !strings.Contains(address, "=") {
			r.complain("database_url", "not a Postgres URL: write postgres://user:password@host:5432/name, or use database_url_env")
		}
		if cfg.DatabaseUrlEnv != "" {
			r.complain("database_url_env", "database_url is set too: keep one of the two")
		}
	}
	r.variable("database_url_env", cfg.DatabaseUrlEnv)
	if !schemaName.MatchString(cfg.DatabaseSchema) {
		r.complain("database_schema", "cannot use %q: write up to 63 letters, digits and underscores", cfg.DatabaseSchema)
	}
	if strings.HasPrefix(cfg.DatabaseSchema, "pg_") {
		r.complain("database_schema", "Postgres keeps names that start with pg_ for itself: choose another")
	}
	if cfg.DatabaseMaxConnections < 2 {
		r.complain("database_max_connections", "too few: write 2 or more")
	}
}

func (r *reader) validateAuth(auth *configv1.Auth) {
	r.variable("auth.security_key_env", auth.GetSecurityKeyEnv())
	jwt := auth.GetJwt()
	_, written := r.lines["auth"]
	if (jwt == nil) == (auth.GetSecurityKeyEnv() == "") && written {
		r.complain("auth", "set either security_key_env or jwt, or remove `auth` to serve loopback without it")
	}
	if jwt == nil {
		return
	}
	sources := slices.DeleteFunc([]string{jwt.SecretEnv, jwt.PublicKeyEnv, jwt.PublicKeyFile, jwt.JwksFile, jwt.JwksUrl},
		func(s string) bool { return s == "" })
	if len(sources) != 1 {
		r.complain("auth.jwt", "set exactly one of secret_env, public_key_env, public_key_file, jwks_file and jwks_url")
	}
	r.variable("auth.jwt.secret_env", jwt.SecretEnv)
	r.variable("auth.jwt.public_key_env", jwt.PublicKeyEnv)
	if jwt.JwksUrl != "" {
		r.httpURL("auth.jwt.jwks_url", jwt.JwksUrl)
	}
}

func (r *reader) validateGateway(gateway *configv1.Gateway) {
	for i, origin := range gateway.CorsOrigins {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host || strings.Contains(origin, "*") {
			r.complain(fmt.Sprintf("gateway.cors_origins[%d]", i), "%q is not an origin: write one such as https://app.example.com", origin)
		}
	}
	if tls := gateway.Tls; tls != nil && (tls.CertFile == "" || tls.KeyFile == "") {
		r.complain("gateway.tls", "set both cert_file and key_file, or remove `tls` to serve plain text")
	}
	if gateway.MaxMessageBytes > MaxMessageLimit {
		r.complain("gateway.max_message_bytes", "too large: write at most %s", FormatBytes(MaxMessageLimit))
	}
	if gateway.MaxAttachmentBytes > MaxAttachmentLimit {
		r.complain("gateway.max_attachment_bytes", "too large: write at most %s, and push larger files to the workspace", FormatBytes(MaxAttachmentLimit))
	}
	if gateway.MaxMetadataBytes > MiB {
		r.complain("gateway.max_metadata_bytes", "too large: write at most 1MiB")
	}
}

func (r *reader) oneOf(path, value string, choices []string) bool {
	switch {
	case slices.Contains(choices, value):
		return true
	case value == "":
		r.complain(path, "missing: write %s", strings.Join(choices, " or "))
	default:
		r.complain(path, "cannot use %q: write %s", value, strings.Join(choices, " or "))
	}
	return false
}

func (r *reader) httpURL(path, value string) {
	if u, err := url.Parse(value); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		r.complain(path, "not a URL: write one that starts with https:// or http://")
	}
}

// variable never repeats the value, which may be a key pasted in by mistake.
func (r *reader) variable(path, name string) {
	if name != "" && !variableName.MatchString(name) {
		r.complain(path, "write the name of an environment variable, such as MY_KEY, with no $ and not its value")
	}
}
