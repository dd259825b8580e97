//go:build integration

package sandboxd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

// driver is all that the conformance tests know of one harness.
type driver struct {
	name, provider, shellTool string
	// transcripts is a glob for the files of conversations.
	transcripts string
	// asks is the setting under which a command that writes needs approval.
	asks string
}

var (
	claude = driver{"claude", "anthropic", "Bash", "/runtime/conversations/coder/projects/*/*.jsonl", "permission_mode: default"}
	codex  = driver{"codex", "openai", "shell", "/runtime/conversations/coder/sessions/*/*/*/*.jsonl", "approval_mode: untrusted"}
)

func eachDriver(t *testing.T, test func(*testing.T, driver)) {
	t.Parallel()
	for _, d := range []driver{claude, codex} {
		t.Run(d.name, func(t *testing.T) { test(t, d) })
	}
}

func (d driver) computer(t *testing.T, adjust ...func(*configv1.Config)) *computer {
	t.Helper()
	c := newWorld(t, adjust...).computer()
	c.configure(d, "", "")
	return c
}

// configure replaces all of the agent but its sandbox, with keys of the agent and of its harness's section.
func (c *computer) configure(d driver, agentKeys, harnessKeys string) {
	c.t.Helper()
	cfg, err := config.Parse("test.yaml", fmt.Appendf(nil, "agents: [{id: coder, harness: %s, %[1]s: {%s}, %s}]", d.name, harnessKeys, agentKeys))
	check(c.t, err)
	sandbox := c.agent.GetSandbox()
	c.agent = cfg.GetAgents()[0]
	c.agent.Sandbox = sandbox
}

// beginWith starts a turn whose request has been edited.
func (c *computer) beginWith(prompt string, edit func(*guestv1.StartTurnRequest)) error {
	c.setPhase("started")
	c.fence.Epoch++
	c.key = &guestv1.TurnKey{ExecutionId: fmt.Sprint("execution-", c.fence.Epoch), Turn: 1}
	req := c.request(prompt)
	edit(req)
	_, err := c.guests.StartTurn(c.t.Context(), req)
	return err
}

// warmAndCold saves the computer, then tests it and a new one that is restored from it.
func (c *computer) warmAndCold(test func(*computer)) {
	c.t.Helper()
	_, data := c.save()
	cold := c.cold(data)
	c.t.Log("warm")
	test(c)
	c.t.Log("cold")
	test(cold)
}

func (w *world) lastRequest() model.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

func (o outcome) calls() []*apiv1.ToolCall { return all(o, (*apiv1.RunEvent).GetToolCompleted) }

func (o outcome) warningTexts() (texts []string) {
	for _, warning := range all(o, (*apiv1.RunEvent).GetWarning) {
		texts = append(texts, warning.GetText())
	}
	return texts
}

func (o outcome) warnedOf(prefix string) bool {
	return slices.ContainsFunc(o.warningTexts(), func(text string) bool { return strings.HasPrefix(text, prefix) })
}
