// Package admission keeps checkpointd's calls within its memory setting.
//
// A call passes a Gate, where it waits for a share of a fixed size: enough for its
// buffers, whatever the size of the workspace. What grows with the workspace lies in
// scratch memory, of which users' calls take turns to have much. The few large things that
// must be on the heap, such as the two texts of a diff, are counted by a Hold while they last.
// What only makes a call faster, such as reading ahead, is borrowed from its Spare if it is free.
//
// Runs have gates and room for holds of their own, so nothing that users import or
// download can delay a capture or a restore. docs/internals/checkpoints.md has the sizes.
package admission

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/memory"
)

const (
	mib = 1 << 20
	// StreamWindow is what gRPC takes from a peer for a call that is not reading.
	StreamWindow = 256 << 10
	// MaxMessageBytes is several times the data that a peer puts in one message.
	MaxMessageBytes = 4 * mib
	// withinShare is what a call's holds may come to within its own share.
	withinShare = mib
	// smallTables is the scratch memory for which no call waits.
	smallTables = 8 * mib
	// Patience is how long a user's call waits for memory before it is refused.
	Patience   = 30 * time.Second
	retryAfter = 5 * time.Second
)

// Gates are the ways into one replica.
type Gates struct {
	Captures, Restores, Imports, Reads *Gate
}

// NewGates divides a memory setting into thirty-seconds. Calls that run have 22, and calls
// that wait have 5. ScratchBytes, the collector and the program itself have the rest.
func NewGates(setting int64) Gates {
	part := func(thirtySeconds int64) int64 { return setting / 32 * thirtySeconds }
	// By default, what one user cannot take of a room is enough to write a pack to a bucket.
	runs := newRoom(part(6), withinShare, part(3))
	// The largest zip and the largest diff need more than the room for users. They
	// take all that one user may have of it, so only one of them runs at a time.
	users := newRoom(part(6), withinShare, part(12))
	// Tables are not among the parts, since the kernel can take their memory back.
	tables := newRoom(part(16), smallTables, math.MaxInt64)
	// Nor is spare memory, which is scratch memory too.
	runsSpare := memory.NewSlots(part(6))
	usersSpare := memory.NewSlots(part(3))
	const goroutineAndRequest = 64 << 10
	return Gates{
		Captures: &Gate{room: runs, spare: runsSpare, forRuns: true, active: newSlots(part(3), 3*mib), waiting: newSlots(part(2), StreamWindow+goroutineAndRequest)},
		Restores: &Gate{room: runs, spare: runsSpare, forRuns: true, active: newSlots(part(3), 3*mib), waiting: newSlots(part(1), goroutineAndRequest)},
		// An import waits with its first message.
		Imports: &Gate{room: users, spare: usersSpare, tables: tables, active: newSlots(part(2), 5*mib), waiting: newSlots(part(1), 2*StreamWindow)},
		Reads:   &Gate{room: users, spare: usersSpare, tables: tables, active: newSlots(part(2), 2*mib), waiting: newSlots(part(1), goroutineAndRequest)},
	}
}

// ScratchBytes is how much scratch memory may be on the heap.
func ScratchBytes(setting int64) int64 { return setting / 32 * 3 }

// CacheBytes is the size of the cache of indexes, which lie in scratch memory.
// By default it has room for one checkpoint of a million objects.
func CacheBytes(setting int64) int { return int(setting / 32 * 5) }

// slots are shares of one size.
type slots struct {
	budget *memory.Budget
	each   int64
}

// newSlots divides total bytes into shares of each bytes.
func newSlots(total, each int64) slots { return slots{memory.NewSlots(total), each} }

// Gate admits one kind of call. Owners take turns at it, and none gets more than three quarters of its shares.
type Gate struct {
	active, waiting slots
	// room is for holds. tables is for scratch memory, and is nil if that is not counted.
	room, tables *room
	spare        *memory.Budget
	// forRuns is set if calls wait for as long as their caller does, and are never refused for good.
	forRuns bool
}

// Enter waits for a share. The Call must be ended, and lasts no longer than ctx.
func (g *Gate) Enter(ctx context.Context, owner string) (*Call, error) {
	share := g.active.budget.TryTake(owner, g.active.each)
	if share == nil {
		var err error
		share, err = g.wait(ctx, owner)
		if err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	call := &Call{cancel: cancel, share: share, heap: &account{ctx: ctx, room: g.room, owner: owner, forRun: g.forRuns}}
	call.spare = newSpare(ctx, g.spare, owner)
	call.spare.leaveIn(ctx)
	if g.tables != nil {
		call.tables = &account{ctx: ctx, room: g.tables, owner: owner}
	}
	return call, nil
}

func (g *Gate) wait(ctx context.Context, owner string) (*memory.Share, error) {
	place := g.waiting.budget.TryTake(owner, g.waiting.each)
	defer place.Release()
	switch {
	case place == nil && g.forRuns:
		// It has no reason, so the coordinator repeats the call.
		return nil, errors.New("checkpointd has too many runs waiting: add a replica, or raise memory.checkpointd_bytes")
	case place == nil:
		return nil, errOverloaded()
	case g.forRuns:
		return g.active.budget.Take(ctx, owner, g.active.each)
	}
	return takePatiently(ctx, g.active.budget, owner, g.active.each)
}

func takePatiently(ctx context.Context, budget *memory.Budget, owner string, size int64) (*memory.Share, error) {
	patience, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	share, err := budget.Take(patience, owner, size)
	if err != nil && ctx.Err() == nil {
		return nil, errOverloaded()
	}
	return share, err
}

func errOverloaded() error {
	err := failure.New(failure.Overloaded, "too many imports and downloads are under way, and nothing was changed: "+
		"try again shortly, with fewer at once, or ask the operator to raise memory.checkpointd_bytes")
	err.RetryAfter = retryAfter
	return err
}
