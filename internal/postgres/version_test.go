package postgres_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestWhichSchemasABuildCanUse(t *testing.T) {
	t.Parallel()
	const addOne = "UPDATE turnstead.schema_version SET version = version + 1;"
	for name, c := range map[string]struct{ change, running, starting string }{
		"its own":               {change: "SELECT"},
		"an additive migration": {change: addOne},
		"one that needs this build at least": {
			change: "INSERT INTO turnstead.migrations SELECT version FROM turnstead.schema_version ON CONFLICT DO NOTHING;" + addOne,
		},
		"one that shuts it out": {
			change:  addOne + "INSERT INTO turnstead.migrations SELECT version FROM turnstead.schema_version",
			running: "upgrade Turnstead", starting: "upgrade Turnstead",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := pgtest.Config(t, "")
			db := pgtest.Open(t, cfg)
			if _, err := db.Exec(t.Context(), c.change); err != nil {
				t.Fatal(err)
			}
			before, inspectErr := postgres.Inspect(t.Context(), cfg)
			expect(t, "Inspect", inspectErr, c.starting)
			expect(t, "a running replica", checkSchema(t, db), c.running)
			restarted, err := postgres.Open(t.Context(), cfg, pgtest.Log(t))
			expect(t, "a starting replica", err, c.starting)
			if err != nil {
				return
			}
			restarted.Close()
			after, err := postgres.Inspect(t.Context(), cfg)
			if err != nil || after.Version != before.Version {
				t.Errorf("starting changed the version from %+v to %+v (%v)", before, after, err)
			}
		})
	}
}

func TestARestoredOlderSchemaAsksForARestart(t *testing.T) {
	t.Parallel()
	for _, change := range []string{"UPDATE turnstead.schema_version SET version = version - 1", "DROP TABLE turnstead.schema_version"} {
		db := pgtest.Open(t, pgtest.Config(t, ""))
		if _, err := db.Exec(t.Context(), change); err != nil {
			t.Fatal(err)
		}
		expect(t, change, checkSchema(t, db), "restart this service")
	}
}

// A build of version 4 refuses any schema for which this query gives another answer.
func TestBuildsOfVersion4CanUseTheSchema(t *testing.T) {
	t.Parallel()
	var version int
	err := pgtest.Open(t, pgtest.Config(t, "")).QueryRow(t.Context(), "SELECT coalesce(max(version), 0) FROM turnstead.migrations").Scan(&version)
	if err != nil || version != 4 {
		t.Errorf("they would see version %d (%v)", version, err)
	}
}

func checkSchema(t *testing.T, db *postgres.DB) error {
	return db.Tx(t.Context(), "check", func(tx *postgres.Tx) error { return tx.CheckSchema(t.Context()) })
}

// expect wants no error if remedy is empty, and otherwise a mismatch that names it.
func expect(t *testing.T, what string, err error, remedy string) {
	t.Helper()
	mismatch, _ := errors.AsType[*failure.Error](err)
	switch {
	case remedy == "" && err != nil:
		t.Errorf("%s: %v", what, err)
	case remedy != "" && (mismatch == nil || mismatch.Reason != failure.SchemaMismatch || !strings.Contains(err.Error(), remedy)):
		t.Errorf("%s: got %v, want a mismatch that says %q", what, err, remedy)
	}
}
