package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// stopInterrupted is the stop reason of a run or a step that was interrupted.
const stopInterrupted = "interrupted"

// summarise shows how a completed run ended.
func summarise(view *transcript, run *apiv1.Run, withTiming bool) {
	for _, warning := range run.GetMetadata().GetWarnings() {
		if !view.warned[warning] {
			view.note("! %s", warning)
		}
	}
	path := "cold"
	if run.GetMetadata().GetSandbox().GetResumed() {
		path = "warm"
	}
	line := fmt.Sprintf("completed in %s (%s), session %s%s", timeTaken(run), path, run.GetSessionId(), describeUsage(run.GetUsage()))
	if changed := run.GetChangedFiles(); changed.GetTruncated() {
		line += fmt.Sprintf(", over %d files changed", len(changed.GetFiles()))
	} else if len(changed.GetFiles()) > 0 {
		line += fmt.Sprintf(", files changed: %d", len(changed.GetFiles()))
	}
	if run.GetStopReason() == stopInterrupted {
		view.note("! the run was interrupted, and its work so far is saved")
	} else if run.GetStopReason() != "" {
		view.note("! the run stopped at a limit (%s), and its work so far is saved", run.GetStopReason())
	}
	// A command's stderr is its own, unless a person is reading it.
	if run.GetCommand() == nil || isTerminal(view.notes) {
		view.note("%s", line)
	}
	if t := run.GetMetadata().GetTiming(); withTiming {
		view.note("queue %.1f ms, computer %.1f, restore %.1f, harness %.1f, capture %.1f, publish %.1f",
			t.GetQueueMs(), t.GetComputerMs(), t.GetRestoreMs(), t.GetHarnessMs(), t.GetCaptureMs(), t.GetPublishMs())
		if t.GetStart() != "" {
			view.note("start: %s", t.GetStart())
		}
		if t.GetPrepareMs() > 0 {
			view.note("clone and setup %.1f ms", t.GetPrepareMs())
		}
	}
}

// showCost shows what a failed or cancelled run has used, if anything.
func showCost(view *transcript, run *apiv1.Run) {
	usage := run.GetUsage()
	if tokensIn(usage) > 0 || usage.GetOutputTokens() > 0 || usage.GetCostUsd() > 0 {
		view.note("%s after %s, session %s%s", statusName(run.GetStatus()), timeTaken(run), run.GetSessionId(), describeUsage(usage))
	}
}

func timeTaken(run *apiv1.Run) time.Duration {
	return run.GetEndTime().AsTime().Sub(run.GetCreateTime().AsTime()).Round(time.Millisecond)
}

func tokensIn(usage *apiv1.Usage) int64 {
	return usage.GetInputTokens() + usage.GetCacheReadTokens() + usage.GetCacheWriteTokens()
}

// describeUsage returns the part of a summary that has the tokens, the cost and the models, each after a comma.
func describeUsage(usage *apiv1.Usage) string {
	if usage == nil {
		return ""
	}
	text := fmt.Sprintf(", %d tokens in, %d out", tokensIn(usage), usage.GetOutputTokens())
	if usage.GetCostUsd() > 0 {
		text += fmt.Sprintf(", $%.4f", usage.GetCostUsd())
	}
	if models := usage.GetModels(); len(models) > 0 {
		text += ", by " + strings.Join(models, " and ")
	}
	return text
}

// unfinishedError says why a run did not complete, and how to get at its work.
func unfinishedError(run *apiv1.Run) error {
	cause := run.GetFailure()
	commandTimedOut := run.GetCommand() != nil && cause.GetReason() == string(failure.Timeout)
	var message string
	switch {
	case commandTimedOut:
		message = cause.GetMessage()
	case cause != nil:
		message = fmt.Sprintf("run %s failed (%s): %s", run.GetId(), cause.GetReason(), cause.GetMessage())
	default:
		message = fmt.Sprintf("run %s was %s, and the session is as it was before", run.GetId(), statusName(run.GetStatus()))
	}
	if hint := savepointHint(run); hint != "" && !namesNextStep(cause.GetMessage(), run) {
		message += "\n" + hint
	}
	if commandTimedOut {
		return exitError{exitTimedOut, message}
	}
	return errors.New(message)
}

// namesNextStep reports whether a failure's message already has the command that savepointHint would give.
func namesNextStep(message string, run *apiv1.Run) bool {
	if run.GetCommand() != nil {
		return strings.Contains(message, "turnstead fork")
	}
	return strings.Contains(message, "turnstead resume")
}

// savepointHint says what can be done with the savepoint of a run that has ended. It is empty if there is none.
func savepointHint(run *apiv1.Run) string {
	if run.GetSavepoint() == nil || run.GetEndTime() == nil {
		return ""
	}
	kept := fmt.Sprintf("Its work up to %s is kept", localTime(run.GetSavepoint().GetCreateTime()))
	if run.GetCommand() == nil {
		return fmt.Sprintf("%s: `turnstead resume %s` goes on from there.", kept, run.GetId())
	}
	// A command is never run again, so it cannot be resumed.
	diff := shellScript([]string{"turnstead", "diff", run.GetSessionId(), "--run", run.GetId()})
	fork := shellScript([]string{"turnstead", "fork", run.GetSessionId(), "--run", run.GetId()})
	return fmt.Sprintf("%s: `%s` shows it, and `%s` starts a session from it.", kept, diff, fork)
}
