package runs

import (
	"context"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Queue accepts runs, changes them for their users, and hands out leases. None
// of its changes needs a lease, or waits for a holder.
type Queue struct{ store }

// NewQueue returns the queue of a database.
func NewQueue(db *postgres.DB, settings *configv1.Queue) *Queue { return &Queue{store{db, settings}} }

// Cancel ends a run at once, whatever it is doing. It does not wait for the
// holder, whose lease it ends. A run that has ended stays as it is.
func (q *Queue) Cancel(ctx context.Context, id uuid.UUID) error {
	return q.inTx(ctx, "cancel", func(tx *txn) error { return tx.cancel(ctx, id) })
}

func (tx *txn) cancel(ctx context.Context, id uuid.UUID) error {
	run, err := tx.lockRun(ctx, id)
	if err != nil || run.EndedAt != nil {
		return err
	}
	outcome := &storedv1.Outcome{CancellationStage: apiv1.CancellationStage_CANCELLATION_STAGE_PENDING}
	if run.live() {
		outcome, err = run.conclude(ctx, Report{}, nil)
		if err != nil {
			return err
		}
		outcome.CancellationStage = apiv1.CancellationStage_CANCELLATION_STAGE_EXECUTING
		if run.Status == paused {
			outcome.CancellationStage = apiv1.CancellationStage_CANCELLATION_STAGE_PAUSED
		}
	}
	saved, err := run.savepoint(ctx)
	if err != nil {
		return err
	}
	last := &apiv1.RunCancelled{Stage: outcome.GetCancellationStage(), Content: outcome.GetContent(), Savepoint: saved.proto(), Usage: outcome.GetUsage()}
	return run.end(ctx, cancelled, outcome, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Cancelled{Cancelled: last}})
}

// Requeue submits a failed or cancelled run again, at the back of its session, for one more attempt.
func (q *Queue) Requeue(ctx context.Context, id uuid.UUID, clearCancellation, force bool) error {
	return q.inTx(ctx, "requeue", func(tx *txn) error {
		run, err := tx.lockRun(ctx, id)
		switch {
		case err != nil:
			return err
		case run.Status != failed && run.Status != cancelled:
			return failure.New(failure.InvalidState, "run %s is %s: only a failed or cancelled run can be requeued", id, run.Status)
		case run.Status == cancelled && !clearCancellation:
			return nil
		case run.Status == failed && !force && run.Now.Sub(*run.EndedAt).Seconds() < tx.settings.GetLeaseSeconds():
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
		return run.promoteHead(ctx)
	})
}

// DeleteSession stops a session's runs and removes it. One that is gone is no error.
func (q *Queue) DeleteSession(ctx context.Context, uid uuid.UUID) error {
	return q.inTx(ctx, "delete session", func(tx *txn) error {
		found, err := tx.sessions().lockIfExists(ctx, uid)
		if err != nil || !found {
			return err
		}
		// Only the head can be live. Cancelling it records what it used.
		head, err := tx.q.TicketHead(ctx, uid)
		if err == nil {
			err = tx.cancel(ctx, head.RunID)
		}
		if err != nil && !postgres.NoRows(err) {
			return err
		}
		if err := tx.q.RunCancelOpen(ctx, uid); err != nil {
			return err
		}
		return tx.sessions().remove(ctx, uid)
	})
}
