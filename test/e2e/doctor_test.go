//go:build integration

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/tlstest"
)

// examine returns the report with single spaces, and checks the exit code.
func examine(t *testing.T, code int, yaml string, env []string, flags ...string) string {
	t.Helper()
	got := turnstead(t, env, append([]string{"doctor", "--timeout", "1m", "--config", writeFile(t, "turnstead.yaml", yaml)}, flags...)...).result()
	if got.code != code || strings.Contains(got.stdout+got.stderr, launch.Key) {
		t.Errorf("want the exit code %d and no key, got %+v", code, got)
	}
	return strings.Join(strings.Fields(got.stdout), " ")
}

func TestDoctorLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude"))
	var calls atomic.Int32
	vendor := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.URL.Path != "/v1/models" || r.Header.Get("X-Api-Key") != launch.Key {
			http.Error(answer, "wrong key "+r.Header.Get("X-Api-Key"), http.StatusUnauthorized)
		}
	}))
	defer vendor.Close()
	yaml := strings.ReplaceAll(w.yaml, w.model.URL, vendor.URL)

	contains(t, "a new installation", examine(t, 0, yaml, nil), "ok postgres", "will claim it", "starts, and has claude", "ok models.anthropic")
	examine(t, 0, strings.ReplaceAll(yaml, w.store, w.store+"/not/yet"), nil, "--service", "checkpointd")
	equal(t, "calls to the vendor, containers and files", fmt.Sprint(calls.Load(), len(w.containers()), must(os.ReadDir(w.store))(t)), "0 0 []")

	w.start()
	noEngine := "DOCKER_HOST=unix://" + filepath.Join(t.TempDir(), "none.sock")
	contains(t, "one service", examine(t, 0, yaml, []string{noEngine, launch.KeyVariable + "="}, "--service", "Checkpointd"), "is this database's store")
	contains(t, "another store", examine(t, 1, strings.ReplaceAll(yaml, w.store, t.TempDir()), nil, "--service", "checkpointd"), "fail store", "checkpoints.url")
	contains(t, "a good key", examine(t, 1, yaml, []string{noEngine}, "--call-models"), "accepts the key", "fail docker", "start Docker")
	contains(t, "a bad key", examine(t, 1, yaml, []string{noEngine, launch.KeyVariable + "=x" + launch.Key}, "--call-models"), "refuses the key in "+launch.KeyVariable)
}

func TestDoctorNamesEachRemedy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fmt.Sprintf(`
auth: {security_key_env: UNSET_KEY}
gateway: {tls: {cert_file: %q, key_file: %q}}
agents:
  - {id: a, harness: claude, command_secrets: [UNSET_SECRET], sandbox: {image: "turnstead-absent:none"}}
  - {id: b, harness: codex, sandbox: {provider: agentcore, runtime_arn: "arn:aws:bedrock-agentcore:eu-west-1:123456789012:runtime/x-abcdefghij"}}
`, tlstest.Write(t, t.TempDir()).Cert, tlstest.Write(t, t.TempDir()).Key))
	nobody := launch.FreeAddress(t)
	yaml := strings.NewReplacer(w.cfg.GetDatabaseUrl(), "postgres://u:"+launch.Key+"@"+nobody+"/db", w.store, writeFile(t, "file", "")+"/store").Replace(w.yaml)
	contains(t, "the report", examine(t, 1, yaml, []string{launch.KeyVariable + "=", "OTEL_TRACES_EXPORTER=zipkin"}),
		"fail postgres cannot reach Postgres at "+nobody, "fail tracing", "fail store", "fail agentcore sandboxd has no AWS credentials",
		`fail docker the Docker engine has no image "turnstead-absent:none"`, "fail models.openai "+launch.KeyVariable+" is not set",
		"warn command_secrets", "fail auth", "UNSET_KEY", "fail gateway.tls")
	const product = "auth: {jwt: {secret_env: JWT}}\nwebhooks: [{url: 'http://127.0.0.1:9/', secret_env: UNSET_HOOK}]\nagents: [{id: a, harness: claude}]\n"
	contains(t, "a gateway for a product", examine(t, 1, product, []string{"JWT=" + strings.Repeat("k", 32)}, "--service", "gateway"),
		"warn auth auth.jwt.audience is not set", "fail webhooks", "UNSET_HOOK")
	contains(t, "a bad config", examine(t, 1, "agents: [{id: a}]\n", nil, "--json"), `{"check":"config","status":"fail"`, "harness")
	contains(t, "serve without a database", examine(t, 1, "agents: [{id: a, harness: claude}]\n", nil, "--service", "queue"), "fail postgres", "database_url")
}
