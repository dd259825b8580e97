package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// Tx is an open transaction.
type Tx struct {
	Conn
	q *sql.Queries
	// later is for statements with no result. They are sent with the next
	// statement of q, or with the commit, and their errors become its.
	later    *sql.Queries
	pipeline *pipeline
	schema   *schema
	queue    *configv1.Queue
	hints    []Hint
	// counts are changes to metrics, made once the commit is known to have happened.
	counts []func()
}

func (tx *Tx) count(change func()) { tx.counts = append(tx.counts, change) }

// Hint sends h once the transaction has committed.
func (tx *Tx) Hint(h Hint) { tx.hints = append(tx.hints, h) }

// keyedPlan leaves the planner one way, whatever its statistics say: follow
// indexes from the keys that it is given, or walk one in order up to a limit. So it plans once.
var keyedPlan = []string{"enable_bitmapscan=off", "enable_sort=off", "enable_hashjoin=off", "enable_mergejoin=off", "plan_cache_mode=force_generic_plan"}

// setLocal returns one statement that makes settings, each a name=value, until the transaction ends.
func setLocal(settings ...string) string {
	calls := make([]string, len(settings))
	for i, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		calls[i] = fmt.Sprintf("set_config('%s', '%s', true)", name, value)
	}
	return "SELECT " + strings.Join(calls, " || ")
}

// Tx runs fn in a transaction, and commits unless fn fails. An error from the
// commit leaves its outcome unknown: lock the same rows and read back.
func (db *DB) Tx(ctx context.Context, name string, fn func(*Tx) error) error {
	return db.txWith(ctx, name, db.settings, fn)
}

// txWith is Tx with another statement from setLocal.
func (db *DB) txWith(ctx context.Context, name, settings string, fn func(*Tx) error) error {
	tx, committing := &Tx{schema: db.schema, queue: db.queue}, false
	err := db.transact(ctx, settings, func(p *pipeline) error {
		tx.pipeline, tx.Conn = p, db.schema.on(p)
		tx.q, tx.later = sql.New(tx.Conn), sql.New(db.schema.on(holder{pipeline: p}))
		if err := fn(tx); err != nil {
			return err
		}
		committing = true
		return failpoint.Reach(ctx, failpoint.Commit, name)
	})
	if err == nil {
		for _, change := range tx.counts {
			change()
		}
		err = failpoint.Reach(ctx, failpoint.Committed, name)
	}
	if committing {
		// A commit whose reply was lost may have happened.
		for _, h := range tx.hints {
			db.Hints.Send(h)
		}
	}
	// A failure's message is for users, and gRPC would send any prefix with it.
	if _, final := failure.From(err); err == nil || final {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// transact sends BEGIN with fn's first statement, and COMMIT with those that it has left unsent.
func (db *DB) transact(ctx context.Context, settings string, fn func(*pipeline) error) error {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	// The pool closes a connection that is still in a transaction.
	defer conn.Release()
	p := &pipeline{conn: conn.Conn(), held: []statement{{text: "BEGIN ISOLATION LEVEL READ COMMITTED"}, {text: settings}}}
	if err = fn(p); err == nil {
		tag, failed := p.Exec(ctx, "COMMIT")
		if err = failed; err == nil && tag.String() != "COMMIT" {
			err = pgx.ErrTxCommitRollback
		}
	}
	if err != nil && conn.Conn().PgConn().TxStatus() != 'I' {
		_, _ = conn.Exec(ctx, "ROLLBACK")
	}
	return err
}
