package snapshot

import "io"

// WithoutConversations returns the root of the workspace alone.
func (r Root) WithoutConversations() Root {
	return Root{Workspace: r.Workspace, Conversations: EmptyDir}
}

// Update walks what differs between two directories, and reads nothing that they share.
//
// An update stream holds the objects that this walk reads, in the order in which it reads them.
// So the sender walks with Sources that write the stream, and the receiver with Sources that
// read it, and every object that arrives is checked against the hash that names it.
type Update struct {
	Before, After Source
	Limits        Limits
	// Links gives the content of each changed file that has several names on either side. A receiver
	// that keeps hard links cannot change such a file in place, since its other names would change too.
	Links bool
	// Dir is called for a directory that differs, and must call inside once. The side on which it is no directory is nil.
	Dir func(before, after *Entry, inside func() error) error
	// Remove is called for a file or a link that is gone, or has become a directory.
	Remove func(before *Entry) error
	// Put is called for a file or a link that is new or differs. If content is not nil, Put must call it once,
	// or read the file from After with a Walker of its own. It is nil for a link, and for a file whose content is as before.
	Put func(after *Entry, content Content) error
}

// Content gives a file's chunks, verified and in order. It passes over holes.
type Content func(write func(offset int64, data []byte) error) error

type updateWalk struct {
	Update
	before, after Tree
	files         *Walker
	opener        Opener
}

// Walk calls the functions for all that differs, depth first and in order of name.
func (u Update) Walk(before, after Ref) error {
	w := &updateWalk{Update: u, before: u.Before.Tree(), after: u.After.Tree(), files: NewWalker(u.After, u.Limits)}
	return w.dir(before, after)
}

// Tree verifies each object that it gets from the Source.
func (s Source) Tree() Tree {
	w := NewWalker(s, Limits{})
	return func(ref Ref) ([]byte, error) {
		o, err := w.fetch(ref)
		if err != nil {
			return nil, err
		}
		return w.opener.Open(o)
	}
}

func (w *updateWalk) dir(before, after Ref) error {
	if before == after {
		return nil
	}
	return Compare(w.before, before, w.after, after, w.entry)
}

// entry takes away what goes before it adds what comes, since a file and a directory can trade places.
func (w *updateWalk) entry(before, after *Entry) error {
	if before.Leaf() != nil && after.Leaf() == nil {
		if err := w.Remove(before); err != nil {
			return err
		}
	}
	if before.asDir() != nil || after.asDir() != nil {
		inside := func() error { return w.dir(before.Dir(), after.Dir()) }
		if err := w.Dir(before.asDir(), after.asDir(), inside); err != nil {
			return err
		}
	}
	if after.Leaf() == nil {
		return nil
	}
	hasSameContent := before != nil && before.Type == TypeFile && before.Ref == after.Ref && before.Size == after.Size
	if hasSameContent && w.Links {
		hasSameContent = before.Link == 0 && after.Link == 0
	}
	if after.Type == TypeSymlink || hasSameContent {
		return w.Put(after, nil)
	}
	return w.Put(after, w.content(after))
}

func (w *updateWalk) content(file *Entry) Content {
	return func(write func(offset int64, data []byte) error) error {
		var end int64
		return w.files.File(*file, func(p Piece, chunk Object) error {
			end += p.Size
			if p.Kind == KindNone {
				return nil
			}
			data, err := w.opener.Open(chunk)
			if err != nil {
				return err
			}
			return write(end-p.Size, data)
		})
	}
}

func (e *Entry) asDir() *Entry {
	if e.Leaf() != nil {
		return nil
	}
	return e
}

// SendUpdate writes the stream that turns one workspace into another. before is nil for an empty one.
// The stream's base and its first objects are the roots without conversations. u needs only its Sources, Limits and Dir.
func SendUpdate(w io.Writer, before *Root, after Root, u Update) error {
	var roots []Object
	var base Hash
	from := EmptyDir
	if before != nil {
		roots = append(roots, before.WithoutConversations().Seal())
		base = roots[0].Hash
		from = before.Workspace.Ref
	}
	stream := NewStreamWriter(w, base)
	for _, root := range append(roots, after.WithoutConversations().Seal()) {
		if err := stream.Write(root); err != nil {
			return err
		}
	}
	if err := u.send(stream, from, after.Workspace.Ref); err != nil {
		return err
	}
	return stream.Flush()
}

// send writes the objects that the walk reads.
func (u Update) send(stream *StreamWriter, before, after Ref) error {
	u.Before = u.Before.copiedTo(stream)
	u.After = u.After.copiedTo(stream)
	u.Remove = func(*Entry) error { return nil }
	u.Put = func(_ *Entry, content Content) error {
		if content == nil {
			return nil
		}
		return content(func(int64, []byte) error { return nil })
	}
	return u.Walk(before, after)
}

// copiedTo returns a Source that also writes each object to a stream.
func (s Source) copiedTo(stream *StreamWriter) Source {
	return func(ref Ref) (Object, error) {
		o, err := s(ref)
		if err != nil {
			return o, err
		}
		return o, stream.Write(o)
	}
}

// ReceiveUpdate reads such a stream to its end, and calls u's functions. It fails
// before it has called any if the stream does not lead from base to want.
func ReceiveUpdate(r io.Reader, base, want Hash, u Update) error {
	stream, err := NewStreamReader(r)
	if err != nil {
		return err
	}
	if stream.Base != base {
		return damaged("the update is for other files than these")
	}
	var buffer []byte
	u.After = func(Ref) (Object, error) {
		o, err := stream.Next(buffer)
		buffer = o.Stored
		return o, err
	}
	u.Before = u.After
	from := EmptyDir
	if !base.IsZero() {
		before, err := u.Before.Tree().Root(base)
		if err != nil {
			return err
		}
		from = before.Workspace.Ref
	}
	after, err := u.After.Tree().Root(want)
	if err != nil {
		return err
	}
	if err := u.Walk(from, after.Workspace.Ref); err != nil {
		return err
	}
	return stream.End()
}

// Seal returns the root as an object.
func (r Root) Seal() Object {
	content := r.Encode()
	return Seal(RefOf(KindRoot, content), content, nil)
}
