package live

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// Every operation names one component relative to an open directory. So no link
// is ever followed, and the length of a path does not matter.
const (
	openDirFlags  = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	openFileFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_NOFOLLOW | unix.O_CLOEXEC
)

// errChanged means that the caller did not stop every writer.
var errChanged = errors.New("it changed while it was being saved")

// path locates an entry, for messages and for finding it again.
type path struct {
	parent *path
	name   string
}

func (p *path) join(name string) *path { return &path{p, name} }

func (p *path) components() []string {
	var names []string
	for ; p != nil; p = p.parent {
		names = append(names, p.name)
	}
	slices.Reverse(names)
	return names
}

// String is quoted and of bounded length, since the names are the workload's.
func (p *path) String() string {
	const limit = 300
	s := strings.Join(p.components(), "/")
	if len(s) > limit {
		s = s[:limit/2] + "..." + s[len(s)-limit/2:]
	}
	return strconv.Quote(s)
}

func (p *path) wrap(step string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", step, p, err)
}

func procPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// closeFD closes a descriptor whose close has nothing to report.
func closeFD(fd int) { _ = unix.Close(fd) }

// unlockMu keeps two names of one locked file from being unlocked at once.
var unlockMu sync.Mutex

// openLocked opens something that its owner has no permission to read, by
// granting that permission for a moment.
func openLocked(at int, name string, flags int) (int, error) {
	fd, err := unix.Openat(at, name, flags, 0)
	if !errors.Is(err, unix.EACCES) {
		return fd, err
	}
	unlockMu.Lock()
	defer unlockMu.Unlock()
	handle, err := unix.Openat(at, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer closeFD(handle)
	var st unix.Stat_t
	if err := unix.Fstat(handle, &st); err != nil {
		return -1, err
	}
	if kind := st.Mode & unix.S_IFMT; kind != unix.S_IFREG && kind != unix.S_IFDIR {
		return -1, errChanged
	}
	if err := unix.Chmod(procPath(handle), st.Mode&0o7777|0o400); err != nil {
		return -1, err
	}
	fd, err = unix.Open(procPath(handle), flags&^unix.O_NOFOLLOW, 0)
	if relockErr := unix.Chmod(procPath(handle), st.Mode&0o7777); relockErr != nil && err == nil {
		closeFD(fd)
		return -1, relockErr
	}
	return fd, err
}

// openDir is an open directory that goroutines share. The last release closes
// it, and takes back any permission that was granted.
type openDir struct {
	fd      int
	path    *path
	stat    unix.Stat_t // as it was found
	granted bool
	users   atomic.Int32
}

// openDirAt opens a directory below parent, or at an absolute path if parent is
// nil, and makes sure that its owner may list and search it.
func openDirAt(parent *openDir, name string) (*openDir, error) {
	d := &openDir{path: &path{name: name}}
	at := unix.AT_FDCWD
	if parent != nil {
		d.path.parent = parent.path
		at = parent.fd
	}
	var err error
	d.fd, err = openLocked(at, name, openDirFlags)
	if err != nil {
		return nil, d.path.wrap("open", err)
	}
	d.users.Store(1)
	err = unix.Fstat(d.fd, &d.stat)
	if err == nil {
		err = d.grant(0o500)
	}
	if err != nil {
		closeFD(d.fd)
		return nil, d.path.wrap("open", err)
	}
	return d, nil
}

// ours reports whether the directory's mode and times are ours to set. Those of
// a mount point may not be.
func (d *openDir) ours() bool {
	uid := unix.Geteuid()
	return uid == 0 || uid == int(d.stat.Uid)
}

// grant gives the owner these permissions until the last release.
func (d *openDir) grant(permissions uint32) error {
	if d.stat.Mode&permissions == permissions || int(d.stat.Uid) != unix.Geteuid() {
		return nil
	}
	d.granted = true
	return unix.Fchmod(d.fd, d.stat.Mode&0o7777|permissions)
}

func (d *openDir) retain() *openDir {
	d.users.Add(1)
	return d
}

func (d *openDir) release() error {
	if d.users.Add(-1) > 0 {
		return nil
	}
	defer closeFD(d.fd)
	if d.granted {
		return d.path.wrap("put back the mode of", unix.Fchmod(d.fd, d.stat.Mode&0o7777))
	}
	return nil
}

// withDir runs use on a directory, opened as by openDirAt.
func withDir(parent *openDir, name string, use func(*openDir) error) error {
	d, err := openDirAt(parent, name)
	if err != nil {
		return err
	}
	if err := use(d); err != nil {
		_ = d.release() // the first error is the cause
		return err
	}
	return d.release()
}

var direntBuffers = sync.Pool{New: func() any { return new([16 << 10]byte) }}

// names lists the directory in order, or its first few names past limit.
func (d *openDir) names(limit int64) ([]string, error) {
	buf := direntBuffers.Get().(*[16 << 10]byte)
	defer direntBuffers.Put(buf)
	var names []string
	for int64(len(names)) <= limit {
		n, err := unix.Getdents(d.fd, buf[:])
		if err != nil {
			return nil, d.path.wrap("list", err)
		}
		if n == 0 {
			break
		}
		_, _, names = unix.ParseDirent(buf[:n], -1, names)
	}
	slices.Sort(names)
	return names, nil
}

// has reports whether the directory has an entry of this name.
func (d *openDir) has(name string) bool {
	var st unix.Stat_t
	return unix.Fstatat(d.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil
}

// openFile opens a regular file for reading.
func (d *openDir) openFile(name string, st *unix.Stat_t) (int, error) {
	fd, err := openLocked(d.fd, name, openFileFlags)
	if err != nil {
		return -1, err
	}
	err = unix.Fstat(fd, st)
	if err == nil && st.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errChanged
	}
	if err != nil {
		closeFD(fd)
		return -1, err
	}
	return fd, nil
}

// setMTime sets the times of name, or of the open file at if name is empty.
func setMTime(at int, name string, t snapshot.Time) error {
	stamp := unix.Timespec{Sec: t.Sec, Nsec: int64(t.Nsec)}
	if name == "" {
		// This is futimens, which package unix has only by way of /proc.
		if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(at), 0, uintptr(unsafe.Pointer(&[2]unix.Timespec{stamp, stamp})), 0, 0, 0); errno != 0 {
			return errno
		}
		return nil
	}
	return unix.UtimesNanoAt(at, name, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}

// fileReader reads a descriptor from an offset, without the cost of an os.File.
type fileReader struct {
	fd     int
	offset int64
}

func (r *fileReader) Read(b []byte) (int, error) {
	n, err := unix.Pread(r.fd, b, r.offset)
	switch {
	case err != nil:
		return 0, err
	case n == 0 && len(b) > 0:
		return 0, io.EOF
	}
	r.offset += int64(n)
	return n, nil
}
