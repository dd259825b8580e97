package runs

import (
	"context"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

const sweepBatch = 256

// Fleet gives up the computers that no run is using, and knows the nodes that
// they are on. A computer is first retired, so that no run takes it up again,
// then destroyed, and only then forgotten. A crash between two steps leaks nothing.
type Fleet struct{ store }

// NewFleet returns the fleet of a database.
func NewFleet(db *postgres.DB) *Fleet { return &Fleet{store{db: db}} }

// RetireWarm retires an idle session's computer, and reports whether it had one.
func (f *Fleet) RetireWarm(ctx context.Context, session uuid.UUID) (retired bool, err error) {
	err = f.inTx(ctx, "retire computer", func(tx *txn) error {
		found, err := tx.sessions().lockIfExists(ctx, session)
		if err != nil || !found {
			return err
		}
		binding, err := tx.q.BindingLock(ctx, session)
		if err != nil {
			return err
		}
		if binding.RunID != nil {
			return failure.New(failure.SessionBusy, "run %s is using the computer: wait for it, or cancel it", binding.RunID)
		}
		retired, err = tx.sessions().RetireComputer(ctx, session)
		return err
	})
	return retired, err
}

// SweepWarm retires the idle computers whose time is up or whose node is draining, or all idle ones.
func (f *Fleet) SweepWarm(ctx context.Context, all bool) (total int64, err error) {
	for {
		var retired int64
		err := f.inTx(ctx, "sweep warm", func(tx *txn) error {
			sessions, err := tx.q.ComputerLockIdle(ctx, sql.ComputerLockIdleParams{EveryOne: all, AtMost: sweepBatch})
			if err != nil || len(sessions) == 0 {
				return err
			}
			retired, err = tx.retireIdle(ctx, sessions...)
			return err
		})
		if err != nil {
			return total, err
		}
		total += retired
		if retired < sweepBatch {
			return total, nil
		}
	}
}

// retireIdle retires the computers of those of these locked sessions that are still idle.
func (tx *txn) retireIdle(ctx context.Context, sessions ...uuid.UUID) (int64, error) {
	tx.Hint(postgres.ComputerRetired)
	return tx.q.ComputerRetireIdle(ctx, sessions)
}

// RetiredComputers lists those that can be destroyed now: one session's, or all if session is nil.
func (f *Fleet) RetiredComputers(ctx context.Context, session *uuid.UUID) ([]Computer, error) {
	rows, err := sql.New(f.db).ComputerListRetired(ctx, session)
	computers := make([]Computer, len(rows))
	for i, row := range rows {
		computers[i] = Computer{Name: row.Name, Provider: row.Provider, Node: row.NodeID}
	}
	return computers, err
}

// ForgetComputer removes the row of a retired computer that has been destroyed.
func (f *Fleet) ForgetComputer(ctx context.Context, name string) error {
	return sql.New(f.db).ComputerForget(ctx, name)
}

// NodeServers returns the addresses of the live sandboxds that serve a node.
func (f *Fleet) NodeServers(ctx context.Context, node string) ([]string, error) {
	return sql.New(f.db).NodeListServers(ctx, node)
}

// AllServers returns the addresses of all live sandboxds.
func (f *Fleet) AllServers(ctx context.Context) ([]string, error) {
	return sql.New(f.db).NodeListAllServers(ctx)
}

// SetDraining closes a node to new computers and new turns, or opens it again.
func (f *Fleet) SetDraining(ctx context.Context, node string, draining bool) error {
	return sql.New(f.db).NodeSetDraining(ctx, sql.NodeSetDrainingParams{ID: node, Draining: draining})
}
