package snapshot

import (
	"hash/maphash"
	"iter"
)

// seed is random, which keeps a sandbox from choosing hashes or names that collide in memory.
var seed = maphash.MakeSeed()

const tablePage = 1024

// Table is a map from Hash to V that only grows. It takes about half the memory
// of a built-in map, which matters at a million objects. The zero value is
// empty, and it is not safe for concurrent writes.
type Table[V any] struct {
	slots []uint32 // open addressing; each is a row's position plus one
	pages [][]tableRow[V]
	rows  int
}

type tableRow[V any] struct {
	value V
	hash  Hash
}

// Len is the number of hashes in the table.
func (t *Table[V]) Len() int { return t.rows }

func (t *Table[V]) row(slot uint32) *tableRow[V] {
	return &t.pages[(slot-1)/tablePage][(slot-1)%tablePage]
}

// find returns the slot that holds h, or the empty one where it belongs.
func (t *Table[V]) find(h *Hash) *uint32 {
	mask := uint64(len(t.slots) - 1)
	for i := maphash.Bytes(seed, h[:]); ; i++ {
		if slot := &t.slots[i&mask]; *slot == 0 || t.row(*slot).hash == *h {
			return slot
		}
	}
}

// Get returns the value of h, if it has one.
func (t *Table[V]) Get(h Hash) (value V, ok bool) {
	if t.rows == 0 {
		return value, false
	}
	if slot := *t.find(&h); slot != 0 {
		return t.row(slot).value, true
	}
	return value, false
}

// Position returns how many hashes were added before h, if it is in the table.
func (t *Table[V]) Position(h Hash) (int, bool) {
	if t.rows == 0 {
		return 0, false
	}
	slot := *t.find(&h)
	return int(slot) - 1, slot != 0
}

// At returns what is at a Position.
func (t *Table[V]) At(position int) (Hash, V) {
	row := t.row(uint32(position) + 1)
	return row.hash, row.value
}

// Add gives h a value unless it has one, and reports whether it did.
func (t *Table[V]) Add(h Hash, value V) bool {
	if 3*t.rows >= 2*len(t.slots) {
		t.slots = make([]uint32, max(16, 2*len(t.slots)))
		for slot := uint32(1); int(slot) <= t.rows; slot++ {
			*t.find(&t.row(slot).hash) = slot
		}
	}
	slot := t.find(&h)
	if *slot != 0 {
		return false
	}
	switch {
	case t.rows == 0:
		t.pages = append(t.pages, nil) // the first page grows, since most tables are tiny
	case t.rows%tablePage == 0:
		t.pages = append(t.pages, make([]tableRow[V], 0, tablePage))
	}
	page := &t.pages[len(t.pages)-1]
	*page = append(*page, tableRow[V]{value, h})
	t.rows++
	*slot = uint32(t.rows)
	return true
}

// All yields the table's content in the order in which it was added.
func (t *Table[V]) All() iter.Seq2[Hash, V] {
	return func(yield func(Hash, V) bool) {
		for _, page := range t.pages {
			for i := range page {
				if !yield(page[i].hash, page[i].value) {
					return
				}
			}
		}
	}
}
