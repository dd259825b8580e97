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

// findRoom returns the emptiest node. If all are full, one gives up a warm computer or a preview.
// A run gets no place that is needed for those that wait with a better claim.
func (r *lockedRun) findRoom(ctx context.Context, provider string) (string, error) {
	nodes, err := r.tx.lockOpenNodes(ctx, provider)
	if err != nil {
		return "", err
	}
	var places, ahead int32
	for _, node := range nodes {
		places += max(node.Room+node.Idle+node.Previews, 0)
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
	return r.tx.makeRoom(ctx, provider, r.UserID, nodes)
}

// PreviewPlace describes the computer of a preview or a terminal.
type PreviewPlace struct {
	// UID is the preview's, and stands where a session's would.
	UID                                    uuid.UUID
	Generation                             int32
	Namespace, SessionID, UserID, Provider string
}

// PlacePreview retires the computer of a preview whose row the caller has locked, and records the next. It takes
// a warm computer's place if it must, but no place while a run waits for one. It may fail with a *NoPlace.
func PlacePreview(ctx context.Context, in *postgres.Tx, p PreviewPlace) (*Computer, error) {
	tx := &txn{Tx: in, q: sql.New(in)}
	if _, err := tx.sessions().RetireComputer(ctx, p.UID); err != nil {
		return nil, err
	}
	nodes, err := tx.lockOpenNodes(ctx, p.Provider)
	if err != nil {
		return nil, err
	}
	if nodes[0].IsContested {
		return nil, &NoPlace{p.Provider, ErrNoRoom}
	}
	for i := range nodes {
		// No preview gives way to another, or two would take turns for ever.
		nodes[i].Previews = 0
	}
	node, err := tx.makeRoom(ctx, p.Provider, p.UserID, nodes)
	if err != nil {
		return nil, err
	}
	computer := &Computer{Name: computerName(p.Namespace, p.UID, p.Generation), Provider: p.Provider, Node: node, Secret: []byte(rand.Text())}
	return computer, tx.q.ComputerCreate(ctx, sql.ComputerCreateParams{
		Name: computer.Name, SessionUID: p.UID, SessionID: p.SessionID, Generation: p.Generation,
		Provider: p.Provider, NodeID: node, Settings: []byte{}, Secret: computer.Secret,
	})
}

// lockOpenNodes takes the lock that every placement holds, and returns at least one node, the emptiest first.
func (tx *txn) lockOpenNodes(ctx context.Context, provider string) ([]sql.NodeListOpenRow, error) {
	if err := tx.Lock(ctx, "placement"); err != nil {
		return nil, err
	}
	nodes, err := tx.q.NodeListOpen(ctx, provider)
	if err == nil && len(nodes) == 0 {
		err = &NoPlace{provider, ErrNoNode}
	}
	return nodes, err
}

// makeRoom returns the emptiest node. If all are full, it retires computers until one
// has room. A node whose capacity has been lowered must give up more than one.
func (tx *txn) makeRoom(ctx context.Context, provider, user string, nodes []sql.NodeListOpenRow) (string, error) {
	if nodes[0].Room > 0 {
		return nodes[0].ID, nil
	}
	var candidates, withPreviews []string
	roomOn := map[string]int32{}
	for _, node := range nodes {
		if node.Room+node.Idle+node.Previews <= 0 {
			continue
		}
		candidates = append(candidates, node.ID)
		roomOn[node.ID] = node.Room
		if node.Previews > 0 {
			withPreviews = append(withPreviews, node.ID)
		}
	}
	for {
		node, retired, err := tx.retireNext(ctx, user, candidates, withPreviews)
		if postgres.NoRows(err) {
			return "", &NoPlace{provider, ErrNoRoom}
		} else if err != nil {
			return "", err
		}
		roomOn[node] += int32(retired)
		if roomOn[node] > 0 {
			return node, nil
		}
	}
}

// retireNext gives up a warm computer, which nobody is waiting for, and a preview's only if there is none.
func (tx *txn) retireNext(ctx context.Context, user string, candidates, withPreviews []string) (node string, retired int64, err error) {
	next, err := tx.q.ComputerLockNextToGo(ctx, sql.ComputerLockNextToGoParams{AskingUser: user, NodeIds: candidates})
	if err == nil {
		retired, err = tx.retireIdle(ctx, next.UID)
		return next.NodeID, retired, err
	}
	if !postgres.NoRows(err) {
		return "", 0, err
	}
	tx.Hint(postgres.ComputerRetired)
	node, err = tx.q.ComputerRetirePreview(ctx, withPreviews)
	return node, 1, err
}
