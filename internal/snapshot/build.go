package snapshot

import (
	"hash/crc32"
	"iter"
)

// A list, listing or branch holds about 80 items. The longest entry takes
// under 4,400 bytes, so maxGroup of them fit in an object.
const (
	minGroup  = 16
	groupOdds = 64
	maxGroup  = 200
)

// Sink takes each object that a builder makes, children before parents, and
// returns its Ref. It must not keep content.
type Sink func(kind Kind, content []byte) (Ref, error)

// endsGroup reports whether a run ends at its item number size, which has this key.
func endsGroup(size int, key uint32) bool {
	return size == maxGroup || size >= minGroup && key%groupOdds == groupOdds-1
}

// groups cuts n items into runs [from, to). Where a run ends depends on the
// items, not on their positions, so an insertion disturbs only its own run.
func groups(n int, key func(i int) uint32) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from := 0
		for i := range n {
			size := i + 1 - from
			if i == n-1 || endsGroup(size, key(i)) {
				if !yield(from, i+1) {
					return
				}
				from = i + 1
			}
		}
	}
}

// BuildFile joins a file's chunks and holes, and returns the Ref for its Entry.
func BuildFile(pieces []Piece, sink Sink) (Ref, error) {
	if len(pieces) == 0 {
		return Ref{}, nil
	}
	var content []byte
	for len(pieces) > 1 {
		var lists []Piece
		for from, to := range groups(len(pieces), func(i int) uint32 { return uint32(pieces[i].Hash[0]) }) {
			var list Piece
			content = content[:0]
			for _, p := range pieces[from:to] {
				content = appendPiece(content, p)
				list.Size += p.Size
			}
			var err error
			list.Ref, err = sink(KindList, content)
			if err != nil {
				return Ref{}, err
			}
			lists = append(lists, list)
		}
		pieces = lists
	}
	return pieces[0].Ref, nil
}

// BuildDir encodes n entries, sorted by name, and returns the Ref for the
// directory's own Entry.
func BuildDir(n int, entry func(i int) *Entry, sink Sink) (Ref, error) {
	b := NewDirBuilder(sink)
	for i := range n {
		if err := b.Add(entry(i)); err != nil {
			return Ref{}, err
		}
	}
	return b.Finish()
}

// DirBuilder encodes a directory from entries that come in order of name. It
// holds only the unfinished listing, and the unfinished branch of each level above it.
type DirBuilder struct {
	sink   Sink
	levels []openNode
}

// openNode is a listing or a branch that can still get more items.
type openNode struct {
	content []byte
	items   int
	// first and last are the names that it spans.
	first, last string
	// lastChild is the Ref of a branch's last span.
	lastChild Ref
}

// NewDirBuilder starts a directory.
func NewDirBuilder(sink Sink) *DirBuilder {
	return &DirBuilder{sink: sink, levels: make([]openNode, 1)}
}

// Add appends an entry.
func (b *DirBuilder) Add(e *Entry) error {
	b.levels[0].content = appendEntry(b.levels[0].content, e)
	return b.added(0, e.Name, e.Name)
}

// added counts the item that a level's content has just got, and closes the node if it ends there.
func (b *DirBuilder) added(level int, first, last string) error {
	node := &b.levels[level]
	if node.items == 0 {
		node.first = first
	}
	node.last = last
	node.items++
	// Each level looks at other bits of the name's checksum, since all the names
	// that end a run agree in the bits that ended it.
	if endsGroup(node.items, crc32.Checksum([]byte(last), castagnoli)>>(6*level)) {
		return b.close(level)
	}
	return nil
}

// close gives a level's node to the sink, and adds it to the level above.
func (b *DirBuilder) close(level int) error {
	node := b.levels[level]
	b.levels[level] = openNode{content: node.content[:0]}
	kind := KindBranch
	if level == 0 {
		kind = KindListing
	}
	ref, err := b.sink(kind, node.content)
	if err != nil {
		return err
	}
	if level+1 == len(b.levels) {
		b.levels = append(b.levels, openNode{})
	}
	above := &b.levels[level+1]
	above.content = appendSpan(above.content, span{ref, node.first, node.last})
	above.lastChild = ref
	return b.added(level+1, node.first, node.last)
}

// Finish returns the Ref for the directory's own Entry.
func (b *DirBuilder) Finish() (Ref, error) {
	if len(b.levels) == 1 {
		return b.sink(KindListing, b.levels[0].content)
	}
	for level := 0; ; level++ {
		node := b.levels[level]
		if level == len(b.levels)-1 && node.items == 1 {
			return node.lastChild, nil
		}
		if node.items == 0 {
			continue
		}
		if err := b.close(level); err != nil {
			return Ref{}, err
		}
	}
}
