package postgres

import (
	"context"
	"fmt"

	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// ExpireSessions deletes the sessions that have been idle for so many seconds.
func (db *DB) ExpireSessions(ctx context.Context, idleSeconds float64) error {
	for {
		sessions, err := sql.New(db).SessionListIdle(ctx, idleSeconds)
		if err != nil {
			return fmt.Errorf("list idle sessions: %w", err)
		} else if len(sessions) == 0 {
			return nil
		}
		for _, uid := range sessions {
			err := db.Tx(ctx, "expire session", func(tx *Tx) error {
				if _, err := tx.q.SessionLock(ctx, uid); NoRows(err) {
					return nil
				} else if err != nil {
					return err
				}
				if idle, err := tx.q.SessionIsIdle(ctx, sql.SessionIsIdleParams{UID: uid, IdleSeconds: idleSeconds}); err != nil || !idle {
					// A claim may have passed over the session while it was locked.
					tx.Hint(TicketReady)
					return err
				}
				if err := tx.RetireComputer(ctx, uid); err != nil {
					return err
				}
				return tx.q.SessionDelete(ctx, uid)
			})
			if err != nil {
				return err
			}
		}
	}
}
