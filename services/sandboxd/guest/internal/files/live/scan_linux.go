package live

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

const maxWarnings = 10

// scanner is the first half of a capture. It lists and stats the tree, and
// decides which files must be read.
type scanner struct {
	tree  *Tree
	marks *marks
	// held are the objects that the receiver has. holdsLast says that they are those of the last state.
	held      *objectSet
	holdsLast bool
	// settled is when the last state was taken, less the clock's slack.
	settled time.Time
	forks   forker

	bytes, entries atomic.Int64

	mu       sync.Mutex
	warnings []string
	removed  int
}

// forker spreads a recursion over a bounded number of extra goroutines.
type forker chan struct{}

// each calls do for 0 to n-1, and returns the first error once all calls have ended.
func (f forker) each(n int, do func(i int) error) error {
	var (
		next    atomic.Int64
		first   atomic.Pointer[error]
		helpers sync.WaitGroup
	)
	step := func() bool {
		i := int(next.Add(1)) - 1
		if i >= n || first.Load() != nil {
			return false
		}
		if err := do(i); err != nil {
			first.CompareAndSwap(nil, &err)
		}
		return true
	}
	for more := true; more; more = step() {
		if int(next.Load()) >= n-1 {
			continue
		}
		select {
		case f <- struct{}{}:
			helpers.Go(func() {
				defer func() { <-f }()
				for more := true; more; {
					more = step()
				}
			})
		default:
		}
	}
	helpers.Wait()
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}

// scan returns the directory as it is now. That is old itself if nothing in or
// below it needs attention; otherwise its ref is unset.
func (s *scanner) scan(ctx context.Context, at *openDir, old *dir, depth int) (*dir, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	d := &dir{stamp: stampOf(&at.stat)}
	limits := s.tree.opts.Limits
	names, err := s.list(at, d, old)
	if err != nil {
		return nil, err
	}
	if len(names) > 0 {
		if err := limits.Check(s.bytes.Load(), s.entries.Add(int64(len(names))), depth+1); err != nil {
			return nil, err
		}
	}
	// While the directory matches old, nothing is allocated for it.
	same := old != nil && old.stamp == d.stamp && old.watch == d.watch && len(old.nodes) == len(names) && s.isHeld(old.ref.Hash)
	if !same {
		d.nodes = make([]node, 0, len(names))
	}
	var subdirs []int
	for i, name := range names {
		before := old.findAt(i, name)
		n, err := s.stat(at, name, before, old != nil && old.watch == d.watch, d.watch)
		if err != nil {
			return nil, err
		}
		if same && (before != &old.nodes[i] || n != *before || n.linked) {
			same, d.nodes = false, append(make([]node, 0, len(names)), old.nodes[:i]...)
		}
		if n.Type == 0 {
			continue
		}
		position := i
		if !same {
			position, d.nodes = len(d.nodes), append(d.nodes, n)
		}
		if n.Type == snapshot.TypeDir {
			subdirs = append(subdirs, position)
		}
		d.linked = d.linked || n.linked
	}
	if same {
		d.nodes = old.nodes
	}

	scanned := make([]*dir, len(subdirs))
	if err := s.forks.each(len(subdirs), func(i int) error {
		n := &d.nodes[subdirs[i]]
		return within(at, n.Name, func(sub *openDir) (err error) {
			scanned[i], err = s.scan(ctx, sub, n.dir, depth+1)
			return err
		})
	}); err != nil {
		return nil, err
	}
	for i, sub := range scanned {
		if sub == d.nodes[subdirs[i]].dir {
			continue
		}
		if same {
			same, d.nodes = false, slices.Clone(old.nodes)
		}
		d.nodes[subdirs[i]].dir, d.nodes[subdirs[i]].stale = sub, true
		d.linked = d.linked || sub.linked
	}
	if same {
		return old, nil
	}
	return d, nil
}

// list watches a directory and returns its names, or takes both from old if nothing can have changed them.
func (s *scanner) list(at *openDir, d, old *dir) ([]string, error) {
	if old == nil || old.stamp != d.stamp || !s.isSettled(d.stamp.ctime) || s.marks.everything || old.watch == noWatch {
		d.watch = s.tree.watcher.watch(at.fd)
		return at.names(s.tree.opts.Limits.Entries)
	}
	d.watch = old.watch
	names := make([]string, len(old.nodes))
	for i := range names {
		names[i] = old.nodes[i].Name
	}
	return names, nil
}

// isSettled is false for a time in the same tick of the clock as the last look, since a change then left ctime as it was.
func (s *scanner) isSettled(ctime int64) bool {
	settled := s.settled
	if ctime%int64(time.Second) == 0 {
		settled = settled.Add(-2 * time.Second) // a file system that keeps only seconds
	}
	return ctime < settled.UnixNano()
}

// isHeld reports whether the receiver has an object of the last state.
func (s *scanner) isHeld(h snapshot.Hash) bool { return s.holdsLast || s.held.has(h) }

