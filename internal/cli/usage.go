package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var (
	usagePeriods = []string{"hour", "day", "week", "month"}
	usageGroups  = map[string]func(*apiv1.UsageTotal) string{
		"agent":   (*apiv1.UsageTotal).GetAgentId,
		"session": (*apiv1.UsageTotal).GetSessionId,
		"model":   (*apiv1.UsageTotal).GetModel,
	}
)

func newUsage() *cobra.Command {
	req := &apiv1.GetUsageReportRequest{}
	var by []string
	var since, until time.Time
	cmd := remoteCommand(&cobra.Command{Use: "usage", Short: "Total your tokens and cost, or as an admin every user's", Args: argCount(0, 0)},
		func(ctx context.Context, r *remote, _ []string) error {
			if err := divideUsage(req, by); err != nil {
				return err
			}
			if !since.IsZero() {
				req.StartTime = timestamppb.New(since)
			}
			if !until.IsZero() {
				req.EndTime = timestamppb.New(until)
			}
			var totals []*apiv1.UsageTotal
			for total, err := range r.Usage(ctx, req) {
				if err != nil {
					return err
				}
				totals = append(totals, total)
			}
			return printUsage(r, totals, req.GetGroupBy())
		})
	formats := []string{time.DateOnly, time.RFC3339}
	cmd.Flags().StringVar(&req.UserId, "user", "", "only this user's")
	cmd.Flags().StringSliceVar(&by, "by", nil, "a total for each model, agent or session, and for each hour, day, week or month")
	cmd.Flags().TimeVar(&since, "since", time.Time{}, formats, "from this date (YYYY-MM-DD, UTC) or RFC 3339 time")
	cmd.Flags().TimeVar(&until, "until", time.Time{}, formats, "before this date or time")
	return cmd
}

// divideUsage sorts the words of --by into the request's period and its groups.
func divideUsage(req *apiv1.GetUsageReportRequest, by []string) error {
	for _, written := range by {
		word := strings.ToLower(strings.TrimSpace(written))
		isPeriod := slices.Contains(usagePeriods, word)
		switch {
		case word == "", word == "user", word == req.GetPeriod(), slices.Contains(req.GetGroupBy(), word):
			// The report is divided by that already.
		case usageGroups[word] != nil:
			req.GroupBy = append(req.GroupBy, word)
		case !isPeriod:
			return exitError{exitUsage, fmt.Sprintf("--by cannot have %q: write model, agent, session, hour, day, week or month", written)}
		case req.GetPeriod() != "":
			return exitError{exitUsage, fmt.Sprintf("--by has both %s and %s: keep one period", req.GetPeriod(), word)}
		default:
			req.Period = word
		}
	}
	return nil
}

func printUsage(r *remote, totals []*apiv1.UsageTotal, groups []string) error {
	columns := slices.Concat([]string{"FROM (UTC)", "USER"}, groups, []string{"RUNS", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST"})
	return printList(r, totals, strings.ToUpper(strings.Join(columns, "\t")), func(t *apiv1.UsageTotal) []any {
		from := ""
		if t.GetPeriodStartTime() != nil {
			from = t.GetPeriodStartTime().AsTime().Format(time.DateTime)
		}
		cells := []any{from, t.GetUserId()}
		for _, group := range groups {
			cells = append(cells, usageGroups[group](t))
		}
		u := t.GetUsage()
		return append(cells, t.GetRuns(), u.GetInputTokens(), u.GetOutputTokens(), u.GetCacheReadTokens(), u.GetCacheWriteTokens(), dollars(u.GetCostUsd()))
	})
}

func dollars(amount float64) string { return fmt.Sprintf("$%.4f", amount) }
