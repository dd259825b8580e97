package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// UsageReport totals what executions used, by the time at which they ended.
func UsageReport(ctx context.Context, conn postgres.Conn, req *apiv1.GetUsageReportRequest) (*apiv1.UsageReport, error) {
	period := strings.ToLower(strings.TrimSpace(req.GetPeriod()))
	if !slices.Contains([]string{"", "hour", "day", "week", "month"}, period) {
		return nil, failure.Invalid("period", "cannot be %.40q: write hour, day, week or month", req.GetPeriod())
	}
	var executions listing
	executions.from, executions.args = "turnstead.usage s", []any{period}
	executions.whereOwner("", req.GetUserId())
	if req.GetStartTime() != nil {
		executions.where("s.ended_at >= ?", req.GetStartTime().AsTime())
	}
	if req.GetEndTime() != nil {
		executions.where("s.ended_at < ?", req.GetEndTime().AsTime())
	}
	l := listing{
		columns: "total.*",
		from: `(SELECT coalesce(date_trunc(nullif($1, ''), s.ended_at, 'UTC'), 'epoch') AS period, s.user_id, count(DISTINCT s.run_id),
			sum(s.input_tokens)::bigint, sum(s.output_tokens)::bigint, sum(s.cache_read_tokens)::bigint,
			sum(s.cache_write_tokens)::bigint, sum(s.reasoning_tokens)::bigint, sum(s.cost_usd)` + executions.source() + ` GROUP BY 1, 2) AS total`,
		key: column{"total.period", "timestamptz"}, id: column{"total.user_id", "text"}, args: executions.args,
	}
	var start time.Time
	row := &apiv1.UsageTotal{Usage: &apiv1.Usage{}}
	report := &apiv1.UsageReport{}
	next, err := l.page(ctx, conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken()}, []any{
		&start, &row.UserId, &row.Runs, &row.Usage.InputTokens, &row.Usage.OutputTokens, &row.Usage.CacheReadTokens,
		&row.Usage.CacheWriteTokens, &row.Usage.ReasoningTokens, &row.Usage.CostUsd,
	}, func() (int, error) {
		total := proto.CloneOf(row)
		if period != "" {
			total.PeriodStartTime = timestamppb.New(start)
		}
		report.Totals = append(report.Totals, total)
		return proto.Size(total), nil
	})
	report.NextPageToken = next
	return report, err
}
