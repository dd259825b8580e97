package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	ticketColumns = `t.run_id, s.id, s.component_id, t.user_id, t.status, t.session_seq, r.attempt, t.max_attempts,
		coalesce(t.idempotency_key, ''), r.submission, r.outcome,
		coalesce((SELECT b.holder FROM turnstead.bindings b WHERE b.run_id = t.run_id), ''),
		t.available_at, t.claimed_at, t.created_at, t.updated_at, t.ended_at`
	ticketTables = "turnstead.tickets t JOIN turnstead.runs r ON r.id = t.run_id JOIN turnstead.sessions s ON s.uid = t.session_uid"
)

var ticketOrders = map[string]column{
	"create_time": {"t.created_at", "timestamptz"},
	"update_time": {"t.updated_at", "timestamptz"},
}

type ticketRow struct {
	run                                       uuid.UUID
	session, agent, user, status, key, holder string
	seq, attempt, maxAttempts                 int32
	submission, outcome                       []byte
	available, created, updated               time.Time
	claimed, ended                            *time.Time
}

func (r *ticketRow) fields() []any {
	return []any{
		&r.run, &r.session, &r.agent, &r.user, &r.status, &r.seq, &r.attempt, &r.maxAttempts,
		&r.key, &r.submission, &r.outcome, &r.holder, &r.available, &r.claimed, &r.created, &r.updated, &r.ended,
	}
}

func (r *ticketRow) decode() (*apiv1.Ticket, error) {
	submission, outcome := &storedv1.Submission{}, &storedv1.Outcome{}
	if err := errors.Join(proto.Unmarshal(r.submission, submission), proto.Unmarshal(r.outcome, outcome)); err != nil {
		return nil, fmt.Errorf("decode run %s: %w", r.run, err)
	}
	return &apiv1.Ticket{
		RunId: r.run.String(), SessionId: r.session, AgentId: r.agent, UserId: r.user, Status: runs.Statuses[r.status],
		SessionSeq: r.seq, Attempt: r.attempt, MaxAttempts: r.maxAttempts, IdempotencyKey: r.key,
		ComponentType: runs.ComponentType(submission), ComponentVersion: submission.GetScope().GetStored().GetVersion(),
		Message: submission.GetMessage(), Holder: r.holder, Failure: outcome.GetFailure(),
		AvailableTime: timestamppb.New(r.available), ClaimTime: runs.Timestamp(r.claimed),
		CreateTime: timestamppb.New(r.created), UpdateTime: timestamppb.New(r.updated), EndTime: runs.Timestamp(r.ended),
	}, nil
}

// GetTicket fails with run_not_found if there is none, or retention has removed it.
func GetTicket(ctx context.Context, conn postgres.Conn, run uuid.UUID) (*apiv1.Ticket, error) {
	var row ticketRow
	err := conn.QueryRow(ctx, "SELECT "+ticketColumns+" FROM "+ticketTables+" WHERE t.run_id = $1", run).Scan(row.fields()...)
	if postgres.NoRows(err) {
		return nil, failure.New(failure.RunNotFound, "there is no ticket for run %s: check the id; tickets last for queue.retention_seconds", run)
	} else if err != nil {
		return nil, err
	}
	return row.decode()
}

// ListTickets applies the request's filters.
func ListTickets(ctx context.Context, conn postgres.Conn, req *apiv1.ListTicketsRequest) (*apiv1.ListTicketsResponse, error) {
	l := listing{columns: ticketColumns, from: ticketTables, id: column{"t.run_id", "uuid"}}
	if err := l.orderBy(req.GetOrderBy(), ticketOrders); err != nil {
		return nil, err
	}
	l.whereOwner("", req.GetUserId())
	if len(req.GetStatuses()) > 0 {
		l.where("t.status = ANY(?)", statusNames(req.GetStatuses()))
	}
	if len(req.GetSessionIds()) > 0 {
		l.where("s.id = ANY(?)", req.GetSessionIds())
	}
	var row ticketRow
	response := &apiv1.ListTicketsResponse{}
	next, err := l.page(ctx, conn, Page{Size: req.GetPageSize(), Token: req.GetPageToken(), Skip: req.GetSkip()}, row.fields(), func() (int, error) {
		ticket, err := row.decode()
		if err != nil {
			return 0, err
		}
		ticket.Message = preview(ticket.GetMessage())
		response.Tickets = append(response.Tickets, ticket)
		return proto.Size(ticket), nil
	})
	if response.NextPageToken = next; err == nil {
		response.TotalSize, err = l.count(ctx, conn)
	}
	return response, err
}

// QueueStats counts the tickets.
func QueueStats(ctx context.Context, conn postgres.Conn) (*apiv1.QueueStats, error) {
	s := &apiv1.QueueStats{}
	return s, conn.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE status = 'pending'), count(*) FILTER (WHERE status = 'running'),
		       count(*) FILTER (WHERE status = 'paused'), count(*) FILTER (WHERE status = 'completed'),
		       count(*) FILTER (WHERE status = 'cancelled'), count(*) FILTER (WHERE status = 'failed'),
		       extract(epoch FROM clock_timestamp() - min(created_at) FILTER (WHERE status = 'pending'))::float8
		FROM turnstead.tickets`,
	).Scan(&s.Pending, &s.Running, &s.Paused, &s.Completed, &s.Cancelled, &s.Failed, &s.OldestPendingAgeSeconds)
}
