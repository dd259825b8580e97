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

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// patience only keeps a broken test from hanging.
const patience = 8 * time.Minute

// rig is `turnstead dev` with no auth, and a scripted model.
type rig struct {
	*client.Client
	t     *testing.T
	model *model.Server
	url   string
}

// newRig takes the rest of a config, in which IMAGE stands for the sandbox image and PORT for the gateway's port.
func newRig(t *testing.T, yaml string) *rig {
	address := launch.FreeAddress(t)
	_, port, _ := strings.Cut(address, ":")
	r := &rig{t: t, model: model.Start(t), url: "http://" + address}
	yaml = fmt.Sprintf("namespace: %s\ndatabase_url: %q\nmodels: {anthropic: {base_url: %q, api_key_env: %s}}\n", dockertest.Namespace(t), pgtest.URL(t), r.model.URL, launch.KeyVariable) +
		strings.NewReplacer("IMAGE", dockertest.Image(t), "PORT", port).Replace(yaml)
	config := filepath.Join(t.TempDir(), "turnstead.yaml")
	must(0, os.WriteFile(config, []byte(yaml), 0o600))
	server := must(launch.Start(t.Context(), launch.Program(t), nil, "dev", "--config", config, "--data-dir", t.TempDir(), "--listen", address, "--grpc-listen", stack.AnyPort))
	t.Cleanup(func() {
		if err := server.Stop(); err != nil || t.Failed() {
			t.Errorf("the server ended with %v:\n%s", err, server.Log())
		}
	})
	r.Client = must(client.New(r.url))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// run fails the test unless every test of a JavaScript file passes.
func (r *rig) run(file string, env ...string) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		r.t.Fatalf("%v: run scripts/setup.sh test", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/release/{hold}", func(_ http.ResponseWriter, req *http.Request) { r.model.Release(req.PathValue("hold")) })
	control := httptest.NewServer(mux)
	defer control.Close()

	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	node := exec.CommandContext(ctx, "node", "--test-reporter=spec", file)
	node.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+r.t.TempDir(), "CHROMIUM="+chromium, "TURNSTEAD_SERVER="+r.url, "CONTROL="+control.URL)
	if output, err := node.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", file, err, output)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
