package postgres_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

// timeout leaves a busy machine a second in which to answer the watchdog's question.
const timeout = 2 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func impatient(t *testing.T) *configv1.Config {
	cfg := pgtest.Config(t, "")
	cfg.DatabaseTimeoutSeconds = timeout.Seconds()
	return cfg
}

// together runs cases that mostly wait, which t.Parallel would run only a few at a time.
func together[T any](t *testing.T, cases map[string]T, run func(*testing.T, T)) {
	var all sync.WaitGroup
	for name, c := range cases {
		all.Go(func() { t.Run(name, func(t *testing.T) { run(t, c) }) })
	}
	all.Wait()
}

func exec(ctx context.Context, conn postgres.Conn, statement string) error {
	_, err := conn.Exec(ctx, statement)
	return err
}

func wantNoAnswer(t *testing.T, err error) {
	t.Helper()
	if _, final := failure.From(err); !errors.Is(err, postgres.ErrNoAnswer) || final || postgres.Refused(err) {
		t.Fatalf("got %v, want an error that says so and may be repeated", err)
	}
}

// fillPool opens n connections, and leaves them idle.
func fillPool(t *testing.T, db *postgres.DB, n int) {
	if n > 0 {
		must(t, db.Tx(t.Context(), "fill", func(*postgres.Tx) error { fillPool(t, db, n-1); return nil }))
	}
}

