package live

import (
	"math/bits"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// state is one capture or restore. It never changes once it is complete, so
// states share the directories in which they agree.
type state struct {
	root                     snapshot.Hash
	workspace, conversations *dir
	conversationIDs          map[string]string
	// taken is a time up to which the state is known to be right.
	taken time.Time
	// diskStamp is set if the workspace equalled the state, and held nothing else.
	diskStamp []byte
}

// dir is a directory of a state.
type dir struct {
	nodes []node // sorted by name
	ref   snapshot.Ref
	// objects are the listings and branches that encode the directory.
	objects []snapshot.Hash
	// The directory has these names, and this watch, for as long as it has this stamp.
	stamp stamp
	watch int32
	// linked is set if a file in or below the directory has several names.
	linked bool
	// above is the place in a repository that the directory above had.
	above gitPlace
	// omits is set if a partial capture has left out something in the directory.
	omits bool
	summary
}

// stamp changes whenever a directory gains, loses or renames an entry.
type stamp struct {
	inode uint64
	ctime int64
}

func stampOf(st *unix.Stat_t) stamp { return stamp{st.Ino, st.Ctim.Nano()} }

// node is an entry with what is needed to tell whether it has changed. A node
// of a file whose content is still to be read has stale set.
type node struct {
	snapshot.Entry
	stale, linked bool
	names         uint32 // of a file or a symbolic link that has several, in the tree or not
	inode         uint64
	ctime         int64
	space         int64 // of a file, as spaceOf gives it
	dir           *dir
	parts         *parts
}

// parts are the objects of a file that is more than one chunk.
type parts struct {
	pieces []snapshot.Piece // chunks and holes
	lists  []snapshot.Hash
}

func (n *node) setStat(st *unix.Stat_t) {
	n.Mode = uint16(st.Mode & 0o7777)
	n.MTime = mtimeOf(st)
	n.inode = inodeOf(st)
	n.ctime = st.Ctim.Nano()
}

// setIdentity notes which file on the disk holds a restored node.
func (n *node) setIdentity(st *unix.Stat_t) {
	n.inode = inodeOf(st)
	n.ctime = st.Ctim.Nano()
	n.space = spaceOf(st)
}

func (n *node) setNames(st *unix.Stat_t) {
	if st.Nlink > 1 {
		n.names = uint32(st.Nlink)
	}
}

func mtimeOf(st *unix.Stat_t) snapshot.Time {
	return snapshot.Time{Sec: st.Mtim.Sec, Nsec: uint32(st.Mtim.Nsec)}
}

// inodeOf tells files apart. The layers of an overlay may number their inodes
// independently, so the device goes into the high bits, which inodes leave free.
func inodeOf(st *unix.Stat_t) uint64 { return st.Ino ^ bits.Reverse64(st.Dev) }

// linkGroup is what all names of one restored file have in common.
func (n *node) linkGroup() snapshot.Entry {
	group := n.Entry
	group.Name = ""
	return group
}

// isOnDisk reports whether a restore has finished the directory, or has found it as it should be.
func (d *dir) isOnDisk() bool { return d.watch != 0 }

// eachLinked visits the files in and below d that have several names. at is the path of d.
func (d *dir) eachLinked(at *path, visit func(n *node, at *path)) {
	if !d.linked {
		return
	}
	for i := range d.nodes {
		switch n := &d.nodes[i]; {
		case n.dir != nil:
			n.dir.eachLinked(at.join(n.Name), visit)
		case n.linked:
			visit(n, at.join(n.Name))
		}
	}
}

// add appends a restored node.
func (d *dir) add(n node) {
	n.linked = n.Link != 0
	d.linked = d.linked || n.holdsLinked()
	d.nodes = append(d.nodes, n)
}

// holdsLinked reports whether n, or a file below it, has several names.
func (n *node) holdsLinked() bool { return n.linked || n.dir != nil && n.dir.linked }

// pieces returns a file's chunks and holes.
func (n *node) pieces() []snapshot.Piece {
	if n.parts != nil {
		return n.parts.pieces
	}
	return []snapshot.Piece{{Ref: n.Ref, Size: n.Size}}
}

// find returns the node of that name, or nil. d may be nil.
func (d *dir) find(name string) *node {
	if d == nil {
		return nil
	}
	for low, high := 0, len(d.nodes); low < high; {
		middle := (low + high) / 2
		switch order := strings.Compare(d.nodes[middle].Name, name); {
		case order == 0:
			return &d.nodes[middle]
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// findAt is find for a name that is probably at this position.
func (d *dir) findAt(position int, name string) *node {
	if d != nil && position < len(d.nodes) && d.nodes[position].Name == name {
		return &d.nodes[position]
	}
	return d.find(name)
}

// encode gives the directory's listings and branches to sink, and notes their hashes.
func (d *dir) encode(sink snapshot.Sink) (err error) {
	entry := func(i int) *snapshot.Entry { return &d.nodes[i].Entry }
	d.ref, err = snapshot.BuildDir(len(d.nodes), entry, func(kind snapshot.Kind, content []byte) (snapshot.Ref, error) {
		ref, err := sink(kind, content)
		d.objects = append(d.objects, ref.Hash)
		return ref, err
	})
	return err
}

// sameEntries reports whether d and other encode to the same objects.
func (d *dir) sameEntries(other *dir) bool {
	return other != nil && slices.EqualFunc(d.nodes, other.nodes, func(a, b node) bool { return a.Entry == b.Entry })
}

// objectSet is a set of objects.
type objectSet struct{ snapshot.Table[struct{}] }

func (s *objectSet) add(h snapshot.Hash) bool { return s.Add(h, struct{}{}) }

func (s *objectSet) has(h snapshot.Hash) bool {
	_, ok := s.Get(h)
	return ok
}

// addTree adds every object in and below d.
func (s *objectSet) addTree(d *dir) {
	for _, h := range d.objects {
		s.add(h)
	}
	for i := range d.nodes {
		if n := &d.nodes[i]; n.dir != nil {
			s.addTree(n.dir)
		} else {
			s.addFile(n)
		}
	}
}

// addFile adds the chunks and lists of a file.
func (s *objectSet) addFile(n *node) {
	if n.parts == nil {
		s.add(n.Ref.Hash)
		return
	}
	for _, p := range n.parts.pieces {
		s.add(p.Hash)
	}
	for _, h := range n.parts.lists {
		s.add(h)
	}
}
