package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newLog() *cobra.Command {
	var limit int
	cmd := remoteCommand(&cobra.Command{Use: "log SESSION", Short: "List a session's checkpoints, newest first", Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			checkpoints, err := r.listCheckpoints(ctx, args[0], limit)
			if err != nil {
				return err
			}
			return r.printCheckpoints(checkpoints...)
		})
	addLimit(cmd, &limit)
	return cmd
}

func (r *remote) listCheckpoints(ctx context.Context, session string, limit int) ([]*apiv1.Checkpoint, error) {
	return collect(limit, func(size int32, token string) ([]*apiv1.Checkpoint, string, error) {
		page, err := r.Workspaces.ListCheckpoints(ctx, &apiv1.ListCheckpointsRequest{SessionId: session, PageSize: size, PageToken: token})
		return page.GetCheckpoints(), page.GetNextPageToken(), err
	})
}

func (r *remote) printCheckpoints(checkpoints ...*apiv1.Checkpoint) error {
	return printList(r, checkpoints, "CHECKPOINT\tRUN\tTIME\tSIZE\tADDED\tMADE BY", func(c *apiv1.Checkpoint) []any {
		origin := strings.ToLower(strings.TrimPrefix(c.GetOrigin().String(), "CHECKPOINT_ORIGIN_"))
		if c.GetRecoveryPoint() {
			origin += " (recovery point)"
		}
		return []any{c.GetId(), c.GetRunId(), localTime(c.GetCreateTime()), humanSize(c.GetSizeBytes()), humanSize(c.GetAddedBytes()), origin}
	})
}

func addAt(cmd *cobra.Command, at *string) {
	cmd.Flags().StringVar(at, "at", "", "the checkpoint or run; a run that has not completed means its savepoint (default the recovery point)")
	cmd.Flags().StringVar(at, "run", "", "the same as --at, under the name that diff has for it")
	cmd.MarkFlagsMutuallyExclusive("at", "run")
}
