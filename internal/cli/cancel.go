package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var openStatuses = []apiv1.RunStatus{apiv1.RunStatus_RUN_STATUS_PENDING, apiv1.RunStatus_RUN_STATUS_RUNNING, apiv1.RunStatus_RUN_STATUS_PAUSED}

func newCancel() *cobra.Command {
	var session string
	cmd := remoteCommand(&cobra.Command{
		Use:   "cancel [RUN...]",
		Short: "Cancel runs, queued or running",
		Long: `Cancel runs at once. The session stays as it was before each, but a run keeps its
savepoint for resume. To stop a run and go on from all of its work, use interrupt.`,
	}, func(ctx context.Context, r *remote, ids []string) error {
		if (len(ids) > 0) == (session != "") {
			return exitError{exitUsage, "name either runs or, with --session, a session"}
		}
		if session != "" {
			// The newest run is cancelled first, so that cancelling one does not start the next.
			open, err := r.listRuns(ctx, &apiv1.ListRunsRequest{SessionId: session, Statuses: openStatuses, Preview: true}, 0)
			if err != nil {
				return err
			}
			for _, run := range open {
				ids = append(ids, run.GetId())
			}
		}
		var runs []*apiv1.Run
		for _, id := range ids {
			run, err := r.Runs.CancelRun(ctx, &apiv1.CancelRunRequest{RunId: id})
			if err != nil {
				return err
			}
			runs = append(runs, run)
		}
		if err := r.printRuns(runs); err != nil {
			return err
		}
		for _, run := range runs {
			if hint := savepointHint(run); hint != "" && !r.json {
				printf(r.err, "Run %s has a savepoint. %s\n", run.GetId(), printable(hint))
			}
		}
		return nil
	})
	cmd.Flags().StringVarP(&session, "session", "s", "", "cancel every run of this session that has not ended")
	return cmd
}
