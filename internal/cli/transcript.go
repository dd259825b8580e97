package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	lineWidth   = 120
	resultLines = 4
)

// transcript shows a run's events: the agent's text on stdout, and all else on stderr.
type transcript struct {
	out, notes io.Writer
	// answer holds stdout while a workflow's steps are written to stderr in its place.
	answer    io.Writer
	reasoning bool
	// Text is shown as it comes on a terminal. Elsewhere it is held until its
	// message is finished, because a cut stream can take it back.
	live bool
	held string
	// midLine is whether stdout's last line is unfinished, and afterNote whether a note came since.
	midLine, afterNote bool
	thought            string
	warned             map[string]bool
	// stage is the last of the clone and the setup to have written anything.
	stage string
}

func (t *transcript) show(event *apiv1.RunEvent) {
	if event.GetReasoning() == nil && t.thought != "" {
		t.note("  %s", strings.TrimSpace(t.thought))
		t.thought = ""
	}
	// A member's closing message is shown when it is done.
	if event.GetDepth() > 0 && (event.GetText() != nil || event.GetTextRetracted() != nil) {
		return
	}
	// Only the last step's output is a workflow's answer, and which step is the last shows at the end.
	if event.GetStepId() != "" && !t.live && t.out != t.notes {
		t.answer = t.out
		t.out = t.notes
	}
	switch kind := event.GetKind().(type) {
	case *apiv1.RunEvent_StepStarted:
		t.note("# %s", stepName(event.GetStepId(), kind.StepStarted.GetIteration()))
	case *apiv1.RunEvent_StepCompleted:
		t.flush()
		t.showStep(kind.StepCompleted)
	case *apiv1.RunEvent_MemberStarted:
		t.note("# %s begins", event.GetAgentId())
	case *apiv1.RunEvent_MemberCompleted:
		t.note("# %s is done", event.GetAgentId())
	case *apiv1.RunEvent_Text:
		t.held += kind.Text.GetText()
		if t.live {
			t.flush()
		}
	case *apiv1.RunEvent_TextRetracted:
		t.retract(kind.TextRetracted.GetText())
		t.note("! the latest text was cut off or lost, and is taken back")
	case *apiv1.RunEvent_Reasoning:
		if t.reasoning {
			t.thought += kind.Reasoning.GetText()
		}
	case *apiv1.RunEvent_ToolStarted:
		t.flush()
		t.note("> %s: %s", oneLine(kind.ToolStarted.GetName(), lineWidth), oneLine(mainArgument(kind.ToolStarted), lineWidth))
	case *apiv1.RunEvent_ToolCompleted:
		t.showResult(kind.ToolCompleted)
	case *apiv1.RunEvent_Output:
		t.showOutput(kind.Output)
	case *apiv1.RunEvent_Preparing:
		t.showPreparing(kind.Preparing)
	case *apiv1.RunEvent_Paused:
		t.flush()
		t.endLine()
	case *apiv1.RunEvent_Warning:
		t.warned[kind.Warning.GetText()] = true
		t.note("! %s", kind.Warning.GetText())
	case *apiv1.RunEvent_Requeued:
		t.held = ""
		t.note("! back in the queue: %s", cmp.Or(kind.Requeued.GetFailure().GetMessage(), "an operator requeued it"))
	case *apiv1.RunEvent_Waiting:
		t.note("! waiting %s for the model, and trying for %s at most: %s",
			roundSeconds(kind.Waiting.GetWaitSeconds()), roundSeconds(kind.Waiting.GetRemainingSeconds()), oneLine(kind.Waiting.GetCause(), 2*lineWidth))
	case *apiv1.RunEvent_MessageSent:
		t.note("< sent: %s", oneLine(kind.MessageSent.GetText(), lineWidth))
	case *apiv1.RunEvent_Resumed:
		t.showResumed(kind.Resumed)
	case *apiv1.RunEvent_Started, *apiv1.RunEvent_Usage, *apiv1.RunEvent_Completed, *apiv1.RunEvent_Failed,
		*apiv1.RunEvent_Cancelled, *apiv1.RunEvent_Continued, *apiv1.RunEvent_StepOutput:
		// The run's result shows these, or they mean nothing to a reader.
	}
}

