package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// followFlags say how run and attach show a run.
type followFlags struct {
	timing, reasoning bool
	// structured keeps stdout for the answer's JSON.
	structured bool
}

func (f *followFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.timing, "timing", false, "show where the run's time went")
}

// follow shows a run's events from index first, and fails unless the run completes.
func (r *remote) follow(ctx context.Context, id string, first int32, flags followFlags) error {
	view := &transcript{out: r.out, notes: r.err, live: isTerminal(r.out), reasoning: flags.reasoning, warned: map[string]bool{}}
	if flags.structured {
		view.out = r.err
	}
	questions := &asker{remote: r}
	defer questions.withdraw()
	expired := false
	for event, err := range r.Watch(ctx, id, first) {
		questions.withdraw()
		switch {
		case failure.Is(err, failure.EventsExpired):
			expired = true
		case failure.Is(err, failure.RunNotFound):
			return err
		case err != nil:
			view.flush()
			view.endLine()
			return fmt.Errorf("lost run %s (%s): it goes on, and `turnstead attach %[1]s` follows it", id, status.Convert(err).Message())
		case r.json:
			if err := printJSON(r.out, event); err != nil {
				return err
			}
		default:
			view.show(event)
			if event.GetPaused() != nil {
				questions.ask(ctx, event)
			}
		}
	}
	run, err := r.Wait(ctx, id)
	if err != nil {
		return err
	}
	if expired && !r.json {
		view.held = run.GetContent()
	}
	view.flush()
	view.endLine()

	switch cause := run.GetFailure(); {
	case run.GetCommand() != nil && cause.GetReason() == string(failure.Timeout):
		return exitError{exitTimedOut, cause.GetMessage()}
	case cause != nil:
		return fmt.Errorf("run %s failed (%s): %s", id, cause.GetReason(), cause.GetMessage())
	case run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED:
		return fmt.Errorf("run %s was %s, and the session is as it was before", id, statusName(run.GetStatus()))
	case !r.json:
		if view.answer != nil {
			view.out = view.answer
			view.held = run.GetContent()
			view.flush()
			view.endLine()
		}
		if output := run.GetStructuredOutput(); output != "" && (flags.structured || output != strings.TrimSpace(run.GetContent())) {
			printf(r.out, "%s\n", printable(output))
		}
		summarise(view, run, flags.timing)
	}
	if run.GetExitCode() != 0 {
		return exitError{code: int(run.GetExitCode())}
	}
	return nil
}

func summarise(view *transcript, run *apiv1.Run, withTiming bool) {
	for _, warning := range run.GetMetadata().GetWarnings() {
		if !view.warned[warning] {
			view.note("! %s", warning)
		}
	}
	path := "cold"
	usage := run.GetUsage()
	if run.GetMetadata().GetSandbox().GetResumed() {
		path = "warm"
	}
	line := fmt.Sprintf("completed in %s (%s), session %s",
		run.GetEndTime().AsTime().Sub(run.GetCreateTime().AsTime()).Round(time.Millisecond), path, run.GetSessionId())
	if usage != nil {
		line += fmt.Sprintf(", %d tokens in, %d out", usage.GetInputTokens()+usage.GetCacheReadTokens()+usage.GetCacheWriteTokens(), usage.GetOutputTokens())
	}
	if usage.GetCostUsd() > 0 {
		line += fmt.Sprintf(", $%.4f", usage.GetCostUsd())
	}
	if changed := run.GetChangedFiles(); changed.GetTruncated() {
		line += fmt.Sprintf(", over %d files changed", len(changed.GetFiles()))
	} else if len(changed.GetFiles()) > 0 {
		line += fmt.Sprintf(", files changed: %d", len(changed.GetFiles()))
	}
	if run.GetStopReason() != "" {
		view.note("! the run stopped at a limit (%s), and its work so far is saved", run.GetStopReason())
	}
	// A command's stderr is its own, unless a person is reading it.
	if run.GetCommand() == nil || isTerminal(view.notes) {
		view.note("%s", line)
	}
	if t := run.GetMetadata().GetTiming(); withTiming {
		view.note("queue %.1f ms, computer %.1f, restore %.1f, harness %.1f, capture %.1f, publish %.1f",
			t.GetQueueMs(), t.GetComputerMs(), t.GetRestoreMs(), t.GetHarnessMs(), t.GetCaptureMs(), t.GetPublishMs())
	}
}
