package readonly

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Audit remembers a tree. The workload must be stopped while it is made or used.
type Audit struct {
	dir     string
	entries map[string]entry
}

type entry struct {
	inode             uint64
	size              int64
	mode              uint32
	modified, changed unix.Timespec
}

// walk visits each entry before what is in it, and passes over what cannot be seen.
func walk(dir string, visit func(path string, e entry) error) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, unreadable error) error {
		var st unix.Stat_t
		if unreadable == nil && unix.Lstat(path, &st) == nil {
			return visit(path, entry{st.Ino, st.Size, st.Mode, st.Mtim, st.Ctim})
		}
		return nil
	})
}

// NewAudit notes how the tree is now.
func NewAudit(dir string) *Audit {
	a := &Audit{dir, map[string]entry{}}
	_ = walk(dir, func(path string, e entry) error {
		a.entries[path] = e
		return nil
	})
	return a
}

// Check fails if the tree has changed in any way. It changes nothing.
func (a *Audit) Check() error { return a.compare(false) }

// Finish fails if the tree has changed. If writes were
// refused, only modes and times can have, and it puts those back instead.
func (a *Audit) Finish(writesRefused bool) error { return a.compare(writesRefused) }

func (a *Audit) compare(putBack bool) error {
	unseen := maps.Clone(a.entries)
	err := walk(a.dir, func(path string, now entry) error {
		was, known := a.entries[path]
		delete(unseen, path)
		switch {
		case !known:
			return fmt.Errorf("%q was made", path)
		case now == was:
			return nil
		case !putBack || now.inode != was.inode || now.size != was.size:
			return fmt.Errorf("%q was changed", path)
		case now.mode != was.mode:
			if err := unix.Chmod(path, was.mode&^unix.S_IFMT); err != nil {
				return fmt.Errorf("put back the mode of %q: %w", path, err)
			}
		}
		if err := unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{{Nsec: unix.UTIME_OMIT}, was.modified}, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return fmt.Errorf("put back the time of %q: %w", path, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for path := range unseen {
		return fmt.Errorf("%q was removed", path)
	}
	return nil
}
