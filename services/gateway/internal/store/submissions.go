package store

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// GetSubmission reads what a run was asked to do, and in which session. It leaves out the attachments' bytes and the idempotency key.
func GetSubmission(ctx context.Context, conn postgres.Conn, id uuid.UUID) (runs.Submission, error) {
	row, err := sql.New(conn).SubmissionGet(ctx, id)
	if postgres.NoRows(err) {
		return runs.Submission{}, runs.RunNotFound(id)
	}
	if err != nil {
		return runs.Submission{}, err
	}
	body := &storedv1.Submission{}
	if err := proto.Unmarshal(row.Submission, body); err != nil {
		return runs.Submission{}, fmt.Errorf("decode the submission of run %s: %w", id, err)
	}
	return runs.Submission{RunID: id, SessionID: row.SessionID, AgentID: row.ComponentID, UserID: row.UserID, Body: body}, nil
}

// LastScope returns a submission that has only the scope of a session's last run, or nil if it has had none.
func LastScope(ctx context.Context, conn postgres.Conn, session uuid.UUID) (*storedv1.Submission, error) {
	stored, err := sql.New(conn).SubmissionGetLast(ctx, session)
	if postgres.NoRows(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	last := &storedv1.Submission{}
	if err := proto.Unmarshal(stored, last); err != nil {
		return nil, fmt.Errorf("decode the last submission of session %s: %w", session, err)
	}
	return &storedv1.Submission{Scope: last.GetScope()}, nil
}

// HasIdempotencyKey reports whether one of a user's runs holds a key. None holds the empty one.
func HasIdempotencyKey(ctx context.Context, conn postgres.Conn, userID, key string) (bool, error) {
	return sql.New(conn).TicketHasKey(ctx, sql.TicketHasKeyParams{UserID: userID, IdempotencyKey: key})
}
