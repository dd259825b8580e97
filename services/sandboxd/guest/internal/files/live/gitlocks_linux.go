package live

// Git changes a file by writing NAME.lock beside it, and refuses to work while such a file
// exists. A git that is killed leaves its locks behind. No process outlives a checkpoint, so
// every lock in one would be stale, and would block the repository for all later turns.

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// gitPlace says where a directory lies in a repository's own directory, if it does.
type gitPlace uint8

const (
	outsideGit gitPlace = iota
	// gitTop is a .git directory, a bare repository, or the like of a submodule or a linked work tree.
	gitTop
	// gitStore is in or below one of gitStores.
	gitStore
)

// gitStores are the subdirectories that hold only files of git's own. Others may hold
// hooks or even a work tree, in which a name such as yarn.lock is no lock.
var gitStores = []string{"refs", "reftable", "logs", "objects", "info", "rebase-merge", "rebase-apply", "sequencer"}

// enter returns the place of a subdirectory, whose sorted entries are names.
func (p gitPlace) enter(name string, names []string) gitPlace {
	return p.enterWith(name, func(entry string) bool {
		_, found := slices.BinarySearch(names, entry)
		return found
	})
}

// enterWith is enter for a subdirectory whose entries has reports.
func (p gitPlace) enterWith(name string, has func(entry string) bool) gitPlace {
	switch {
	case p == gitStore, p == gitTop && slices.Contains(gitStores, name):
		return gitStore
	case name == ".git", has("HEAD") && (has("commondir") || has("objects") && has("refs")):
		return gitTop
	}
	return outsideGit
}

// isLock reports whether a regular file of this name is one that only a running git has a use for.
func (p gitPlace) isLock(name string) bool {
	if p == gitTop && (name == "gc.pid" || name == "packed-refs.new") {
		return true
	}
	return p != outsideGit && strings.HasSuffix(name, ".lock")
}

// RemoveGitLocks removes git's locks from the workspace, as a capture would, and returns warnings
// that name them. No git may be running. It passes over what it cannot read or remove.
func (t *Tree) RemoveGitLocks() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var removed removals
	_ = withDir(nil, t.opts.Workspace, func(at *openDir) error { return t.removeGitLocks(at, outsideGit, 0, &removed) })
	return removed.warnings()
}

func (t *Tree) removeGitLocks(at *openDir, parent gitPlace, depth int, removed *removals) error {
	names, err := at.names(t.opts.Limits.Entries)
	if err != nil {
		return err
	}
	place := parent.enter(at.path.name, names)
	for _, name := range names {
		var st unix.Stat_t
		if unix.Fstatat(at.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) != nil {
			continue
		}
		switch kind := st.Mode & unix.S_IFMT; {
		case kind == unix.S_IFREG && place.isLock(name):
			_ = removed.remove(at, name, staleLock)
		case kind == unix.S_IFDIR && depth < t.opts.Limits.Depth:
			_ = withDir(at, name, func(sub *openDir) error { return t.removeGitLocks(sub, place, depth+1, removed) })
		}
	}
	return nil
}
