package snapshot

// Reach offers each object of a checkpoint to enter, in the order of a restore
// stream, and goes on to what the object names if enter returns true. It reads no chunks.
func (t Tree) Reach(root Hash, enter func(Ref) (bool, error)) error {
	return t.ReachFrom(Ref{KindRoot, root}, enter)
}

// ReachFrom is Reach for one object and all below it.
func (t Tree) ReachFrom(ref Ref, enter func(Ref) (bool, error)) error {
	if ref.Kind == KindNone {
		return nil
	}
	if descend, err := enter(ref); err != nil || !descend || ref.Kind == KindChunk {
		return err
	}
	content, err := t(ref)
	if err != nil {
		return err
	}
	named, err := namedBy(ref.Kind, content)
	for i := 0; i < len(named) && err == nil; i++ {
		err = t.ReachFrom(named[i], enter)
	}
	return err
}

func namedBy(kind Kind, content []byte) ([]Ref, error) {
	switch kind {
	case KindList:
		return refsOf(content, decodeList, func(p Piece) Ref { return p.Ref })
	case KindListing:
		return refsOf(content, decodeListing, func(e Entry) Ref { return e.Ref })
	case KindBranch:
		return refsOf(content, decodeBranch, func(s span) Ref { return s.Ref })
	default:
		root, err := DecodeRoot(content)
		return []Ref{root.Conversations, root.Workspace.Ref}, err
	}
}

func refsOf[T any](content []byte, decode func([]byte) ([]T, error), ref func(T) Ref) ([]Ref, error) {
	items, err := decode(content)
	refs := make([]Ref, len(items))
	for i, item := range items {
		refs[i] = ref(item)
	}
	return refs, err
}
