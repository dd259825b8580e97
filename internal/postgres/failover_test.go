package postgres_test

import (
	"context"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack/devdb"
	"github.com/turnstead/turnstead/test/wire"
)

const write = "UPDATE turnstead.installation SET id = id"

func parse(t *testing.T, address string) *url.URL {
	parsed, err := url.Parse(address)
	must(t, err)
	return parsed
}

func TestConnectionsFollowThePrimary(t *testing.T) {
	t.Parallel()
	cfg, ctx := impatient(t), t.Context()
	pair, err := devdb.StartPair(ctx, devdb.Options{Dir: t.TempDir(), Settings: map[string]string{"fsync": "off"}})
	must(t, err)
	t.Cleanup(func() { must(t, pair.Stop()) })

	cfg.DatabaseUrl = pair.URL(1)
	if _, err := postgres.Open(ctx, cfg, pgtest.Log(t)); err == nil || !strings.Contains(err.Error(), "point database_url at the primary") {
		t.Errorf("opening the standby gave %v", err)
	}

	both := parse(t, pair.URL(0))
	wires := [2]*wire.Wire{wire.To(t, both.Host), wire.To(t, parse(t, pair.URL(1)).Host)}
	both.Host = wires[1].Address + "," + wires[0].Address
	cfg.DatabaseUrl = both.String()
	db := pgtest.Open(t, cfg)
	for round := range 4 {
		old := wires[pair.Primary()]
		if round >= 2 {
			old.Kill()
		}
		must(t, pair.Failover(ctx))
		for _, conn := range []postgres.Conn{db, db.Reserved()} {
			pgtest.Eventually(t, "the new primary is written to", func() bool { return exec(ctx, conn, write) == nil })
		}
		old.Revive()
	}
}

func TestASilentHostIsTriedOnlyOnce(t *testing.T) {
	t.Parallel()
	cfg := impatient(t)
	both := parse(t, cfg.GetDatabaseUrl())
	silent := wire.To(t, both.Host)
	silent.Kill()
	both.Host = silent.Address + "," + both.Host
	cfg.DatabaseUrl = both.String()
	db := pgtest.Open(t, cfg)
	// A connection that tried the first host now would get through, and be cut below.
	silent.Revive()
	must(t, db.Tx(t.Context(), "test", func(*postgres.Tx) error {
		return db.Tx(t.Context(), "second", func(*postgres.Tx) error { silent.Cut(); return nil })
	}))
}

// A pooler or a proxy can keep a connection open while the server behind it becomes a standby.
func TestReadOnlyConnectionsAreReplaced(t *testing.T) {
	t.Parallel()
	cfg, ctx := impatient(t), t.Context()
	cfg.DatabaseMaxConnections = 1
	db := pgtest.Open(t, cfg)
	turnReadOnly := func() {
		for _, conn := range []postgres.Conn{db, db.Reserved()} {
			must(t, exec(ctx, conn, "SET default_transaction_read_only = on"))
		}
	}
	for name, notice := range map[string]func(context.Context) error{
		"a ping":  db.Ping,
		"a write": func(ctx context.Context) error { return exec(ctx, db, write) },
	} {
		turnReadOnly()
		if err := notice(ctx); err == nil || !strings.Contains(err.Error(), "read-only") || postgres.Refused(err) {
			t.Fatalf("%s gave %v", name, err)
		}
		must(t, exec(ctx, db, write))
		must(t, exec(ctx, db.Reserved(), write))
	}
}

func TestTheURLMayAllowAReadOnlyServer(t *testing.T) {
	t.Parallel()
	cfg := impatient(t)
	cfg.DatabaseUrl += "&target_session_attrs=any&default_transaction_read_only=on"
	if err := pgtest.Open(t, cfg).Ping(t.Context()); err == nil {
		t.Error("a read-only server counts as ready")
	}
}

func TestDatabasePoolerOverridesDetection(t *testing.T) {
	t.Parallel()
	cfg := impatient(t)
	for _, setting := range []*bool{nil, new(true), new(false)} {
		cfg.DatabasePooler = setting
		found, err := postgres.Inspect(t.Context(), cfg)
		must(t, err)
		if found.Pooled != cfg.GetDatabasePooler() {
			t.Errorf("with database_pooler %v, pooled is %v", cfg.GetDatabasePooler(), found.Pooled)
		}
	}
}

func TestOnlyAStatementsOwnFaultIsARefusal(t *testing.T) {
	for code, want := range map[string]bool{
		"23514": true, "42501": true, "54000": true, "P0001": true,
		"25006": false, "53100": false, "53300": false, "55P03": false, "57P01": false, "58030": false,
	} {
		if got := postgres.Refused(&pgconn.PgError{Code: code}); got != want {
			t.Errorf("%s is refused: %v, want %v", code, got, want)
		}
	}
}
