package admission

import (
	"context"
	"sync"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/memory"
)

const (
	// leastLimit lets a call write a pack to a bucket, however low the setting is.
	leastLimit = 32 * mib
	// A room is handed out in steps, of which one owner may have three quarters.
	roomSteps, ownerSteps = 24, 18
)

// room is memory that several calls take parts of, as they come to need them.
type room struct {
	slots
	// free is what a call may have without taking any of the room, and limit is the most that it may have.
	free, limit int64
}

func newRoom(total, free, limit int64) *room {
	step := total / roomSteps
	return &room{newSlots(step*roomSteps, step), free, max(limit, leastLimit)}
}

// account is one call's part of a room.
type account struct {
	ctx    context.Context
	room   *room
	owner  string
	forRun bool

	mu   sync.Mutex
	held int64
	// taken is its part of the room, which has steps in all.
	taken []portion
	steps int64
	// refusal is set once it has waited in vain, so that it does not wait again.
	refusal error
}

type portion struct {
	share *memory.Share
	steps int64
}

// add changes what the call holds. A decrease never fails.
func (a *account) add(bytes int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	held := a.held + bytes
	steps := min((max(held-a.room.free, 0)+a.room.each-1)/a.room.each, ownerSteps)
	switch {
	case bytes <= 0:
		a.shrinkTo(steps)
	case held > a.room.limit:
		return failure.New(failure.TooLarge, "this needs more than the %d MiB of memory that checkpointd gives one call: "+
			"ask for less at once, or ask the operator to raise memory.checkpointd_bytes", a.room.limit/mib)
	case steps > a.steps:
		if err := a.grow(steps - a.steps); err != nil {
			return err
		}
	}
	a.held = held
	return nil
}

// grow takes more of the room. Calls that have a part of it already may be waiting
// for each other, so even a run's gives up in the end. A run asks for what it cannot
// do without, the buffers of a pack, while it has nothing.
func (a *account) grow(steps int64) (err error) {
	var share *memory.Share
	switch {
	case a.ctx.Err() != nil:
		return a.ctx.Err()
	case a.refusal != nil:
		return a.refusal
	case a.forRun && a.steps == 0:
		share, err = a.room.budget.Take(a.ctx, a.owner, steps*a.room.each)
	default:
		share, err = takePatiently(a.ctx, a.room.budget, a.owner, steps*a.room.each)
	}
	if err != nil {
		a.refusal = err
		return err
	}
	a.taken = append(a.taken, portion{share, steps})
	a.steps += steps
	return nil
}

func (a *account) shrinkTo(steps int64) {
	for a.steps > steps {
		last := &a.taken[len(a.taken)-1]
		given := min(last.steps, a.steps-steps)
		last.steps -= given
		a.steps -= given
		last.share.Shrink(last.steps * a.room.each)
		if last.steps == 0 {
			a.taken = a.taken[:len(a.taken)-1]
		}
	}
}

// close gives everything back. Its context must have ended, so that it takes no more.
func (a *account) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.shrinkTo(0)
}
