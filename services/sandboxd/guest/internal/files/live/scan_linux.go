package live

// Change detection lets a capture read only the files that may have changed.
//
// The Tree remembers what the last capture or restore saw of every entry. The next
// capture stats the entries again, in every directory that tracking does not rule out
// (track_linux.go). It takes a file's content from that memory only if three things
// hold. When in doubt it reads the file, which costs only time.
//
// First, its size, modification time, change time and inode are all as before.
// The change time matters most, since a program can set the others but not that.
//
// Second, the change time is clearly older than the last look. File times come from
// a clock that moves in ticks of some milliseconds. If a file was written just before
// the last look and again just after it, both writes can carry the same time, and
// the stat shows nothing. Git calls such a timestamp racy. So a change time is trusted
// only if it is more than clockSlack older than that look, and two seconds more on a
// file system that keeps only seconds. A newer file is read again.
//
// Third, nobody has had the file open for writing since, under any of its names.
// On tmpfs a write through mmap changes no timestamp at all. So inotify watches
// every directory (watch_linux.go). A file that was closed after writing is read
// again. For one that was merely opened, the scan asks for a read lease, which the
// kernel refuses while anybody has the file open or mapped for writing. If inotify
// is missing or has lost events, every file is read. ext4 and XFS do stamp a write
// through a new mapping, so there every file is only asked for the lease.
//
// A directory's list of names is reused in the same way: if its inode and change
// time are as before, and that time is old enough. Its entries are still examined.

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// scanner is the first half of a capture. It lists and stats the tree, and
// decides which files must be read.
type scanner struct {
	tree  *Tree
	marks *marks
	// held are the objects that the receiver has. holdsLast says that they are those of the last state.
	held      *receiverObjects
	holdsLast bool
	// racyFrom is when the last state was taken, less the clock's slack.
	racyFrom time.Time
	helpers  pool
	// leaveUnsavable keeps sockets, FIFOs, devices and git's locks from being removed.
	leaveUnsavable bool
	removed        removals
	writers        *writers
	// busy has the directories of the last state that must be looked at. It is nil if all must.
	busy map[*dir]bool
	// missedName is set once the scan has met a file that has a name which it has not met.
	missedName atomic.Bool

	// bounds are those of the area that is being scanned, and the counts are what it has so far.
	bounds                bounds
	bytes, entries, space atomic.Int64
}

// position is what a directory's place in its area means for the scan.
type position struct {
	depth int
	// prefix is the length of its path, with the slash that follows it.
	prefix int
	// parent is the place in a repository of the directory above.
	parent gitPlace
	omit   omissions
}

// area scans the workspace or the conversations, and fills in top.
func (s *scanner) area(ctx context.Context, path string, old *dir, top *node, b bounds, omit omissions) error {
	s.bounds = b
	s.bytes.Store(0)
	s.entries.Store(0)
	s.space.Store(0)
	err := withDir(nil, path, func(at *openDir) (err error) {
		top.setStat(&at.stat)
		top.dir, err = s.scan(ctx, at, old, position{omit: omit})
		return err
	})
	if err != nil {
		return err
	}
	if !numberLinks(top.dir) {
		s.missedName.Store(true)
	}
	return nil
}

// trackedArea is area for the whole workspace. It looks only where tracking says that something may have changed.
func (s *scanner) trackedArea(ctx context.Context, old *dir, top *node, b bounds) error {
	workspace := s.tree.opts.Workspace
	if s.tree.tracks {
		s.busy = s.marks.busyDirs(old)
	}
	tracked := s.busy != nil
	s.missedName.Store(false)
	err := s.area(ctx, workspace, old, top, b, nil)
	s.busy = nil
	if err == nil && tracked && s.missedName.Load() {
		// The other name may be in a directory that was passed over.
		return s.area(ctx, workspace, old, top, b, nil)
	}
	return err
}

