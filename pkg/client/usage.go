package client

import (
	"cmp"
	"context"
	"iter"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// usagePageSize is the largest that the API allows. The server sums anew for each page.
const usagePageSize = 1000

// Usage yields every total of a report, through all its pages. An error is the last that it yields.
// A caller who is not an admin gets only its own usage. req may be nil.
func (c *Client) Usage(ctx context.Context, req *apiv1.GetUsageReportRequest) iter.Seq2[*apiv1.UsageTotal, error] {
	return allPages(func(token string) ([]*apiv1.UsageTotal, string, error) {
		next := proto.CloneOf(cmp.Or(req, &apiv1.GetUsageReportRequest{}))
		next.PageSize = cmp.Or(next.GetPageSize(), usagePageSize)
		next.PageToken = cmp.Or(token, next.GetPageToken())
		page, err := callPatiently(ctx, c, c.Tickets.GetUsageReport, next)
		return page.GetTotals(), page.GetNextPageToken(), err
	})
}

// Budget returns the limits on a user's spending, and what is left of each.
// An empty userID means the caller. Only an admin may name another user.
func (c *Client) Budget(ctx context.Context, userID string) (*apiv1.Budget, error) {
	return callPatiently(ctx, c, c.Tickets.GetBudget, &apiv1.GetBudgetRequest{UserId: userID})
}
