package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newFork() *cobra.Command {
	var at, agent string
	cmd := remoteCommand(&cobra.Command{
		Use: "fork SESSION [NEW_SESSION]", Short: "Start a new session from a checkpoint's files and conversation", Args: argCount(1, 2),
	}, func(ctx context.Context, r *remote, args []string) error {
		session, err := r.Workspaces.ForkSession(ctx, &apiv1.ForkSessionRequest{SessionId: args[0], CheckpointId: at, AgentId: agent, NewSessionId: optionalArg(args, 1, "")})
		if err != nil {
			return err
		} else if r.json {
			return printJSON(r.out, session)
		}
		printf(r.out, "%s\n", printable(session.GetId()))
		return nil
	})
	addAt(cmd, &at)
	cmd.Flags().StringVarP(&agent, "agent", "a", "", "give the fork this agent; one with another harness gets only the files")
	return cmd
}
