package snapshot

import (
	"io"
	"slices"
	"strings"
)

// Tree reads parts of checkpoints that a Verifier has accepted, and only the
// objects that each answer needs. The function returns an object's verified
// content, which need stay valid only until it is called again.
type Tree func(ref Ref) ([]byte, error)

// EmptyDir is the listing of a directory with no entries. A Tree never asks for it.
var EmptyDir = RefOf(KindListing, nil)

// Root reads a checkpoint's root.
func (t Tree) Root(h Hash) (Root, error) {
	content, err := t(Ref{KindRoot, h})
	if err != nil {
		return Root{}, err
	}
	return DecodeRoot(content)
}

// node returns a listing's entries or a branch's spans.
func (t Tree) node(ref Ref) (entries []Entry, spans []span, err error) {
	if ref == EmptyDir {
		return nil, nil, nil
	}
	content, err := t(ref)
	switch {
	case err != nil:
	case ref.Kind == KindBranch:
		spans, err = decodeBranch(content)
	default:
		entries, err = decodeListing(content)
	}
	return entries, spans, err
}

// Find returns the entry of a directory that has this name, or nil.
func (t Tree) Find(dir Ref, name string) (*Entry, error) {
	entries, spans, err := t.node(dir)
	for _, s := range spans {
		if s.first <= name && name <= s.last {
			return t.Find(s.Ref, name)
		}
	}
	if i, found := slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) }); found {
		return &entries[i], err
	}
	return nil, err
}

// Entries visits, in order, the entries of a directory whose names sort after the given one.
func (t Tree) Entries(dir Ref, after string, visit func(Entry) error) error {
	entries, spans, err := t.node(dir)
	for i := 0; i < len(spans) && err == nil; i++ {
		if spans[i].last > after {
			err = t.Entries(spans[i].Ref, after, visit)
		}
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		if entries[i].Name > after {
			err = visit(entries[i])
		}
	}
	return err
}

// Copy writes a stretch of a file to w. The stretch must lie within the file.
func (t Tree) Copy(w io.Writer, file *Entry, offset, length int64) error {
	return t.copyPiece(w, Piece{file.Ref, file.Size}, offset, offset+length)
}

var zeros [64 << 10]byte

func (t Tree) copyPiece(w io.Writer, p Piece, from, to int64) error {
	from, to = max(from, 0), min(to, p.Size)
	if from >= to {
		return nil
	}
	if p.Kind == KindNone {
		for ; from < to; from += int64(len(zeros)) {
			if _, err := w.Write(zeros[:min(to-from, int64(len(zeros)))]); err != nil {
				return err
			}
		}
		return nil
	}
	content, err := t(p.Ref)
	if err != nil {
		return err
	}
	if p.Kind == KindChunk {
		if int64(len(content)) != p.Size {
			return errSize(p, int64(len(content)))
		}
		_, err = w.Write(content[from:to])
		return err
	}
	pieces, err := decodeList(content)
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = t.copyPiece(w, pieces[i], from, to)
		from -= pieces[i].Size
		to -= pieces[i].Size
	}
	return err
}

// cursor is what is left of a directory: entries, and then spans that are still unread.
type cursor struct {
	tree    Tree
	entries []Entry
	unread  []span // the next is last
}

// next returns the span that comes next, if no entry comes before it.
func (c *cursor) next() *span {
	if len(c.entries) > 0 || len(c.unread) == 0 {
		return nil
	}
	return &c.unread[len(c.unread)-1]
}

func (c *cursor) skip() { c.unread = c.unread[:len(c.unread)-1] }

func (c *cursor) open() error {
	entries, spans, err := c.tree.node(c.next().Ref)
	c.skip()
	slices.Reverse(spans)
	c.entries = entries
	c.unread = append(c.unread, spans...)
	return err
}

// first returns the lowest name that is left, or one above all names.
func (c *cursor) first() string {
	if s := c.next(); s != nil {
		return s.first
	}
	if len(c.entries) > 0 {
		return c.entries[0].Name
	}
	return beyondNames
}

var beyondNames = strings.Repeat("\xff", maxName+1)

func (c *cursor) take(name string) *Entry {
	if len(c.entries) == 0 || c.entries[0].Name != name {
		return nil
	}
	e := &c.entries[0]
	c.entries = c.entries[1:]
	return e
}

// Compare visits, in order, each name whose entries in two directories differ
// in any way. An entry that one of them lacks is nil. It does not descend, and
// does not read the listings that the two share.
func Compare(oldTree Tree, oldDir Ref, newTree Tree, newDir Ref, visit func(before, after *Entry) error) (err error) {
	a, b := &cursor{tree: oldTree, unread: []span{{Ref: oldDir}}}, &cursor{tree: newTree, unread: []span{{Ref: newDir}}}
	for err == nil {
		name := min(a.first(), b.first())
		spanA, spanB := a.next(), b.next()
		// A span is due if it starts with the lowest name that is left on either side.
		dueA := spanA != nil && spanA.first == name
		dueB := spanB != nil && spanB.first == name
		switch {
		case name == beyondNames:
			return nil
		case dueA && dueB && spanA.Ref == spanB.Ref:
			a.skip()
			b.skip()
		case dueA && (!dueB || spanA.last >= spanB.last):
			// The wider span is opened first, since the narrower may be one of its children.
			err = a.open()
		case dueB:
			err = b.open()
		default:
			before, after := a.take(name), b.take(name)
			if before == nil || after == nil || *before != *after {
				err = visit(before, after)
			}
		}
	}
	return err
}

// Dir returns the listing of a directory, and EmptyDir for anything else, nil too.
func (e *Entry) Dir() Ref {
	if e == nil || e.Type != TypeDir {
		return EmptyDir
	}
	return e.Ref
}

// Leaf returns a file or link, and nil for a directory.
func (e *Entry) Leaf() *Entry {
	if e == nil || e.Type == TypeDir {
		return nil
	}
	return e
}