// scan returns the directory as it is now. That is old itself if nothing in or
// below it needs attention; otherwise its ref is unset.
func (s *scanner) scan(ctx context.Context, at *openDir, old *dir, here position) (*dir, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	d := &dir{stamp: stampOf(&at.stat), above: here.parent, omits: len(here.omit) > 0}
	names, err := s.list(at, d, old, len(here.omit))
	if err != nil {
		return nil, err
	}
	place := here.parent.enter(at.path.name, names)
	if len(here.omit) > 0 {
		names = slices.DeleteFunc(names, here.omit.has)
		// The directory may have names that d lacks, so it must be listed again next time.
		d.stamp = stamp{}
	}
	if len(names) > 0 {
		if err := s.bounds.Check(s.bytes.Load(), s.entries.Add(int64(len(names))), here.depth+1); err != nil {
			return nil, err
		}
	}
	// same holds for as long as the directory matches old. Only at the first difference
	// does d get nodes of its own, so an unchanged directory allocates none.
	same := old != nil && old.stamp == d.stamp && old.watch == d.watch && old.above == d.above && old.omits == d.omits &&
		len(old.nodes) == len(names) && s.isHeld(old.ref.Hash)
	if !same {
		d.nodes = make([]node, 0, len(names))
	}
	watchedThroughout := old != nil && old.watch == d.watch
	var subdirs []int
	for i, name := range names {
		if err := s.bounds.CheckPath(here.prefix + len(name)); err != nil {
			return nil, err
		}
		before := old.findAt(i, name)
		var st unix.Stat_t
		if err := unix.Fstatat(at.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return nil, at.path.join(name).wrap("stat", err)
		}
		n, err := s.describe(at, place, name, &st, before, watchedThroughout, d.watch)
		if err != nil {
			return nil, err
		}
		if same && (before != &old.nodes[i] || n != *before || n.linked) {
			same = false
			d.nodes = append(make([]node, 0, len(names)), old.nodes[:i]...)
		}
		if n.Type == 0 {
			// No checkpoint holds this entry. If it stays, the directory has a name that d lacks, and must be listed again.
			if s.leaveUnsavable {
				d.stamp = stamp{}
			}
			continue
		}
		index := i
		if !same {
			index = len(d.nodes)
			d.nodes = append(d.nodes, n)
		}
		d.linked = d.linked || n.linked
		switch {
		case n.Type != snapshot.TypeDir:
		case watchedThroughout && s.isQuiet(&n, &st, place, d.watch):
			if err := s.count(n.dir.extent.within(here.depth+1, here.prefix+len(name))); err != nil {
				return nil, err
			}
		default:
			subdirs = append(subdirs, index)
		}
	}
	if same {
		d.nodes = old.nodes
	}

	scanned := make([]*dir, len(subdirs))
	if err := s.helpers.each(len(subdirs), func(i int) error {
		n := &d.nodes[subdirs[i]]
		below := position{depth: here.depth + 1, prefix: here.prefix + len(n.Name) + 1, parent: place, omit: here.omit[n.Name]}
		return withDir(at, n.Name, func(sub *openDir) (err error) {
			scanned[i], err = s.scan(ctx, sub, n.dir, below)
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
			same = false
			d.nodes = slices.Clone(old.nodes)
		}
		d.nodes[subdirs[i]].dir = sub
		d.nodes[subdirs[i]].stale = true
		d.linked = d.linked || sub.linked
	}
	if same {
		return old, nil
	}
	return d, nil
}

// isQuiet reports whether nothing can have changed in or below a subdirectory. place and watch are those of its parent.
func (s *scanner) isQuiet(n *node, st *unix.Stat_t, place gitPlace, watch int32) bool {
	if s.busy == nil || n.dir == nil || s.busy[n.dir] {
		return false
	}
	isSameDir := n.dir.stamp == stampOf(st) && s.marks.files[watchedName{watch, n.Name}]&markNamed == 0
	return isSameDir && n.dir.above == place && s.isHeld(n.dir.ref.Hash)
}

// count adds what is in a directory that the scan passes over.
func (s *scanner) count(e extent) error {
	e.bytes = s.bytes.Add(e.bytes)
	e.entries = s.entries.Add(e.entries)
	e.space = s.space.Add(e.space)
	return s.bounds.check(e)
}

// list watches a directory and returns its names, or takes both from old if nothing can have changed them.
// So many of the names may be omitted, and those do not count against the limit.
func (s *scanner) list(at *openDir, d, old *dir, omitted int) ([]string, error) {
	if old == nil || old.stamp != d.stamp || s.isRacy(d.stamp.ctime) || s.marks.everything || old.watch == noWatch {
		d.watch = s.tree.watch(at)
		return at.names(s.bounds.Entries + int64(omitted))
	}
	d.watch = old.watch
	names := make([]string, len(old.nodes))
	for i := range names {
		names[i] = old.nodes[i].Name
	}
	return names, nil
}

// isRacy reports whether a change time is so close to the last look that a later change could have left it as it is.
func (s *scanner) isRacy(ctime int64) bool {
	from := s.racyFrom
	// A whole number of seconds suggests a file system that keeps nothing finer.
	if ctime%int64(time.Second) == 0 {
		from = from.Add(-2 * time.Second)
	}
	return ctime >= from.UnixNano()
}

// isHeld reports whether the receiver has an object of the last state.
func (s *scanner) isHeld(h snapshot.Hash) bool { return s.holdsLast || s.held.has(h) }

// describe makes the node of one entry, carrying over from before what is still true. The
// node has no Type if the entry is one that no checkpoint can hold.
func (s *scanner) describe(at *openDir, place gitPlace, name string, st *unix.Stat_t, before *node, watched bool, watch int32) (node, error) {
	n := node{Entry: snapshot.Entry{Name: name}}
	if before != nil {
		n.Name = before.Name // shares the memory
	}
	n.setStat(st)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		n.Type = snapshot.TypeDir
		n.inode = 0
		n.ctime = 0
		if before != nil && before.dir != nil {
			n.dir = before.dir
			n.Ref = before.Ref
		}
	case unix.S_IFLNK:
		n.Type = snapshot.TypeSymlink
		n.inode = 0
		n.ctime = 0
		n.setNames(st)
		if n.names > 0 {
			// A checkpoint does not join the names of a symbolic link, so nothing counts them.
			s.missedName.Store(true)
		}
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
		if place.isLock(name) {
			if st.Nlink > 1 {
				s.missedName.Store(true)
			}
			return node{}, s.passOver(at, name, staleLock)
		}
		n.space = spaceOf(st)
		if err := s.bounds.checkSpace(s.space.Add(n.space)); err != nil {
			return node{}, err
		}
		n.Type = snapshot.TypeFile
		n.Size = st.Size
		n.linked = st.Nlink > 1
		n.setNames(st)
		n.stale = !watched || !s.unchanged(at, &n, before, watch)
		if !n.stale {
			n.Ref = before.Ref
			n.parts = before.parts
		}
	default:
		return node{}, s.passOver(at, name, specialFile)
	}
	size := min(n.Size, s.bounds.Bytes+1) + int64(len(n.Target))
	return n, s.bounds.Check(s.bytes.Add(size), 0, 0)
}

// unchanged reports whether a file surely has the content that it had before,
// and the receiver has that content.
func (s *scanner) unchanged(at *openDir, n, before *node, watch int32) bool {
	if before == nil || before.Type != snapshot.TypeFile ||
		before.inode != n.inode || before.ctime != n.ctime || before.MTime != n.MTime || before.Size != n.Size {
		return false
	}
	receiverHasContent := before.Ref.Kind == snapshot.KindNone || s.isHeld(before.Ref.Hash)
	if s.isRacy(n.ctime) || !receiverHasContent {
		return false
	}
	mark := s.marks.of(watch, n.Name)
	if s.marks.everything || watch == noWatch {
		mark |= s.tree.unwatchedMark()
	}
	switch mark {
	case 0:
		return true
	case markOpened:
		fd, err := unix.Openat(at.fd, n.Name, openFileFlags, 0)
		if err != nil {
			return false
		}
		defer closeFD(fd)
		return !s.writers.has(fd, n.Name)
	}
	return false
}

// passOver keeps an entry out of the capture, and removes it unless the workload will go on.
func (s *scanner) passOver(at *openDir, name string, kind unsavable) error {
	s.entries.Add(-1)
	if s.leaveUnsavable {
		return nil
	}
	return s.removed.remove(at, name, kind)
}

// numberLinks gives the names of each hard-linked file a number that derives
// from the first of them, so that it outlasts a restore. If one name is stale,
// all are: the file was written through one and is marked only there.
// It reports whether it has found every name of every file.
func numberLinks(top *dir) (complete bool) {
	type group struct {
		link  uint64
		nodes []*node
	}
	groups := map[uint64]*group{}
	top.eachLinked(nil, func(n *node, at *path) {
		if groups[n.inode] == nil {
			sum := sha256.Sum256([]byte(strings.Join(at.components(), "/")))
			groups[n.inode] = &group{link: binary.LittleEndian.Uint64(sum[:]) | 1}
		}
		groups[n.inode].nodes = append(groups[n.inode].nodes, n)
	})
	complete = true
	for _, g := range groups {
		if len(g.nodes) == 1 {
			g.link = 0
		}
		// Writes through a name outside the tree are not watched.
		hasOtherName := int(g.nodes[0].names) != len(g.nodes)
		complete = complete && !hasOtherName
		stale := hasOtherName || slices.ContainsFunc(g.nodes, func(n *node) bool { return n.stale })
		for _, n := range g.nodes {
			n.Link = g.link
			n.stale = stale
		}
	}
	return complete
}
