package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newSend() *cobra.Command {
	var key string
	cmd := remoteCommand(&cobra.Command{
		Use:   "send RUN MESSAGE",
		Short: "Add a message to a run that has not ended",
		Long: `Add a message to a run that has not ended. Its model gets it at its next step,
and the run does not complete without it. A MESSAGE of "-" is read from stdin.`,
		Example: `  turnstead send "$RUN_ID" "Leave the migrations alone."`,
		Args:    argCount(2, -1),
	}, func(ctx context.Context, r *remote, args []string) error {
		message, err := r.readMessage(args[1:])
		if err != nil {
			return err
		}
		run, err := r.Send(ctx, &apiv1.SendMessageRequest{RunId: args[0], Message: message, IdempotencyKey: key})
		if err != nil {
			return err
		}
		return r.printRuns([]*apiv1.Run{run})
	})
	cmd.Flags().StringVar(&key, "idempotency-key", "", "a repeat with this key adds no second message")
	return cmd
}
