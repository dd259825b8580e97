package live

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// stagedName is where a file is written before it takes its place, so that nobody reads half of it.
const stagedName = ".turnstead-update"

// Update reads an update stream from r, and changes the workspace in place from the checkpoint base
// to want. The workload may go on meanwhile, and the Tree cannot be captured afterwards.
//
// It touches only what differs between the two. Whatever else the workload has made stays, unless it
// has the name of something that changes. Changed files get the present time, since a build tool that
// compares times would otherwise take them for older than what it has built. Hard links become copies.
func (t *Tree) Update(r io.Reader, base, want snapshot.Hash) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := withDir(nil, t.opts.Workspace, func(top *openDir) error {
		if err := top.grant(0o700); err != nil {
			return top.path.wrap("unlock", err)
		}
		u := &updater{at: top}
		return snapshot.ReceiveUpdate(r, base, want, snapshot.Update{Limits: t.opts.Limits, Dir: u.dir, Remove: u.remove, Put: u.put})
	})
	switch {
	case errors.Is(err, unix.ENOSPC), errors.Is(err, unix.EDQUOT):
		return fmt.Errorf("update: %w: %w", ErrNoSpace, err)
	case err != nil:
		return fmt.Errorf("update: %w", err)
	}
	return nil
}

type updater struct {
	// at is the directory that the walk is in. It is nil within one that is to go, and has gone already.
	at *openDir
}

func (u *updater) dir(before, after *snapshot.Entry, inside func() error) error {
	parent := u.at
	defer func() { u.at = parent }()
	if after == nil && (parent == nil || !parent.hasDir(before.Name)) {
		u.at = nil
		return inside()
	}
	enter := func(at *openDir) error {
		u.at = at
		if err := at.grant(0o700); err != nil {
			return at.path.wrap("unlock", err)
		}
		return inside()
	}
	if after == nil {
		if err := withDir(parent, before.Name, enter); err != nil {
			return err
		}
		// It stays if the workload has files of its own in it.
		return parent.unlink(before.Name, unix.AT_REMOVEDIR, unix.ENOTEMPTY)
	}
	if err := parent.makeDir(after.Name); err != nil {
		return err
	}
	return withDir(parent, after.Name, func(at *openDir) error {
		if err := enter(at); err != nil {
			return err
		}
		// A directory is opened with the mode that it has, and is put back to that unless the mode changes.
		if uint16(at.stat.Mode&0o7777) == after.Mode {
			return nil
		}
		at.granted = false
		return at.path.wrap("finish", unix.Fchmod(at.fd, uint32(after.Mode)))
	})
}

func (u *updater) remove(before *snapshot.Entry) error {
	if u.at == nil {
		return nil
	}
	return u.at.unlink(before.Name, 0, unix.EISDIR)
}

func (u *updater) put(after *snapshot.Entry, content snapshot.Content) error {
	if after.Type == snapshot.TypeFile && content == nil {
		return u.at.path.join(after.Name).wrap("touch", u.at.touch(after))
	}
	return u.at.path.join(after.Name).wrap("write", u.at.replace(after, content))
}

func (d *openDir) hasType(name string, kind uint32) bool {
	var st unix.Stat_t
	return unix.Fstatat(d.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Mode&unix.S_IFMT == kind
}

func (d *openDir) hasDir(name string) bool { return d.hasType(name, unix.S_IFDIR) }

// unlink removes an entry. One that is gone already is no error, and neither is the harmless one.
func (d *openDir) unlink(name string, flags int, harmless unix.Errno) error {
	err := unix.Unlinkat(d.fd, name, flags)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, harmless) {
		return nil
	}
	return d.path.join(name).wrap("remove", err)
}

// makeDir makes sure that there is a directory of this name, in place of anything else.
func (d *openDir) makeDir(name string) error {
	if d.hasDir(name) {
		return nil
	}
	if err := d.unlink(name, 0, unix.EISDIR); err != nil {
		return err
	}
	if err := unix.Mkdirat(d.fd, name, 0o700); !errors.Is(err, unix.EEXIST) {
		return d.path.join(name).wrap("make", err)
	}
	return nil
}

// touch gives a file its mode and the present time, unless the workload has removed it.
func (d *openDir) touch(file *snapshot.Entry) error {
	if !d.hasType(file.Name, unix.S_IFREG) {
		return nil
	}
	if err := unix.Fchmodat(d.fd, file.Name, uint32(file.Mode), 0); err != nil {
		return err
	}
	return unix.UtimesNanoAt(d.fd, file.Name, nil, unix.AT_SYMLINK_NOFOLLOW)
}

// replace puts a file or a link in place of whatever has its name.
func (d *openDir) replace(e *snapshot.Entry, content snapshot.Content) error {
	staged := stagedName
	for d.has(staged) || staged == e.Name {
		staged += "~"
	}
	var err error
	if e.Type == snapshot.TypeSymlink {
		err = unix.Symlinkat(e.Target, d.fd, staged)
	} else {
		err = d.writeFile(staged, e, content)
	}
	if err == nil && d.hasDir(e.Name) {
		err = os.RemoveAll(procPath(d.fd) + "/" + e.Name)
	}
	if err != nil {
		return err
	}
	return unix.Renameat(d.fd, staged, d.fd, e.Name)
}

func (d *openDir) writeFile(name string, e *snapshot.Entry, content snapshot.Content) error {
	fd, err := unix.Openat(d.fd, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	err = file.Truncate(e.Size)
	if err == nil {
		err = content(func(offset int64, data []byte) error {
			_, err := file.WriteAt(data, offset)
			return err
		})
	}
	if err == nil {
		err = unix.Fchmod(fd, uint32(e.Mode))
	}
	return errors.Join(err, file.Close())
}
