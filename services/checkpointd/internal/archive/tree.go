package archive

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/turnstead/turnstead/internal/platform/scratch"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// tree is what an archive describes. Members come in any order, so no directory
// is complete before the end. A few kilobytes of archive can name a million
// entries, so they are kept in scratch memory, which holds no pointers.
type tree struct {
	nodes scratch.Array[node]
	// byName finds a node from the hash of its directory and its name.
	byName snapshot.Table[nodeID]
	// texts has the bytes of all names and link targets.
	texts scratch.Array[byte]
	// now is the time of implied directories.
	now snapshot.Time
}

// nodeID is a position in tree.nodes.
type nodeID uint32

// topNode is the directory that the archive is unpacked into. It is nobody's
// child, so in a list of children it stands for the end.
const topNode nodeID = 0

// text is a stretch of tree.texts.
type text struct{ from, to uint32 }

// node is a snapshot.Entry, and its place in the tree.
type node struct {
	name, target text
	mtime        snapshot.Time
	size         int64
	link         uint64
	// The children of a directory are a list, in no useful order.
	firstChild, nextSibling nodeID
	mode                    uint16
	entryType               snapshot.Type
	// implied is set on a directory that has no entry of its own.
	implied bool
	// ref is, for a directory that is still to be built, what the workspace has at its path, or nothing.
	ref snapshot.Ref
}

func newTree(now snapshot.Time) *tree {
	t := &tree{now: now}
	t.nodes.Append(t.impliedDir())
	return t
}

func (t *tree) impliedDir() node {
	return node{entryType: snapshot.TypeDir, mode: 0o755, mtime: t.now, implied: true}
}

// entries is the number of nodes below the top.
func (t *tree) entries() int64 { return int64(t.nodes.Len() - 1) }

func (t *tree) node(id nodeID) node { return t.nodes.At(int(id)) }

func (t *tree) change(id nodeID, change func(*node)) {
	n := t.node(id)
	change(&n)
	t.nodes.Set(int(id), n)
}

func (t *tree) isDir(id nodeID) bool { return t.node(id).entryType == snapshot.TypeDir }

func keyOf(dir nodeID, name string) snapshot.Hash {
	key := binary.LittleEndian.AppendUint32(make([]byte, 0, 64), uint32(dir))
	return sha256.Sum256(append(key, name...))
}

func (t *tree) child(dir nodeID, name string) (nodeID, bool) { return t.byName.Get(keyOf(dir, name)) }

// addImplied gives a directory a child, which is an implied directory until it is described.
func (t *tree) addImplied(dir nodeID, name string) nodeID {
	id := nodeID(t.nodes.Len())
	n := t.impliedDir()
	n.name = t.keep(name)
	n.nextSibling = t.node(dir).firstChild
	t.nodes.Append(n)
	t.change(dir, func(n *node) { n.firstChild = id })
	t.byName.Add(keyOf(dir, name), id)
	return id
}

// describe gives a node all of an entry but its name.
func (t *tree) describe(id nodeID, e snapshot.Entry) {
	t.change(id, func(n *node) {
		*n = node{
			name: n.name, firstChild: n.firstChild, nextSibling: n.nextSibling,
			target: t.keep(e.Target), mtime: e.MTime, size: e.Size, link: e.Link, mode: e.Mode, entryType: e.Type, ref: e.Ref,
		}
	})
}

func (t *tree) setRef(id nodeID, ref snapshot.Ref) { t.change(id, func(n *node) { n.ref = ref }) }

func (t *tree) entry(id nodeID) snapshot.Entry {
	n := t.node(id)
	return snapshot.Entry{
		Name: t.read(n.name), Target: t.read(n.target), MTime: n.mtime, Size: n.size, Link: n.link, Mode: n.mode, Type: n.entryType, Ref: n.ref,
	}
}

// sortedChildren returns a directory's children in order of name.
func (t *tree) sortedChildren(dir nodeID) (children []nodeID) {
	for id := t.node(dir).firstChild; id != topNode; id = t.node(id).nextSibling {
		children = append(children, id)
	}
	slices.SortFunc(children, func(a, b nodeID) int { return t.compare(t.node(a).name, t.node(b).name) })
	return children
}

func (t *tree) keep(s string) text {
	from := uint32(t.texts.Len())
	for i := range len(s) {
		t.texts.Append(s[i])
	}
	return text{from, uint32(t.texts.Len())}
}

func (t *tree) read(s text) string {
	b := make([]byte, s.to-s.from)
	for i := range b {
		b[i] = t.texts.At(int(s.from) + i)
	}
	return string(b)
}

func (t *tree) compare(a, b text) int {
	for i := range min(a.to-a.from, b.to-b.from) {
		if order := cmp.Compare(t.texts.At(int(a.from+i)), t.texts.At(int(b.from+i))); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.to-a.from, b.to-b.from)
}
