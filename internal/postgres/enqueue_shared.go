package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/postgres/sql"
)

const (
	// maxShared is the most submissions in one transaction.
	maxShared      = 16
	maxSharedBytes = 64 << 10
	sharedTimeout  = 5 * time.Second
)

// mayShare reports whether a submission is likely to need nothing that only enqueueAlone does.
func (db *DB) mayShare(a *arrival) bool {
	counted := db.depth.Load()
	return a.SessionID != "" && len(a.AttachmentData) == 0 && len(a.stored) <= maxSharedBytes &&
		(a.UserID == "" || db.queue.GetMaxQueuedPerUser() == 0) &&
		(counted == nil || farBelow(counted.Waiting, db.queue.GetMaxQueueDepth()))
}

// enqueueShared commits new runs of existing sessions in one transaction. It
// waits for no lock and refuses nothing: it answers nil for all that it leaves to enqueueAlone.
func (db *DB) enqueueShared(ctx context.Context, arrivals []*arrival) ([]*sql.RunCreateRow, error) {
	var created []sql.RunCreateRow
	err := db.txWith(ctx, "enqueue", db.keyedSettings, func(tx *Tx) error {
		tx.checkSchema()
		var wanted sql.SessionTryLockParams
		for _, a := range arrivals {
			wanted.Ids, wanted.KeyLocks = append(wanted.Ids, a.SessionID), append(wanted.KeyLocks, a.keyLock())
		}
		var sessions []sql.SessionTryLockRow
		tx.ask(func(q *sql.Queries) (err error) {
			sessions, err = q.SessionTryLock(ctx, wanted)
			return err
		})
		repeats, waiting, err := db.survey(ctx, tx, arrivals)
		if err != nil || !farBelow(waiting, db.queue.GetMaxQueueDepth()) {
			return err
		}
		var admitted []*arrival
		var uids []uuid.UUID
		for _, session := range sessions {
			a := arrivals[session.Position-1]
			clashes := func(b *arrival) bool {
				return b.SessionID == a.SessionID || b.RunID == a.RunID || (a.IdempotencyKey != "" && b.keyLock() == a.keyLock())
			}
			if session.UserID == a.UserID && session.ComponentID == a.AgentID && session.ComponentType == ComponentType(a.Body) &&
				!slices.Contains(repeats, a.RunID) && !slices.ContainsFunc(admitted, clashes) {
				admitted, uids = append(admitted, a), append(uids, session.UID)
			}
		}
		if len(admitted) > 0 {
			tx.createRuns(ctx, admitted, uids, &created)
		}
		return nil
	})
	answers := make([]*sql.RunCreateRow, len(arrivals))
	for i, a := range arrivals {
		if at := slices.IndexFunc(created, func(row sql.RunCreateRow) bool { return row.ID == a.RunID && row.SessionID == a.SessionID }); at >= 0 {
			answers[i] = &created[at]
		}
	}
	return answers, err
}
