package live

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

// tester is what testing.TB and rapid.T have in common.
type tester interface {
	Helper()
	Fatal(args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// computer is a Tree on a real file system.
type computer struct {
	*Tree
	top, workspace, conversations string
}

// testDir is where computers keep their files. TestOnDisks sets it to other file systems than tmpfs.
var testDir = flag.String("dir", "/dev/shm", "the directory for the tests' files")

func newComputer(t tester, limits snapshot.Limits) *computer {
	t.Helper()
	top, err := os.MkdirTemp(*testDir, "turnstead-test-")
	check(t, err)
	return computerIn(t, top, limits)
}

func computerIn(t tester, top string, limits snapshot.Limits) *computer {
	t.Helper()
	c := &computer{top: top, workspace: top + "/workspace", conversations: top + "/conversations"}
	check(t, os.MkdirAll(c.workspace, 0o755))
	check(t, os.MkdirAll(c.conversations, 0o755))
	c.open(t, limits)
	t.Cleanup(func() { c.destroy(t) })
	return c
}

func (c *computer) open(t tester, limits snapshot.Limits) {
	var err error
	c.Tree, err = Open(Options{Workspace: c.workspace, Conversations: c.conversations, Limits: limits, UID: 1000, GID: 1000})
	check(t, err)
	// No file counts as recent, so that the tests rest on the cache and the watcher.
	// That is sound only because save and restored call awaitNextTick.
	c.clockSlack = 0
	// The workspace is no mount of its own, so the tests must make no hard link that leads out of it.
	c.tracks = true
}

// park leaves only the workspace, to a Tree that knows nothing of it.
func (c *computer) park(t tester) {
	check(t, c.Close())
	unlockAll(unix.AT_FDCWD, c.conversations)
	check(t, os.RemoveAll(c.conversations))
	check(t, os.Mkdir(c.conversations, 0o755))
	c.open(t, c.opts.Limits)
}

// awaitNextTick returns once any change to a file gets a later time than all before it.
// The kernel stamps files from its coarse clock, and announces no tick, so this polls.
func awaitNextTick(t tester) {
	now := time.Now()
	for {
		var coarse unix.Timespec
		check(t, unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse))
		if coarse.Nano() > now.UnixNano() {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func (c *computer) destroy(t tester) {
	check(t, c.Close())
	if os.RemoveAll(c.top) != nil {
		unlockAll(unix.AT_FDCWD, c.top)
		check(t, os.RemoveAll(c.top))
	}
}

func unlockAll(at int, name string) {
	var st unix.Stat_t
	if unix.Fstatat(at, name, &st, unix.AT_SYMLINK_NOFOLLOW) != nil || st.Mode&unix.S_IFMT != unix.S_IFDIR || unix.Fchmodat(at, name, 0o700, 0) != nil {
		return
	}
	if fd, err := unix.Openat(at, name, openDirFlags, 0); err == nil {
		dir := os.NewFile(uintptr(fd), name)
		defer dir.Close()
		names, _ := dir.Readdirnames(0)
		for _, child := range names {
			unlockAll(fd, child)
		}
	}
}

func writeFile(t tester, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

// save captures c into a store that holds nothing but the parent, so that a
// stream that relies on anything else is refused. It also returns the stream's size.
func (c *computer) save(t tester, from *snapshottest.Store, opts CaptureOptions) (*snapshottest.Store, Captured, int) {
	t.Helper()
	var stream bytes.Buffer
	captured, err := c.Capture(background, &stream, opts)
	check(t, err)
	into := snapshottest.NewStore()
	size := stream.Len()
	if from != nil && !opts.Full {
		into = from.Only(opts.Parent)
	}
	root, err := into.Put(&stream, snapshot.Limits{})
	check(t, err)
	if root != captured.Root || root != c.Root() {
		t.Fatalf("the stream's root is %s, Capture says %s, Root says %s", root, captured.Root, c.Root())
	}
	awaitNextTick(t)
	return into, captured, size
}

func restored(t tester, from *snapshottest.Store, root snapshot.Hash) *computer {
	t.Helper()
	c := newComputer(t, snapshot.Limits{})
	check(t, c.Restore(background, bytes.NewReader(from.Get(root)), root))
	awaitNextTick(t)
	return c
}

// describe lists all that a checkpoint keeps, sharing no code with a capture.
func (c *computer) describe(t tester) []string {
	t.Helper()
	var lines []string
	firstNames := map[uint64]string{}
	var visit func(at int, name, path string)
	visit = func(at int, name, path string) {
		var st unix.Stat_t
		check(t, unix.Fstatat(at, name, &st, unix.AT_SYMLINK_NOFOLLOW))
		line := fmt.Sprintf("%q mode %o time %d.%d", path, st.Mode, st.Mtim.Sec, st.Mtim.Nsec)
		if path == "conversations" {
			line = path
		}
		if st.Mode&unix.S_IFMT == unix.S_IFLNK {
			target := make([]byte, 5000)
			n, err := unix.Readlinkat(at, name, target)
			check(t, err)
			lines = append(lines, fmt.Sprintf("%s to %q", line, target[:n]))
			return
		}
		isDir := st.Mode&unix.S_IFMT == unix.S_IFDIR
		if st.Mode&0o400 == 0 || isDir && st.Mode&0o100 == 0 {
			check(t, unix.Fchmodat(at, name, 0o700, 0))
			defer func() { check(t, unix.Fchmodat(at, name, st.Mode&0o7777, 0)) }()
		}
		fd, err := unix.Openat(at, name, openFileFlags, 0)
		check(t, err)
		file := os.NewFile(uintptr(fd), name)
		defer file.Close()
		if !isDir {
			if firstNames[st.Ino] == "" {
				firstNames[st.Ino] = path
			}
			data := dataStretches(fd)
			sum := sha256.New()
			_, err := io.Copy(sum, io.NewSectionReader(file, 0, st.Size))
			check(t, err)
			lines = append(lines, fmt.Sprintf("%s size %d data %v sum %x is %q", line, st.Size, data, sum.Sum(nil), firstNames[st.Ino]))
			return
		}
		lines = append(lines, line)
		names, err := file.Readdirnames(0)
		check(t, err)
		slices.Sort(names)
		for _, child := range names {
			visit(fd, child, path+"/"+child)
		}
	}
	visit(unix.AT_FDCWD, c.workspace, "workspace")
	visit(unix.AT_FDCWD, c.conversations, "conversations")
	return lines
}

// dataStretches returns where a file's data starts and ends. A count of blocks
// would not do, since a disk adds to that for extents and extended attributes.
func dataStretches(fd int) (edges []int64) {
	for end := int64(0); ; {
		start, err := unix.Seek(fd, end, unix.SEEK_DATA)
		if err != nil {
			return edges
		}
		end, _ = unix.Seek(fd, start, unix.SEEK_HOLE)
		edges = append(edges, start, end)
	}
}

func openDescriptors(t *testing.T) int {
	t.Helper()
	entries, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	return len(entries)
}
