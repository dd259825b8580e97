package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newToken() *cobra.Command {
	req := &apiv1.CreateSessionTokenRequest{}
	var lifetime time.Duration
	cmd := remoteCommand(&cobra.Command{Use: "token SESSION", Short: "Print a short-lived token that allows only one session", Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			req.SessionId = args[0]
			req.Ttl = durationpb.New(lifetime)
			token, err := r.Sessions.CreateSessionToken(ctx, req)
			if err != nil {
				return err
			} else if r.json {
				return printJSON(r.out, token)
			}
			printf(r.out, "%s\n", token.GetToken())
			return nil
		})
	cmd.Flags().BoolVar(&req.ReadOnly, "read-only", false, "let it watch and read, and change nothing")
	cmd.Flags().DurationVar(&lifetime, "expires-in", 15*time.Minute, "how long it lasts, up to 24h")
	return cmd
}
