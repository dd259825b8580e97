// Package runstest lets a test play every caller of internal/runs, on a real Postgres.
package runstest

import (
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
)

// DB is a database with the methods of all its callers.
type DB struct {
	*postgres.DB
	*runs.Queue
	*runs.Holder
	*runs.Maintenance
	*runs.Fleet
	runs.Reader
}

// Open connects to cfg's database until the test ends.
func Open(tb testing.TB, cfg *configv1.Config) *DB {
	tb.Helper()
	return Wrap(pgtest.Open(tb, cfg), cfg)
}

// Wrap adds the callers' methods to an open database.
func Wrap(db *postgres.DB, cfg *configv1.Config) *DB {
	settings := cfg.GetQueue()
	return &DB{db, runs.NewQueue(db, settings), runs.NewHolder(db, settings), runs.NewMaintenance(db, settings), runs.NewFleet(db), runs.NewReader(db).Under(settings)}
}
