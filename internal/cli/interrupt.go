package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newInterrupt() *cobra.Command {
	return remoteCommand(&cobra.Command{
		Use:   "interrupt RUN",
		Short: "Stop a run early, and keep its work so far",
		Long: `Stop a running or paused run, and wait for its end. Unlike a cancelled run it
completes, so the session's next run goes on from its files and conversation.`,
		Args: argCount(1, 1),
	}, func(ctx context.Context, r *remote, args []string) error {
		accepted, err := r.Interrupt(ctx, args[0])
		if err != nil {
			return err
		}
		run, err := r.awaitEnd(ctx, accepted)
		if ctx.Err() != nil {
			return exitError{exitInterrupted, fmt.Sprintf("stopped waiting for run %s, which still ends as asked", accepted.GetId())}
		}
		if err != nil {
			return err
		}
		if err := r.printRuns([]*apiv1.Run{run}); err != nil {
			return err
		}
		if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED {
			return unfinishedError(run)
		}
		if r.json {
			return nil
		}
		view := &transcript{out: r.out, notes: r.err}
		if run.GetStopReason() != stopInterrupted {
			view.note("! the run's work had already ended, and all of it is saved")
		}
		summarise(view, run, false)
		return nil
	})
}

// awaitEnd returns a run once it has ended. Wait would also return at a pause that is about to end.
func (r *remote) awaitEnd(ctx context.Context, run *apiv1.Run) (*apiv1.Run, error) {
	if run.GetEndTime() != nil {
		return run, nil
	}
	for _, err := range r.Watch(ctx, run.GetId(), run.GetEventCount()) {
		if err != nil {
			return nil, err
		}
	}
	return r.Wait(ctx, run.GetId())
}