// retract drops text from the end of what is held. A run that goes back to its
// savepoint can take back more than that, but the rest has been written.
func (t *transcript) retract(text string) {
	if strings.HasSuffix(text, t.held) {
		t.held = ""
		return
	}
	t.held = strings.TrimSuffix(t.held, text)
}

func (t *transcript) showResumed(resumed *apiv1.RunResumed) {
	next := "starts over"
	if savepoint := resumed.GetSavepoint(); savepoint != nil {
		next = "goes on from its savepoint of " + localTime(savepoint.GetCreateTime())
	}
	t.flush()
	t.note("! the run lost its computer (%s), and %s in a new one", oneLine(resumed.GetFailure().GetReason(), lineWidth), next)
}

// roundSeconds drops the digits that mean nothing to a person who waits.
func roundSeconds(seconds float64) time.Duration {
	duration := time.Duration(seconds * float64(time.Second))
	if duration < 10*time.Second {
		return duration.Round(100 * time.Millisecond)
	}
	return duration.Round(time.Second)
}

func stepName(id string, iteration int32) string {
	if iteration > 0 {
		return fmt.Sprintf("%s (iteration %d)", id, iteration)
	}
	return id
}

func (t *transcript) showStep(step *apiv1.StepResult) {
	t.endLine()
	switch {
	case step.GetSkipped():
		t.note("# %s is skipped", stepName(step.GetStepId(), step.GetIteration()))
	case step.GetStopReason() == stopInterrupted:
		t.note("# %s was interrupted", stepName(step.GetStepId(), step.GetIteration()))
	case step.GetPushed() != nil:
		t.note("  %s", step.GetOutput())
	case step.ExitCode != nil:
		t.note("  exit code %d", step.GetExitCode())
	}
}

// showOutput passes a command's bytes as they are to a file or a pipe, and only text to a terminal.
func (t *transcript) showOutput(output *apiv1.CommandOutput) {
	stream := t.out
	text := string(output.GetData())
	if output.GetStderr() {
		stream = t.notes
	}
	if isTerminal(stream) {
		text = printable(text)
	}
	printf(stream, "%s", text)
}

func (t *transcript) showPreparing(preparing *apiv1.Preparing) {
	if preparing.GetStage() != t.stage {
		t.stage = preparing.GetStage()
		t.note("# %s", t.stage)
	}
	printf(t.notes, "%s", printable(preparing.GetText()))
}

func (t *transcript) showResult(call *apiv1.ToolCall) {
	lines := strings.Split(strings.TrimSpace(call.GetResult()), "\n")
	if call.GetIsError() {
		lines[0] = "failed: " + lines[0]
	}
	for _, line := range lines[:min(len(lines), resultLines)] {
		if line != "" {
			t.note("  %s", oneLine(line, lineWidth))
		}
	}
	if more := len(lines) - resultLines; more > 0 {
		t.note("  … %d more lines", more)
	}
}

// mainArgument picks the argument that says what a tool is doing.
func mainArgument(call *apiv1.ToolCall) string {
	var arguments map[string]any
	_ = json.Unmarshal([]byte(call.GetArguments()), &arguments)
	for _, key := range []string{"command", "file_path", "pattern", "path", "url", "query"} {
		if text, ok := arguments[key].(string); ok {
			return text
		}
	}
	return call.GetArguments()
}

func (t *transcript) flush() {
	// Redirected text may still reach a terminal, through a pager or a pipe.
	text := printable(t.held)
	if t.afterNote {
		text = strings.TrimPrefix(text, "\n")
	}
	t.held = ""
	if text != "" {
		printf(t.out, "%s", text)
		t.midLine = !strings.HasSuffix(text, "\n")
		t.afterNote = false
	}
}

func (t *transcript) endLine() {
	if t.midLine {
		printf(t.out, "\n")
		t.midLine = false
		t.afterNote = true
	}
}

func (t *transcript) note(format string, args ...any) {
	t.endLine()
	text := printable(fmt.Sprintf(format, args...))
	if isTerminal(t.notes) && os.Getenv("NO_COLOR") == "" {
		text = "\x1b[2m" + text + "\x1b[0m"
	}
	printf(t.notes, "%s\n", text)
}
