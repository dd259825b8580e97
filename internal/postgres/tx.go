package postgres

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
)

// Tx is an open transaction.
type Tx struct {
	Conn
	hints       []Hint
	afterCommit []func()
}

// Hint sends h once the transaction has committed.
func (tx *Tx) Hint(h Hint) { tx.hints = append(tx.hints, h) }

// AfterCommit calls fn once the commit is known to have happened. It is for metrics.
func (tx *Tx) AfterCommit(fn func()) { tx.afterCommit = append(tx.afterCommit, fn) }

// Lock waits for every other transaction of this installation that has locked
// the same name. The lock ends with the transaction, so it holds behind a pooler too.
func (tx *Tx) Lock(ctx context.Context, name string) error {
	_, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended(id::text || $1::text, 0)) FROM turnstead.installation", name)
	return err
}

// beginStatement returns what starts each transaction, in one round trip.
//
// A holder that stalls inside a transaction must lose its locks before it loses
// its lease, or its successor could not take over. And tables grow much faster
// than their statistics, so a plan that was cached while they were small must
// already use their indexes.
func beginStatement(leaseSeconds float64) string {
	idleMilliseconds := int(min(leaseSeconds*1000*2/3, math.MaxInt32))
	return fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = %d; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;`, idleMilliseconds)
}

// keyedPlans leaves the planner one way, whatever its statistics say: to follow
// indexes from the keys that it is given, or to walk one in order up to a limit.
const keyedPlans = `SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off; SET LOCAL enable_hashjoin = off;
	SET LOCAL enable_mergejoin = off; SET LOCAL plan_cache_mode = force_generic_plan;`

// Tx runs fn in a transaction, and commits unless fn fails. The name appears in
// errors and failpoints. An error from the commit leaves its outcome unknown:
// lock the same rows again, and read what they say.
func (db *DB) Tx(ctx context.Context, name string, fn func(*Tx) error) error {
	return db.transact(ctx, name, db.begin, fn)
}

// KeyedTx is Tx for work that must cost the same however long the queue is. Each
// of its statements must be able to find its rows through an index.
func (db *DB) KeyedTx(ctx context.Context, name string, fn func(*Tx) error) error {
	return db.transact(ctx, name, db.begin+keyedPlans, fn)
}

func (db *DB) transact(ctx context.Context, name, begin string, fn func(*Tx) error) error {
	tx := &Tx{}
	mayHaveCommitted := false
	err := db.pool.transact(ctx, begin, func(open pgx.Tx) error {
		tx.Conn = db.schema.on(open)
		if err := fn(tx); err != nil {
			return err
		}
		mayHaveCommitted = true
		return failpoint.Reach(ctx, failpoint.Commit, name)
	})
	if err == nil {
		for _, fn := range tx.afterCommit {
			fn()
		}
		err = failpoint.Reach(ctx, failpoint.Committed, name)
	}
	// The reply to a commit can be lost, and a needless hint does no harm.
	if mayHaveCommitted {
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