// stat describes one entry, carrying over from before what is still true. The
// node has no Type if the entry was removed.
func (s *scanner) stat(at *openDir, name string, before *node, watched bool, watch int32) (node, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(at.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return node{}, at.path.join(name).wrap("stat", err)
	}
	n := node{Entry: snapshot.Entry{Name: name}}
	if before != nil {
		n.Name = before.Name // shares the memory
	}
	n.setStat(&st)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		n.Type, n.inode, n.ctime = snapshot.TypeDir, 0, 0
		if before != nil && before.dir != nil {
			n.dir, n.Ref = before.dir, before.Ref
		}
	case unix.S_IFLNK:
		n.Type, n.inode, n.ctime = snapshot.TypeSymlink, 0, 0
		target := make([]byte, min(st.Size, unix.PathMax)+1)
		length, err := unix.Readlinkat(at.fd, name, target)
		if err == nil && length == len(target) {
			err = errChanged
		}
		if err != nil {
			return node{}, at.path.join(name).wrap("read link", err)
		}
		n.Target = string(target[:length])
	case unix.S_IFREG:
		n.Type, n.Size, n.linked = snapshot.TypeFile, st.Size, st.Nlink > 1
		if n.linked {
			n.names = uint32(st.Nlink)
		}
		if n.stale = !watched || !s.unchanged(at, &n, before, watch); !n.stale {
			n.Ref, n.parts = before.Ref, before.parts
		}
	default:
		return node{}, s.remove(at, name)
	}
	size := min(n.Size, s.tree.opts.Limits.Bytes+1) + int64(len(n.Target))
	return n, s.tree.opts.Limits.Check(s.bytes.Add(size), 0, 0)
}

// unchanged reports whether a file surely has the content that it had before,
// and the receiver has that content.
func (s *scanner) unchanged(at *openDir, n, before *node, watch int32) bool {
	if before == nil || before.Type != snapshot.TypeFile ||
		before.inode != n.inode || before.ctime != n.ctime || before.MTime != n.MTime || before.Size != n.Size {
		return false
	}
	if !s.isSettled(n.ctime) || before.Ref.Kind != snapshot.KindNone && !s.isHeld(before.Ref.Hash) {
		return false
	}
	switch s.marks.of(watch, n.Name) {
	case 0:
		return true
	case markOpened:
		fd, err := unix.Openat(at.fd, n.Name, openFileFlags, 0)
		if err != nil {
			return false
		}
		defer closeFD(fd)
		return !openForWriting(fd)
	}
	return false
}

// remove deletes a socket, FIFO or device, which no checkpoint can hold, so
// that the computer stays equal to its checkpoint.
func (s *scanner) remove(at *openDir, name string) error {
	err := at.grant(0o700)
	if err == nil {
		err = unix.Unlinkat(at.fd, name, 0)
	}
	if err == nil && at.ours() {
		err = setMTime(at.fd, "", snapshot.Time{Sec: at.stat.Mtim.Sec, Nsec: uint32(at.stat.Mtim.Nsec)})
	}
	if err != nil {
		return at.path.join(name).wrap("remove", err)
	}
	s.entries.Add(-1)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.removed++; s.removed <= maxWarnings {
		s.warnings = append(s.warnings, fmt.Sprintf("removed %s: a checkpoint cannot hold a socket, FIFO or device", at.path.join(name)))
	}
	return nil
}

func (s *scanner) allWarnings() []string {
	slices.Sort(s.warnings)
	if more := s.removed - maxWarnings; more > 0 {
		return append(s.warnings, fmt.Sprintf("removed %d more sockets, FIFOs or devices", more))
	}
	return s.warnings
}

// numberLinks gives the names of each hard-linked file a number that derives
// from the first of them, so that it outlasts a restore. If one name is stale,
// all are: the file was written through one and is marked only there.
func numberLinks(top *dir) {
	type group struct {
		link  uint64
		nodes []*node
	}
	groups := map[uint64]*group{}
	var visit func(d *dir, at *path)
	visit = func(d *dir, at *path) {
		for i := range d.nodes {
			switch n := &d.nodes[i]; {
			case n.dir != nil && n.dir.linked:
				visit(n.dir, at.join(n.Name))
			case n.linked:
				if groups[n.inode] == nil {
					sum := sha256.Sum256([]byte(strings.Join(at.join(n.Name).components(), "/")))
					groups[n.inode] = &group{link: binary.LittleEndian.Uint64(sum[:]) | 1}
				}
				groups[n.inode].nodes = append(groups[n.inode].nodes, n)
			}
		}
	}
	if top.linked {
		visit(top, nil)
	}
	for _, g := range groups {
		if len(g.nodes) == 1 {
			g.link = 0
		}
		// Writes through a name outside the tree are not watched.
		stale := int(g.nodes[0].names) != len(g.nodes) || slices.ContainsFunc(g.nodes, func(n *node) bool { return n.stale })
		for _, n := range g.nodes {
			n.Link, n.stale = g.link, stale
		}
	}
}
