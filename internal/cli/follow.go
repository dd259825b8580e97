package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// followFlags say how run and attach show a run.
type followFlags struct {
	timing, reasoning bool
}

func (f *followFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.timing, "timing", false, "show where the run's time went")
	cmd.Flags().BoolVar(&f.reasoning, "reasoning", false, "show the agent's reasoning")
}

// follow shows a run's events from index first, and fails unless the run completes.
func (r *remote) follow(ctx context.Context, id string, first int32, flags followFlags) error {
	view := &transcript{out: r.out, notes: r.err, live: isTerminal(r.out), reasoning: flags.reasoning, warned: map[string]bool{}}
	expired := false
	for event, err := range r.Watch(ctx, id, first) {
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
	case cause != nil:
		return fmt.Errorf("run %s failed (%s): %s", id, cause.GetReason(), cause.GetMessage())
	case run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED:
		return fmt.Errorf("run %s was %s, and the session is as it was before", id, statusName(run.GetStatus()))
	case !r.json:
		summarise(view, run, flags.timing)
	}
	return nil
}

func summarise(view *transcript, run *apiv1.Run, withTiming bool) {
	for _, warning := range run.GetMetadata().GetWarnings() {
		if !view.warned[warning] {
			view.note("! %s", warning)
		}
	}
	path, usage := "cold", run.GetUsage()
	if run.GetMetadata().GetSandbox().GetResumed() {
		path = "warm"
	}
	line := fmt.Sprintf("completed in %s (%s), session %s, %d tokens in, %d out",
		run.GetEndTime().AsTime().Sub(run.GetCreateTime().AsTime()).Round(time.Millisecond), path, run.GetSessionId(),
		usage.GetInputTokens()+usage.GetCacheReadTokens()+usage.GetCacheWriteTokens(), usage.GetOutputTokens())
	if usage.GetCostUsd() > 0 {
		line += fmt.Sprintf(", $%.4f", usage.GetCostUsd())
	}
	view.note("%s", line)
	if t := run.GetMetadata().GetTiming(); withTiming {
		view.note("queue %.1f ms, computer %.1f, restore %.1f, harness %.1f, capture %.1f, publish %.1f",
			t.GetQueueMs(), t.GetComputerMs(), t.GetRestoreMs(), t.GetHarnessMs(), t.GetCaptureMs(), t.GetPublishMs())
	}
}
