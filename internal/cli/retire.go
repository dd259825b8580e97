package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newRetire() *cobra.Command {
	return remoteCommand(&cobra.Command{Use: "retire SESSION", Short: "Remove a session's warm computer, so that its next turn is cold", Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			response, err := r.Computers.RetireComputer(ctx, &apiv1.RetireComputerRequest{SessionId: args[0]})
			switch {
			case err != nil:
				return err
			case r.json:
				return printJSON(r.out, response)
			case response.GetRetired():
				printf(r.out, "The computer is retired.\n")
			default:
				printf(r.out, "The session has no computer.\n")
			}
			return nil
		})
}
