package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newAttach() *cobra.Command {
	var flags followFlags
	var session string
	var first int32
	cmd := remoteCommand(&cobra.Command{
		Use:   "attach [RUN]",
		Short: "Follow a run, or replay one that has ended",
		Long: `Follow a run, or replay one that has ended. On a terminal, a line that you type
is sent to the agent. Ctrl-C leaves the run running.`,
		Args: argCount(0, 1),
	}, func(ctx context.Context, r *remote, args []string) (err error) {
		if (len(args) == 1) == (session != "") {
			return exitError{exitUsage, "name either a run or, with --session, a session"}
		}
		id := optionalArg(args, 0, "")
		if session != "" {
			id, err = r.currentRun(ctx, session)
			if err != nil {
				return err
			}
		}
		err = r.follow(ctx, id, first, flags)
		if ctx.Err() != nil {
			return exitError{exitInterrupted, fmt.Sprintf("detached from run %s, which goes on", id)}
		}
		return err
	})
	cmd.Flags().StringVarP(&session, "session", "s", "", "follow this session's current run, or replay its last")
	cmd.Flags().Int32Var(&first, "from", 0, "the index of the first event to show")
	cmd.Flags().BoolVar(&flags.reasoning, "reasoning", false, "show the agent's reasoning")
	flags.add(cmd)
	return cmd
}

// currentRun returns the id of the run at the head of a session, or of its last.
func (r *remote) currentRun(ctx context.Context, session string) (string, error) {
	oldestOpen := &apiv1.ListRunsRequest{SessionId: session, PageSize: 1, Preview: true, Statuses: openStatuses, OldestFirst: true}
	newest := &apiv1.ListRunsRequest{SessionId: session, PageSize: 1, Preview: true}
	for _, req := range []*apiv1.ListRunsRequest{oldestOpen, newest} {
		list, err := r.Runs.ListRuns(ctx, req)
		if err != nil {
			return "", err
		}
		if runs := list.GetRuns(); len(runs) > 0 {
			return runs[0].GetId(), nil
		}
	}
	return "", fmt.Errorf("session %q has no runs: start one with `turnstead run`", session)
}
