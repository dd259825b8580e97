package postgres

import (
	"context"
	"fmt"

	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// Backlog counts the open tickets, and reads no ended one.
func (db *DB) Backlog(ctx context.Context) (telemetry.Backlog, error) {
	row, err := sql.New(db).TicketBacklog(ctx)
	if err != nil {
		return telemetry.Backlog{}, fmt.Errorf("count the open tickets: %w", err)
	}
	return telemetry.Backlog(row), nil
}
