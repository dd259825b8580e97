//go:build integration

package sandboxd_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestLeftovers(t *testing.T) { eachDriver(t, testLeftovers) }

func testLeftovers(t *testing.T, d driver) {
	c := d.computer(t)
	quiet := func(prompt string) outcome {
		t.Helper()
		o := c.turn(prompt)
		if o.warned() != "" {
			t.Errorf("%s gave the warnings %s", prompt, o.warned())
		}
		return o
	}
	c.configure(d, "", pingServer)
	quiet("@tool mcp__Own__ping {}\n@run git init -q")
	c.configure(d, "", "")

	o := c.turn(`@run setsid bash -c 'trap "sleep 0.1; echo flushed >log; exit" TERM; sleep 901 & touch /tmp/a; wait' &>/dev/null & ` +
		`setsid bash -c 'trap "" TERM; touch .git/index.lock /tmp/b; exec sleep 902' &>/dev/null & ` +
		"until [ -e /tmp/a -a -e /tmp/b ]; do sleep 0.01; done")
	wantText(t, o.warned(), `"sleep 901"`, `"sleep 902" (killed after 3s)`, `removed "/workspace/.git/index.lock"`)
	if strings.Contains(o.warned(), "bash") {
		t.Errorf("a shell that only waited is named in %s", o.warned())
	}
	if got := quiet("@run git add log; pgrep sleep; cat log").GetContent(); got != "flushed" {
		t.Errorf("the next turn found %q", got)
	}
	if d != codex {
		return
	}
	// Codex keeps these as children of its own. Only the one that is at work is worth a word.
	const keepOpen = `@free exec await tools.exec_command({cmd: "bash", tty: true, yield_time_ms: 250}); await tools.exec_command({cmd: "sleep 903", yield_time_ms: 250})`
	if got := c.turn(keepOpen).warned(); !strings.HasSuffix(got, `ended: "sleep 903"`+"\n") {
		t.Errorf("got the warnings %s", got)
	}
	quiet("@run true")
}

func TestNoModeStopsTheNextRun(t *testing.T) { eachDriver(t, testNoModeStopsTheNextRun) }

func testNoModeStopsTheNextRun(t *testing.T, d driver) {
	c := d.computer(t)
	c.turn("@run git init -q; mkdir -p .agno .claude/rules .codex/rules .agents/skills/s; echo work | tee kept {AGENTS,CLAUDE}.md .claude/rules/a.md >.agents/skills/s/SKILL.md; " +
		"mkdir conf; touch conf/codex.toml .codex/rules/a.rules; ln -s ../conf/codex.toml .codex/config.toml; ln -s . .codex/loop; " +
		"echo {} | tee .claude/settings.json .codex/hooks.json >.mcp.json")
	c.save()
	// The shell is outside any turn, so these modes are saved as an earlier release would have saved them.
	const closeAll = "find /workspace /runtime /tmp /home/agent -depth ! -type l -exec chmod 0 {} +; chmod 500 /runtime /runtime/conversations"
	for _, settings := range []string{"", "trust_workspace: true"} {
		c.configure(d, settings, "")
		c.shell(closeAll)
		c.warmAndCold(func(c *computer) {
			check(t, c.beginWith("@run stat -c %a kept; cat .agno/uploads/r/note", func(req *guestv1.StartTurnRequest) {
				req.RunId = "r"
				req.Attachments = []*apiv1.Attachment{{Name: "note", Data: []byte("attached")}}
			}))
			if o := c.finish(); o.GetContent() != "0\nattached" {
				t.Fatalf("with %q, got %v", settings, o.TurnResult)
			}
		})
		c.shell("chmod -R u+rwX /workspace /tmp /home/agent")
	}
	c.exits(0, "chmod 0 . /runtime /home/agent")
	c.warmAndCold(func(c *computer) { c.exits(0, "ls && touch ~/file") })
}

func TestListedLoopbackIsSandboxdsHost(t *testing.T) {
	listed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "from the host") }))
	t.Cleanup(listed.Close)
	unlisted := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(unlisted.Close)
	portOf := func(server *httptest.Server) string {
		address, err := url.Parse(server.URL)
		check(t, err)
		return address.Port()
	}
	c := newWorld(t, func(cfg *configv1.Config) {
		cfg.GetAgents()[0].GetSandbox().AllowHosts = []string{"127.0.0.1:" + portOf(listed), "127.0.0.1:17422"}
	}).computer()
	const get = `exec 3<>/dev/tcp/localhost/%s && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && cat <&3`
	o := c.exits(0, fmt.Sprintf(get, portOf(listed)))
	wantText(t, o.GetContent(), "from the host")
	// The guest's own port is taken.
	wantText(t, o.warned(), "127.0.0.1:17422 of sandbox.allow_hosts cannot be reached")
	c.exits(1, fmt.Sprintf(get, portOf(unlisted)))
	c.setPhase("idle")
	if got := c.shell(fmt.Sprintf(get, portOf(listed))); strings.Contains(got, "from the host") {
		t.Errorf("the host was reached between turns: %s", got)
	}
}
