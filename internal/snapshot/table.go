package snapshot

import (
	"hash/maphash"
	"iter"

	"github.com/turnstead/turnstead/internal/platform/scratch"
)

// seed is random, which keeps a sandbox from choosing hashes or names that collide in memory.
var seed = maphash.MakeSeed()

// Table is a map from Hash to V that only grows. It lies in scratch memory, so
// millions of objects need not fit the heap, and V must hold no pointer. The
// zero value is empty, and it is not safe for concurrent writes.
type Table[V any] struct {
	slots *scratch.Block[tableSlot] // open addressing
	rows  scratch.Array[tableRow[V]]
}

// tableSlot points to a row. With the tag, neither a search nor growth reads
// the rows of other hashes, which may have to come from the disk.
type tableSlot struct {
	tag uint32
	// row is a position plus one, or 0 in an empty slot.
	row uint32
}

type tableRow[V any] struct {
	value V
	hash  Hash
}

// Len is the number of hashes in the table.
func (t *Table[V]) Len() int { return t.rows.Len() }

// find returns the slot that holds h, or else the empty one where it belongs, with the tag of h.
func (t *Table[V]) find(h Hash) (at int, slot tableSlot) {
	tag := uint32(maphash.Bytes(seed, h[:]))
	mask := t.slots.Len() - 1
	for at = int(tag) & mask; ; at = (at + 1) & mask {
		slot = t.slots.At(at)
		if slot.row == 0 {
			return at, tableSlot{tag: tag}
		}
		if slot.tag == tag && t.rows.At(int(slot.row)-1).hash == h {
			return at, slot
		}
	}
}

// Get returns the value of h, if it has one.
func (t *Table[V]) Get(h Hash) (value V, ok bool) {
	position, ok := t.Position(h)
	if !ok {
		return value, false
	}
	return t.rows.At(position).value, true
}

// Position returns how many hashes were added before h, if it is in the table.
func (t *Table[V]) Position(h Hash) (int, bool) {
	if t.Len() == 0 {
		return 0, false
	}
	_, slot := t.find(h)
	return int(slot.row) - 1, slot.row != 0
}

// At returns what is at a Position.
func (t *Table[V]) At(position int) (Hash, V) {
	row := t.rows.At(position)
	return row.hash, row.value
}

// Add gives h a value unless it has one, and reports whether it did.
func (t *Table[V]) Add(h Hash, value V) bool {
	if 3*t.Len() >= 2*t.slots.Len() {
		t.grow()
	}
	at, slot := t.find(h)
	if slot.row != 0 {
		return false
	}
	t.rows.Append(tableRow[V]{value, h})
	slot.row = uint32(t.Len())
	t.slots.Set(at, slot)
	return true
}

func (t *Table[V]) grow() {
	old := t.slots
	t.slots = scratch.NewBlock[tableSlot](max(16, 2*old.Len()))
	mask := t.slots.Len() - 1
	for i := range old.Len() {
		slot := old.At(i)
		if slot.row == 0 {
			continue
		}
		at := int(slot.tag) & mask
		for t.slots.At(at).row != 0 {
			at = (at + 1) & mask
		}
		t.slots.Set(at, slot)
	}
}

// All yields the table's content in the order in which it was added.
func (t *Table[V]) All() iter.Seq2[Hash, V] {
	return func(yield func(Hash, V) bool) {
		for position := range t.Len() {
			if !yield(t.At(position)) {
				return
			}
		}
	}
}
