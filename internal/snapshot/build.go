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

// groups cuts n items into runs [from, to). Where a run ends depends on the
// items, not on their positions, so an insertion disturbs only its own run.
func groups(n int, key func(i int) uint32) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from := 0
		for i := range n {
			size := i + 1 - from
			if i == n-1 || size == maxGroup || size >= minGroup && key(i)%groupOdds == groupOdds-1 {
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
	if n == 0 {
		return sink(KindListing, nil)
	}
	// Each level looks at other bits of the name's checksum, since all the names
	// that end a run agree in the bits that ended it.
	key := func(name string, level int) uint32 { return crc32.Checksum([]byte(name), castagnoli) >> (6 * level) }
	var content []byte
	var spans []span
	for from, to := range groups(n, func(i int) uint32 { return key(entry(i).Name, 0) }) {
		content = content[:0]
		for i := from; i < to; i++ {
			content = appendEntry(content, entry(i))
		}
		ref, err := sink(KindListing, content)
		if err != nil {
			return Ref{}, err
		}
		spans = append(spans, span{ref, entry(from).Name, entry(to - 1).Name})
	}
	for level := 1; len(spans) > 1; level++ {
		var branches []span
		for from, to := range groups(len(spans), func(i int) uint32 { return key(spans[i].last, level) }) {
			content = content[:0]
			for _, s := range spans[from:to] {
				content = appendSpan(content, s)
			}
			ref, err := sink(KindBranch, content)
			if err != nil {
				return Ref{}, err
			}
			branches = append(branches, span{ref, spans[from].first, spans[to-1].last})
		}
		spans = branches
	}
	return spans[0].Ref, nil
}
