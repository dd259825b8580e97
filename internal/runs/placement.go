package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// Why a computer could not be placed.
var (
	ErrNoNode = errors.New("waiting for a computer: no sandboxd has an engine that takes work; check that sandboxd and its engine are running")
	ErrNoRoom = errors.New("waiting for a computer: every node is full; add a node, or raise nodes.max_computers")
)

// NoPlace is the error of a computer that could not be placed. Cause is ErrNoNode or ErrNoRoom.
type NoPlace struct {
	Provider string
	Cause    error
}

func (e *NoPlace) Error() string { return e.Cause.Error() }
func (e *NoPlace) Unwrap() error { return e.Cause }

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
// Provider, Location and Settings. It may fail with a *NoPlace.
func (h *Holder) PlaceComputer(ctx context.Context, lease Lease, namespace, sessionID string, request Computer) (*Computer, error) {
	computer := &request
	computer.Secret = []byte(rand.Text())
	err := h.fenced(ctx, "place computer", lease, func(run *lockedRun) error {
		if _, err := run.tx.sessions().RetireComputer(ctx, lease.Session); err != nil {
			return err
		}
		node, err := run.findRoom(ctx, computer.Provider)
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

// findRoom returns the emptiest node. If all are full, one gives up a warm computer.
// A run gets no place that is needed for those that wait with a better claim.
func (r *lockedRun) findRoom(ctx context.Context, provider string) (string, error) {
	if err := r.tx.Lock(ctx, "placement"); err != nil {
		return "", err
	}
	nodes, err := r.tx.q.NodeListOpen(ctx, provider)
	if err != nil {
		return "", err
	}
	if len(nodes) == 0 {
		return "", &NoPlace{provider, ErrNoNode}
	}
	var places, ahead int32
	for _, node := range nodes {
		places += max(node.Room+node.Idle, 0)
	}
	if places > 0 && nodes[0].IsContested {
		ahead, err = r.tx.q.TicketCountAheadForPlace(ctx, sql.TicketCountAheadForPlaceParams{
			RunID: r.ID, Provider: provider, MaxPerUser: r.tx.settings.GetMaxRunningPerUser(),
		})
		if err != nil {
			return "", err
		}
	}
	if ahead >= places {
		return "", &NoPlace{provider, ErrNoRoom}
	}
	if nodes[0].Room > 0 {
		return nodes[0].ID, nil
	}
	return r.makeRoom(ctx, provider, nodes)
}

// makeRoom retires idle computers until one of these full nodes has room. A
// node whose capacity has been lowered must give up more than one.
func (r *lockedRun) makeRoom(ctx context.Context, provider string, nodes []sql.NodeListOpenRow) (string, error) {
	candidates := sql.ComputerLockNextToGoParams{AskingUser: r.UserID}
	roomOn := map[string]int32{}
	for _, node := range nodes {
		if node.Room+node.Idle > 0 {
			candidates.NodeIds = append(candidates.NodeIds, node.ID)
			roomOn[node.ID] = node.Room
		}
	}
	for {
		next, err := r.tx.q.ComputerLockNextToGo(ctx, candidates)
		if postgres.NoRows(err) {
			return "", &NoPlace{provider, ErrNoRoom}
		} else if err != nil {
			return "", err
		}
		retired, err := r.tx.retireIdle(ctx, next.UID)
		if err != nil {
			return "", err
		}
		roomOn[next.NodeID] += int32(retired)
		if roomOn[next.NodeID] > 0 {
			return next.NodeID, nil
		}
	}
}
