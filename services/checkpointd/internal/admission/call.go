package admission

import (
	"context"

	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// Call is the memory of one call. A nil Call counts nothing. It is safe for concurrent use.
type Call struct {
	cancel context.CancelFunc
	share  *memory.Share
	heap   *account
	spare  *Spare
	// tables is nil for a run, which never waits for scratch memory.
	tables *account
}

// End gives back all that the call has, its holds and loans too. It first stops the work that those loans were for.
func (c *Call) End() {
	c.cancel()
	c.spare.end()
	c.heap.close()
	if c.tables != nil {
		c.tables.close()
	}
	c.share.Release()
}

// AddTables waits until the call may have so many more bytes of scratch memory, which it keeps
// until it ends. Too much of that would kill nothing, but every call would wait for the disk.
func (c *Call) AddTables(bytes int64) error {
	if c == nil || c.tables == nil {
		return nil
	}
	return c.tables.add(bytes)
}

// Hold counts one thing that a call keeps on the heap. A nil Hold counts nothing.
// It is for one goroutine.
type Hold struct {
	heap  *account
	bytes int64
}

// NewHold returns a Hold of no bytes.
func (c *Call) NewHold() *Hold {
	if c == nil {
		return nil
	}
	return &Hold{heap: c.heap}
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
	if err := h.heap.add(bytes); err != nil {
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
