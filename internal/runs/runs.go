// Package runs holds the transactions that take a run from its submission to
// its end. Each kind of caller has a type of its own:
//
//   - Queue accepts runs, changes them for their users, and hands out leases.
//   - Holder is what a coordinator may do with a lease.
//   - Maintenance enforces leases, deadlines and retention.
//   - Fleet gives up computers, and knows the nodes that they are on.
//   - Reader shows runs and their events.
//   - Sessions lets another package's transaction create or lock a session.
//
// Each change of state is one named transaction. It locks the session, the run
// and the binding, in that order, and checks their state under those locks. So
// a caller that has lost the reply to a commit can simply repeat the call.
package runs

import (
	"context"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// store is what the callers' types have in common.
type store struct {
	db       *postgres.DB
	settings *configv1.Queue
}

// txn is an open transaction with this package's queries.
type txn struct {
	*postgres.Tx
	q        *sql.Queries
	settings *configv1.Queue
}

func (s store) inTx(ctx context.Context, name string, fn func(*txn) error) error {
	return s.db.Tx(ctx, name, s.withQueries(fn))
}

func (s store) inKeyedTx(ctx context.Context, name string, fn func(*txn) error) error {
	return s.db.KeyedTx(ctx, name, s.withQueries(fn))
}

func (s store) withQueries(fn func(*txn) error) func(*postgres.Tx) error {
	return func(tx *postgres.Tx) error {
		return fn(&txn{Tx: tx, q: sql.New(tx), settings: s.settings})
	}
}

func (tx *txn) sessions() Sessions { return NewSessions(tx.Tx) }

func (tx *txn) reader() Reader { return NewReader(tx).Under(tx.settings) }
