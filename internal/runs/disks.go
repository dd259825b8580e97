package runs

// A disk is only a shortcut. Its row says which checkpoint it should hold, and a guest
// checks every entry against that before a turn runs on it. So a row that is wrong, as
// after a turn that an older version has driven, costs time and nothing else.

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
)

// WantedDisk describes the disk that a computer needs.
type WantedDisk struct {
	LimitBytes    int64
	ParkedSeconds float64
	// Setup is the hidden session of the cached setup whose files the computer is to start from, or nil.
	Setup *uuid.UUID
	// MayFillSetup lets the computer make the setup's disk, on a node that has none.
	MayFillSetup bool
	// Spoilt names a disk that has failed its check, and is to be thrown away.
	Spoilt string
}

// Disk is a row of `disks`, as a computer gets it.
type Disk struct {
	Name, Node string
	// Held is the checkpoint whose workspace it should hold, and Stamp is a guest's stamp of that. An empty disk has neither.
	Held  *uuid.UUID
	Stamp []byte
	// Base names the cached setup's disk that a new one lies over, and from which it has those two.
	Base string
	// IsSetups says that the computer is only there to fill the disk for a cached setup.
	IsSetups bool
}

// addDisk records a new disk for a computer that needs one. base is nil for an empty one.
func (tx *txn) addDisk(ctx context.Context, c *Computer, wanted *WantedDisk, owner uuid.UUID, base *sql.DiskListOwnedRow) error {
	if wanted == nil {
		return nil
	}
	c.Disk = &Disk{Name: c.Name + "-disk", Node: c.Node}
	row := sql.DiskCreateParams{Name: c.Disk.Name, SessionUID: owner, NodeID: c.Node, LimitBytes: wanted.LimitBytes, ParkedSeconds: wanted.ParkedSeconds}
	if base != nil {
		row.Base = &base.Name
		c.Disk.Base = base.Name
		c.Disk.Held = base.CheckpointID
		c.Disk.Stamp = base.Stamp
	}
	return tx.q.DiskCreate(ctx, row)
}

// onOwnDisk places the computer on one of the session's parked disks.
func (p placement) onOwnDisk(ctx context.Context) (*Computer, error) {
	if p.wanted.Disk == nil {
		return nil, nil
	}
	disk, err := p.reachDisk(ctx, p.session)
	if err != nil || disk == nil {
		return nil, err
	}
	computer := p.wanted.newComputer(p.session, p.generation, disk.NodeID)
	computer.Disk = &Disk{Name: disk.Name, Node: disk.NodeID, Held: disk.CheckpointID, Stamp: disk.Stamp}
	return computer, p.tx.record(ctx, computer, p.session, p.wanted.SessionID, p.generation)
}

// overSetupDisk places the computer on a new disk that lies over the cached setup's.
func (p placement) overSetupDisk(ctx context.Context) (*Computer, error) {
	if p.wanted.Disk == nil || p.wanted.Disk.Setup == nil {
		return nil, nil
	}
	base, err := p.reachDisk(ctx, *p.wanted.Disk.Setup)
	if err != nil || base == nil {
		return nil, err
	}
	computer := p.wanted.newComputer(p.session, p.generation, base.NodeID)
	if err := p.tx.addDisk(ctx, computer, p.wanted.Disk, p.session, base); err != nil {
		return nil, err
	}
	return computer, p.tx.record(ctx, computer, p.session, p.wanted.SessionID, p.generation)
}

// toFillSetupDisk places the computer on an empty disk of the cached setup's, on the emptiest
// node. It leaves that to another computer which has begun. The session's own computer takes the place afterwards.
func (p placement) toFillSetupDisk(ctx context.Context) (*Computer, error) {
	wanted := p.wanted.Disk
	node := p.nodes[0]
	if wanted == nil || wanted.Setup == nil || !wanted.MayFillSetup {
		return nil, nil
	}
	disks, err := p.tx.q.DiskListOwned(ctx, *wanted.Setup)
	if err != nil || slices.ContainsFunc(disks, func(disk sql.DiskListOwnedRow) bool { return disk.NodeID == node.ID }) {
		return nil, err
	}
	hasRoom, err := p.makeRoomOn(ctx, node)
	if err != nil || !hasRoom {
		return nil, err
	}
	computer := p.wanted.newComputer(p.session, p.generation, node.ID)
	if err := p.tx.addDisk(ctx, computer, wanted, *wanted.Setup, nil); err != nil {
		return nil, err
	}
	computer.Disk.IsSetups = true
	return computer, p.tx.record(ctx, computer, p.session, p.wanted.SessionID, p.generation)
}

