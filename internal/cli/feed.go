package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newFeed() *cobra.Command {
	req := &apiv1.WatchFeedRequest{}
	var after int64
	cmd := remoteCommand(&cobra.Command{
		Use:   "feed",
		Short: "Follow the changes to all runs and sessions",
		Long:  "Print a line for each change to a run or a session, until Ctrl-C. A line has the cursor, the time, the change, the session and the run.",
		Args:  argCount(0, 0),
	}, func(ctx context.Context, r *remote, _ []string) error {
		if after >= 0 {
			req.After = &after
		}
		for item, err := range r.WatchFeed(ctx, req) {
			if ctx.Err() != nil {
				return exitError{code: exitInterrupted}
			}
			if err == nil {
				err = r.printFeedItem(item)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().Int64Var(&after, "after", -1, "go on after this cursor, in place of starting now")
	cmd.Flags().StringVarP(&req.SessionId, "session", "s", "", "only this session's")
	cmd.Flags().StringVarP(&req.AgentId, "agent", "a", "", "only this agent's")
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	return cmd
}

func (r *remote) printFeedItem(item *apiv1.FeedItem) error {
	if r.json {
		return printJSON(r.out, item)
	}
	if item.GetType() != "cursor" {
		printf(r.out, "%d  %s  %-15s  %s  %s\n", item.GetCursor(), localTime(item.GetTime()), item.GetType(), printable(item.GetSessionId()), item.GetRunId())
	}
	return nil
}
