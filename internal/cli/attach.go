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
	cmd := calling(&cobra.Command{
		Use:   "attach [RUN]",
		Short: "Follow a run, or replay one that has ended",
		Long:  "Follow a run, or replay one that has ended. Ctrl-C leaves it running.",
		Args:  argCount(0, 1),
	}, func(ctx context.Context, r *remote, args []string) (err error) {
		if (len(args) == 1) == (session != "") {
			return exitError{2, "name either a run or, with --session, a session"}
		}
		if session != "" {
			if args, err = r.currentRun(ctx, session); err != nil {
				return err
			}
		}
		if err = r.follow(ctx, args[0], first, flags); ctx.Err() != nil {
			return exitError{exitInterrupted, fmt.Sprintf("detached from run %s, which goes on", args[0])}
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
func (r *remote) currentRun(ctx context.Context, session string) ([]string, error) {
	for _, req := range []*apiv1.ListRunsRequest{{Statuses: openStatuses, OldestFirst: true}, {}} {
		req.SessionId, req.PageSize, req.Preview = session, 1, true
		list, err := r.Runs.ListRuns(ctx, req)
		if err != nil {
			return nil, err
		}
		for _, run := range list.GetRuns() {
			return []string{run.GetId()}, nil
		}
	}
	return nil, fmt.Errorf("session %q has no runs: start one with `turnstead run`", session)
}
