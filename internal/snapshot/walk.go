package snapshot

import "fmt"

var errPieces = fmt.Errorf("%w: its files are cut into too many pieces", ErrLimit)

func errSize(p Piece, size int64) error {
	return damaged("object %s holds %d bytes, not %d", p.Hash, size, p.Size)
}

func errSpan(s span) error {
	return damaged("object %s does not run from %q to %q", s.Hash, s.first, s.last)
}

// Source returns the object that ref names, verified or not.
type Source func(ref Ref) (Object, error)

// Walker reads trees depth first and in order of name, asking its Source for
// an object each time that it is named. That order is the restore stream's. It
// verifies every object but chunks, which are left to the caller, and checks
// its Limits, for each outermost Dir, before it reports anything beyond them.
type Walker struct {
	source Source
	limits Limits
	opener Opener

	bytes, entries, pieces int64
	depth                  int
}

// NewWalker returns a Walker for one checkpoint.
func NewWalker(source Source, limits Limits) *Walker {
	return &Walker{source: source, limits: limits.WithDefaults()}
}

func (w *Walker) fetch(ref Ref) (Object, error) {
	o, err := w.source(ref)
	if err == nil && o.Ref != ref {
		err = damaged("found object %s in place of %s", o.Hash, ref.Hash)
	}
	return o, err
}

func decodeNode[T any](w *Walker, ref Ref, height int, decode func([]byte) (T, error)) (node T, err error) {
	if height > maxHeight {
		return node, damaged("lists or branches nest more than %d deep", maxHeight)
	}
	o, err := w.fetch(ref)
	if err != nil {
		return node, err
	}
	content, err := w.opener.Open(o)
	if err != nil {
		return node, err
	}
	return decode(content)
}

// Root reads a checkpoint's root.
func (w *Walker) Root(h Hash) (Root, error) { return decodeNode(w, Ref{KindRoot, h}, 0, DecodeRoot) }

// Dir calls visit for each entry of a directory. visit may descend, with Dir or File.
func (w *Walker) Dir(ref Ref, visit func(Entry) error) error {
	w.depth++
	if w.depth == 1 {
		// The limits apply to each area by itself.
		w.bytes, w.entries, w.pieces = 0, 0, 0
	}
	defer func() { w.depth-- }()
	return w.span(span{Ref: ref}, 0, visit)
}

// span reads a listing or branch. Below a branch, it must hold the names that s gives.
func (w *Walker) span(s span, height int, visit func(Entry) error) error {
	if s.Kind == KindBranch {
		spans, err := decodeNode(w, s.Ref, height+1, decodeBranch)
		if err != nil {
			return err
		}
		if height > 0 && (spans[0].first != s.first || spans[len(spans)-1].last != s.last) {
			return errSpan(s)
		}
		for _, child := range spans {
			if err := w.span(child, height+1, visit); err != nil {
				return err
			}
		}
		return nil
	}
	entries, err := decodeNode(w, s.Ref, height, decodeListing)
	if err != nil {
		return err
	}
	if height > 0 && (len(entries) == 0 || entries[0].Name != s.first || entries[len(entries)-1].Name != s.last) {
		return errSpan(s)
	}
	for _, e := range entries {
		w.entries++
		w.bytes += e.Size + int64(len(e.Target))
		if err := w.limits.Check(w.bytes, w.entries, w.depth); err != nil {
			return err
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

// File calls visit for each chunk and hole of a file, in order. The Object is
// zero for a hole, and otherwise of the piece's size but not yet verified.
func (w *Walker) File(e Entry, visit func(Piece, Object) error) error {
	return w.Pieces(e, func(p Piece) error {
		if p.Kind == KindNone {
			return visit(p, Object{})
		}
		o, err := w.fetch(p.Ref)
		if err != nil {
			return err
		}
		if int64(o.Size) != p.Size {
			return errSize(p, int64(o.Size))
		}
		return visit(p, o)
	})
}

// Pieces is like File, but asks the Source for no chunk.
func (w *Walker) Pieces(e Entry, visit func(Piece) error) error {
	if e.Size == 0 && e.Ref.Kind == KindNone {
		return nil
	}
	return w.piece(Piece{e.Ref, e.Size}, 0, visit)
}

func (w *Walker) piece(p Piece, height int, visit func(Piece) error) error {
	w.pieces++
	if w.pieces > w.limits.maxPieces() {
		return errPieces
	}
	if p.Kind != KindList {
		return visit(p)
	}
	pieces, err := decodeNode(w, p.Ref, height+1, decodeList)
	if err != nil {
		return err
	}
	var size int64
	for _, child := range pieces {
		size += child.Size
	}
	if size != p.Size {
		return errSize(p, size)
	}
	for _, child := range pieces {
		if err := w.piece(child, height+1, visit); err != nil {
			return err
		}
	}
	return nil
}

// All reads a directory and everything below it. It is for callers whose Source does the work, such as sending each object.
func (w *Walker) All(dir Ref) error {
	return w.Dir(dir, func(e Entry) error {
		if e.Type == TypeDir {
			return w.All(e.Ref)
		}
		return w.File(e, func(Piece, Object) error { return nil })
	})
}
