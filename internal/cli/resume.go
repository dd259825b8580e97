package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newResume() *cobra.Command {
	var flags startFlags
	cmd := remoteCommand(&cobra.Command{
		Use:   "resume RUN [MESSAGE]",
		Short: "Go on from the savepoint of a failed or cancelled run",
		Long: `Start a new run from the savepoint of a failed or cancelled one, and follow it as
run does. The agent is told what happened, and then gets MESSAGE if there is one.
A MESSAGE of "-" is read from stdin.`,
		Example: `  turnstead resume "$RUN_ID" "Go on, but skip the slow tests."`,
		Args:    argCount(1, -1),
	}, func(ctx context.Context, r *remote, args []string) error {
		message, err := r.readMessage(args[1:])
		if err != nil {
			return err
		}
		return r.start(ctx, flags, func(ctx context.Context) (*apiv1.Run, error) {
			return r.Resume(ctx, &apiv1.ResumeRunRequest{RunId: args[0], Message: message, IdempotencyKey: flags.key})
		})
	})
	flags.add(cmd)
	cmd.Flags().BoolVar(&flags.reasoning, "reasoning", false, "show the agent's reasoning")
	return cmd
}
