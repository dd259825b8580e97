package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// remote is what a command that calls a gateway works with.
type remote struct {
	*client.Client
	in       io.Reader
	out, err io.Writer
	json     bool
}

// calling makes cmd one that calls a gateway, and gives it the flags for that.
func calling(cmd *cobra.Command, run func(ctx context.Context, r *remote, args []string) error) *cobra.Command {
	var server string
	r := &remote{}
	cmd.Flags().StringVar(&server, "server", "", "the gateway's URL (default $TURNSTEAD_SERVER, or http://"+defaultListen+"); $TURNSTEAD_KEY holds the key or token")
	cmd.Flags().BoolVar(&r.json, "json", false, "print JSON, one object a line")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		server = cmp.Or(server, os.Getenv("TURNSTEAD_SERVER"), "http://"+defaultListen)
		if r.Client, err = client.New(server, client.WithToken(os.Getenv("TURNSTEAD_KEY"))); err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		r.in, r.out, r.err = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		// A wrong address should fail now, and not after the client's patience with a restart.
		switch _, err = r.Agents.GetCaller(cmd.Context(), &apiv1.GetCallerRequest{}); status.Code(err) {
		case codes.OK:
			return run(cmd.Context(), r, args)
		case codes.Unauthenticated:
			return fmt.Errorf("%s refused the token in TURNSTEAD_KEY: %s", server, status.Convert(err).Message())
		case codes.PermissionDenied:
			return err
		default:
			return fmt.Errorf("no Turnstead gateway answers at %s: start `turnstead dev`, or name another with --server", server)
		}
	}
	return cmd
}

// collect reads pages until it has limit items, or all if limit is 0.
func collect[T any](limit int, page func(size int32, token string) (items []T, next string, err error)) (all []T, err error) {
	const maxPage = 1000
	for token := ""; ; {
		size := maxPage
		if limit > 0 {
			size = min(size, limit-len(all))
		}
		var items []T
		items, token, err = page(int32(size), token)
		if all = append(all, items...); err != nil || token == "" || (limit > 0 && len(all) >= limit) {
			return all, err
		}
	}
}

func addLimit(cmd *cobra.Command, limit *int) {
	cmd.Flags().IntVarP(limit, "limit", "n", 20, "how many to show; 0 for all")
}
