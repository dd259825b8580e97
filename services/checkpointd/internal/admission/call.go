package admission

import (
	"context"
	"sync"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/snapshot"
)

const (
	// freeBytes is what a call's holds may come to within its own share.
	freeBytes = mib
	// leastLimit lets a call write a pack to a bucket, however low the setting is.
	leastLimit = 32 * mib
	// A room is handed out in steps, of which one owner may have three quarters.
	roomSteps, ownerSteps = 24, 18
)

// room is the memory for the holds of several calls.
type room struct {
	slots
	// limit is the most that one call may hold.
	limit int64
}

func newRoom(total, limit int64) *room {
	step := total / roomSteps
	// The budget's lane for large shares then has exactly roomSteps.
	return &room{slots{memory.NewBudget(step * roomSteps / 3 * 4), step}, max(limit, leastLimit)}
}

// Call is the memory of one call. A nil Call counts nothing. It is safe for concurrent use.
type Call struct {
	ctx    context.Context
	cancel context.CancelFunc
	gate   *Gate
	owner  string
	share  *memory.Share

	mu sync.Mutex
	// held is the sum of its holds.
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

// End gives back all that the call has, its holds too.
func (c *Call) End() {
	c.cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shrinkTo(0)
	c.share.Release()
}

// add changes the sum of the holds. A decrease never fails.
func (c *Call) add(bytes int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := c.gate.room
	held := c.held + bytes
	steps := min((max(held-freeBytes, 0)+room.each-1)/room.each, ownerSteps)
	switch {
	case bytes <= 0:
		c.shrinkTo(steps)
	case held > room.limit:
		return failure.New(failure.TooLarge, "this needs more than the %d MiB of memory that checkpointd gives one call: "+
			"ask for less at once, or ask the operator to raise memory.checkpointd_bytes", room.limit/mib)
	case steps > c.steps:
		if err := c.grow(steps - c.steps); err != nil {
			return err
		}
	}
	c.held = held
	return nil
}

// grow takes more of the room. Calls that have a part of it already may be waiting
// for each other, so even a run's gives up in the end. A run asks for what it cannot
// do without, the buffers of a pack, while it has nothing.
func (c *Call) grow(steps int64) (err error) {
	room := c.gate.room
	var share *memory.Share
	switch {
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	case c.refusal != nil:
		return c.refusal
	case c.gate.forRuns && c.steps == 0:
		share, err = room.budget.Take(c.ctx, c.owner, steps*room.each)
	default:
		share, err = takePatiently(c.ctx, room.budget, c.owner, steps*room.each)
	}
	if err != nil {
		c.refusal = err
		return err
	}
	c.taken = append(c.taken, portion{share, steps})
	c.steps += steps
	return nil
}

func (c *Call) shrinkTo(steps int64) {
	for c.steps > steps {
		last := &c.taken[len(c.taken)-1]
		given := min(last.steps, c.steps-steps)
		last.steps -= given
		c.steps -= given
		last.share.Shrink(last.steps * c.gate.room.each)
		if last.steps == 0 {
			c.taken = c.taken[:len(c.taken)-1]
		}
	}
}

// Hold counts one thing that a call keeps on the heap. A nil Hold counts nothing.
// It is for one goroutine.
type Hold struct {
	call  *Call
	bytes int64
}

// NewHold returns a Hold of no bytes.
func (c *Call) NewHold() *Hold {
	if c == nil {
		return nil
	}
	return &Hold{call: c}
}

// Set waits until the hold can have this size. It fails with overloaded if that takes
// too long, and with too_large if no call may hold so much. The size is then as before.
func (h *Hold) Set(bytes int64) error {
	if h == nil {
		return nil
	}
	return h.Add(bytes - h.bytes)
}

// Add is Set for a change of size.
func (h *Hold) Add(bytes int64) error {
	if h == nil || bytes == 0 {
		return nil
	}
	if err := h.call.add(bytes); err != nil {
		return err
	}
	h.bytes += bytes
	return nil
}

// Release sets the size to 0.
func (h *Hold) Release() { _ = h.Set(0) }

// Listings returns the tree through which to read one directory of a walk. A walk keeps a
// listing and its branches for each directory that it is in, and hundreds of them can have a
// megabyte each. So the hold grows to the largest that this directory has shown.
func (h *Hold) Listings(tree snapshot.Tree) snapshot.Tree {
	// A decoded item takes up to ten times its encoding, and a node's items take at most itemsBytes beside their names.
	const itemsBytes, branchLevels = 32 << 10, 4
	var largestListing, largestBranch int64
	return func(ref snapshot.Ref) ([]byte, error) {
		content, err := tree(ref)
		if err != nil {
			return nil, err
		}
		size := int64(len(content) + min(10*len(content), itemsBytes))
		largest := &largestListing
		if ref.Kind == snapshot.KindBranch {
			size *= branchLevels
			largest = &largestBranch
		}
		growth := max(size-*largest, 0)
		*largest += growth
		return content, h.Add(growth)
	}
}
