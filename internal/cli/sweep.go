package cli

import (
	"context"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newSweep() *cobra.Command {
	req := &apiv1.SweepWarmRequest{}
	cmd := remoteCommand(&cobra.Command{Use: "sweep", Short: "Remove the warm computers and parked disks whose time is over", Args: argCount(0, 0)},
		func(ctx context.Context, r *remote, _ []string) error {
			response, err := r.Computers.SweepWarm(ctx, req)
			if err != nil {
				return err
			}
			header, columns := "RETIRED", []any{response.GetRetired()}
			if req.GetDisks() {
				header += "\tDISKS"
				columns = append(columns, response.GetRemovedDisks())
			}
			return printList(r, []*apiv1.SweepWarmResponse{response}, header, func(*apiv1.SweepWarmResponse) []any { return columns })
		})
	cmd.Flags().BoolVar(&req.All, "all", false, "remove every warm computer, and replace the spares")
	cmd.Flags().BoolVar(&req.Disks, "disks", false, "remove every parked disk")
	return cmd
}
