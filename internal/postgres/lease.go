package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// maxAdoptions stops a run that kills its coordinators from killing them for ever.
const maxAdoptions = 20

// ErrLeaseLost says that the execution has ended or has another holder.
var ErrLeaseLost = failure.New(failure.LeaseLost, "the session's lease has passed on")

// Lease is the right to act on a session's live execution.
type Lease struct {
	Run, Session uuid.UUID
	Epoch        int64
}

// fenced runs fn with the run locked, if the lease still stands.
func (db *DB) fenced(ctx context.Context, name string, lease Lease, fn func(*lockedRun) error) error {
	return db.Tx(ctx, name, func(tx *Tx) error {
		run, err := tx.lockRun(ctx, lease.Run)
		if failure.Is(err, failure.RunNotFound) || (err == nil && run.binding.Epoch != lease.Epoch) {
			return ErrLeaseLost
		} else if err != nil {
			return err
		}
		return fn(run)
	})
}

// Renew extends leases in one statement, on a connection of its own. It
// returns those that were lost, and those that were locked and must be tried again.
func (db *DB) Renew(ctx context.Context, leases []Lease) (lost, skipped []Lease, err error) {
	params := sql.BindingRenewParams{LeaseSeconds: db.queue.GetLeaseSeconds()}
	for _, lease := range leases {
		params.SessionUids = append(params.SessionUids, lease.Session)
		params.Epochs = append(params.Epochs, lease.Epoch)
	}
	rows, err := sql.New(db.schema.on(db.renewals)).BindingRenew(ctx, params)
	if err != nil {
		return nil, nil, fmt.Errorf("renew leases: %w", err)
	}
	held := map[Lease]bool{}
	for _, row := range rows {
		held[Lease{Session: row.SessionUID, Epoch: row.Epoch}] = row.Renewed
	}
	for _, lease := range leases {
		if renewed, ok := held[Lease{Session: lease.Session, Epoch: lease.Epoch}]; !ok {
			lost = append(lost, lease)
		} else if !renewed {
			skipped = append(skipped, lease)
		}
	}
	return lost, skipped, nil
}

// Release hands a lease back, so that another holder adopts its execution at once.
func (db *DB) Release(ctx context.Context, lease Lease) error {
	return db.fenced(ctx, "release", lease, func(run *lockedRun) error { return run.release(ctx, *run.Adoptions) })
}

func (r *lockedRun) release(ctx context.Context, adoptions int32) error {
	r.tx.Hint(TicketReady)
	r.tx.Hint(LeaseEnded(r.ID))
	return r.tx.q.BindingRelease(ctx, sql.BindingReleaseParams{RunID: r.ID, SessionUID: r.binding.SessionUID, Adoptions: adoptions})
}

// Expire fails the executions that are past their deadline, denies approvals
// that nobody gave in time, and offers for adoption those whose lease has run out.
func (db *DB) Expire(ctx context.Context) error {
	ids, err := sql.New(db).BindingListOverdue(ctx)
	for _, id := range ids {
		err = errors.Join(err, db.Tx(ctx, "expire", func(tx *Tx) error { return tx.expire(ctx, id) }))
	}
	return err
}

func (tx *Tx) expire(ctx context.Context, id uuid.UUID) error {
	run, err := tx.lockRun(ctx, id)
	if failure.Is(err, failure.RunNotFound) {
		return nil
	} else if err != nil || !run.live() {
		return err
	}
	deadline, expiry := run.binding.Deadline, run.binding.LeaseExpiresAt
	switch {
	case deadline != nil && deadline.Before(run.Now):
		return run.fail(ctx, failure.New(failure.Timeout,
			"the run was stopped after %g seconds: ask for less in one run, or raise queue.timeout_seconds", tx.queue.GetTimeoutSeconds()), Report{})
	case run.binding.DenyAt != nil && run.binding.DenyAt.Before(run.Now):
		return run.denyAll(ctx)
	case expiry == nil || expiry.After(run.Now):
		return nil
	case *run.Adoptions >= maxAdoptions:
		return run.fail(ctx, failure.New(failure.TooManyAdoptions,
			"the run lost its coordinator %d times: look for crashes in their logs, or raise queue.lease_seconds", maxAdoptions+1), Report{})
	}
	tx.count(telemetry.LeasesLapsed.Inc)
	return run.release(ctx, *run.Adoptions+1)
}
