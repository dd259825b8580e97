package runs

import (
	"context"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

const (
	// admissionMargin is more than the submissions that are likely to be in flight at once.
	admissionMargin = 256
	fullQueueDelay  = time.Second
)

// admit enforces the limits on waiting runs: the whole queue's, and the user's.
func (tx *txn) admit(ctx context.Context, user string) error {
	depth := tx.settings.GetMaxQueueDepth()
	err := tx.checkRoom(ctx, depth, "the queue is full (queue.max_queue_depth is %d)", func() (int64, error) {
		return tx.q.TicketCountPending(ctx, depth)
	})
	if err != nil || user == "" {
		return err
	}
	perUser := tx.settings.GetMaxQueuedPerUser()
	return tx.checkRoom(ctx, perUser, "this user has too many runs waiting (queue.max_queued_per_user is %d)", func() (int64, error) {
		return tx.q.TicketCountPendingOfUser(ctx, sql.TicketCountPendingOfUserParams{UserID: user, AtMost: perUser})
	})
}

// checkRoom fails with queue_full if count has reached the limit. A limit of 0 is none.
//
// A count misses the submissions that have not committed yet. Far below the
// limit they cannot matter, so submissions do not wait for each other. Near it
// they take turns under a lock and count again, which makes the limit exact.
func (tx *txn) checkRoom(ctx context.Context, limit int32, complaint string, count func() (int64, error)) error {
	if limit == 0 {
		return nil
	}
	waiting, err := count()
	if err != nil {
		return err
	}
	if waiting < int64(limit) && waiting+admissionMargin >= int64(limit) {
		if err := tx.Lock(ctx, "admission"); err != nil {
			return err
		}
		waiting, err = count()
		if err != nil {
			return err
		}
	}
	if waiting < int64(limit) {
		return nil
	}
	telemetry.RunsRefused.Inc()
	full := failure.New(failure.QueueFull, complaint+": try again when some have started", limit)
	full.RetryAfter = fullQueueDelay
	return full
}
