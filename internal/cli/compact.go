package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newCompact() *cobra.Command {
	var flags submitFlags
	cmd := remoteCommand(&cobra.Command{
		Use:   "compact SESSION",
		Short: "Replace a session's conversation with a summary of it",
		Long: `Have the model summarise the session's conversation, as a queued run. Later runs
send the summary in place of all that came before. The workspace stays as it is.`,
		Example: `  turnstead compact first`,
		Args:    argCount(1, 1),
	}, func(ctx context.Context, r *remote, args []string) error {
		// A run would create a session that is misspelled.
		if _, err := r.Sessions.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: args[0]}); err != nil {
			return err
		}
		flags.session = args[0]
		flags.leaveStdin = true
		return r.submit(ctx, &apiv1.CreateRunRequest{Compact: true}, flags)
	})
	cmd.Flags().StringVar(&flags.user, "user", "", "the user who owns the session")
	cmd.Flags().StringVar(&flags.input, "factory-input", "", "a JSON object for a factory")
	flags.startFlags.add(cmd)
	return cmd
}
