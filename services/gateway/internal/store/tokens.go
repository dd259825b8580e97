package store

import (
	"context"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/gateway/internal/store/internal/sql"
)

// TokenKey returns the installation's key for the tokens of sessions.
func TokenKey(ctx context.Context, conn postgres.Conn) ([]byte, error) {
	return sql.New(conn).TokenKey(ctx)
}
