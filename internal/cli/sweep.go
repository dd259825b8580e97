package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newSweep() *cobra.Command {
	req := &apiv1.SweepWarmRequest{}
	cmd := remoteCommand(&cobra.Command{Use: "sweep", Short: "Remove the warm computers whose time is over", Args: argCount(0, 0)},
		func(ctx context.Context, r *remote, _ []string) error {
			response, err := r.Computers.SweepWarm(ctx, req)
			if err != nil {
				return err
			}
			return printList(r, []*apiv1.SweepWarmResponse{response}, "RETIRED", func(s *apiv1.SweepWarmResponse) []any { return []any{s.GetRetired()} })
		})
	cmd.Flags().BoolVar(&req.All, "all", false, "remove every warm computer")
	return cmd
}
