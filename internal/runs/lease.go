package runs

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// ErrLeaseLost says that the execution has ended or has another holder.
var ErrLeaseLost = failure.New(failure.LeaseLost, "the session's lease has passed on")

// Lease is the right to act on a session's live execution.
//
// A coordinator can die or stall at any moment, so it only borrows a session.
// The session's binding records the holder, when its lease expires by the
// database's clock, and a counter called the epoch. The holder renews the expiry
// for as long as it works. If it stops, Maintenance.Expire ends the lease and
// offers the execution to another coordinator.
//
// The old holder may only have been slow, and not know that it was replaced.
// The epoch makes that harmless. It rises whenever the lease is taken or ended,
// and every write of a holder compares it with the lease's while holding the
// binding's lock. The guest likewise refuses an epoch below the highest that it
// has seen. So the expiry only decides when to hand over, and safety does not
// depend on any clock.
type Lease struct {
	Run, Session uuid.UUID
	Epoch        int64
}

// Holder is what a coordinator may do with the leases that it holds. Each
// change fails with ErrLeaseLost, and commits nothing, once its lease has ended.
type Holder struct{ store }

// NewHolder returns a Holder for any number of leases.
func NewHolder(db *postgres.DB, settings *configv1.Queue) *Holder {
	return &Holder{store{db, settings}}
}

// Retry is rpc.Retry for a call to another service, whose patience counts only
// from the end of the last outage of Postgres. Those services need Postgres too,
// and so does the way to a computer. An outage says nothing about them, and must
// not cost a run its computer or its checkpoint.
func (h *Holder) Retry(ctx context.Context, patience time.Duration, fn func() error) error {
	left := patience
	for {
		err := rpc.Retry(ctx, left, fn)
		_, final := failure.From(err)
		left = patience - h.db.SinceOutage()
		if err == nil || final || ctx.Err() != nil || left <= 0 {
			return err
		}
	}
}

// fenced runs fn with the run locked, if the lease still stands.
func (s store) fenced(ctx context.Context, name string, lease Lease, fn func(*lockedRun) error) error {
	return s.inTx(ctx, name, func(tx *txn) error {
		run, err := tx.lockRun(ctx, lease.Run)
		switch {
		case failure.Is(err, failure.RunNotFound):
			return ErrLeaseLost
		case err != nil:
			return err
		case run.binding.Epoch != lease.Epoch:
			return ErrLeaseLost
		}
		return fn(run)
	})
}

// Renew extends leases in one statement, on a connection of its own. It
// returns those that were lost, and those that were locked and must be tried again.
func (h *Holder) Renew(ctx context.Context, leases []Lease) (lost, skipped []Lease, err error) {
	params := sql.BindingRenewParams{LeaseSeconds: h.settings.GetLeaseSeconds()}
	for _, lease := range leases {
		params.SessionUids = append(params.SessionUids, lease.Session)
		params.Epochs = append(params.Epochs, lease.Epoch)
	}
	rows, err := sql.New(h.db.Reserved()).BindingRenew(ctx, params)
	if err != nil {
		return nil, nil, fmt.Errorf("renew leases: %w", err)
	}
	standing := map[Lease]bool{}
	for _, row := range rows {
		standing[Lease{Session: row.SessionUID, Epoch: row.Epoch}] = row.Renewed
	}
	for _, lease := range leases {
		renewed, stands := standing[Lease{Session: lease.Session, Epoch: lease.Epoch}]
		if !stands {
			lost = append(lost, lease)
		} else if !renewed {
			skipped = append(skipped, lease)
		}
	}
	return lost, skipped, nil
}

// Release hands a lease back, so that another holder adopts its execution at once.
func (h *Holder) Release(ctx context.Context, lease Lease) error { return h.release(ctx, lease) }

func (s store) release(ctx context.Context, lease Lease) error {
	return s.fenced(ctx, "release", lease, func(run *lockedRun) error { return run.offerForAdoption(ctx, *run.Adoptions) })
}

// offerForAdoption ends the lease and keeps the execution. adoptions is how often its leases have expired.
func (r *lockedRun) offerForAdoption(ctx context.Context, adoptions int32) error {
	r.tx.Hint(postgres.TicketReady)
	r.tx.Hint(postgres.LeaseEnded(r.ID))
	return r.tx.q.BindingRelease(ctx, sql.BindingReleaseParams{RunID: r.ID, SessionUID: r.binding.SessionUID, Adoptions: adoptions})
}
