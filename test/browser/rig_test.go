//go:build integration && linux

package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// patience only keeps a broken test from hanging.
const patience = 8 * time.Minute

// rig is an installation with a scripted model. Its gateway is a process of its own, so that it can be killed.
type rig struct {
	*client.Client
	t       testing.TB
	model   *model.Server
	address string
	config  string
	// database is the URL of its Postgres.
	database string
	gateway  *launch.Server
}

// variables are all that the services see.
var variables = map[string]string{launch.KeyVariable: launch.Key, "TURNSTEAD_KEY": sharedKey, secrets.DefaultKeyVariable: strings.Repeat("5a", 32)}

const sharedKey = "the-shared-key-of-this-test-installation"

// newRig takes the rest of a config, in which IMAGE stands for the sandbox image and :PORT for the gateway's port.
func newRig(t testing.TB, yaml string) *rig {
	r := newRigWithoutGateway(t, yaml)
	r.startGateway()
	return r
}

// newRigWithoutGateway leaves it to the script to start the gateway.
func newRigWithoutGateway(t testing.TB, yaml string) *rig {
	r := &rig{t: t, model: model.Start(t), address: launch.FreeAddress(t), database: pgtest.URL(t), config: filepath.Join(t.TempDir(), "turnstead.yaml")}
	_, port, _ := strings.Cut(r.address, ":")
	yaml = fmt.Sprintf(`
namespace: %s
database_url: %q
checkpoints: {url: "file://%s"}
models:
  anthropic: {base_url: %[4]s, api_key_env: %[5]s, prices: {"*": {input: 3, output: 15, cache_read: 0, cache_write: 0}}}
  openai: {base_url: %[4]s/v1, api_key_env: %[5]s, prices: {"*": {input: 2, output: 10, cache_read: 0, cache_write: 0}}}
`, dockertest.Namespace(t), r.database, t.TempDir(), r.model.URL, launch.KeyVariable) + strings.NewReplacer("IMAGE", dockertest.Image(t), ":PORT", ":"+port).Replace(yaml) + "\n"
	listen := stack.Everything()
	delete(listen, stack.Gateway)
	delete(listen, stack.HTTP)
	others := must(stack.Start(t.Context(), must(config.Parse("rig.yaml", []byte(yaml))), pgtest.Log(t), stack.Options{
		Listen: listen, Getenv: func(name string) string { return variables[name] },
	}))
	t.Cleanup(func() { _ = others.Stop() })
	yaml += fmt.Sprintf("services: {queue: %q, coordinator: %q, checkpointd: %q, sandboxd: %q}\n",
		others.Address("queue"), others.Address("coordinator"), others.Address("checkpointd"), others.Address("sandboxd"))
	must(0, os.WriteFile(r.config, []byte(yaml), 0o600))
	t.Cleanup(func() {
		if r.gateway == nil {
			return
		}
		r.gateway.Kill()
		if t.Failed() {
			t.Logf("the gateway's log:\n%s", r.gateway.Log())
		}
	})
	r.Client = must(client.New(r.address))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r *rig) startGateway() {
	r.gateway = must(launch.Start(r.t.Context(), launch.Program(r.t), []string{"TURNSTEAD_KEY=" + sharedKey},
		"serve", "gateway", "--config", r.config, "--listen", r.address, "--grpc-listen", stack.AnyPort))
}

// serveControl lets a script act on the rig at a moment of its choice.
func (r *rig) serveControl() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/release/{hold}", func(_ http.ResponseWriter, req *http.Request) { r.model.Release(req.PathValue("hold")) })
	mux.HandleFunc("/await/{hold}", func(_ http.ResponseWriter, req *http.Request) {
		select {
		case <-r.model.Held(req.PathValue("hold")):
		case <-req.Context().Done():
		}
	})
	mux.HandleFunc("/kill-gateway", func(http.ResponseWriter, *http.Request) { r.gateway.Kill() })
	mux.HandleFunc("/start-gateway", func(http.ResponseWriter, *http.Request) { r.startGateway() })
	return httptest.NewServer(mux)
}

// run fails the test unless every test of a JavaScript file passes, and returns what it has printed.
func (r *rig) run(file string, env ...string) []byte {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		r.t.Fatalf("%v: run scripts/setup.sh test", err)
	}
	control := r.serveControl()
	defer control.Close()

	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	node := exec.CommandContext(ctx, "node", "--test-reporter=spec", file)
	node.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+r.t.TempDir(), "CHROMIUM="+chromium, "TURNSTEAD_SERVER=http://"+r.address, "CONTROL="+control.URL)
	output, err := node.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", file, err, output)
	}
	return output
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
