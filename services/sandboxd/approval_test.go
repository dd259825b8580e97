//go:build integration

package sandboxd_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// awaiting watches from after, until at least this many calls await approval or the turn ends.
func (c *computer) awaiting(after int64, count int) (calls []*apiv1.ToolCall, seq int64) {
	c.t.Helper()
	ctx, cancel := context.WithCancel(c.t.Context())
	defer cancel()
	stream, err := c.guests.WatchTurn(ctx, &guestv1.WatchTurnRequest{Fence: c.fence, Key: c.key, AfterSeq: after})
	check(c.t, err)
	for {
		batch, err := stream.Recv()
		check(c.t, err)
		after += int64(len(batch.GetEvents()))
		if batch.GetResult() != nil || len(batch.GetAwaitingApproval()) >= count {
			return batch.GetAwaitingApproval(), after
		}
	}
}

func (c *computer) decide(call *apiv1.ToolCall, approved bool, note string) {
	c.t.Helper()
	_, err := c.guests.Decide(c.t.Context(), &guestv1.DecideRequest{Fence: c.fence, Key: c.key, Decisions: []*apiv1.Decision{
		{ToolCallId: "unknown", Approved: true}, {ToolCallId: call.GetId(), Approved: approved, Note: note},
	}})
	check(c.t, err)
}

// judge takes a turn in which it approves the calls that say "yes" and denies the others, each twice over.
func (c *computer) judge(prompt string) (o outcome, asked int) {
	c.t.Helper()
	c.begin(prompt)
	for calls, seq := c.awaiting(0, 1); len(calls) > 0; calls, seq = c.awaiting(seq, 1) {
		approved := strings.Contains(calls[0].GetArguments(), "yes")
		c.decide(calls[0], approved, "not on Fridays")
		c.decide(calls[0], true, "")
		asked++
	}
	o = c.finish()
	check(c.t, o.err())
	for _, call := range o.calls() {
		if denied := strings.Contains(call.GetResult(), "not on Fridays"); denied && !call.GetIsError() {
			c.t.Errorf("a denied call completed as %v", call)
		}
	}
	return o, asked
}

func TestApprovals(t *testing.T) { eachDriver(t, testApprovals) }

func testApprovals(t *testing.T, d driver) {
	c := d.computer(t)
	c.configure(d, "", d.asks)
	c.begin("@say May I?\n@run echo first >> log\n@say Thanks.")
	calls, seq := c.awaiting(0, 1)
	if len(calls) != 1 || calls[0].GetName() != d.shellTool || !strings.Contains(calls[0].GetArguments(), "echo first") {
		t.Fatalf("awaiting %v", calls)
	}

	// A later holder comes through another sandboxd, to a computer that was frozen meanwhile.
	stale := &guestv1.Fence{Computer: c.fence.Computer, Secret: c.fence.Secret, Incarnation: c.fence.Incarnation, Epoch: c.fence.Epoch}
	c.stop()
	check(t, c.docker.ContainerPause(t.Context(), c.fence.Computer))
	c.replica = c.start(key)
	c.fence.Epoch++
	if again, _ := c.awaiting(seq, 1); len(again) != 1 || again[0].GetId() != calls[0].GetId() || c.shell("ls /workspace") != "" {
		t.Fatalf("the next watcher sees %v, and the workspace %q", again, c.shell("ls /workspace"))
	}
	_, err := c.guests.Decide(t.Context(), &guestv1.DecideRequest{Fence: stale, Key: c.key, Decisions: []*apiv1.Decision{{ToolCallId: calls[0].GetId()}}})
	wantReason(t, err, failure.LeaseLost)
	c.decide(calls[0], true, "")
	if o := c.finish(); o.GetContent() != "May I?\n\nThanks." || len(o.calls()) != 1 || o.calls()[0].GetId() != calls[0].GetId() || o.calls()[0].GetIsError() {
		t.Fatalf("the approved turn gave %v", o.events)
	}

	c.configure(d, "", d.asks+", "+pingServer)
	c.warmAndCold(func(c *computer) {
		o, asked := c.judge("@along echo yes >> log\n@along echo no >> log\n@run echo never >> log\n" +
			`@tool mcp__Own__ping {"go":"yes"}` + "\n" + `@tool mcp__Own__ping {"go":"no"}`)
		failed := slices.DeleteFunc(o.calls(), func(call *apiv1.ToolCall) bool { return !call.GetIsError() })
		if files := c.shell("cat /workspace/log /tmp/pings"); files != "first\nyes\nping" || asked != 5 || len(o.calls()) != 5 || len(failed) != 3 {
			t.Errorf("asked %d times; the tools wrote %q, and completed as %v", asked, files, o.calls())
		}
		wantText(t, string(c.lastRequest().Body), "not on Fridays")
	})
}

func TestCodexScriptWaitsForItsApproval(t *testing.T) {
	c := codex.computer(t)
	c.configure(codex, "", codex.asks)
	// Codex gives a script's first second to the model, unless it is told that a person is being asked.
	c.begin(`@free exec // @exec: {"yield_time_ms": 1000}\nconst run = cmd => tools.exec_command({cmd});` +
		`const first = run("touch a"); await new Promise(done => setTimeout(done, 2500)); await Promise.all([first, run("touch b")]); text("both")`)
	calls, _ := c.awaiting(0, 2)
	if len(calls) != 2 || len(c.model.Requests()) != 1 {
		t.Fatalf("awaiting %v after %d model calls", calls, len(c.model.Requests()))
	}
	c.decide(calls[1], true, "")
	c.decide(calls[0], true, "")
	check(t, c.finish().err())

	o, asked := c.judge(`@free apply_patch *** Begin Patch\n*** Add File: refused\n+no\n*** End Patch` + "\n" +
		`@free apply_patch *** Begin Patch\n*** Add File: patched\n+yes\n*** End Patch`)
	if files := c.shell("ls /workspace | xargs"); files != "a b patched" || asked != 2 {
		t.Errorf("asked %d times, and the workspace has %q after %v", asked, files, o.calls())
	}
}
