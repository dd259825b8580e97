// Package postgres owns the schema, and the transactions that more than one
// service depends on. Each state change is one named transaction, which locks
// session, run and binding in that order.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/coalesce"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

const (
	connectTimeout     = 10 * time.Second
	tooManyConnections = "53300"
)

var strayAt = regexp.MustCompile(`^\w+://[^?]*[@/][^?]*@`)

// DB is one process's access to Postgres. It is itself a Conn, for single
// statements outside a transaction.
type DB struct {
	Conn
	// Installation is random, and the same for every process on this schema.
	Installation uuid.UUID
	// Hints wakes those who wait for a change, in this process and in others.
	Hints *Hints

	pool *pgxpool.Pool
	// renewals serves only lease renewals, so that they never wait behind other work.
	renewals *pgxpool.Pool
	schema   *schema
	// settings and keyedSettings each begin a transaction.
	settings, keyedSettings string
	depth                   atomic.Pointer[depth]
	arrivals                coalesce.Rounds[*arrival, *sql.RunCreateRow]
	queue                   *configv1.Queue
	stop                    context.CancelFunc
	loops                   sync.WaitGroup
}

// Open connects to the database that cfg names, and brings its schema up to date.
func Open(ctx context.Context, cfg *configv1.Config, log *slog.Logger) (*DB, error) {
	poolConfig, err := poolConfigFor(cfg)
	if err != nil {
		return nil, err
	}
	pooled, err := behindPooler(ctx, poolConfig.ConnConfig)
	if err != nil {
		return nil, unreachable(poolConfig.ConnConfig, err)
	}
	if pooled {
		// The next transaction may get a server connection without our prepared statements.
		poolConfig.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	// A holder that stalls inside a transaction must lose its locks before its lease.
	idleLimit := int(min(cfg.GetQueue().GetLeaseSeconds()*1000*2/3, math.MaxInt32))
	// Tables grow much faster than their statistics, so a plan that was cached
	// when they were small must already use their indexes.
	settings := []string{fmt.Sprint("idle_in_transaction_session_timeout=", idleLimit), "enable_seqscan=off", "jit=off"}
	db := &DB{
		schema: newSchema(cfg.GetDatabaseSchema()), queue: cfg.GetQueue(), stop: func() {},
		settings: setLocal(settings...), keyedSettings: setLocal(append(settings, keyedPlan...)...),
	}
	db.arrivals.Serve, db.arrivals.Size, db.arrivals.Timeout = db.enqueueShared, maxShared, sharedTimeout
	renewalConfig := poolConfig.Copy()
	renewalConfig.MaxConns = 1
	if db.pool, err = pgxpool.NewWithConfig(ctx, poolConfig); err != nil {
		return nil, fmt.Errorf("open connection pool: %w", err)
	}
	if db.renewals, err = pgxpool.NewWithConfig(ctx, renewalConfig); err != nil {
		db.pool.Close()
		return nil, fmt.Errorf("open connection pool: %w", err)
	}
	db.Conn = db.schema.on(db.pool)
	if err = db.migrate(ctx); err == nil {
		db.Installation, err = sql.New(db).InstallationID(ctx)
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("prepare schema %q: %w", cfg.GetDatabaseSchema(), err)
	}

	db.Hints = newHints(cfg.GetDatabaseSchema(), log)
	if cfg.GetQueue().GetNotify() {
		var background context.Context
		background, db.stop = context.WithCancel(context.WithoutCancel(ctx))
		db.Hints.unsent = map[Hint]struct{}{}
		db.loops.Go(func() { db.Hints.keepNotifying(background, db.pool) })
		// A pooler would leave LISTEN on a server connection, and pass what it hears to other clients.
		if pooled {
			log.Info("Postgres is behind a pooler, so changes made by other processes are found by polling")
		} else {
			db.loops.Go(func() { db.Hints.keepListening(background, poolConfig.ConnConfig) })
		}
	}
	return db, nil
}

func poolConfigFor(cfg *configv1.Config) (*pgxpool.Config, error) {
	if cfg.GetDatabaseUrl() == "" {
		return nil, errors.New("no database is configured: set database_url or database_url_env, or use `turnstead dev` for an embedded Postgres")
	}
	// The driver would take the rest of such a password for the host, which errors name.
	if strayAt.MatchString(cfg.GetDatabaseUrl()) {
		return nil, errors.New("database_url has an @ or a / out of place: in the user and the password, write them as %40 and %2F")
	}
	poolConfig, err := pgxpool.ParseConfig(cfg.GetDatabaseUrl())
	if err != nil {
		// The driver's message begins by quoting the URL.
		cause := err.Error()
		if at := strings.LastIndex(cause, "`: "); at >= 0 {
			cause = cause[at+len("`: "):]
		}
		return nil, fmt.Errorf("database_url must look like postgres://user:password@host:5432/name: %s", cause)
	}
	poolConfig.MaxConns, poolConfig.AfterConnect = cfg.GetDatabaseMaxConnections(), registerUUIDs
	conn := poolConfig.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "turnstead"
	}
	return poolConfig, nil
}

var errEncoding = errors.New("create one with ENCODING 'UTF8' TEMPLATE template0")

func unreachable(conn *pgx.ConnConfig, cause error) error {
	if errors.Is(cause, errEncoding) {
		return cause
	}
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	return fmt.Errorf("cannot reach Postgres at %s:%d (%s): start it, or correct database_url", conn.Host, conn.Port, lastLine(cause))
}

// behindPooler detects a proxy such as PgBouncer, which greets its clients
// with a process id of its own making.
func behindPooler(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close(ctx) }()
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "" && encoding != "UTF8" {
		return false, fmt.Errorf("the database's encoding is %s, which cannot hold every text: %w", encoding, errEncoding)
	}
	var pid uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&pid)
	return pid != conn.PgConn().PID(), err
}

// Ping checks that Postgres answers.
func (db *DB) Ping(ctx context.Context) error { return db.pool.Ping(ctx) }

// Close waits for statements in flight, then disconnects.
func (db *DB) Close() {
	db.stop()
	db.loops.Wait()
	db.renewals.Close()
	db.pool.Close()
}

// Refused reports whether Postgres turned a statement down, rather than being
// out of reach, shutting down, read-only after a failover, or in a conflict.
func Refused(err error) bool {
	pgErr, answered := errors.AsType[*pgconn.PgError](err)
	return answered && !slices.Contains([]string{"08", "25", "28", "40", "57"}, pgErr.Code[:2]) && pgErr.Code != tooManyConnections
}

// NoRows reports whether err says that a query found nothing.
func NoRows(err error) bool { return errors.Is(err, pgx.ErrNoRows) }
