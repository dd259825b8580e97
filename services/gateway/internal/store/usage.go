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
	groups, err := ParseGrouping(req.GetGroupBy())
	if err != nil {
		return nil, err
	}
	start := optionalTime(req.GetStartTime())
	end := optionalTime(req.GetEndTime())
	identity := []any{"usage", period, req.GetUserId(), start, end}
	// A report with no groups keeps the identity that it had in earlier releases, so that their tokens stay valid.
	if groups != (Grouping{}) {
		identity = append(identity, groups)
	}
	report := &apiv1.UsageReport{}
	next, err := listing[sql.UsageTotalsRow]{
		identity: identity,
		query: func(q *sql.Queries, w window) ([]sql.UsageTotalsRow, error) {
			return q.UsageTotals(ctx, sql.UsageTotalsParams{
				Period: period, UserID: req.GetUserId(), StartTime: start, EndTime: end,
				ByModel: groups.Model, ByAgent: groups.Agent, BySession: groups.Session,
				FirstPage: w.first, AfterTime: w.after.Time, AfterUserID: w.after.TextID, MaxRows: w.maxRows,
				AfterAgentID: w.after.Group.AgentID, AfterSessionID: w.after.Group.SessionID, AfterModel: w.after.Group.Model,
			})
		},
		cursor: func(row sql.UsageTotalsRow) cursor {
			return cursor{Time: row.PeriodStart, TextID: row.UserID, Group: usageGroup{AgentID: row.AgentID, SessionID: row.SessionID, Model: row.Model}}
		},
		add: func(row sql.UsageTotalsRow) (int, error) {
			total := &apiv1.UsageTotal{UserId: row.UserID, AgentId: row.AgentID, SessionId: row.SessionID, Model: row.Model, Runs: int32(row.Runs), Usage: &apiv1.Usage{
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

// Grouping says by what a report divides each user's total.
type Grouping struct{ Model, Agent, Session bool }

// usageGroup is one total's place among those of its user and period.
type usageGroup struct{ AgentID, SessionID, Model string }

// ParseGrouping also takes several names in one entry, with commas between them, as people write them in a URL.
func ParseGrouping(entries []string) (groups Grouping, err error) {
	for name := range strings.SplitSeq(strings.Join(entries, ","), ",") {
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "model":
			groups.Model = true
		case "agent", "agent_id":
			groups.Agent = true
		case "session", "session_id":
			groups.Session = true
		case "", "user", "user_id":
			// Every report is divided by user.
		default:
			return Grouping{}, failure.Invalid("group_by", "cannot have %.40q: write model, agent or session", name)
		}
	}
	return groups, nil
}
