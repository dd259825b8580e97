//go:build integration

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

const (
	askToRun    = "Run this shell command: "
	askToRecall = "Then repeat the ticket number"
)

// checkRig runs `turnstead agentcore check` with a config whose database and store do not exist.
type checkRig struct {
	*world
	tmp, config string
}

// newCheckRig takes pairs that turn the check's plain words into the scripted model's directions.
func newCheckRig(t *testing.T, agents string, directions ...string) *checkRig {
	w := &world{t: t, model: model.Start(t)}
	w.model.RequireKey(launch.Key)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(w.model.URL))(t))
	interpreter := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := strings.NewReplacer(directions...).Replace(string(body))
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
		proxy.ServeHTTP(rw, r)
	}))
	t.Cleanup(interpreter.Close)
	w.aws = agentcore.Start(t, agentcore.Options{Image: dockertest.Image(t), Reach: []string{interpreter.URL}})
	// Postgres may run as another user, who cannot enter a test's own directory.
	tmp := must(os.MkdirTemp("", "check-"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(tmp) })
	check(t, os.Chmod(tmp, 0o711))
	return &checkRig{world: w, tmp: tmp, config: writeFile(t, "turnstead.yaml", `
database_url_env: UNSET_DATABASE
checkpoints: {url: "file:///dev/null/store"}
auth: {security_key_env: UNSET_KEY}
models:
  anthropic: {base_url: "`+interpreter.URL+`", api_key_env: `+launch.KeyVariable+`}
  openai: {base_url: "`+interpreter.URL+`/v1", api_key_env: `+launch.KeyVariable+`}
`+agents)}
}

func (c *checkRig) command(args ...string) *command {
	env := []string{"TMPDIR=" + c.tmp}
	for name, value := range c.aws.Env() {
		env = append(env, name+"="+value)
	}
	return turnstead(c.t, env, append([]string{"agentcore", "check", "--config", c.config}, args...)...)
}

// ends checks how the command ended, and that it left nothing.
func (c *checkRig) ends(command *command, code, microVMs int, words ...string) {
	c.t.Helper()
	got := command.result()
	equal(c.t, "exit code", got.code, code)
	contains(c.t, "the output", got.stderr+got.stdout, words...)
	equal(c.t, "microVMs started", c.aws.Started(), microVMs)
	equal(c.t, "files left", len(must(os.ReadDir(c.tmp))(c.t)), 0)
	c.noMicroVMIsLeft()
}

func TestAgentCoreCheckPasses(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		c := newCheckRig(t, agent(harness, onAgentCore, askFirst[harness]), askToRun, "@run ", askToRecall, "@recall")
		c.ends(c.command(), 0, 2, "You pay AWS for two microVMs", "Passed")
	})
}

func TestAgentCoreCheckFailsWithTheCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		want       string
		microVMs   int
		directions []string
	}{
		{"turn 1: model_", 1, []string{askToRun, `@status 400\n`}},
		{"turn 1 saved no check.txt", 1, nil},
		{"turn 2 did not read", 2, []string{askToRun + "cat", "@run echo", askToRun, "@run ", askToRecall, "@recall"}},
		{"turn 2 did not recall", 2, []string{askToRun, "@run "}},
	} {
		t.Run(c.want, func(t *testing.T) {
			rig := newCheckRig(t, agent("claude", onAgentCore), c.directions...)
			rig.ends(rig.command(), 1, c.microVMs, c.want)
		})
	}
}

func TestAgentCoreCheckCleansUpWhenInterrupted(t *testing.T) {
	t.Parallel()
	c := newCheckRig(t, agent("claude", onAgentCore), askToRun, `@hold turn\n`)
	refusal(t, c.command("--agent", "nobody"), `no agent "nobody"`)
	keyless := c.command()
	keyless.Env = append(keyless.Env, launch.KeyVariable+"=")
	refusal(t, keyless, launch.KeyVariable)

	running := c.command()
	check(t, running.Start())
	c.arrival("turn")
	check(t, running.Process.Signal(os.Interrupt))
	c.ends(running, 130, 1, "No microVM is left")
}

func TestAgentCoreCheckReportsARefusalByAWS(t *testing.T) {
	t.Parallel()
	c := newCheckRig(t, agent("claude", onAgentCore))
	refused := c.command()
	refused.Env = append(refused.Env, "AWS_SECRET_ACCESS_KEY=wrong")
	c.ends(refused, 1, 0, "turn 1: ", "InvokeAgentRuntime", "could not stop the runtime session")
}
