//go:build integration

package sandboxd_test

import (
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestTurnBecomesEvents(t *testing.T) {
	c := newWorld(t).computer()
	o := c.turn("@think Let me see.\n@say First, a file.\n@run echo héllo > a.txt; cat a.txt\n@run echo no >&2; exit 3\n@say Done ✓")

	if o.GetContent() != "First, a file.\n\nDone ✓" || o.GetLastMessage() != "Done ✓" {
		t.Errorf("content %q, last message %q", o.GetContent(), o.GetLastMessage())
	}
	thought := ""
	for _, piece := range all(o, (*apiv1.RunEvent).GetReasoning) {
		thought += piece.GetText()
	}
	if thought != "Let me see." {
		t.Errorf("reasoning %q", thought)
	}
	started, completed := all(o, (*apiv1.RunEvent).GetToolStarted), all(o, (*apiv1.RunEvent).GetToolCompleted)
	if len(started) != 2 || len(completed) != 2 {
		t.Fatalf("tools started %v, completed %v", started, completed)
	}
	if call := completed[0]; call.GetId() != started[0].GetId() || call.GetName() != "Bash" || call.GetResult() != "héllo" ||
		call.GetIsError() || !strings.Contains(call.GetArguments(), "cat a.txt") || !completed[1].GetIsError() {
		t.Errorf("tools completed %v", completed)
	}
	usage := all(o, (*apiv1.RunEvent).GetUsage)
	if u := o.GetUsage(); u.GetInputTokens() != 30 || u.GetOutputTokens() != 15 || u.GetCostUsd() <= 0 ||
		usage[0].GetInputTokens() != 10 || usage[len(usage)-1].GetCostUsd() != u.GetCostUsd() {
		t.Errorf("usage %v after %v", u, usage)
	}

	// A prompt is never a command, and usage starts again.
	c.save()
	c.turn("/clear")
	if o := c.turn("@recall"); !strings.Contains(o.GetContent(), "First, a file.") || o.GetUsage().GetInputTokens() != 10 {
		t.Errorf("the third turn gave %v", o.TurnResult)
	}
}
