//go:build integration

package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/s3test"
)

const secret = "a-dummy-secret-of-thirty-two-bytes"

// installation is the five services, each in a cgroup of its own, with no memory setting.
type installation struct {
	b       *testing.B
	config  string
	model   *model.Server
	servers map[string]*launch.Server
}

func install(b *testing.B) *installation { return installOn(b, "file://"+b.TempDir()) }

// installOn takes the URL of the store.
func installOn(b *testing.B, store string) *installation {
	in := &installation{b: b, config: filepath.Join(b.TempDir(), "turnstead.yaml"), model: model.Start(b), servers: map[string]*launch.Server{}}
	in.model.StopRecording()
	yaml := fmt.Sprintf(`
namespace: %s
database_url: %q
checkpoints: {url: %q}
auth: {jwt: {secret_env: JWT_SECRET}}
models: {anthropic: {base_url: %q, api_key_env: %s}}
sandboxes:
  default: {image: %q}
  large: {image: %[6]q, workspace_storage: disk, parked_seconds: 0, workspace_bytes: 9GiB, memory_bytes: 1GiB, runtime_bytes: 128MiB, tmp_bytes: 128MiB, home_bytes: 128MiB}
agents:
  - {id: coder, harness: claude}
  - {id: once, harness: claude, warm_computer_seconds: 0}
  - {id: large, harness: claude, warm_computer_seconds: 0, sandbox_profile: large}
services:
`, dockertest.Namespace(b), pgtest.URL(b), store, in.model.URL, launch.KeyVariable, dockertest.Image(b))
	for _, name := range stack.Services {
		yaml += fmt.Sprintf("  %s: %s\n", name, launch.FreeAddress(b))
	}
	check(b, os.WriteFile(in.config, []byte(yaml), 0o600))
	for _, name := range stack.Services {
		in.start(name)
	}
	return in
}

func (in *installation) start(name string) {
	b := in.b
	args := []string{"-c", `echo $$ > "$0" && exec "$@"`, newCgroup(b), launch.Program(b), "serve", name, "--config", in.config}
	if name == stack.Gateway {
		args = append(args, "--listen", stack.AnyPort)
	}
	server, err := launch.Start(b.Context(), "/bin/sh", append([]string{"JWT_SECRET=" + secret}, s3test.Environment...), args...)
	check(b, err)
	in.servers[name] = server
	b.Cleanup(func() {
		// A service that the kernel has killed ends with an error here.
		if err := server.Stop(); err != nil || b.Failed() {
			log := server.Log()
			b.Errorf("%s ended with %v:\n%s", name, err, log[max(0, len(log)-2000):])
		}
	})
}

// withoutCoordinator lets a backlog build up while work is done.
func (in *installation) withoutCoordinator(work func()) {
	in.servers[stack.Coordinator].Signal(syscall.SIGSTOP)
	defer in.servers[stack.Coordinator].Signal(syscall.SIGCONT)
	work()
}

// user is a tenant of the installation.
type user struct {
	*client.Client
	b     *testing.B
	url   string
	token string
}

// user returns a tenant who may run agents and use sessions, unless scopes says otherwise.
func (in *installation) user(name string, scopes ...string) user {
	if len(scopes) == 0 {
		scopes = []string{"agents:run", "agents:exec", "sessions:read", "sessions:write"}
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": name, "scopes": scopes}).SignedString([]byte(secret))
	check(in.b, err)
	url := in.servers[stack.Gateway].URL
	c, err := client.New(url, client.WithToken(token))
	check(in.b, err)
	in.b.Cleanup(func() { _ = c.Close() })
	return user{Client: c, b: in.b, url: url, token: token}
}
