package live

import (
	"cmp"
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

const pageSize = 4096

// bounds are what one area of a checkpoint must keep within. They count as the receiver does.
type bounds struct {
	snapshot.Limits
	// space is the size of the mount that a restore must fit in, or 0 for any.
	space int64
}

// tighter returns the lower of each of two limits. own has its defaults, and a zero in other means none.
func tighter(own, other snapshot.Limits) snapshot.Limits {
	return snapshot.Limits{
		Bytes:     min(own.Bytes, cmp.Or(other.Bytes, own.Bytes)),
		Entries:   min(own.Entries, cmp.Or(other.Entries, own.Entries)),
		Depth:     min(own.Depth, cmp.Or(other.Depth, own.Depth)),
		PathBytes: cmp.Or(other.PathBytes, own.PathBytes),
	}
}

func (b bounds) checkSpace(space int64) error {
	if b.space > 0 && space > b.space {
		return fmt.Errorf("%w: its files need more than the %d bytes of the workspace mount, hard links counted in full; make the mount larger", snapshot.ErrLimit, b.space)
	}
	return nil
}

// spaceOf is what a regular file needs once it is restored: whole pages, and none for holes.
func spaceOf(st *unix.Stat_t) int64 {
	return (min(st.Size, st.Blocks*512) + pageSize - 1) / pageSize * pageSize
}

// extent is how much a part of the workspace counts against its bounds.
type extent struct {
	bytes, entries, space int64
	// depth and pathBytes are those of its deepest and its longest path.
	depth, pathBytes int
}

func (e *extent) add(other extent) {
	e.bytes += other.bytes
	e.entries += other.entries
	e.space += other.space
	e.depth = max(e.depth, other.depth)
	e.pathBytes = max(e.pathBytes, other.pathBytes)
}

// within returns the extent of a directory's content, for a directory with this depth and this length of path.
func (e extent) within(depth, pathBytes int) extent {
	if e.entries > 0 {
		e.depth += depth
		e.pathBytes += pathBytes + 1
	}
	return e
}

func (b bounds) check(e extent) error {
	return cmp.Or(b.Check(e.bytes, e.entries, e.depth), b.CheckPath(e.pathBytes), b.checkSpace(e.space))
}

// share is the largest fraction of any bound that an extent takes up.
func (b bounds) share(e extent) float64 {
	share := max(float64(e.bytes)/float64(b.Bytes), float64(e.entries)/float64(b.Entries))
	if b.space > 0 {
		share = max(share, float64(e.space)/float64(b.space))
	}
	return share
}
