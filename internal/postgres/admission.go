package postgres

import (
	"context"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/sql"
	"github.com/turnstead/turnstead/internal/telemetry"
)

const (
	// admissionMargin exceeds any likely number of concurrent submissions.
	// Further than this from a limit, they need not wait for each other.
	admissionMargin = 256
	fullQueueDelay  = time.Second
	// depthLife bounds how long a count outlives a restore of the database.
	depthLife = 10 * time.Second
)

// depth is a count of the waiting tickets, and of the transactions that the
// server had finished by then. No transaction, of any replica, makes more than one
// ticket wait, so the second count's growth bounds the first's.
type depth struct {
	sql.TicketCountPendingRow
	at time.Time
}

// provesRoom reports whether the queue is still far from limit, now that so many transactions have finished.
func (d *depth) provesRoom(finished int64, limit int32) bool {
	return d != nil && finished >= d.Finished && time.Since(d.at) < depthLife &&
		d.Waiting+finished-d.Finished+admissionMargin < int64(limit)
}

// admit enforces the limits on waiting runs.
func (db *DB) admit(ctx context.Context, tx *Tx, user string, roomIsProven bool) error {
	if limit := db.queue.GetMaxQueueDepth(); limit > 0 && !roomIsProven {
		err := tx.checkRoom(ctx, limit, "the queue is full (queue.max_queue_depth is %d)", func() (int64, error) {
			row, err := tx.q.TicketCountPending(ctx, limit)
			if err == nil {
				db.depth.Store(&depth{row, time.Now()})
			}
			return row.Waiting, err
		})
		if err != nil {
			return err
		}
	}
	if limit := db.queue.GetMaxQueuedPerUser(); limit > 0 && user != "" {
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
		if err = tx.later.InstallationLock(ctx, "admission"); err == nil {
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
