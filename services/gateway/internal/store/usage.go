package store

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// UsageReport totals what executions used, by the time at which they ended.
func UsageReport(ctx context.Context, conn postgres.Conn, req *apiv1.GetUsageReportRequest) (*apiv1.UsageReport, error) {
	period := strings.ToLower(strings.TrimSpace(req.GetPeriod()))
	if !slices.Contains([]string{"", "hour", "day", "week", "month"}, period) {
		return nil, failure.Invalid("period", "cannot be %.40q: write hour, day, week or month", req.GetPeriod())
	}
	start := optionalTime(req.GetStartTime())
	end := optionalTime(req.GetEndTime())
	report := &apiv1.UsageReport{}
	next, err := listing[sql.UsageTotalsRow]{
		identity: []any{"usage", period, req.GetUserId(), start, end},
		query: func(q *sql.Queries, w window) ([]sql.UsageTotalsRow, error) {
			return q.UsageTotals(ctx, sql.UsageTotalsParams{
				Period: period, UserID: req.GetUserId(), StartTime: start, EndTime: end,
				FirstPage: w.first, AfterTime: w.after.Time, AfterUserID: w.after.TextID, MaxRows: w.maxRows,
			})
		},
		cursor: func(row sql.UsageTotalsRow) cursor { return cursor{Time: row.PeriodStart, TextID: row.UserID} },
		add: func(row sql.UsageTotalsRow) (int, error) {
			total := &apiv1.UsageTotal{UserId: row.UserID, Runs: int32(row.Runs), Usage: &apiv1.Usage{
				InputTokens: row.InputTokens, OutputTokens: row.OutputTokens, CacheReadTokens: row.CacheReadTokens,
				CacheWriteTokens: row.CacheWriteTokens, ReasoningTokens: row.ReasoningTokens, CostUsd: row.CostUSD,
			}}
			if period != "" {
				total.PeriodStartTime = timestamppb.New(row.PeriodStart)
			}
			report.Totals = append(report.Totals, total)
			return proto.Size(total), nil
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
	report.NextPageToken = next
	return report, err
}
