package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// idleBeforePing is how long a connection may have lain in the pool and still be used untried.
const idleBeforePing = time.Second

// pool is a Conn that takes a connection for each statement, and bounds the wait for one.
type pool struct {
	conns    *pgxpool.Pool
	watchdog *watchdog
	// returns counts the connections that have come back in working order.
	returns atomic.Int64
}

func newPool(ctx context.Context, settings *pgxpool.Config, c *connector) (*pool, error) {
	settings.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
		c.prepare(conn)
		return nil
	}
	// The driver does not trace the pool's pings, so these two hooks show them to the watchdog.
	settings.ShouldPing = func(_ context.Context, idle pgxpool.ShouldPingParams) bool {
		if idle.IdleDuration < idleBeforePing {
			return false
		}
		socketOf(idle.Conn.PgConn()).beginCall("-- ping", false)
		return true
	}
	settings.PrepareConn = func(_ context.Context, conn *pgx.Conn) (bool, error) {
		socketOf(conn.PgConn()).endCall()
		return true, nil
	}
	conns, err := pgxpool.NewWithConfig(ctx, settings)
	return &pool{conns: conns, watchdog: c.watchdog}, err
}

// acquire waits its turn for as long as the line moves. It fails once a whole timeout has freed no connection.
func (p *pool) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	waiting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stop := p.whenStuck(waiting, func() {
		giveUp(fmt.Errorf("%w: no connection could be had in %v: it is out of reach, or all database_max_connections are busy", ErrNoAnswer, p.watchdog.timeout))
	})
	defer stop()
	conn, err := p.conns.Acquire(waiting)
	if err == nil || ctx.Err() != nil {
		return conn, err
	}
	p.watchdog.noteOutage()
	if errors.Is(err, context.Canceled) && waiting.Err() != nil {
		return nil, context.Cause(waiting)
	}
	return nil, err
}

// whenStuck calls stuck after the first timeout in which no connection has come back, unless ctx has ended.
func (p *pool) whenStuck(ctx context.Context, stuck func()) (stop func() bool) {
	before := p.returns.Load()
	return time.AfterFunc(p.watchdog.timeout, func() {
		switch {
		case ctx.Err() != nil:
		case p.returns.Load() == before:
			stuck()
		default:
			p.whenStuck(ctx, stuck)
		}
	}).Stop
}

func (p *pool) release(conn *pgxpool.Conn) {
	if !conn.Conn().IsClosed() {
		p.returns.Add(1)
	}
	conn.Release()
}

// use runs fn with a connection.
func (p *pool) use(ctx context.Context, fn func(*pgx.Conn) error) error {
	conn, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.release(conn)
	return socketOf(conn.Conn().PgConn()).explain(fn(conn.Conn()))
}

// transact runs fn in a transaction that begin starts, and commits unless fn fails.
func (p *pool) transact(ctx context.Context, begin string, fn func(pgx.Tx) error) error {
	return p.use(ctx, func(conn *pgx.Conn) error {
		return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: begin}, fn)
	})
}

func (p *pool) Exec(ctx context.Context, statement string, args ...any) (tag pgconn.CommandTag, err error) {
	err = p.use(ctx, func(conn *pgx.Conn) (err error) {
		tag, err = conn.Exec(ctx, statement, args...)
		return err
	})
	return tag, err
}

func (p *pool) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	conn, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	socket := socketOf(conn.Conn().PgConn())
	rows, err := conn.Query(ctx, statement, args...)
	if err != nil {
		p.release(conn)
		return nil, socket.explain(err)
	}
	return &pooledRows{Rows: rows, socket: socket, release: sync.OnceFunc(func() { p.release(conn) })}, nil
}

// QueryRow sends the statement when its row is scanned.
func (p *pool) QueryRow(ctx context.Context, statement string, args ...any) pgx.Row {
	return scanFunc(func(dest ...any) error {
		return p.use(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, statement, args...).Scan(dest...) })
	})
}

type scanFunc func(dest ...any) error

func (scan scanFunc) Scan(dest ...any) error { return scan(dest...) }

// pooledRows gives its connection back when it is closed or has been read to the end.
type pooledRows struct {
	pgx.Rows
	socket  *socket
	release func()
}

func (r *pooledRows) Err() error { return r.socket.explain(r.Rows.Err()) }

func (r *pooledRows) Next() bool {
	more := r.Rows.Next()
	if !more {
		r.Close()
	}
	return more
}

func (r *pooledRows) Close() {
	r.Rows.Close()
	r.release()
}
