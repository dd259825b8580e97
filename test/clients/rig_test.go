//go:build integration

package clients

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/githttp"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/visitor"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	keyVariable = "TURNSTEAD_KEY"
	key         = "the-shared-key-of-this-test-installation"
)

// rig is an installation whose gateway is a process of its own, so that it can be killed.
type rig struct {
	t       *testing.T
	model   *model.Server
	config  string
	address string
	gateway *launch.Server
	admin   *client.Client
	// env tells a client's side where everything is.
	env map[string]string
}

func newRig(t *testing.T) *rig {
	git := githttp.Start(t)
	r := &rig{t: t, model: model.Start(t), address: launch.FreeAddress(t), config: filepath.Join(t.TempDir(), "turnstead.yaml")}
	yaml := fmt.Sprintf(`
namespace: %s
database_url: %q
checkpoints: {url: "file://%s"}
models: {anthropic: {base_url: %q, api_key_env: %s}}
auth: {security_key_env: %s}
sandboxes: {default: {image: %q}}
agents:
  - {id: coder, harness: claude, savepoint_seconds: 0.05, sandbox: {image: %[7]q, git_hosts: [%q], previews: {web: {command: %q, port: 8000}}}}
  - id: asker
    harness: claude
    sandbox: {image: %[7]q}
    claude: {permission_mode: default}
    toolkits: [ask]
    caller_tools: [{name: lookup, input_schema: {type: object, required: [key]}}]
`, dockertest.Namespace(t), pgtest.URL(t), t.TempDir(), r.model.URL, launch.KeyVariable, keyVariable, dockertest.Image(t), git.Address, visitor.FileServer)
	variables := map[string]string{launch.KeyVariable: launch.Key, keyVariable: key, secrets.DefaultKeyVariable: strings.Repeat("5a", 32)}
	others, err := stack.Start(t.Context(), must(config.Parse("rig.yaml", []byte(yaml))), pgtest.Log(t), stack.Options{
		Listen: stack.Everything(), Getenv: func(name string) string { return variables[name] },
	})
	must(0, err)
	t.Cleanup(func() { _ = others.Stop() })
	yaml += fmt.Sprintf("services: {queue: %q, checkpointd: %q, sandboxd: %q}\n", others.Address("queue"), others.Address("checkpointd"), others.Address("sandboxd"))
	must(0, os.WriteFile(r.config, []byte(yaml), 0o600))
	must(0, r.startGateway())
	t.Cleanup(func() { r.gateway.Kill() })

	r.env = map[string]string{"TURNSTEAD_SERVER": "http://" + r.address, keyVariable: key, "CONTROL": r.serveControl(), "LOSSY": r.serveLossyProxy(), "GIT_URL": git.URL}
	r.admin = must(client.New(r.address, client.WithToken(key)))
	t.Cleanup(func() { _ = r.admin.Close() })
	must(r.admin.PutSecret(t.Context(), &apiv1.PutSecretRequest{Name: "git", Value: githttp.Token, Hosts: []string{git.Origin}}))
	return r
}

func (r *rig) startGateway() error {
	gateway, err := launch.Start(r.t.Context(), launch.Program(r.t), []string{keyVariable + "=" + key},
		"serve", "gateway", "--config", r.config, "--listen", r.address, "--grpc-listen", stack.AnyPort)
	if err == nil {
		r.gateway = gateway
	}
	return err
}

// serveControl lets a client's side act on the rig at a moment of its choice.
func (r *rig) serveControl() string {
	mux := http.NewServeMux()
	mux.HandleFunc("/kill-gateway", func(http.ResponseWriter, *http.Request) {
		r.gateway.Kill()
		if err := r.startGateway(); err != nil {
			r.t.Error(err)
		}
	})
	mux.HandleFunc("/await/{hold}", func(_ http.ResponseWriter, req *http.Request) {
		select {
		case <-r.model.Held(req.PathValue("hold")):
		case <-req.Context().Done():
		}
	})
	mux.HandleFunc("/await-savepoint/{run}", func(_ http.ResponseWriter, req *http.Request) {
		pgtest.Eventually(r.t, "a savepoint has the file", func() bool {
			run, _ := r.admin.Runs.GetRun(req.Context(), &apiv1.GetRunRequest{RunId: req.PathValue("run")})
			var file strings.Builder
			_ = r.admin.ReadFile(req.Context(), &apiv1.ReadFileRequest{SessionId: run.GetSessionId(), RunId: run.GetId(), Path: "file"}, &file)
			return file.Len() > 0
		})
	})
	// Only a browser takes a preview's host for this machine, and keeps its cookie.
	mux.HandleFunc("/visit", func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.WriteString(w, visitor.New(r.t, req.FormValue("url")).Await("/index.html", ""))
	})
	mux.HandleFunc("/release/{hold}", func(_ http.ResponseWriter, req *http.Request) { r.model.Release(req.PathValue("hold")) })
	server := httptest.NewServer(mux)
	r.t.Cleanup(server.Close)
	return server.URL
}

// serveLossyProxy loses the answer to the first run that it passes on, as a load balancer may.
func (r *rig) serveLossyProxy() string {
	var hasLost atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.address})
	proxy.ModifyResponse = func(response *http.Response) error {
		path := response.Request.URL.Path
		submits := response.Request.Method == http.MethodPost && (path == "/v1/runs" || path == apiv1.RunService_CreateRun_FullMethodName)
		if submits && hasLost.CompareAndSwap(false, true) {
			return errors.New("lost on purpose")
		}
		return nil
	}
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	// Without TLS, the gateway takes HTTP/2 only for gRPC.
	http2 := &http.Transport{Protocols: &http.Protocols{}}
	http2.Protocols.SetUnencryptedHTTP2(true)
	grpcProxy := *proxy
	grpcProxy.Transport = http2
	mux := http.NewServeMux()
	mux.Handle("/v1/", proxy)
	mux.Handle("/", &grpcProxy)

	server := httptest.NewUnstartedServer(mux)
	server.Config.Protocols = &http.Protocols{}
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	r.t.Cleanup(server.Close)
	return server.URL
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
