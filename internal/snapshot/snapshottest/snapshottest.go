// Package snapshottest builds checkpoints in memory, sound or not, for tests.
package snapshottest

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// Store holds objects in the order in which they were added. It checks nothing
// unless asked, and panics on errors that memory cannot cause.
type Store struct {
	Objects   []snapshot.Object
	byHash    map[snapshot.Hash]snapshot.Object
	summaries map[snapshot.Hash]snapshot.Summary
}

// NewStore returns an empty Store.
func NewStore() *Store {
	return &Store{byHash: map[snapshot.Hash]snapshot.Object{}, summaries: map[snapshot.Hash]snapshot.Summary{}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Random returns bytes that depend only on the seed, and do not compress.
func Random(seed byte, size int) []byte {
	b := make([]byte, size)
	must(rand.NewChaCha8([32]byte{seed}).Read(b))
	return b
}

func (s *Store) keep(o snapshot.Object) {
	if _, ok := s.byHash[o.Hash]; !ok {
		s.byHash[o.Hash] = o
		s.Objects = append(s.Objects, o)
	}
}

// Add stores any content as an object.
func (s *Store) Add(kind snapshot.Kind, content []byte) snapshot.Ref {
	ref := snapshot.RefOf(kind, content)
	if _, ok := s.byHash[ref.Hash]; !ok {
		s.keep(snapshot.Seal(ref, content, nil))
	}
	return ref
}

// Sink is Add as a snapshot.Sink.
func (s *Store) Sink(kind snapshot.Kind, content []byte) (snapshot.Ref, error) {
	return s.Add(kind, content), nil
}

// File stores a file.
func (s *Store) File(name string, content []byte) snapshot.Entry {
	pieces := must(new(snapshot.Chunker).Split(nil, bytes.NewReader(content), int64(len(content)), s.Sink))
	return snapshot.Entry{Name: name, Type: snapshot.TypeFile, Mode: 0o644, Size: int64(len(content)), Ref: must(snapshot.BuildFile(pieces, s.Sink))}
}

// Dir stores a directory, with its entries in the order given.
func (s *Store) Dir(name string, entries ...snapshot.Entry) snapshot.Entry {
	ref := must(snapshot.BuildDir(len(entries), func(i int) *snapshot.Entry { return &entries[i] }, s.Sink))
	return snapshot.Entry{Name: name, Type: snapshot.TypeDir, Mode: 0o755, Ref: ref}
}

// Root stores a root, with a conversation for the agent "coder".
func (s *Store) Root(workspace snapshot.Entry, transcript []byte) snapshot.Hash {
	conversations := s.Dir("", s.Dir("coder", s.File("transcript", transcript)))
	root := snapshot.Root{Workspace: workspace, Conversations: conversations.Ref, ConversationIDs: map[string]string{"coder": "native-1"}}
	return s.Add(snapshot.KindRoot, root.Encode()).Hash
}

// Stream encodes objects as a stream.
func Stream(base snapshot.Hash, objects ...snapshot.Object) []byte {
	var b bytes.Buffer
	w := snapshot.NewStreamWriter(&b, base)
	for _, o := range objects {
		must(0, w.Write(o))
	}
	must(0, w.Flush())
	return b.Bytes()
}

// Put verifies a capture stream as checkpointd does, keeps its objects, and returns its root.
func (s *Store) Put(r io.Reader, limits snapshot.Limits) (snapshot.Hash, error) {
	stream, err := snapshot.NewStreamReader(r)
	if err != nil {
		return snapshot.Hash{}, err
	}
	var opener snapshot.Opener
	for {
		o, err := stream.Next(nil)
		if err != nil {
			return snapshot.Hash{}, err
		}
		content, err := opener.Open(o)
		if err == nil {
			err = snapshot.Verifier{Holdings: s, Limits: limits}.Verify(o.Ref, content)
		}
		if err != nil {
			return snapshot.Hash{}, err
		}
		s.keep(o)
		if o.Kind == snapshot.KindRoot {
			return o.Hash, stream.End()
		}
	}
}

// Walk returns a checkpoint's objects in the order of a restore. After an error
// it returns those that it had reached, the offending one included.
func (s *Store) Walk(root snapshot.Hash, limits snapshot.Limits) (objects []snapshot.Object, err error) {
	walker := snapshot.NewWalker(func(ref snapshot.Ref) (snapshot.Object, error) {
		o, ok := s.byHash[ref.Hash]
		if !ok {
			return o, fmt.Errorf("%w: no object %s", snapshot.ErrDamaged, ref.Hash)
		}
		objects = append(objects, o)
		return o, nil
	}, limits)
	top, err := walker.Root(root)
	if err == nil {
		err = walker.All(top.Conversations)
	}
	if err == nil {
		err = walker.All(top.Workspace.Ref)
	}
	return objects, err
}

// Get returns the restore stream of a sound checkpoint.
func (s *Store) Get(root snapshot.Hash) []byte {
	return Stream(snapshot.Hash{}, must(s.Walk(root, snapshot.Limits{}))...)
}

// Only returns a Store with nothing but one checkpoint's objects.
func (s *Store) Only(root snapshot.Hash) *Store {
	only := NewStore()
	if !root.IsZero() {
		for _, o := range must(s.Walk(root, snapshot.Limits{})) {
			only.keep(o)
		}
	}
	return only
}

// Header implements snapshot.Holdings.
func (s *Store) Header(h snapshot.Hash) (snapshot.Header, bool) {
	o, ok := s.byHash[h]
	return o.Header, ok
}

// Content implements snapshot.Holdings.
func (s *Store) Content(h snapshot.Hash) ([]byte, error) {
	return new(snapshot.Opener).Open(s.byHash[h])
}

// Summary implements snapshot.Holdings.
func (s *Store) Summary(h snapshot.Hash) (snapshot.Summary, bool) {
	summary, ok := s.summaries[h]
	return summary, ok
}

// Remember implements snapshot.Holdings.
func (s *Store) Remember(h snapshot.Hash, summary snapshot.Summary) { s.summaries[h] = summary }

// Hostile is a checkpoint that everybody must refuse.
type Hostile struct {
	Name  string
	Store *Store
	Root  snapshot.Hash
	Want  error
}

// HostileTrees returns checkpoints whose hashes are right, but whose trees are not.
func HostileTrees() []Hostile {
	var all []Hostile
	add := func(name string, want error, workspace func(s *Store) snapshot.Entry) {
		s := NewStore()
		all = append(all, Hostile{name, s, s.Root(workspace(s), []byte("hello")), want})
	}
	for _, name := range []string{"..", ".", "", "../outside", "/absolute", "nul\x00", string(bytes.Repeat([]byte("n"), 256))} {
		add(fmt.Sprintf("name %.12q", name), snapshot.ErrDamaged, func(s *Store) snapshot.Entry { return s.Dir("", s.File(name, []byte("x"))) })
	}
	link := snapshot.Entry{Name: "a", Type: snapshot.TypeSymlink, Target: ".."}
	add("a link and a directory of one name", snapshot.ErrDamaged, func(s *Store) snapshot.Entry {
		return s.Dir("", link, s.Dir("a", s.File("outside", []byte("x"))))
	})
	add("names out of order", snapshot.ErrDamaged, func(s *Store) snapshot.Entry { return s.Dir("", s.File("b", nil), s.File("a", nil)) })
	add("a name in two listings of a branch", snapshot.ErrDamaged, func(s *Store) snapshot.Entry {
		first, second := s.Dir("", link).Ref, s.Dir("", s.Dir("a", s.File("outside", []byte("x")))).Ref
		branch := slices.Concat([]byte("\x01a\x01a\x03"), first.Hash[:], []byte("\x01b\x01b\x03"), second.Hash[:])
		return snapshot.Entry{Mode: 0o755, Ref: s.Add(snapshot.KindBranch, branch)}
	})
	add("a missing chunk", snapshot.ErrDamaged, func(s *Store) snapshot.Entry { return s.Dir("", NewStore().File("a", []byte("elsewhere"))) })
	add("a missing directory", snapshot.ErrDamaged, func(s *Store) snapshot.Entry { return s.Dir("", NewStore().Dir("a", link)) })
	for _, size := range []int{100, 600_000} {
		add(fmt.Sprintf("a file of %d bytes that claims fewer", size), snapshot.ErrDamaged, func(s *Store) snapshot.Entry {
			file := s.File("a", Random(1, size))
			file.Size = 1
			return s.Dir("", file)
		})
	}
	add("a listing used as a chunk", snapshot.ErrDamaged, func(s *Store) snapshot.Entry {
		ref := snapshot.Ref{Kind: snapshot.KindChunk, Hash: s.Dir("", link).Ref.Hash}
		return s.Dir("", snapshot.Entry{Name: "a", Type: snapshot.TypeFile, Size: 9, Ref: ref})
	})
	add("lists nested without end", snapshot.ErrDamaged, func(s *Store) snapshot.Entry {
		file := s.File("a", []byte("x"))
		for range 40 {
			file.Ref = s.Add(snapshot.KindList, slices.Concat([]byte{1, byte(file.Ref.Kind)}, file.Ref.Hash[:]))
		}
		return s.Dir("", file)
	})
	add("a vast hole", snapshot.ErrLimit, func(s *Store) snapshot.Entry {
		return s.Dir("", snapshot.Entry{Name: "a", Type: snapshot.TypeFile, Size: 1 << 45})
	})
	add("one chunk repeated to a terabyte", snapshot.ErrLimit, func(s *Store) snapshot.Entry {
		piece := snapshot.Piece{Ref: s.Add(snapshot.KindChunk, make([]byte, 1<<20)), Size: 1 << 20}
		for range 20 {
			piece = snapshot.Piece{Ref: must(snapshot.BuildFile([]snapshot.Piece{piece, piece}, s.Sink)), Size: 2 * piece.Size}
		}
		return s.Dir("", snapshot.Entry{Name: "a", Type: snapshot.TypeFile, Size: piece.Size, Ref: piece.Ref})
	})
	add("one subtree repeated 2^70 times", snapshot.ErrLimit, func(s *Store) snapshot.Entry {
		dir := s.Dir("a")
		for range 70 {
			twin := dir
			twin.Name = "b"
			dir = s.Dir("a", dir, twin)
		}
		return dir
	})
	add("directories nested too deep", snapshot.ErrLimit, func(s *Store) snapshot.Entry {
		dir := s.Dir("a")
		for range snapshot.DefaultDepth + 1 {
			dir = s.Dir("a", dir)
		}
		return dir
	})
	return all
}

// GetHeld returns the restore stream of a sound checkpoint, for a reader whose disk holds a checkpoint of another Store.
func (s *Store) GetHeld(root snapshot.Hash, earlier *Store, held snapshot.Hash) []byte {
	var b bytes.Buffer
	stream := snapshot.NewHeldStream(&b, must(snapshot.Source(earlier.object).Tree().Root(held)), must(snapshot.Source(s.object).Tree().Root(root)))
	must(0, stream.Conversations(s.verified))
	must(0, stream.Outline(earlier.verified))
	enter := func(_, _ *snapshot.Entry, inside func() error) error { return inside() }
	must(0, stream.Update(snapshot.Update{Before: earlier.object, After: s.object, Dir: enter}))
	return b.Bytes()
}

func (s *Store) object(ref snapshot.Ref) (snapshot.Object, error) { return s.byHash[ref.Hash], nil }

func (s *Store) verified(ref snapshot.Ref) (snapshot.Object, []byte, error) {
	content, err := s.Content(ref.Hash)
	return s.byHash[ref.Hash], content, err
}
