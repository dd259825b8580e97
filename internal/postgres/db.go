// Package postgres is a process's access to the database: the pool, transactions,
// the schema's migrations, and hints that wake other processes. It knows nothing
// of what the tables mean; internal/runs and the services' own stores do.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnstead/turnstead/internal/gen/configv1"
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

	pool     *pgxpool.Pool
	reserved *pgxpool.Pool
	schema   *schema
	// begin is the statement that starts a transaction.
	begin     string
	stopHints context.CancelFunc
	hintLoops sync.WaitGroup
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
	pooled, err := behindPooler(ctx, poolConfig.ConnConfig)
	if err != nil {
		return nil, unreachable(poolConfig.ConnConfig, err)
	}
	if pooled {
		// The next transaction may get a server connection without our prepared statements.
		poolConfig.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	db := &DB{
		Hints:     newHints(cfg.GetDatabaseSchema(), log),
		schema:    newSchema(cfg.GetDatabaseSchema()),
		begin:     beginStatement(cfg.GetQueue().GetLeaseSeconds()),
		stopHints: func() {},
	}
	if err := db.connect(ctx, poolConfig); err != nil {
		return nil, fmt.Errorf("open connection pool: %w", err)
	}
	err = db.migrate(ctx)
	if err == nil {
		db.Installation, err = installationID(ctx, db)
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("prepare schema %q: %w", cfg.GetDatabaseSchema(), err)
	}
	if cfg.GetQueue().GetNotify() {
		db.shareHints(ctx, pooled, log)
	}
	return db, nil
}

func (db *DB) connect(ctx context.Context, poolConfig *pgxpool.Config) (err error) {
	reservedConfig := poolConfig.Copy()
	reservedConfig.MaxConns = 1
	db.pool, err = pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return err
	}
	db.reserved, err = pgxpool.NewWithConfig(ctx, reservedConfig)
	if err != nil {
		db.pool.Close()
		return err
	}
	db.Conn = db.schema.on(db.pool)
	return nil
}

// shareHints exchanges hints with other processes until Close.
func (db *DB) shareHints(ctx context.Context, pooled bool, log *slog.Logger) {
	ctx, db.stopHints = context.WithCancel(context.WithoutCancel(ctx))
	db.Hints.unsent = map[Hint]struct{}{}
	db.hintLoops.Go(func() { db.Hints.keepNotifying(ctx, db.pool) })
	// A pooler would leave LISTEN on a server connection, and pass what it hears to other clients.
	if pooled {
		log.Info("Postgres is behind a pooler, so changes made by other processes are found by polling")
		return
	}
	db.hintLoops.Go(func() { db.Hints.keepListening(ctx, db.pool.Config().ConnConfig) })
}

func installationID(ctx context.Context, conn Conn) (id uuid.UUID, err error) {
	err = conn.QueryRow(ctx, "SELECT id FROM turnstead.installation").Scan(&id)
	return id, err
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
	poolConfig.MaxConns = cfg.GetDatabaseMaxConnections()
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

// Reserved returns a connection outside the pool, for the one job that must never
// wait behind other work: the renewal of leases.
func (db *DB) Reserved() Conn { return db.schema.on(db.reserved) }

// Ping checks that Postgres answers.
func (db *DB) Ping(ctx context.Context) error { return db.pool.Ping(ctx) }

// Close waits for statements in flight, then disconnects.
func (db *DB) Close() {
	db.stopHints()
	db.hintLoops.Wait()
	db.reserved.Close()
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
