package live

// Tracking lets a capture pass over the directories in which nothing has happened.
//
// Every directory of the workspace has an inotify watch. A directory is busy if it has had an event,
// or if one below it is busy. The scan looks at all entries of a busy directory, and takes the others from
// the last state, together with what they count against the limits. An event only says where to look;
// the scan still decides what has changed. Three things change a file with no event in its directory.
//
// One is a writer that has the file open already: a write through mmap or AIO causes no event. But opening
// the file did, so the capture after that has found the writer (writers_linux.go). Its directory stays
// busy until a capture finds none.
//
// Another is a hard link, since an event goes only to the directory of the name that was used. So a directory
// with a file that has several names is always busy, and if the scan does not meet all those names,
// it walks the whole tree. It always does for a symbolic link with several names, whose time can be set.
//
// The third is a hard link that is made, written through and removed between two captures. inotify reports
// that just like a temporary file. So the scan also walks the whole tree if a name has come and gone, if
// an event names an entry that nobody has seen, or if there has been a directory with no watch, as a new
// one is. A file that is written under one name and renamed to another needs no walk, since the scan meets it.
//
// No link can lead out of a mount. A workspace that is no mount of its own is always walked.

import (
	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// summary is what a capture needs to know of a directory in order to pass over it.
type summary struct {
	// extent counts all that is in the directory, with paths that begin there.
	extent extent
	// subdirs are the positions of the directories among its nodes.
	subdirs []int32
	// restless is set if the directory itself is busy even without an event.
	restless bool
}

// summarize completes a directory whose nodes and subdirectories are complete.
func (d *dir) summarize() {
	// A directory has no stamp if it holds names that its nodes lack, and a file no change time if it has a writer.
	s := summary{restless: d.linked || d.stamp == stamp{}}
	for i := range d.nodes {
		n := &d.nodes[i]
		s.extent.add(extent{bytes: n.Size + int64(len(n.Target)), entries: 1, space: n.space, depth: 1, pathBytes: len(n.Name)})
		if n.dir != nil {
			s.extent.add(n.dir.extent.within(1, len(n.Name)))
			s.subdirs = append(s.subdirs, int32(i))
		}
		hasWriter := n.Type == snapshot.TypeFile && n.ctime == 0
		s.restless = s.restless || hasWriter || n.names > 0
	}
	d.summary = s
}

// summarizeRestored summarizes a tree that no scan has seen. above is the place of the directory that it is in.
func (d *dir) summarizeRestored(name string, above gitPlace) {
	d.above = above
	place := above.enterWith(name, func(entry string) bool { return d.find(entry) != nil })
	for i := range d.nodes {
		switch n := &d.nodes[i]; {
		case n.dir != nil:
			n.dir.summarizeRestored(n.Name, place)
		case n.Type == snapshot.TypeFile && place.isLock(n.Name):
			// An import can hold a lock, which the next capture must find and remove.
			d.stamp = stamp{}
		}
	}
	d.summarize()
}

// busyDirs returns the directories of a workspace that a scan must look at, or nil if it must look at all. top may be nil.
func (m *marks) busyDirs(top *dir) map[*dir]bool {
	if top == nil || m.everything || m.untraceable || len(m.dirs) > 0 || len(m.moving) > 0 {
		return nil
	}
	// marked has the watches that have had events, and then their directories.
	marked := map[int32]*dir{}
	for entry := range m.files {
		marked[entry.watch] = nil
	}
	busy := map[*dir]bool{}
	allWatched := true
	var visit func(d *dir) bool
	visit = func(d *dir) bool {
		allWatched = allWatched && d.watch != noWatch && !d.omits
		_, isBusy := marked[d.watch]
		if isBusy {
			marked[d.watch] = d
		}
		isBusy = isBusy || d.restless
		for _, i := range d.subdirs {
			isBusy = visit(d.nodes[i].dir) || isBusy
		}
		if isBusy {
			busy[d] = true
		}
		return isBusy
	}
	visit(top)
	if !allWatched || m.nameUnknownFile(marked) {
		return nil
	}
	return busy
}

// nameUnknownFile reports whether a file was used under a name that it had lost before the last capture,
// as it can be through a descriptor. dirs has the workspace's directory for each watch that has one.
func (m *marks) nameUnknownFile(dirs map[int32]*dir) bool {
	for entry, mark := range m.files {
		if entry.name == "" || mark&markNamed != 0 {
			continue
		}
		d := dirs[entry.watch]
		// A watch with no directory is of a removed one, or of the conversations, which never have markTouched.
		used := mark&markTouched != 0 || d != nil && mark&(markOpened|markWritten) != 0
		if used && d.find(entry.name) == nil {
			return true
		}
	}
	return false
}

// isMountPoint reports whether a directory is on another device than its parent.
func isMountPoint(dir string) bool {
	var own, parent unix.Stat_t
	return unix.Stat(dir, &own) == nil && unix.Stat(dir+"/..", &parent) == nil && own.Dev != parent.Dev
}
