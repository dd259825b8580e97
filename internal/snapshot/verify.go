package snapshot

import "hash/maphash"

const (
	pageSize = 4096
	// inlineTarget is the length from which tmpfs gives a link's target a page of its own.
	inlineTarget = 128
)

// Summary is what a Verifier learnt of an object and all below it. Summaries
// are not stored, so nothing that a sandbox claims about sizes is believed.
type Summary struct {
	Bytes   int64
	Entries int64
	// Space is what the files need once restored: whole pages, and none for holes.
	Space int64
	// LinkSpace is what the symbolic links need beside that.
	LinkSpace int64
	pieces    int64
	names     uint64 // a keyed hash of a directory's first and last name
	path      uint32 // the length of the longest path below
	depth     uint16
	height    uint8
	kind      Kind
}

func namesOf(first, last string) uint64 { return maphash.Comparable(seed, [2]string{first, last}) }

// Holdings are the objects that a checkpoint under verification may name.
type Holdings interface {
	// Header finds an object, without reading it.
	Header(h Hash) (Header, bool)
	// Content reads and verifies an object that Header finds.
	Content(h Hash) ([]byte, error)
	// Summary returns what Remember was told. Forgetting is safe, but slow.
	Summary(h Hash) (Summary, bool)
	// Remember records that all objects below h are held.
	Remember(h Hash, s Summary)
}

// Verifier proves trees well formed, complete and within limits. Its work
// follows the number of objects that it has no Summary for, so a subtree that
// is unchanged, or repeated a million times, is examined once.
type Verifier struct {
	Holdings Holdings
	Limits   Limits
}

// Verify checks an object whose hash is known to be right. All that it names
// must be in the Holdings.
func (v Verifier) Verify(ref Ref, content []byte) error {
	v.Limits = v.Limits.WithDefaults()
	_, err := v.verify(ref, content)
	return err
}

// Summarize verifies an object of the Holdings, and describes it.
func (v Verifier) Summarize(ref Ref) (Summary, error) {
	v.Limits = v.Limits.WithDefaults()
	child, err := v.child(ref)
	if err != nil {
		return Summary{}, err
	}
	// A remembered Summary may have been checked against other limits, so it is checked again.
	return child, v.add(new(Summary), child)
}

func (v Verifier) verify(ref Ref, content []byte) (Summary, error) {
	s := Summary{kind: ref.Kind}
	var err error
	switch ref.Kind {
	case KindChunk:
		if len(content) == 0 {
			return s, damaged("a chunk is empty")
		}
		return s, nil
	case KindList:
		err = v.list(&s, content)
	case KindListing:
		err = v.listing(&s, content)
	case KindBranch:
		err = v.branch(&s, content)
	case KindRoot:
		return s, v.root(content)
	case KindNone:
		err = damaged("an object has no kind")
	}
	if err != nil {
		return Summary{}, err
	}
	if s.height > maxHeight {
		return Summary{}, damaged("lists or branches nest more than %d deep", maxHeight)
	}
	v.Holdings.Remember(ref.Hash, s)
	return s, nil
}

// add counts a child into s. Checking at each step keeps the sums from overflowing.
func (v Verifier) add(s *Summary, child Summary) error {
	s.Bytes += child.Bytes
	s.Entries += child.Entries
	s.Space += child.Space
	s.LinkSpace += child.LinkSpace
	s.pieces += child.pieces
	s.depth = max(s.depth, child.depth)
	s.path = max(s.path, child.path)
	if err := v.Limits.CheckPath(int(s.path)); err != nil {
		return err
	}
	if s.pieces > v.Limits.maxPieces() {
		return errPieces
	}
	return v.Limits.Check(s.Bytes, s.Entries, int(s.depth))
}

func (v Verifier) child(ref Ref) (Summary, error) {
	if ref.Kind != KindChunk {
		if s, ok := v.Holdings.Summary(ref.Hash); ok && s.kind == ref.Kind {
			return s, nil
		}
	}
	header, ok := v.Holdings.Header(ref.Hash)
	if !ok || header.Kind != ref.Kind {
		return Summary{}, damaged("object %s is neither in the upload nor in its parent", ref.Hash)
	}
	if ref.Kind == KindChunk {
		return Summary{Bytes: int64(header.Size), Space: int64(header.Size), pieces: 1}, nil
	}
	content, err := v.Holdings.Content(ref.Hash)
	if err != nil {
		return Summary{}, err
	}
	return v.verify(ref, content)
}

func (v Verifier) piece(p Piece) (Summary, error) {
	if p.Kind == KindNone {
		return Summary{Bytes: p.Size, pieces: 1}, nil
	}
	s, err := v.child(p.Ref)
	if err == nil && s.Bytes != p.Size {
		err = errSize(p, s.Bytes)
	}
	return s, err
}

func (v Verifier) list(s *Summary, content []byte) error {
	pieces, err := decodeList(content)
	if err != nil {
		return err
	}
	s.pieces = 1
	for _, p := range pieces {
		child, err := v.piece(p)
		if err != nil {
			return err
		}
		s.height = max(s.height, child.height+1)
		if err := v.add(s, child); err != nil {
			return err
		}
	}
	return nil
}

// outline is what a Verifier needs of an entry. It leaves out the name and the target, since
// a Verifier holds a listing for each directory above the one that it is in.
type outline struct {
	Piece
	entryType              Type
	nameBytes, targetBytes uint16
}

func (v Verifier) listing(s *Summary, content []byte) error {
	entries, err := decodeListing(content)
	if err != nil || len(entries) == 0 {
		return err
	}
	s.names = namesOf(entries[0].Name, entries[len(entries)-1].Name)
	outlines := make([]outline, len(entries))
	for i, e := range entries {
		outlines[i] = outline{Piece{e.Ref, e.Size}, e.Type, uint16(len(e.Name)), uint16(len(e.Target))}
	}
	for _, e := range outlines {
		var child Summary
		switch e.entryType {
		case TypeFile:
			child, err = v.piece(e.Piece)
			child.Space = (child.Space + pageSize - 1) / pageSize * pageSize
		case TypeDir:
			child, err = v.child(e.Ref)
		case TypeSymlink:
			child.Bytes = int64(e.targetBytes)
			if e.targetBytes >= inlineTarget {
				child.LinkSpace = pageSize
			}
		}
		if err != nil {
			return err
		}
		child.Entries++
		child.depth++
		child.path += uint32(e.nameBytes) + min(child.path, 1)
		if err := v.add(s, child); err != nil {
			return err
		}
	}
	return nil
}

func (v Verifier) branch(s *Summary, content []byte) error {
	spans, err := decodeBranch(content)
	if err != nil {
		return err
	}
	s.names = namesOf(spans[0].first, spans[len(spans)-1].last)
	for _, sp := range spans {
		child, err := v.child(sp.Ref)
		if err != nil {
			return err
		}
		if child.Entries == 0 || child.names != namesOf(sp.first, sp.last) {
			return errSpan(sp)
		}
		s.height = max(s.height, child.height+1)
		if err := v.add(s, child); err != nil {
			return err
		}
	}
	return nil
}

func (v Verifier) root(content []byte) error {
	root, err := DecodeRoot(content)
	if err != nil {
		return err
	}
	for _, ref := range []Ref{root.Conversations, root.Workspace.Ref} {
		if _, err := v.Summarize(ref); err != nil {
			return err
		}
	}
	return nil
}
