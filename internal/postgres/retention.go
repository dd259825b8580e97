package postgres

import (
	"context"
	"fmt"

	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// Each statement removes only this much, so that it holds its locks briefly.
const (
	ticketsPerDelete = 1000
	logsPerDelete    = 20
)

// ApplyRetention removes the tickets and events of runs that ended long enough ago. The runs stay.
func (db *DB) ApplyRetention(ctx context.Context) error {
	q := sql.New(db)
	for age := db.queue.GetRetentionSeconds(); age > 0; {
		removed, err := q.TicketDeleteOld(ctx, sql.TicketDeleteOldParams{AgeSeconds: age, AtMost: ticketsPerDelete})
		if err != nil {
			return fmt.Errorf("remove old tickets: %w", err)
		} else if removed < ticketsPerDelete {
			break
		}
	}
	for age := db.queue.GetEventRetentionSeconds(); age > 0; {
		removed, err := q.EventDeleteOld(ctx, sql.EventDeleteOldParams{AgeSeconds: age, AtMost: logsPerDelete})
		if err != nil {
			return fmt.Errorf("remove old events: %w", err)
		} else if removed < logsPerDelete {
			break
		}
	}
	return nil
}
