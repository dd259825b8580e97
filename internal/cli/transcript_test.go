package cli

import (
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func showAll(events ...*apiv1.RunEvent) (stdout, stderr string) {
	var out, notes strings.Builder
	view := &transcript{out: &out, notes: &notes}
	for _, event := range events {
		view.show(event)
	}
	view.flush()
	return out.String(), notes.String()
}

func TestWaitsAndMessagesAreShownAsText(t *testing.T) {
	_, stderr := showAll(
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_Waiting{Waiting: &apiv1.ModelWait{Cause: "over\x1b[2Jloaded\n(529)", WaitSeconds: 1.53, RemainingSeconds: 574.9}}},
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_MessageSent{MessageSent: &apiv1.Text{Text: "use\n\x1b]0;make"}}},
	)
	equal(t, "stderr", stderr, "! waiting 1.5s for the model, and trying for 9m35s at most: over\uFFFD[2Jloaded (529)\n< sent: use \uFFFD]0;make\n")
}

func TestARunThatGoesBackDropsTheTextThatIsHeld(t *testing.T) {
	stdout, stderr := showAll(
		runstest.Text("written. "),
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolStarted{ToolStarted: &apiv1.ToolCall{Name: "Bash"}}},
		runstest.Text("held"),
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_TextRetracted{TextRetracted: &apiv1.Text{Text: "written. held"}}},
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_Resumed{Resumed: &apiv1.RunResumed{Failure: &apiv1.Failure{Reason: "computer_lost"}}}},
		runstest.Text("anew"),
	)
	equal(t, "stdout", stdout, "written. \nanew")
	contains(t, "stderr", stderr, "lost its computer (computer_lost), and starts over")
}
