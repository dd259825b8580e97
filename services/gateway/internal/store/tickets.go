package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

func decodeTicket(row sql.TicketListRow) (*apiv1.Ticket, error) {
	t := row.TurnsteadTicket
	submission := &storedv1.Submission{}
	outcome := &storedv1.Outcome{}
	if err := errors.Join(proto.Unmarshal(row.Submission, submission), proto.Unmarshal(row.Outcome, outcome)); err != nil {
		return nil, fmt.Errorf("decode run %s: %w", t.RunID, err)
	}
	ticket := &apiv1.Ticket{
		RunId: t.RunID.String(), SessionId: row.SessionID, AgentId: row.ComponentID, UserId: t.UserID, Status: runs.Statuses[t.Status],
		SessionSeq: t.SessionSeq, Attempt: row.Attempt, MaxAttempts: t.MaxAttempts,
		ComponentType: runs.ComponentType(submission), ComponentVersion: submission.GetScope().GetStored().GetVersion(),
		Message: submission.GetMessage(), Holder: row.Holder, Failure: outcome.GetFailure(),
		AvailableTime: timestamppb.New(t.AvailableAt), ClaimTime: runs.Timestamp(t.ClaimedAt),
		CreateTime: timestamppb.New(t.CreatedAt), UpdateTime: timestamppb.New(t.UpdatedAt), EndTime: runs.Timestamp(t.EndedAt),
	}
	if t.IdempotencyKey != nil {
		ticket.IdempotencyKey = *t.IdempotencyKey
	}
	return ticket, nil
}

// GetTicket fails with run_not_found if there is none, or retention has removed it.
func GetTicket(ctx context.Context, conn postgres.Conn, run uuid.UUID) (*apiv1.Ticket, error) {
	row, err := sql.New(conn).TicketGet(ctx, run)
	if postgres.NoRows(err) {
		return nil, failure.New(failure.RunNotFound, "there is no ticket for run %s: check the id; tickets last for queue.retention_seconds", run)
	} else if err != nil {
		return nil, err
	}
	return decodeTicket(sql.TicketListRow(row))
}

// ListTickets applies the request's filters.
func ListTickets(ctx context.Context, conn postgres.Conn, req *apiv1.ListTicketsRequest) (*apiv1.ListTicketsResponse, error) {
	sortBy, descending, err := parseOrder(req.GetOrderBy(), "create_time", "update_time")
	if err != nil {
		return nil, err
	}
	byUpdateTime := sortBy == "update_time"
	filter := sql.TicketCountParams{UserID: req.GetUserId(), Statuses: statusFilter(req.GetStatuses())}
	if len(req.GetSessionIds()) > 0 {
		filter.SessionIds = req.GetSessionIds()
	}
	response := &apiv1.ListTicketsResponse{}
	response.NextPageToken, err = listing[sql.TicketListRow]{
		identity: []any{"tickets", filter, sortBy, descending},
		query: func(q *sql.Queries, w window) ([]sql.TicketListRow, error) {
			return q.TicketList(ctx, sql.TicketListParams{
				UserID: filter.UserID, Statuses: filter.Statuses, SessionIds: filter.SessionIds, ByUpdateTime: byUpdateTime, Descending: descending,
				FirstPage: w.first, AfterTime: w.after.Time, AfterID: w.after.ID, Skip: w.skip, MaxRows: w.maxRows,
			})
		},
		cursor: func(row sql.TicketListRow) cursor {
			if byUpdateTime {
				return cursor{Time: row.TurnsteadTicket.UpdatedAt, ID: row.TurnsteadTicket.RunID}
			}
			return cursor{Time: row.TurnsteadTicket.CreatedAt, ID: row.TurnsteadTicket.RunID}
		},
		add: func(row sql.TicketListRow) (int, error) {
			ticket, err := decodeTicket(row)
			if err != nil {
				return 0, err
			}
			ticket.Message = preview(ticket.GetMessage())
			response.Tickets = append(response.Tickets, ticket)
			return proto.Size(ticket), nil
		},
	}.readPage(conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken(), Skip: req.GetSkip()})
	if err != nil {
		return nil, err
	}
	response.TotalSize, err = sql.New(conn).TicketCount(ctx, filter)
	return response, err
}

// QueueStats counts the tickets.
func QueueStats(ctx context.Context, conn postgres.Conn) (*apiv1.QueueStats, error) {
	row, err := sql.New(conn).TicketStats(ctx)
	if err != nil {
		return nil, err
	}
	stats := &apiv1.QueueStats{
		Pending: row.Pending, Running: row.Running, Paused: row.Paused, Completed: row.Completed, Cancelled: row.Cancelled, Failed: row.Failed,
	}
	if row.Pending > 0 {
		stats.OldestPendingAgeSeconds = &row.OldestPendingSeconds
	}
	return stats, nil
}
