package postgres

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres/sql"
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

// arrival is a submission on its way into the queue.
type arrival struct {
	Submission
	// stored is Body, marshalled.
	stored []byte
}

func (s Submission) sessionID() string { return cmp.Or(s.SessionID, generatedSessionID(s.RunID)) }

// keyLock names the lock on the idempotency key, if there is one.
func (s Submission) keyLock() string {
	if s.IdempotencyKey == "" {
		return ""
	}
	return "key " + s.UserID + " " + s.IdempotencyKey
}

// Enqueue commits a run at the back of its session, or returns the run that it
// repeats. The run goes on in ctx's trace.
func (db *DB) Enqueue(ctx context.Context, s Submission) (*apiv1.Run, error) {
	if s.Body != nil {
		s.Body.TraceContext = telemetry.Save(ctx)
	}
	stored, err := proto.Marshal(s.Body)
	if err != nil {
		return nil, err
	}
	a := &arrival{s, stored}
	if db.mayShare(a) {
		// What Postgres refused may have been another's submission.
		if created, err := db.arrivals.Do(ctx, a); created != nil {
			return a.run(*created)
		} else if err != nil && !Refused(err) {
			return nil, err
		}
	}
	return db.enqueueAlone(ctx, a)
}

func (db *DB) enqueueAlone(ctx context.Context, a *arrival) (repeated *apiv1.Run, err error) {
	var created []sql.RunCreateRow
	err = db.txWith(ctx, "enqueue", db.keyedSettings, func(tx *Tx) (err error) {
		tx.checkSchema()
		if a.IdempotencyKey != "" {
			if repeated, err = tx.repeatOf(ctx, a.Submission); repeated != nil || err != nil {
				return err
			}
		}
		session, err := tx.EnterSession(ctx, NewSession{ID: a.sessionID(), AgentID: a.AgentID, ComponentType: ComponentType(a.Body), UserID: a.UserID})
		if err != nil {
			return err
		}
		repeats, waiting, err := db.survey(ctx, tx, []*arrival{a})
		if err != nil {
			return err
		}
		if len(repeats) > 0 {
			repeated, err = GetRun(ctx, tx, a.RunID)
			return err
		}
		if err := tx.admit(ctx, a.UserID, waiting); err != nil {
			return err
		}
		tx.createRuns(ctx, []*arrival{a}, []uuid.UUID{session}, &created)
		for i, data := range a.AttachmentData {
			if err := tx.later.AttachmentCreate(ctx, sql.AttachmentCreateParams{RunID: a.RunID, Position: int32(i), Data: data}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || repeated != nil {
		return repeated, err
	}
	return a.run(created[0])
}

// createRuns puts each arrival at the back of its session, which is locked and
// is no other's. The commit fills created.
func (tx *Tx) createRuns(ctx context.Context, arrivals []*arrival, sessions []uuid.UUID, created *[]sql.RunCreateRow) {
	p := sql.RunCreateParams{SessionUids: sessions}
	for _, a := range arrivals {
		maxAttempts := tx.queue.GetMaxAttempts()
		if a.Body.GetCommand() != nil {
			// It may have had effects outside its sandbox, which it must not have twice.
			maxAttempts = 1
		}
		p.Ids, p.Names = append(p.Ids, a.RunID), append(p.Names, nameFrom(a.Body.GetMessage()))
		p.Submissions, p.MaxAttempts = append(p.Submissions, a.stored), append(p.MaxAttempts, maxAttempts)
		p.IdempotencyKeys = append(p.IdempotencyKeys, a.IdempotencyKey)
		tx.count(telemetry.RunsAccepted.Inc)
	}
	tx.ask(func(q *sql.Queries) (err error) {
		*created, err = q.RunCreate(ctx, p)
		return err
	})
	// Also behind a head: a claim may have passed over that while this transaction held its session.
	tx.Hint(TicketReady)
}

func (a *arrival) run(created sql.RunCreateRow) (*apiv1.Run, error) {
	row := sql.TurnsteadRun{ID: a.RunID, Status: pending, Submission: a.stored, SessionSeq: created.SessionSeq, CreatedAt: created.CreatedAt}
	run, err := DecodeRun(row, a.sessionID(), a.AgentID, a.UserID)
	if err == nil && created.Head != a.RunID {
		run.WaitingOn = created.Head.String()
	}
	return run, err
}

// repeatOf returns the run that has s's idempotency key, or nil. It holds the
// key until the transaction ends, so racing requests find the first one's run.
func (tx *Tx) repeatOf(ctx context.Context, s Submission) (*apiv1.Run, error) {
	if err := tx.later.InstallationLock(ctx, s.keyLock()); err != nil {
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
