package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

const sweepBatch = 256

// Why a computer could not be placed.
var (
	ErrNoNode = errors.New("waiting for a computer: no sandboxd has an engine that takes work; check that sandboxd and its engine are running")
	ErrNoRoom = errors.New("waiting for a computer: every node is full; add a node, or raise nodes.max_computers")
)

// Computer is a row of `computers`.
type Computer struct {
	Name, Provider, Node string
	// Location is only written here. sandboxd reads it.
	Location         string
	Settings, Secret []byte
	Incarnation      string
	// Warm says that it is idle and inside its warm_computer_seconds.
	Warm bool
}

// computerName is a valid container name, DNS label and AgentCore session id.
// The session's uid makes it unique; the namespace is there for people.
func computerName(namespace string, session uuid.UUID, generation int32) string {
	namespace = strings.NewReplacer(".", "-", "_", "-").Replace(truncate.Characters(namespace, 16))
	return fmt.Sprintf("ts-%s-%x-%d", namespace, session[:], generation)
}

// PlaceComputer retires the session's computer and records the next
// generation on a node with room, before anything is made. The request gives
// Provider, Location and Settings. It may fail with ErrNoNode or ErrNoRoom.
func (db *DB) PlaceComputer(ctx context.Context, lease Lease, namespace, sessionID string, request Computer) (*Computer, error) {
	computer := &request
	computer.Secret = []byte(rand.Text())
	err := db.fenced(ctx, "place computer", lease, func(run *lockedRun) (err error) {
		if err := run.tx.RetireComputer(ctx, lease.Session); err != nil {
			return err
		}
		if computer.Node, err = run.tx.findRoom(ctx, computer.Provider); err != nil {
			return err
		}
		generation := run.binding.Generation + 1
		computer.Name = computerName(namespace, lease.Session, generation)
		return run.tx.later.ComputerCreate(ctx, sql.ComputerCreateParams{
			Name: computer.Name, SessionUID: lease.Session, SessionID: sessionID, Generation: generation,
			Provider: computer.Provider, NodeID: computer.Node, Location: computer.Location, Settings: computer.Settings, Secret: computer.Secret,
		})
	})
	return computer, err
}

// findRoom returns the emptiest node. If all are full, one gives up its oldest warm computer.
func (tx *Tx) findRoom(ctx context.Context, provider string) (string, error) {
	if err := tx.later.InstallationLock(ctx, "placement"); err != nil {
		return "", err
	}
	nodes, err := tx.q.NodeListOpen(ctx, provider)
	if err != nil {
		return "", err
	}
	if len(nodes) == 0 {
		return "", ErrNoNode
	}
	for _, node := range nodes {
		need := 1 - node.Room
		if need <= 0 {
			return node.ID, nil
		}
		if freed, err := tx.retireIdle(ctx, sql.ComputerLockIdleParams{NodeID: node.ID, AtMost: need}); err != nil || freed >= int64(need) {
			return node.ID, err
		}
	}
	return "", ErrNoRoom
}

func (tx *Tx) retireIdle(ctx context.Context, which sql.ComputerLockIdleParams) (int64, error) {
	sessions, err := tx.q.ComputerLockIdle(ctx, which)
	if err != nil || len(sessions) == 0 {
		return 0, err
	}
	tx.Hint(ComputerRetired)
	return tx.q.ComputerRetireIdle(ctx, sessions)
}

// RetireComputer ends the use of a locked session's computer, if it has one.
func (tx *Tx) RetireComputer(ctx context.Context, session uuid.UUID) error {
	retired, err := tx.q.ComputerRetire(ctx, session)
	if retired > 0 {
		tx.Hint(ComputerRetired)
	}
	return err
}

// RetireWarm retires an idle session's computer, and reports whether it had one.
func (db *DB) RetireWarm(ctx context.Context, session uuid.UUID) (retired bool, err error) {
	err = db.Tx(ctx, "retire computer", func(tx *Tx) error {
		if _, err := tx.q.SessionLock(ctx, session); NoRows(err) {
			return nil
		} else if err != nil {
			return err
		}
		if binding, err := tx.q.BindingLock(ctx, session); err != nil {
			return err
		} else if binding.RunID != nil {
			return failure.New(failure.SessionBusy, "run %s is using the computer: wait for it, or cancel it", binding.RunID)
		}
		rows, err := tx.q.ComputerRetire(ctx, session)
		retired = rows > 0
		tx.Hint(ComputerRetired)
		return err
	})
	return retired, err
}

// SweepWarm retires the idle computers whose time is up or whose node is draining, or all idle ones.
func (db *DB) SweepWarm(ctx context.Context, all bool) (total int64, err error) {
	for {
		var retired int64
		err := db.Tx(ctx, "sweep warm", func(tx *Tx) (err error) {
			retired, err = tx.retireIdle(ctx, sql.ComputerLockIdleParams{AnyNode: all, AtMost: sweepBatch})
			return err
		})
		if err != nil {
			return total, err
		}
		if total += retired; retired < sweepBatch {
			return total, nil
		}
	}
}

// RetiredComputers lists those that can be destroyed now: one session's, or all if session is nil.
func (db *DB) RetiredComputers(ctx context.Context, session *uuid.UUID) ([]Computer, error) {
	rows, err := sql.New(db).ComputerListRetired(ctx, session)
	computers := make([]Computer, len(rows))
	for i, row := range rows {
		computers[i] = Computer{Name: row.Name, Provider: row.Provider, Node: row.NodeID}
	}
	return computers, err
}

// ForgetComputer removes the row of a retired computer that has been destroyed.
func (db *DB) ForgetComputer(ctx context.Context, name string) error {
	return sql.New(db).ComputerForget(ctx, name)
}

// NodeServers returns the addresses of the live sandboxds that serve a node.
func (db *DB) NodeServers(ctx context.Context, node string) ([]string, error) {
	return sql.New(db).NodeListServers(ctx, node)
}

// SetDraining closes a node to new computers and new turns, or opens it again.
func (db *DB) SetDraining(ctx context.Context, node string, draining bool) error {
	return sql.New(db).NodeSetDraining(ctx, sql.NodeSetDrainingParams{ID: node, Draining: draining})
}
