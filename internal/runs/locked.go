package runs

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// lockedRun is a run whose session, run and binding rows the transaction holds.
// Every change to a run is a method of this type, so none can be made without the locks.
type lockedRun struct {
	sql.RunLockRow
	tx      *txn
	binding *sql.TurnsteadBinding
}

func (tx *txn) lockRun(ctx context.Context, id uuid.UUID) (*lockedRun, error) {
	if err := tx.q.SessionLockByRun(ctx, id); err != nil {
		return nil, err
	}
	row, err := tx.q.RunLock(ctx, id)
	if postgres.NoRows(err) {
		return nil, RunNotFound(id)
	}
	if err != nil {
		return nil, err
	}
	run := &lockedRun{RunLockRow: row, tx: tx}
	run.binding = &run.TurnsteadBinding
	return run, nil
}

// live reports whether the binding's execution is this run's.
func (r *lockedRun) live() bool { return r.binding.RunID != nil && *r.binding.RunID == r.ID }

// isLiveExecution reports whether a column names this run's live execution.
func (r *lockedRun) isLiveExecution(id *uuid.UUID) bool {
	return r.live() && SameID(id, r.binding.ExecutionID)
}

// SameID compares two columns that may be NULL.
func SameID(a, b *uuid.UUID) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

func (r *lockedRun) submission(ctx context.Context) (*storedv1.Submission, error) {
	return r.tx.submissionOf(ctx, r.ID)
}

func (tx *txn) submissionOf(ctx context.Context, run uuid.UUID) (*storedv1.Submission, error) {
	row, err := tx.q.RunGet(ctx, run)
	if err != nil {
		return nil, err
	}
	submission := &storedv1.Submission{}
	return submission, proto.Unmarshal(row.TurnsteadRun.Submission, submission)
}
