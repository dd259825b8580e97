package postgres

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres/sql"
	"github.com/turnstead/turnstead/internal/telemetry"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Submission is a request to run.
type Submission struct {
	// RunID is the caller's choice, so that it can repeat the call.
	RunID uuid.UUID
	// SessionID is empty for a new session.
	SessionID, AgentID, UserID, IdempotencyKey string
	Body                                       *storedv1.Submission
	// AttachmentData holds the bytes of Body's attachments, in their order.
	AttachmentData [][]byte
}

// generatedSessionID derives from the run's id, so that a repeat finds the same session.
func generatedSessionID(run uuid.UUID) string { return uuid.NewSHA1(run, []byte("session")).String() }

// Enqueue commits a run at the back of its session, or returns the run that it
// repeats. The run goes on in ctx's trace.
func (db *DB) Enqueue(ctx context.Context, s Submission) (run *apiv1.Run, err error) {
	if s.Body != nil {
		s.Body.TraceContext = telemetry.Save(ctx)
	}
	body, err := proto.Marshal(s.Body)
	if err != nil {
		return nil, err
	}
	maxAttempts := db.queue.GetMaxAttempts()
	if s.Body.GetCommand() != nil {
		// It may have had effects outside its sandbox, which it must not have twice.
		maxAttempts = 1
	}
	sessionID := cmp.Or(s.SessionID, generatedSessionID(s.RunID))
	var created sql.RunCreateRow
	var head *uuid.UUID
	err = db.Tx(ctx, "enqueue", func(tx *Tx) (err error) {
		tx.checkSchema()
		var key *string
		if s.IdempotencyKey != "" {
			key = &s.IdempotencyKey
			if run, err = tx.repeatOf(ctx, s); run != nil || err != nil {
				return err
			}
		}
		session, err := tx.EnterSession(ctx, NewSession{ID: sessionID, AgentID: s.AgentID, ComponentType: ComponentType(s.Body), UserID: s.UserID})
		if err != nil {
			return err
		}
		// It is loaded first, so that it is older than the survey.
		counted := db.depth.Load()
		survey, err := tx.q.TicketSurvey(ctx, sql.TicketSurveyParams{RunID: s.RunID, SessionUID: session})
		if err != nil {
			return err
		}
		if survey.Repeated {
			run, err = GetRun(ctx, tx, s.RunID)
			return err
		}
		if err := db.admit(ctx, tx, s.UserID, counted.provesRoom(survey.Finished, db.queue.GetMaxQueueDepth())); err != nil {
			return err
		}
		head = survey.Head
		tx.ask(func(q *sql.Queries) (err error) {
			created, err = q.RunCreate(ctx, sql.RunCreateParams{
				ID: s.RunID, SessionUID: session, Name: nameFrom(s.Body.GetMessage()), Submission: body,
				UserID: s.UserID, Ready: head == nil, MaxAttempts: maxAttempts, IdempotencyKey: key,
			})
			return err
		})
		for i, data := range s.AttachmentData {
			if err := tx.later.AttachmentCreate(ctx, sql.AttachmentCreateParams{RunID: s.RunID, Position: int32(i), Data: data}); err != nil {
				return err
			}
		}
		tx.count(telemetry.RunsAccepted.Inc)
		// A claim may have passed over a ready head while this transaction held its session.
		if head == nil || survey.HeadReady {
			tx.Hint(TicketReady)
		}
		return nil
	})
	if err != nil || run != nil {
		return run, err
	}
	row := sql.TurnsteadRun{ID: s.RunID, Status: pending, Submission: body, SessionSeq: created.SessionSeq, CreatedAt: created.CreatedAt}
	if run, err = DecodeRun(row, sessionID, s.AgentID, s.UserID); err == nil && head != nil {
		run.WaitingOn = head.String()
	}
	return run, err
}

// repeatOf returns the run that has s's idempotency key, or nil. It holds the
// key until the transaction ends, so racing requests find the first one's run.
func (tx *Tx) repeatOf(ctx context.Context, s Submission) (*apiv1.Run, error) {
	if err := tx.later.InstallationLock(ctx, "key "+s.UserID+" "+s.IdempotencyKey); err != nil {
		return nil, err
	}
	id, err := tx.q.TicketByKey(ctx, sql.TicketByKeyParams{UserID: s.UserID, IdempotencyKey: s.IdempotencyKey})
	if NoRows(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	row, err := tx.q.RunGet(ctx, id)
	if err != nil {
		return nil, err
	}
	first := &storedv1.Submission{}
	if err := proto.Unmarshal(row.TurnsteadRun.Submission, first); err != nil {
		return nil, err
	}
	// These two are the gateway's, and no part of what was asked for.
	first.TraceContext, first.Scope = s.Body.GetTraceContext(), s.Body.GetScope()
	var differs string
	switch {
	case row.ComponentID != s.AgentID:
		differs = "agent"
	case row.SessionID != cmp.Or(s.SessionID, generatedSessionID(id)):
		differs = "session"
	case !proto.Equal(first, s.Body):
		differs = "input, option or attachment"
	default:
		return GetRun(ctx, tx, id)
	}
	return nil, failure.New(failure.IdempotencyConflict,
		"this idempotency key was used with a different %s: repeat that request exactly, or use a new key", differs)
}

// Requeue submits a failed or cancelled run again, at the back of its session, for one more attempt.
func (db *DB) Requeue(ctx context.Context, id uuid.UUID, clearCancellation, force bool) error {
	return db.Tx(ctx, "requeue", func(tx *Tx) error {
		run, err := tx.lockRun(ctx, id)
		switch {
		case err != nil:
			return err
		case run.Status != failed && run.Status != cancelled:
			return failure.New(failure.InvalidState, "run %s is %s: only a failed or cancelled run can be requeued", id, run.Status)
		case run.Status == cancelled && !clearCancellation:
			return nil
		case run.Status == failed && !force && run.Now.Sub(*run.EndedAt).Seconds() < tx.queue.GetLeaseSeconds():
			return failure.New(failure.SessionBusy, "run %s failed less than a lease ago, and its computer may not be gone yet: wait, or set force", id)
		}
		seq, err := tx.q.SessionNextSeq(ctx, run.binding.SessionUID)
		if err != nil {
			return err
		}
		reopened, err := tx.q.RunReopen(ctx, sql.RunReopenParams{ID: id, SessionSeq: seq, MaxAttempts: run.Attempt + 1})
		if err != nil {
			return err
		}
		if reopened == 0 {
			return failure.New(failure.InvalidState, "run %s is older than queue.retention_seconds: submit its message as a new run", id)
		}
		if err := run.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Requeued{Requeued: &apiv1.RunRequeued{}}}); err != nil {
			return err
		}
		run.promoteHead(ctx)
		return nil
	})
}
