package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newRewind() *cobra.Command {
	return remoteCommand(&cobra.Command{
		Use:   "rewind SESSION CHECKPOINT_OR_RUN",
		Short: "Take a session's files and conversation back to a checkpoint",
		Long: `Take a session's files and conversation back to a checkpoint. For a run that
failed or was cancelled, that is its savepoint.`,
		Args: argCount(2, 2),
	}, func(ctx context.Context, r *remote, args []string) error {
		checkpoint, err := r.Workspaces.RewindSession(ctx, &apiv1.RewindSessionRequest{SessionId: args[0], CheckpointId: args[1]})
		if err != nil {
			return err
		}
		return r.printCheckpoints(checkpoint)
	})
}
