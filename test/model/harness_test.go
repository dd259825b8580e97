//go:build integration

package model_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/dockertest"
)

// Each defines `turn PROMPT`, which starts a conversation, and `again PROMPT`, which resumes it.
const (
	claudeScript = `
export ANTHROPIC_BASE_URL=http://127.0.0.1:7799 ANTHROPIC_API_KEY=dummy CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
export CLAUDE_CODE_MAX_RETRIES=2 CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1
turn() { printf %s "$1" | claude -p "${@:2}" --output-format stream-json --verbose --permission-mode bypassPermissions; }
again() { turn "$1" --continue; }
tool='Write {"file_path":"/workspace/made","content":"by a tool"}'
`
	codexScript = `
export CODEX_HOME=/runtime OPENAI_API_KEY=dummy
cat >/runtime/config.toml <<END
model_provider = "scripted"
sandbox_mode = "danger-full-access"
approval_policy = "never"
features.plugins = false
analytics.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:7799/v1"
env_key = "OPENAI_API_KEY"
END
turn() { printf %s "$1" | codex exec --json --skip-git-repo-check "${@:2}" -; }
again() { turn "$1" resume --last; }
tool='exec_command {"cmd":"printf \"by a tool\" >made"}'
`
	turns = `
turn 'hello'
again '@recall'
again "@think pondering
@tool $tool
@run cat made; echo \$((6 * 7))"
turn '@status 500 1
@cut 1
@usage 1234 56
@stream 3
@say recovered'
turn '@status 400' || echo "exit $?"
`
)

func TestRealHarnesses(t *testing.T) {
	image := dockertest.Image(t)
	version, err := dockertest.Client(t).ServerVersion(t.Context())
	must(t, err)
	path := filepath.Join(t.TempDir(), "serve")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", path, "./serve")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+version.Arch)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	serve, err := os.ReadFile(path)
	must(t, err)

	for _, harness := range []struct{ name, script, answerField string }{{"claude", claudeScript, "result"}, {"codex", codexScript, "text"}} {
		t.Run(harness.name, func(t *testing.T) {
			t.Parallel()
			out := dockertest.Bash(t, image, map[string][]byte{"serve": serve, "turns": []byte(harness.script + turns)}, "serve timeout 300 bash -e /usr/local/bin/turns")
			answer := func(text string) string { return `"` + harness.answerField + `":"` + text + `"` }
			for _, want := range []string{
				answer("ok"), answer("hello"), `"pondering"`, answer("by a tool42"),
				answer(`1 2 3 \nrecovered`), `"input_tokens":1234`, `"output_tokens":56`, "scripted failure 400", "exit 1",
			} {
				if !strings.Contains(out, want) {
					t.Errorf("the output lacks %s", want)
				}
			}
			if t.Failed() {
				t.Log(out)
			}
		})
	}
}
