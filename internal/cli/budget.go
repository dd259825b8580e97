package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/budget"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newBudget() *cobra.Command {
	var user string
	cmd := remoteCommand(&cobra.Command{Use: "budget", Short: "Show your budget, and what is left of it", Args: argCount(0, 0)},
		func(ctx context.Context, r *remote, _ []string) error {
			found, err := r.Budget(ctx, user)
			switch {
			case err != nil:
				return err
			case r.json:
				return printJSON(r.out, found)
			case len(found.GetLimits()) == 0:
				printf(r.out, "no budget applies\n")
				return nil
			}
			return printList(r, found.GetLimits(), "PERIOD\tLIMIT\tSPENT\tLEFT\tRESETS (UTC)", func(limit *apiv1.BudgetLimit) []any {
				format := func(amount float64) string { return fmt.Sprintf("%.0f tokens", amount) }
				if limit.GetUnit() == budget.Dollars {
					format = dollars
				}
				return []any{
					limit.GetPeriod(), format(limit.GetLimit()), format(limit.GetSpent()), format(limit.GetRemaining()),
					limit.GetRenewTime().AsTime().Format(time.DateTime),
				}
			})
		})
	cmd.Flags().StringVar(&user, "user", "", "this user's, for an admin")
	return cmd
}
