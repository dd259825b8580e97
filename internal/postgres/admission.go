package postgres

import (
	"context"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

const (
	// admissionMargin exceeds any likely number of concurrent submissions.
	// Further than this from a limit, they need not wait for each other.
	admissionMargin = 256
	fullQueueDelay  = time.Second
	// depthLife bounds how long a count outlives a restore of the database.
	depthLife = 10 * time.Second
)

// depth is a count of the waiting tickets, and of the transactions that the server
// had finished by then. No transaction, of any replica, makes more than maxShared
// tickets wait, so the second count's growth bounds the first's.
type depth struct {
	sql.TicketCountPendingRow
	at time.Time
}

// bound returns the most tickets that can be waiting now that so many transactions have finished.
func (d *depth) bound(finished int64) int64 {
	if d == nil || finished < d.Finished || time.Since(d.at) > depthLife {
		return math.MaxInt32
	}
	return d.Waiting + (finished-d.Finished)*maxShared
}

func farBelow(waiting int64, limit int32) bool {
	return limit == 0 || waiting+admissionMargin < int64(limit)
}

// survey finds the arrivals whose run or idempotency key exists, and how many
// tickets are waiting. Far from the limit, a bound takes the place of a count.
func (db *DB) survey(ctx context.Context, tx *Tx, arrivals []*arrival) (repeats []uuid.UUID, waiting int64, err error) {
	var p sql.TicketSurveyParams
	for _, a := range arrivals {
		p.RunIds, p.UserIds, p.IdempotencyKeys = append(p.RunIds, a.RunID), append(p.UserIds, a.UserID), append(p.IdempotencyKeys, a.IdempotencyKey)
	}
	limit, counted := db.queue.GetMaxQueueDepth(), db.depth.Load()
	found, err := tx.q.TicketSurvey(ctx, p)
	if waiting = counted.bound(found.Finished); err != nil || farBelow(waiting, limit) {
		return found.Repeats, waiting, err
	}
	row, err := tx.q.TicketCountPending(ctx, limit)
	if err == nil {
		db.depth.Store(&depth{row, time.Now()})
	}
	return found.Repeats, row.Waiting, err
}

// admit enforces the limits on waiting runs. waiting is what the survey found.
func (tx *Tx) admit(ctx context.Context, user string, waiting int64) error {
	limit := tx.queue.GetMaxQueueDepth()
	err := tx.checkRoom(ctx, waiting, limit, "the queue is full (queue.max_queue_depth is %d)", func() (int64, error) {
		row, err := tx.q.TicketCountPending(ctx, limit)
		return row.Waiting, err
	})
	if limit = tx.queue.GetMaxQueuedPerUser(); err != nil || limit == 0 || user == "" {
		return err
	}
	count := func() (int64, error) {
		return tx.q.TicketCountPendingOfUser(ctx, sql.TicketCountPendingOfUserParams{UserID: user, AtMost: limit})
	}
	if waiting, err = count(); err != nil {
		return err
	}
	return tx.checkRoom(ctx, waiting, limit, "this user has too many runs waiting (queue.max_queued_per_user is %d)", count)
}

func (tx *Tx) checkRoom(ctx context.Context, waiting int64, limit int32, complaint string, recount func() (int64, error)) (err error) {
	if farBelow(waiting, limit) {
		return nil
	}
	if waiting < int64(limit) {
		if err = tx.later.InstallationLock(ctx, "admission"); err == nil {
			waiting, err = recount()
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