func connect(t *testing.T, url string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestEveryCallEndsWhenItsConnectionGoesSilent(t *testing.T) {
	t.Parallel()
	type call func(ctx context.Context, db *postgres.DB, silence func()) error
	inTx := func(fn func(context.Context, *postgres.Tx) error) call {
		return func(ctx context.Context, db *postgres.DB, silence func()) error {
			return db.Tx(ctx, "test", func(tx *postgres.Tx) error { silence(); return fn(ctx, tx) })
		}
	}
	together(t, map[string]call{
		"exec":   inTx(func(ctx context.Context, tx *postgres.Tx) error { return exec(ctx, tx, "SELECT") }),
		"row":    inTx(func(ctx context.Context, tx *postgres.Tx) error { return tx.QueryRow(ctx, "SELECT 1").Scan(new(int)) }),
		"commit": inTx(func(context.Context, *postgres.Tx) error { return nil }),
		"rows": func(ctx context.Context, db *postgres.DB, silence func()) error {
			rows, err := db.Query(ctx, "SELECT repeat('x', 1000000) FROM generate_series(1, 200)")
			if err != nil {
				return err
			}
			for rows.Next() {
				silence()
			}
			return rows.Err()
		},
	}, func(t *testing.T, call call) {
		cfg := impatient(t)
		wire := pgtest.Wire(t, cfg)
		db := pgtest.Open(t, cfg)
		wantNoAnswer(t, call(t.Context(), db, wire.Silence))
		must(t, db.Ping(t.Context()))
	})
}

func TestASilentRollbackEndsWithTheTransactionsOwnError(t *testing.T) {
	t.Parallel()
	cfg := impatient(t)
	wire := pgtest.Wire(t, cfg)
	err := pgtest.Open(t, cfg).Tx(t.Context(), "test", func(*postgres.Tx) error { wire.Silence(); return io.EOF })
	if !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}

func TestOneSilentConnectionCondemnsTheIdleOnes(t *testing.T) {
	t.Parallel()
	cfg, ctx := impatient(t), t.Context()
	wire := pgtest.Wire(t, cfg)
	db := pgtest.Open(t, cfg)
	fillPool(t, db, 6)
	must(t, exec(ctx, db.Reserved(), "SELECT"))
	wantNoAnswer(t, db.Tx(ctx, "test", func(*postgres.Tx) error { wire.Silence(); return nil }))
	// A connection that had been left in a pool would use up this much before it was replaced.
	soon, cancel := context.WithTimeout(ctx, timeout*9/10)
	defer cancel()
	must(t, exec(soon, db, "SELECT"))
	must(t, exec(soon, db.Reserved(), "SELECT"))
	if db.SinceOutage() > time.Minute {
		t.Error("the outage was not noted")
	}
}

func TestSilenceIsNoticedThoughEveryCallerLeavesEarly(t *testing.T) {
	t.Parallel()
	cfg := impatient(t)
	wire := pgtest.Wire(t, cfg)
	db := pgtest.Open(t, cfg)
	brief, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := db.Tx(brief, "test", func(*postgres.Tx) error {
		wire.Kill()
		time.AfterFunc(timeout/10, cancel)
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	pgtest.Eventually(t, "the outage is noted", func() bool { return db.SinceOutage() < time.Minute })
}

func TestSilenceIsNoticedThoughNobodyCalls(t *testing.T) {
	t.Parallel()
	cfg := impatient(t)
	wire := pgtest.Wire(t, cfg)
	db := pgtest.Open(t, cfg)
	fillPool(t, db, 6)
	wire.Silence()
	pgtest.Eventually(t, "the outage is noted", func() bool { return db.SinceOutage() < time.Minute })
	must(t, db.Ping(t.Context()))
}

func TestCallsEndWhileTheHostIsDead(t *testing.T) {
	t.Parallel()
	cfg, ctx := impatient(t), t.Context()
	cfg.DatabaseMaxConnections = 2
	wire := pgtest.Wire(t, cfg)
	db := pgtest.Open(t, cfg)
	wire.Kill()
	var calls sync.WaitGroup
	for range 40 {
		calls.Go(func() {
			if err := db.Ping(ctx); err == nil || postgres.Refused(err) {
				t.Errorf("a ping gave %v", err)
			}
		})
	}
	calls.Go(func() {
		if _, err := postgres.Open(ctx, cfg, pgtest.Log(t)); err == nil || !strings.Contains(err.Error(), "cannot reach Postgres") {
			t.Errorf("opening gave %v", err)
		}
	})
	calls.Wait()
	wire.Revive()
	pgtest.Eventually(t, "Postgres is used again", func() bool { return db.Ping(ctx) == nil })
	// The cleanup shows that Close ends too.
	wire.Kill()
}

// slowConn sends about 4 MiB a second.
type slowConn struct{ net.Conn }

func (c slowConn) Write(p []byte) (int, error) {
	time.Sleep(time.Duration(len(p)) * time.Second / (4 << 20))
	return c.Conn.Write(p)
}

func TestSlowWorkIsNotCutOff(t *testing.T) {
	t.Parallel()
	const long = timeout * 5 / 2
	together(t, map[string]func(*testing.T, *configv1.Config){
		"a statement": func(t *testing.T, cfg *configv1.Config) {
			// Postgres shows only the beginning of so long a text.
			_, err := pgtest.Open(t, cfg).Exec(t.Context(), "SELECT pg_sleep($1) -- "+strings.Repeat("é", 2000), long.Seconds())
			must(t, err)
		},
		"a statement beside a silent connection": func(t *testing.T, cfg *configv1.Config) {
			wire := pgtest.Wire(t, cfg)
			db, slow := pgtest.Open(t, cfg), make(chan error, 1)
			wantNoAnswer(t, db.Tx(t.Context(), "test", func(*postgres.Tx) error {
				wire.Silence()
				go func() { slow <- exec(t.Context(), db.Reserved(), "SELECT pg_sleep(5)") }()
				return nil
			}))
			must(t, <-slow)
		},
		"a reader of rows": func(t *testing.T, cfg *configv1.Config) {
			rows, err := pgtest.Open(t, cfg).Query(t.Context(), "SELECT repeat('x', 1000000) FROM generate_series(1, 30)")
			must(t, err)
			rows.Next()
			time.Sleep(long)
			_, err = pgx.CollectRows(rows, pgx.RowTo[string])
			must(t, err)
		},
		"an upload": func(t *testing.T, cfg *configv1.Config) {
			settings, err := pgxpool.ParseConfig(cfg.GetDatabaseUrl())
			must(t, err)
			settings.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := new(net.Dialer).DialContext(ctx, network, address)
				return slowConn{conn}, err
			}
			db, err := postgres.OpenPool(t.Context(), settings, cfg, pgtest.Log(t))
			must(t, err)
			defer db.Close()
			_, err = db.Exec(t.Context(), "SELECT length($1::bytea)", make([]byte, 20<<20))
			must(t, err)
		},
		"the line for a connection": func(t *testing.T, cfg *configv1.Config) {
			cfg.DatabaseMaxConnections = 1
			db := pgtest.Open(t, cfg)
			var calls sync.WaitGroup
			for range 25 {
				calls.Go(func() {
					if err := exec(t.Context(), db, "SELECT pg_sleep(0.2)"); err != nil {
						t.Error(err)
					}
				})
			}
			calls.Wait()
		},
		"the wait for another replica's migration": func(t *testing.T, cfg *configv1.Config) {
			other := connect(t, cfg.GetDatabaseUrl())
			must(t, exec(t.Context(), other, `SELECT pg_advisory_lock(hashtextextended('"turnstead"', 0))`))
			var migrating sync.WaitGroup
			defer migrating.Wait()
			migrating.Go(func() {
				if err := exec(t.Context(), other, "SELECT pg_sleep(6), pg_advisory_unlock_all()"); err != nil {
					t.Error(err)
				}
			})
			pgtest.Open(t, cfg)
		},
	}, func(t *testing.T, run func(*testing.T, *configv1.Config)) { run(t, impatient(t)) })
}

func TestAWaitForALockEndsAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	cfg, ctx := impatient(t), t.Context()
	db, other := pgtest.Open(t, cfg), connect(t, cfg.GetDatabaseUrl())
	must(t, exec(ctx, other, "BEGIN; LOCK turnstead.runs"))
	err := exec(ctx, db, "SELECT FROM turnstead.runs")
	wantNoAnswer(t, err)
	if !strings.Contains(err.Error(), "for a lock") {
		t.Errorf("the error does not name the cause: %v", err)
	}
	pgtest.Eventually(t, "the statement is cancelled", func() bool {
		var waiting bool
		must(t, db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock')`).Scan(&waiting))
		return !waiting
	})
}

// cuttingConn lets the start of a long statement through. Then its caller leaves, and the rest is never written.
type cuttingConn struct {
	net.Conn
	leave   context.CancelFunc
	written int
}

func (c *cuttingConn) Write(p []byte) (int, error) {
	if c.written > 100_000 && len(p) > 1000 {
		c.leave()
		return 0, os.ErrDeadlineExceeded
	}
	c.written += len(p)
	return c.Conn.Write(p)
}

func TestAStatementThatIsCutShortKeepsNoLock(t *testing.T) {
	t.Parallel()
	cfg := pgtest.Config(t, "")
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	settings, err := pgxpool.ParseConfig(cfg.GetDatabaseUrl())
	must(t, err)
	settings.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return &cuttingConn{Conn: conn, leave: leave}, err
	}
	db, err := postgres.OpenPool(t.Context(), settings, cfg, pgtest.Log(t))
	must(t, err)
	defer db.Close()
	err = db.Tx(ctx, "upload", func(tx *postgres.Tx) error {
		must(t, exec(ctx, tx, "LOCK turnstead.runs"))
		_, err := tx.Exec(ctx, "SELECT length($1::bytea)", make([]byte, 1<<20))
		return err
	})
	if err == nil {
		t.Fatal("the statement was not cut short")
	}
	// This gives up before the watchdog or the driver would have closed the connection.
	must(t, exec(t.Context(), connect(t, cfg.GetDatabaseUrl()), "BEGIN; SET LOCAL lock_timeout = '8s'; LOCK turnstead.runs"))
}

func TestASilentListenerIsReplaced(t *testing.T) {
	t.Parallel()
	cfg := impatient(t)
	sender := pgtest.Open(t, cfg)
	wire := pgtest.Wire(t, cfg)
	arrived, unsubscribe := pgtest.Open(t, cfg).Hints.Subscribe(postgres.TicketReady)
	defer unsubscribe()
	// Each new listener wakes all subscribers.
	<-arrived
	wire.Silence()
	<-arrived
	sender.Hints.Send(postgres.TicketReady)
	<-arrived
}
