package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres/sql"
	"github.com/turnstead/turnstead/internal/telemetry"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// admissionMargin exceeds any likely number of concurrent submissions.
	// Further than this from a limit, they need not wait for each other.
	admissionMargin = 256
	fullQueueDelay  = time.Second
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
	err = db.Tx(ctx, "enqueue", func(tx *Tx) (err error) {
		if err := tx.CheckSchema(ctx); err != nil {
			return err
		}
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
		if run, err = GetRun(ctx, tx, s.RunID); !failure.Is(err, failure.RunNotFound) {
			return err
		}
		if err := tx.admit(ctx, s.UserID); err != nil {
			return err
		}
		head, err := tx.q.TicketHead(ctx, session)
		first := NoRows(err)
		if err != nil && !first {
			return err
		}
		row := sql.TurnsteadRun{ID: s.RunID, Status: pending, Submission: body}
		row.SessionSeq, err = tx.q.SessionNextSeq(ctx, sql.SessionNextSeqParams{UID: session, Name: nameFrom(s.Body.GetMessage())})
		if err != nil {
			return err
		}
		row.CreatedAt, err = tx.q.RunCreate(ctx, sql.RunCreateParams{
			ID: s.RunID, SessionUID: session, SessionSeq: row.SessionSeq, Submission: body,
			UserID: s.UserID, Ready: first, MaxAttempts: maxAttempts, IdempotencyKey: key,
		})
		if err != nil {
			return err
		}
		for i, data := range s.AttachmentData {
			if err := tx.q.AttachmentCreate(ctx, sql.AttachmentCreateParams{RunID: s.RunID, Position: int32(i), Data: data}); err != nil {
				return err
			}
		}
		tx.count(telemetry.RunsAccepted.Inc)
		// A claim may have passed over a ready head while this transaction held its session.
		if first || head.Ready {
			tx.Hint(TicketReady)
		}
		if run, err = DecodeRun(row, sessionID, s.AgentID, s.UserID); err == nil && !first {
			run.WaitingOn = head.RunID.String()
		}
		return err
	})
	return run, err
}

// repeatOf returns the run that has s's idempotency key, or nil. It holds the
// key until the transaction ends, so racing requests find the first one's run.
func (tx *Tx) repeatOf(ctx context.Context, s Submission) (*apiv1.Run, error) {
	if err := tx.q.InstallationLock(ctx, "key "+s.UserID+" "+s.IdempotencyKey); err != nil {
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

// admit enforces the limits on waiting runs.
func (tx *Tx) admit(ctx context.Context, user string) error {
	if limit := tx.queue.GetMaxQueueDepth(); limit > 0 {
		err := tx.checkRoom(ctx, limit, "the queue is full (queue.max_queue_depth is %d)",
			func() (int64, error) { return tx.q.TicketCountPending(ctx, limit) })
		if err != nil {
			return err
		}
	}
	if limit := tx.queue.GetMaxQueuedPerUser(); limit > 0 && user != "" {
		return tx.checkRoom(ctx, limit, "this user has too many runs waiting (queue.max_queued_per_user is %d)",
			func() (int64, error) {
				return tx.q.TicketCountPendingOfUser(ctx, sql.TicketCountPendingOfUserParams{UserID: user, AtMost: limit})
			})
	}
	return nil
}

func (tx *Tx) checkRoom(ctx context.Context, limit int32, complaint string, count func() (int64, error)) error {
	waiting, err := count()
	if err == nil && waiting < int64(limit) && waiting+admissionMargin >= int64(limit) {
		if err = tx.q.InstallationLock(ctx, "admission"); err == nil {
			waiting, err = count()
		}
	}
	if err != nil || waiting < int64(limit) {
		return err
	}
	telemetry.RunsRefused.Inc()
	full := failure.New(failure.QueueFull, complaint+": try again when some have started", limit)
	full.RetryAfter = fullQueueDelay
	return full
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
		seq, err := tx.q.SessionNextSeq(ctx, sql.SessionNextSeqParams{UID: run.binding.SessionUID})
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
		return run.promoteHead(ctx)
	})
}
