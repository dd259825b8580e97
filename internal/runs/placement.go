package runs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// placementLock is held by whatever gives a place or a disk to a computer, and by whatever retires an unused disk.
const placementLock = "placement"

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

// IsNoPlace reports whether err is a *NoPlace.
func IsNoPlace(err error) bool {
	_, ok := errors.AsType[*NoPlace](err)
	return ok
}

// Computer is a row of `computers`.
type Computer struct {
	Name, Provider, Node string
	// Location is only written here. sandboxd reads it.
	Location         string
	Settings, Secret []byte
	Incarnation      string
	// Warm says that it is idle and inside its warm_computer_seconds.
	Warm bool
	// Only a placement sets these. WasSpare says that it has been started before the session asked for it.
	Disk     *Disk
	WasSpare bool
}

// computerName is a valid container name, DNS label and AgentCore session id.
// The session's uid makes it unique; the namespace is there for people.
func computerName(namespace string, session uuid.UUID, generation int32) string {
	namespace = strings.NewReplacer(".", "-", "_", "-").Replace(truncate.Characters(namespace, 16))
	return fmt.Sprintf("ts-%s-%x-%d", namespace, session[:], generation)
}

// record inserts a computer's row. Its disk, if it has one, must have a row already.
func (tx *txn) record(ctx context.Context, c *Computer, owner uuid.UUID, sessionID string, generation int32) error {
	row := sql.ComputerCreateParams{
		Name: c.Name, SessionUID: owner, SessionID: sessionID, Generation: generation,
		Provider: c.Provider, NodeID: c.Node, Location: c.Location, Settings: c.Settings, Secret: c.Secret,
	}
	if c.Disk != nil {
		row.Disk = &c.Disk.Name
	}
	return tx.q.ComputerCreate(ctx, row)
}

// placeEmpty records a computer on a node, with an empty disk if it needs one.
func (tx *txn) placeEmpty(ctx context.Context, wanted Wanted, owner uuid.UUID, generation int32, node string) (*Computer, error) {
	computer := wanted.newComputer(owner, generation, node)
	if err := tx.addDisk(ctx, computer, wanted.Disk, owner, nil); err != nil {
		return nil, err
	}
	return computer, tx.record(ctx, computer, owner, wanted.SessionID, generation)
}

// PlaceComputer retires the session's computer and records the next generation, before anything is made.
// It prefers a node that has the files on a disk, then a spare, and then the emptiest node.
// A run gets no place that is needed for those that wait with a better claim. It may fail with a *NoPlace.
func (h *Holder) PlaceComputer(ctx context.Context, lease Lease, wanted Wanted) (computer *Computer, err error) {
	err = h.fenced(ctx, "place computer", lease, func(run *lockedRun) error {
		if _, err := run.tx.sessions().RetireComputer(ctx, lease.Session); err != nil {
			return err
		}
		nodes, err := run.tx.lockOpenNodes(ctx, wanted.Provider)
		if err != nil {
			return err
		}
		if err := run.checkClaim(ctx, wanted.Provider, nodes); err != nil {
			return err
		}
		p := placement{tx: run.tx, wanted: wanted, nodes: nodes, session: lease.Session, user: run.UserID, generation: run.binding.Generation + 1}
		computer, err = p.place(ctx)
		if err != nil {
			return err
		}
		return p.retireOutdatedDisks(ctx, computer)
	})
	return computer, err
}

// placement is the choice of one session's next computer. Its transaction holds the lock of all placements.
type placement struct {
	tx         *txn
	wanted     Wanted
	nodes      []sql.NodeListOpenRow
	session    uuid.UUID
	user       string
	generation int32
}

func (p placement) place(ctx context.Context) (*Computer, error) {
	if !p.wanted.Afresh {
		// Each of these returns nil if it has nothing to offer.
		for _, shortcut := range []func(context.Context) (*Computer, error){p.onOwnDisk, p.overSetupDisk, p.toFillSetupDisk, p.takeSpare} {
			if computer, err := shortcut(ctx); err != nil || computer != nil {
				return computer, err
			}
		}
	}
	node, err := p.tx.makeRoom(ctx, p.wanted.Provider, p.user, p.nodes)
	if err != nil {
		return nil, err
	}
	return p.tx.placeEmpty(ctx, p.wanted, p.session, p.generation, node)
}

// checkClaim fails with a *NoPlace unless a place is left after the runs that wait with a better claim.
func (r *lockedRun) checkClaim(ctx context.Context, provider string, nodes []sql.NodeListOpenRow) (err error) {
	var places, ahead int32
	for _, node := range nodes {
		places += placesOn(node)
	}
	if places > 0 && nodes[0].IsContested {
		ahead, err = r.tx.q.TicketCountAheadForPlace(ctx, sql.TicketCountAheadForPlaceParams{
			RunID: r.ID, Provider: provider, MaxPerUser: r.tx.settings.GetMaxRunningPerUser(),
		})
		if err != nil {
			return err
		}
	}
	if ahead >= places {
		return &NoPlace{provider, ErrNoRoom}
	}
	return nil
}

// placesOn counts a node's free places, and those of the computers that would give way.
func placesOn(node sql.NodeListOpenRow) int32 {
	return max(node.Room+node.Spares+node.Idle+node.Previews, 0)
}

// PreviewPlace describes the computer of a preview or a terminal.
type PreviewPlace struct {
	// UID is the preview's, and stands where a session's would.
	UID        uuid.UUID
	Generation int32
	UserID     string
	Wanted
}

// PlacePreview retires the computer of a preview whose row the caller has locked, and records the next. It takes
// a spare's or a warm computer's place if it must, but no place while a run waits for one. It may fail with a *NoPlace.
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
	return tx.placeEmpty(ctx, p.Wanted, p.UID, p.Generation, node)
}

// lockOpenNodes takes the lock that every placement holds, and returns at least one node, the emptiest first.
func (tx *txn) lockOpenNodes(ctx context.Context, provider string) ([]sql.NodeListOpenRow, error) {
	if err := tx.Lock(ctx, placementLock); err != nil {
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
		if placesOn(node) == 0 {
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

// retireNext gives up a spare, which holds nothing, or else a warm computer, which nobody is waiting for, or else a preview's.
func (tx *txn) retireNext(ctx context.Context, user string, candidates, withPreviews []string) (node string, retired int64, err error) {
	tx.Hint(postgres.ComputerRetired)
	node, err = tx.q.SpareRetireNext(ctx, candidates)
	if !postgres.NoRows(err) {
		return node, 1, err
	}
	next, err := tx.q.ComputerLockNextToGo(ctx, sql.ComputerLockNextToGoParams{AskingUser: user, NodeIds: candidates})
	if err == nil {
		retired, err = tx.retireIdle(ctx, next.UID)
		return next.NodeID, retired, err
	}
	if !postgres.NoRows(err) {
		return "", 0, err
	}
	node, err = tx.q.ComputerRetirePreview(ctx, withPreviews)
	return node, 1, err
}
