// Package postgres is a process's access to the database: the pool, transactions,
// the schema's migrations, and hints that wake other processes. It knows nothing
// of what the tables mean; internal/runs and the services' own stores do.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	readOnlyTransaction = "25006"
	lockNotAvailable    = "55P03"
)

// probesPerTimeout sets how often a process tries a connection of its pool.
const probesPerTimeout = 5

// DB is one process's access to Postgres. It is itself a Conn, for single
// statements outside a transaction. Every call has a deadline: see watchdog.
type DB struct {
	Conn
	// Installation is random, and the same for every process on this schema.
	Installation uuid.UUID
	// Hints wakes those who wait for a change, in this process and in others.
	Hints *Hints

	connector *connector
	pool      *pool
	reserved  *pool
	schema    *schema
	// begin is the statement that starts a transaction.
	begin        string
	stopWatchdog func()
	// loops run from the end of Open until Close.
	loops     sync.WaitGroup
	stopLoops context.CancelFunc
}

// Open connects to the database that cfg names, and brings its schema up to date.
func Open(ctx context.Context, cfg *configv1.Config, log *slog.Logger) (*DB, error) {
	poolConfig, err := poolConfigFor(cfg)
	if err != nil {
		return nil, err
	}
	return OpenPool(ctx, poolConfig, cfg, log)
}

// OpenPool is Open for a caller that needs its own settings of the pool.
func OpenPool(ctx context.Context, poolConfig *pgxpool.Config, cfg *configv1.Config, log *slog.Logger) (*DB, error) {
	connector := newConnector(poolConfig.ConnConfig, cfg, log)
	db := &DB{
		Hints:        newHints(cfg.GetDatabaseSchema(), log),
		connector:    connector,
		schema:       newSchema(cfg.GetDatabaseSchema()),
		begin:        beginStatement(cfg.GetQueue().GetLeaseSeconds()),
		stopWatchdog: connector.watchdog.start(),
		stopLoops:    func() {},
	}
	pooled, err := connector.greet(ctx, cfg)
	if err == nil {
		err = db.openPools(ctx, poolConfig.Copy(), pooled)
	}
	if err != nil {
		db.stopWatchdog()
		return nil, err
	}
	err = db.migrate(ctx)
	if err == nil {
		db.Installation, err = installationID(ctx, db)
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("prepare schema %q: %w", cfg.GetDatabaseSchema(), err)
	}
	ctx, db.stopLoops = context.WithCancel(context.WithoutCancel(ctx))
	db.loops.Go(func() { db.keepProbing(ctx, log) })
	if cfg.GetQueue().GetNotify() {
		db.shareHints(ctx, pooled, log)
	}
	return db, nil
}

func (db *DB) openPools(ctx context.Context, poolConfig *pgxpool.Config, pooled bool) (err error) {
	if pooled {
		// The next transaction may get a server connection without our prepared statements.
		poolConfig.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	reservedConfig := poolConfig.Copy()
	// One is in use at a time. The second place is for its successor, while a broken one is being closed.
	reservedConfig.MaxConns = 2
	db.pool, err = newPool(ctx, poolConfig, db.connector)
	if err != nil {
		return fmt.Errorf("open connection pool: %w", err)
	}
	db.reserved, err = newPool(ctx, reservedConfig, db.connector)
	if err != nil {
		db.pool.conns.Close()
		return fmt.Errorf("open connection pool: %w", err)
	}
	db.Conn = db.schema.on(db.pool)
	db.connector.onReadOnly = db.resetPools
	return nil
}

// resetPools has every connection made anew, so that each looks for the primary.
func (db *DB) resetPools() {
	db.pool.conns.Reset()
	db.reserved.conns.Reset()
}

// keepProbing calls Postgres now and then, so that a process with nothing to do finds
// silent connections as soon as a busy one does. Otherwise a run would wait out
// a timeout in each service that it comes to, one after the other.
func (db *DB) keepProbing(ctx context.Context, log *slog.Logger) {
	for background.Sleep(ctx, db.connector.watchdog.timeout/probesPerTimeout) {
		if err := panics.Catch(func() error { return db.Ping(ctx) }); err != nil {
			log.Debug("Postgres failed a probe", "error", err)
		}
	}
}

// shareHints exchanges hints with other processes until ctx ends.
func (db *DB) shareHints(ctx context.Context, pooled bool, log *slog.Logger) {
	db.Hints.unsent = map[Hint]struct{}{}
	db.loops.Go(func() { db.Hints.keepNotifying(ctx, db.pool) })
	// A pooler would leave LISTEN on a server connection, and pass what it hears to other clients.
	if pooled {
		log.Info("Postgres is behind a pooler, so changes made by other processes are found by polling; if it is not, set database_pooler: false")
		return
	}
	db.loops.Go(func() { db.Hints.keepListening(ctx, db.connector) })
}

func installationID(ctx context.Context, conn Conn) (id uuid.UUID, err error) {
	err = conn.QueryRow(ctx, "SELECT id FROM turnstead.installation").Scan(&id)
	return id, err
}

// Reserved returns a connection outside the pool, for the one job that must never
// wait behind other work: the renewal of leases.
func (db *DB) Reserved() Conn { return db.schema.on(db.reserved) }

// Ping checks that Postgres answers, and takes writes.
func (db *DB) Ping(ctx context.Context) error {
	var readOnly bool
	if err := db.pool.QueryRow(ctx, "SELECT current_setting('transaction_read_only')::bool").Scan(&readOnly); err != nil {
		return err
	}
	if readOnly {
		db.resetPools()
		return errReadOnly
	}
	return nil
}

// SinceOutage says how long ago a call of this process last found Postgres
// away, silent or read-only. It is the longest duration if none has.
func (db *DB) SinceOutage() time.Duration { return db.connector.watchdog.sinceOutage() }

// Close waits for statements in flight, then disconnects.
func (db *DB) Close() {
	db.stopLoops()
	db.loops.Wait()
	db.reserved.conns.Close()
	db.pool.conns.Close()
	db.stopWatchdog()
}

// passingClasses are the classes of SQLSTATE that speak of the server's state, and not of a statement: the
// connection, read-only, the login, a conflict, a full disk or memory, a shutdown, and an I/O error.
var passingClasses = []string{"08", "25", "28", "40", "53", "57", "58"}

// Refused reports whether Postgres turned a statement down, and would do so again once it is well.
func Refused(err error) bool {
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	pgErr, answered := errors.AsType[*pgconn.PgError](err)
	return answered && !unconnected && !slices.Contains(passingClasses, pgErr.Code[:2]) && pgErr.Code != lockNotAvailable
}

func hasCode(err error, sqlState string) bool {
	pgErr, answered := errors.AsType[*pgconn.PgError](err)
	return answered && pgErr.Code == sqlState
}

// NoRows reports whether err says that a query found nothing.
func NoRows(err error) bool { return errors.Is(err, pgx.ErrNoRows) }