// reachDisk returns the owner's best disk on whose node a place can be had, and makes room there.
// It returns nil if there is none.
func (p placement) reachDisk(ctx context.Context, owner uuid.UUID) (*sql.DiskListOwnedRow, error) {
	disks, err := p.tx.q.DiskListOwned(ctx, owner)
	if err != nil {
		return nil, err
	}
	for _, disk := range disks {
		at := slices.IndexFunc(p.nodes, func(node sql.NodeListOpenRow) bool { return node.ID == disk.NodeID })
		if at < 0 || disk.CheckpointID == nil || disk.LimitBytes != p.wanted.Disk.LimitBytes {
			continue
		}
		hasRoom, err := p.makeRoomOn(ctx, p.nodes[at])
		if err != nil {
			return nil, err
		} else if !hasRoom {
			continue
		}
		return &disk, p.tx.q.DiskUse(ctx, sql.DiskUseParams{Name: disk.Name, ParkedSeconds: p.wanted.Disk.ParkedSeconds})
	}
	return nil, nil
}

// makeRoomOn reports whether the node has a place now. A spare or a warm computer gives way for a disk, but no preview does.
func (p placement) makeRoomOn(ctx context.Context, node sql.NodeListOpenRow) (bool, error) {
	node.Previews = 0
	_, err := p.tx.makeRoom(ctx, p.wanted.Provider, p.user, []sql.NodeListOpenRow{node})
	if IsNoPlace(err) {
		return false, nil
	}
	return err == nil, err
}

// retireOutdatedDisks retires a spoilt disk, and those of the session's that its new computer's disk replaces.
// One on another node stays, since bringing it up to date may cost less than a restore.
func (p placement) retireOutdatedDisks(ctx context.Context, computer *Computer) error {
	if p.wanted.Disk == nil {
		return nil
	}
	disks, err := p.tx.q.DiskListOwned(ctx, p.session)
	if err != nil {
		return err
	}
	outdated := []string{p.wanted.Disk.Spoilt}
	for _, disk := range disks {
		if disk.NodeID == computer.Node && disk.Name != computer.Disk.Name {
			outdated = append(outdated, disk.Name)
		}
	}
	_, err = p.tx.q.DiskRetire(ctx, outdated)
	return err
}

// LeaveDiskToSetup makes the disk of the session's computer a cached setup's, and retires the computer, which must
// not write to it again. The disk must hold that checkpoint. It reports false, and changes nothing, if the disk
// lies over another, if the setup has one on that node already, or if the run might then have to wait for a place.
func (h *Holder) LeaveDiskToSetup(ctx context.Context, lease Lease, setup, checkpoint uuid.UUID, stamp []byte) (left bool, err error) {
	err = h.fenced(ctx, "leave disk to setup", lease, func(run *lockedRun) error {
		if err := run.tx.Lock(ctx, placementLock); err != nil {
			return err
		}
		given, err := run.tx.q.DiskGiveToSetup(ctx, sql.DiskGiveToSetupParams{SessionUID: lease.Session, SetupUID: setup, CheckpointID: &checkpoint, Stamp: stamp})
		left = given > 0
		if err != nil || !left {
			return err
		}
		_, err = run.tx.sessions().RetireComputer(ctx, lease.Session)
		return err
	})
	return left, err
}

// SweepDisks retires the unused disks that hold no checkpoint, whose time is up, whose node is
// draining, or that do not fit within maxBytes on their node. With all, it retires every unused one.
func (f *Fleet) SweepDisks(ctx context.Context, maxBytes int64, all bool) (total int64, err error) {
	if err := sql.New(f.db).DiskMarkParked(ctx); err != nil {
		return 0, err
	}
	params := sql.DiskListDueParams{MaxBytes: maxBytes, EveryOne: all}
	// A cached setup's disk falls due only once those over it are retired, so there may be a second round.
	for {
		// Most rounds find nothing, and need not hold up placements.
		due, err := sql.New(f.db).DiskListDue(ctx, params)
		if err != nil || len(due) == 0 {
			return total, err
		}
		var retired int64
		err = f.inTx(ctx, "sweep disks", func(tx *txn) error {
			if err := tx.Lock(ctx, placementLock); err != nil {
				return err
			}
			due, err := tx.q.DiskListDue(ctx, params)
			if err != nil {
				return err
			}
			tx.Hint(postgres.ComputerRetired)
			retired, err = tx.q.DiskRetire(ctx, due)
			return err
		})
		if err != nil {
			return total, err
		}
		total += retired
	}
}

// RetiredDisks lists those that can be destroyed now.
func (f *Fleet) RetiredDisks(ctx context.Context) ([]Disk, error) {
	rows, err := sql.New(f.db).DiskListRetired(ctx)
	disks := make([]Disk, len(rows))
	for i, row := range rows {
		disks[i] = Disk{Name: row.Name, Node: row.NodeID}
	}
	return disks, err
}

// ForgetDisk removes the row of a retired disk that has been destroyed.
func (f *Fleet) ForgetDisk(ctx context.Context, name string) error {
	return sql.New(f.db).DiskForget(ctx, name)
}
