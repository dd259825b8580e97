package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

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
func (h *Holder) PlaceComputer(ctx context.Context, lease Lease, namespace, sessionID string, request Computer) (*Computer, error) {
	computer := &request
	computer.Secret = []byte(rand.Text())
	err := h.fenced(ctx, "place computer", lease, func(run *lockedRun) error {
		if _, err := run.tx.sessions().RetireComputer(ctx, lease.Session); err != nil {
			return err
		}
		node, err := run.tx.findRoom(ctx, computer.Provider)
		if err != nil {
			return err
		}
		computer.Node = node
		generation := run.binding.Generation + 1
		computer.Name = computerName(namespace, lease.Session, generation)
		return run.tx.q.ComputerCreate(ctx, sql.ComputerCreateParams{
			Name: computer.Name, SessionUID: lease.Session, SessionID: sessionID, Generation: generation,
			Provider: computer.Provider, NodeID: computer.Node, Location: computer.Location, Settings: computer.Settings, Secret: computer.Secret,
		})
	})
	return computer, err
}

// findRoom returns the emptiest node. If all are full, one gives up its oldest warm computer.
func (tx *txn) findRoom(ctx context.Context, provider string) (string, error) {
	if err := tx.Lock(ctx, "placement"); err != nil {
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
		freed, err := tx.retireIdle(ctx, sql.ComputerLockIdleParams{NodeID: node.ID, AtMost: need})
		if err != nil || freed >= int64(need) {
			return node.ID, err
		}
	}
	return "", ErrNoRoom
}
