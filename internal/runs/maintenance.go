package runs

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// maxAdoptions stops a run that kills its coordinators from killing them for ever.
const maxAdoptions = 20

// outageLeases is for how many leases after an outage of Postgres an expired
// lease is put down to it. A claim whose reply was lost expires a lease later,
// and holders may find their way back to Postgres after the queue has.
const outageLeases = 3

// timeoutGrace is how long past its deadline a run's holder may take to save its work and fail it.
const timeoutGrace = 30 * time.Second

// TimedOut is the failure of a run that has outlasted queue.timeout_seconds.
func TimedOut(settings *configv1.Queue) *failure.Error {
	return failure.New(failure.Timeout, "the run was stopped after %g seconds: ask for less in one run, or raise queue.timeout_seconds", settings.GetTimeoutSeconds())
}

// Each statement of retention removes only this much, so that it holds its locks briefly.
const (
	ticketsPerDelete = 1000
	logsPerDelete    = 20
)

// Maintenance does what the passing of time calls for. Any number of replicas may run its jobs at once.
type Maintenance struct {
	store
	// lastSlowAnswer is when Postgres last took so long over a listing that renewals may have come too late.
	lastSlowAnswer atomic.Pointer[time.Time]
}

// NewMaintenance returns the jobs of a database.
func NewMaintenance(db *postgres.DB, settings *configv1.Queue) *Maintenance {
	return &Maintenance{store: store{db, settings}}
}

// Expire fails the executions that are past their deadline, denies approvals
// that nobody gave in time, and offers for adoption those whose lease has run
// out. Trouble with one run does not keep it from the others.
func (m *Maintenance) Expire(ctx context.Context) error {
	asked := time.Now()
	ids, err := sql.New(m.db).BindingListOverdue(ctx)
	if time.Since(asked) > m.lease()/2 {
		m.lastSlowAnswer.Store(new(time.Now()))
	}
	for _, id := range ids {
		err = errors.Join(err, panics.Catch(func() error {
			return m.inTx(ctx, "expire", func(tx *txn) error { return tx.expire(ctx, id, m.followsOutage()) })
		}))
	}
	return err
}

func (m *Maintenance) lease() time.Duration { return config.Seconds(m.settings.GetLeaseSeconds()) }

// followsOutage reports whether Postgres has lately been unable to renew leases.
func (m *Maintenance) followsOutage() bool {
	since := m.db.SinceOutage()
	if slow := m.lastSlowAnswer.Load(); slow != nil {
		since = min(since, time.Since(*slow))
	}
	return since/outageLeases < m.lease()
}

// expire does not count an adoption that follows an outage, since the run has done nothing to its holder.
func (tx *txn) expire(ctx context.Context, id uuid.UUID, followsOutage bool) error {
	run, err := tx.lockRun(ctx, id)
	if failure.Is(err, failure.RunNotFound) {
		return nil
	}
	if err != nil || !run.live() {
		return err
	}
	binding := run.binding
	var grace time.Duration
	if binding.LeaseExpiresAt != nil && binding.LeaseExpiresAt.After(run.Now) {
		grace = timeoutGrace
	}
	switch {
	case binding.Deadline != nil && binding.Deadline.Add(grace).Before(run.Now):
		return run.fail(ctx, TimedOut(tx.settings), Report{})
	case binding.DenyAt != nil && binding.DenyAt.Before(run.Now):
		return run.denyAll(ctx)
	case binding.LeaseExpiresAt == nil || binding.LeaseExpiresAt.After(run.Now):
		return nil
	case followsOutage:
		tx.AfterCommit(telemetry.LeasesLapsed.Inc)
		return run.offerForAdoption(ctx, *run.Adoptions)
	case *run.Adoptions >= maxAdoptions:
		return run.fail(ctx, failure.New(failure.TooManyAdoptions,
			"the run lost its coordinator %d times: look for crashes in their logs, or raise queue.lease_seconds", maxAdoptions+1), Report{})
	}
	tx.AfterCommit(telemetry.LeasesLapsed.Inc)
	return run.offerForAdoption(ctx, *run.Adoptions+1)
}

// ApplyRetention removes the tickets and events of runs that ended long enough ago. The runs stay.
func (m *Maintenance) ApplyRetention(ctx context.Context) error {
	if err := m.removeOldTickets(ctx); err != nil {
		return fmt.Errorf("remove old tickets: %w", err)
	}
	if err := m.removeOldEvents(ctx); err != nil {
		return fmt.Errorf("remove old events: %w", err)
	}
	return nil
}

func (m *Maintenance) removeOldTickets(ctx context.Context) error {
	age := m.settings.GetRetentionSeconds()
	if age == 0 {
		return nil
	}
	for {
		removed, err := sql.New(m.db).TicketDeleteOld(ctx, sql.TicketDeleteOldParams{AgeSeconds: age, AtMost: ticketsPerDelete})
		if err != nil || removed < ticketsPerDelete {
			return err
		}
	}
}

func (m *Maintenance) removeOldEvents(ctx context.Context) error {
	age := m.settings.GetEventRetentionSeconds()
	if age == 0 {
		return nil
	}
	for {
		removed, err := sql.New(m.db).EventDeleteOld(ctx, sql.EventDeleteOldParams{AgeSeconds: age, AtMost: logsPerDelete})
		if err != nil || removed < logsPerDelete {
			return err
		}
	}
}

// ExpireSessions deletes the sessions that have been idle for so many seconds.
func (m *Maintenance) ExpireSessions(ctx context.Context, idleSeconds float64) error {
	for {
		sessions, err := sql.New(m.db).SessionListIdle(ctx, idleSeconds)
		if err != nil {
			return fmt.Errorf("list idle sessions: %w", err)
		}
		if len(sessions) == 0 {
			return nil
		}
		for _, uid := range sessions {
			err := m.inTx(ctx, "expire session", func(tx *txn) error { return tx.expireSession(ctx, uid, idleSeconds) })
			if err != nil {
				return err
			}
		}
	}
}

// expireSession looks again under the session's lock, since a run may have arrived after it was listed.
func (tx *txn) expireSession(ctx context.Context, uid uuid.UUID, idleSeconds float64) error {
	found, err := tx.sessions().lockIfExists(ctx, uid)
	if err != nil || !found {
		return err
	}
	idle, err := tx.q.SessionIsIdle(ctx, sql.SessionIsIdleParams{UID: uid, IdleSeconds: idleSeconds})
	if err != nil || !idle {
		// A claim may have passed over the session while it was locked.
		tx.Hint(postgres.TicketReady)
		return err
	}
	return tx.sessions().remove(ctx, uid)
}
