package files

// The workload owns its directories, so it can take away its own access to them. A slip
// such as `chmod -R 644 .` is enough. No program can start in such a workspace, so nothing
// could undo it, and since modes are saved, a new computer would be no better off. The
// guest therefore gives back the access that a turn needs in order to start. Every
// other mode stays as the workload set it.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// startupFiles are the entries of the workspace that a harness must be able to read, with all that is in them.
// Codex refuses to start otherwise, even if the workspace is not trusted.
var startupFiles = []string{".codex"}

// RestoreAccess readies the directories for a turn. The workload must be stopped. It
// reports no error, since a mount point may not be ours, and what follows will name any real obstacle.
func (f *Files) RestoreAccess() {
	grant(f.opts.Workspace, 0o500)
	for _, name := range startupFiles {
		f.allowReading(filepath.Join(f.opts.Workspace, name), map[string]bool{})
	}
	for _, dir := range f.opts.Scratch {
		grant(dir, 0o700)
		reopenBelow(dir)
	}
	f.RestoreRuntimeAccess()
}

// RestoreRuntimeAccess lets the guest and the harnesses read and write all of the runtime
// mount, where the conversations are. The workload must be stopped.
func (f *Files) RestoreRuntimeAccess() {
	grantTree(f.opts.Runtime, 0o700, 0o600)
}

// allowReading makes a path readable, with all that is below it, and with what its
// links lead to in the workspace. Links may form a loop, so seen has what is done.
func (f *Files) allowReading(path string, seen map[string]bool) {
	target, found := f.resolve(path)
	if !found || seen[target] {
		return
	}
	seen[target] = true
	for _, link := range grantTree(target, 0o500, 0o400) {
		f.allowReading(link, seen)
	}
}

// resolve returns the entry of the workspace that a path leads to. It opens the directories that bar the way.
func (f *Files) resolve(path string) (target string, found bool) {
	inWorkspace := func(path string) bool { return strings.HasPrefix(path, f.opts.Workspace+"/") }
	for {
		target, err := filepath.EvalSymlinks(path)
		barred, ok := errors.AsType[*fs.PathError](err)
		if !ok || !errors.Is(err, fs.ErrPermission) {
			return target, err == nil && inWorkspace(target)
		}
		dir := filepath.Dir(barred.Path)
		if !inWorkspace(dir) || !grant(dir, 0o100) {
			return "", false
		}
	}
}

// grantTree grants permissions on top and on all that is below it. It follows no link, and returns those that it has met.
func grantTree(top string, forDirs, forFiles fs.FileMode) (links []string) {
	// WalkDir visits a directory before it lists it.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			grant(path, forDirs)
		case entry.Type() == fs.ModeSymlink:
			links = append(links, path)
		default:
			grant(path, forFiles)
		}
		return nil
	})
	return links
}

// reopenBelow undoes a recursive chmod in a directory where harnesses keep working files. It
// looks only into directories that were closed, so a large cache costs nothing.
func reopenBelow(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && grant(path, 0o700) {
			reopenBelow(path)
		}
	}
}

// grant gives the owner of a file or directory these permissions, and reports whether that changed its mode.
func grant(path string, permissions fs.FileMode) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&fs.ModeSymlink != 0 || info.Mode()&permissions == permissions {
		return false
	}
	return os.Chmod(path, info.Mode()|permissions) == nil
}
