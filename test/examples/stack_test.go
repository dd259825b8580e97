//go:build integration

package examples

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/giteatest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/tlstest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is one stack with the agents of every example, and the examples' programs.
type world struct {
	model    *model.Model
	gitea    *giteatest.Server
	programs string
	env      []string
}

// newWorld takes the directions that the scripted model follows for each of the examples' prompts.
func newWorld(t *testing.T, directions map[string]string) *world {
	w := &world{model: model.New(), programs: t.TempDir()}
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", w.programs, "../../examples/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build the examples: %v\n%s", err, out)
	}

	var pairs []string
	for prompt, script := range directions {
		pairs = append(pairs, prompt, strings.Trim(strconv.Quote(prompt+"\n"+script+"\n"), `"`))
	}
	direct := strings.NewReplacer(pairs...)
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(direct.Replace(string(body))))
		w.model.ServeHTTP(rw, r)
	}))
	t.Cleanup(server.Close)

	cfg, err := config.Load("../../examples/docker/turnstead.yaml", pgtest.Log(t))
	must(t, err)
	certificate := tlstest.Write(t, t.TempDir())
	w.gitea = giteatest.Start(t, certificate)
	cfg.Proxy = &configv1.Proxy{CaFile: certificate.Cert}
	cfg.GetAgents()[0].Sandbox.GitHosts = []string{w.gitea.Address}
	for _, agent := range cfg.GetAgents() {
		agent.Sandbox.Image = dockertest.Image(t)
	}
	cfg.Namespace, cfg.DatabaseUrl, cfg.Checkpoints.Url = dockertest.Namespace(t), pgtest.URL(t), "file://"+t.TempDir()
	cfg.Models["anthropic"].BaseUrl, cfg.Models["openai"].BaseUrl = server.URL, server.URL+"/v1"
	secrets := map[string]string{"ANTHROPIC_API_KEY": launch.Key, "OPENAI_API_KEY": launch.Key}
	running, err := stack.Start(t.Context(), cfg, pgtest.Log(t), stack.Options{
		Listen: stack.Everything(), Getenv: func(name string) string { return secrets[name] }, SecretsKeyFile: filepath.Join(t.TempDir(), "secrets.key"),
	})
	must(t, err)
	t.Cleanup(func() { must(t, running.Stop()) })

	w.env = append(launch.Environment(), "GIT_CONFIG_GLOBAL="+os.DevNull, "TURNSTEAD_SERVER=http://"+running.Address(stack.HTTP))
	return w
}

func (w *world) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), filepath.Join(w.programs, name), args...)
	cmd.Env = w.env
	return cmd
}

// run returns all that an example printed, and fails the test if the example fails.
func (w *world) run(t *testing.T, input, name string, args ...string) string {
	t.Helper()
	cmd := w.command(t, name, args...)
	cmd.Stdin = bytes.NewBufferString(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return string(out)
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("this lacks %q:\n%s", want, got)
		}
	}
}
