package live

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/test/files"
)

// sly changes files in the ways that are hardest to see, and keeps descriptors and mappings across captures.
type sly struct {
	workspace string
	fds       []int
	mappings  [][]byte
	// wrote makes each write differ from all before it.
	wrote byte
}

var slyDirs = []string{"p", "p/in", "q", "q/in", "r"}

func plantSlyTree(t tester, workspace string) {
	for _, dir := range slyDirs {
		for _, name := range []string{"f", "g"} {
			writeFile(t, workspace+"/"+dir+"/"+name, dir+name+" is some text")
		}
	}
}

func (s *sly) release() {
	for _, fd := range s.fds {
		closeFD(fd)
	}
	for _, mapped := range s.mappings {
		_ = unix.Munmap(mapped)
	}
	s.fds, s.mappings = nil, nil
}

// change makes one random change, or none if the kernel refuses it. No file
// becomes shorter than a byte, so that the mappings stay valid.
func (s *sly) change(t *rapid.T) {
	dir := func() string { return s.workspace + "/" + rapid.SampledFrom(slyDirs).Draw(t, "dir") }
	file := func() string { return dir() + "/" + rapid.SampledFrom([]string{"f", "f", "g", "h"}).Draw(t, "file") }
	s.wrote++
	data := []byte{s.wrote}
	with := func(path string, flags int, use func(fd int)) {
		if fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0o644); err == nil {
			use(fd)
			closeFD(fd)
		}
	}
	write := func(fd int) { _, _ = unix.Pwrite(fd, data, 0) }
	mapFile := func(fd int) []byte {
		mapped, err := unix.Mmap(fd, 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		check(t, err)
		// On tmpfs, a write to a page that has been read changes no timestamp.
		s.wrote += mapped[0] & 2
		return mapped
	}
	scribble := func(fd int) {
		mapped := mapFile(fd)
		mapped[0]++
		check(t, unix.Munmap(mapped))
	}
	ops := "write replace mmap map poke poke hold use use release truncate punch copy splice chmod touch link " +
		"passing-link overwritten-link hidden-link exchanged-link held-link tmpfile rename exchange move-dir remake-dir remove read"
	switch op := rapid.SampledFrom(strings.Fields(ops)).Draw(t, "op"); op {
	case "write":
		with(file(), unix.O_WRONLY|unix.O_CREAT, write)
	case "replace":
		staged := dir() + "/staged"
		with(staged, unix.O_WRONLY|unix.O_CREAT, write)
		_ = unix.Rename(staged, file())
	case "mmap":
		with(file(), unix.O_RDWR, scribble)
	case "map":
		with(file(), unix.O_RDWR, func(fd int) { s.mappings = append(s.mappings, mapFile(fd)) })
	case "poke":
		for _, mapped := range s.mappings {
			mapped[0]++
		}
	case "hold":
		if fd, err := unix.Open(file(), unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
			s.fds = append(s.fds, fd)
		}
	case "use":
		for _, fd := range s.fds {
			if flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); flags&unix.O_ACCMODE == unix.O_RDWR {
				scribble(fd)
			} else {
				_ = setMTime(fd, "", snapshot.Time{Sec: int64(s.wrote)})
			}
		}
	case "release":
		s.release()
	case "truncate":
		_ = unix.Truncate(file(), rapid.Int64Range(1, 20_000).Draw(t, "size"))
	case "punch":
		with(file(), unix.O_WRONLY, func(fd int) { _ = unix.Fallocate(fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, 3) })
	case "copy", "splice":
		with(file(), unix.O_RDONLY, func(from int) {
			with(file(), unix.O_WRONLY, func(to int) {
				if op == "copy" {
					_, _ = unix.CopyFileRange(from, nil, to, nil, 5, 0)
				} else {
					_, _ = unix.Sendfile(to, from, nil, 5)
				}
			})
		})
	case "chmod":
		_ = unix.Chmod(rapid.SampledFrom([]string{dir(), file()}).Draw(t, "path"), rapid.SampledFrom([]uint32{0o700, 0o755, 0o777}).Draw(t, "mode"))
	case "touch":
		_ = setMTime(unix.AT_FDCWD, rapid.SampledFrom([]string{dir(), file()}).Draw(t, "path"), snapshot.Time{Sec: int64(s.wrote)})
	case "link":
		_ = unix.Link(file(), file())
	case "passing-link", "overwritten-link", "hidden-link", "exchanged-link", "held-link":
		s.changeThroughLink(op, dir(), file(), file(), func(link string) { with(link, unix.O_WRONLY, write) })
	case "tmpfile":
		with(dir(), unix.O_RDWR|unix.O_TMPFILE, func(fd int) {
			write(fd)
			_ = unix.Linkat(unix.AT_FDCWD, procPath(fd), unix.AT_FDCWD, file(), unix.AT_SYMLINK_FOLLOW)
			s.mappings = append(s.mappings, mapFile(fd))
		})
	case "rename":
		_ = unix.Rename(file(), file())
	case "exchange":
		_ = unix.Renameat2(unix.AT_FDCWD, file(), unix.AT_FDCWD, file(), unix.RENAME_EXCHANGE)
	case "move-dir":
		_ = unix.Renameat2(unix.AT_FDCWD, dir(), unix.AT_FDCWD, dir(), rapid.SampledFrom([]uint{0, unix.RENAME_EXCHANGE}).Draw(t, "flags"))
	case "remake-dir":
		path := dir()
		check(t, os.RemoveAll(path))
		writeFile(t, path+"/f", "made again")
	case "remove":
		_ = unix.Unlink(file())
	case "read":
		with(file(), unix.O_RDONLY, func(int) {})
	}
}

// changeThroughLink changes a file under a name in dir, and then gets rid of that name.
func (s *sly) changeThroughLink(how, dir, file, other string, write func(link string)) {
	link := dir + "/link"
	if how == "hidden-link" {
		// The new directory stays, so that nothing comes and goes where there is a watch.
		link = fmt.Sprint(dir, "/new", s.wrote)
		_ = unix.Mkdir(link, 0o755)
		link += "/link"
	}
	if unix.Link(file, link) != nil {
		return
	}
	write(link)
	switch how {
	case "overwritten-link":
		if unix.Rename(other, link) == nil && unix.Rename(link, other) == nil {
			return
		}
	case "exchanged-link":
		if unix.Renameat2(unix.AT_FDCWD, link, unix.AT_FDCWD, other, unix.RENAME_EXCHANGE) == nil {
			_ = unix.Unlink(other)
			_ = unix.Rename(link, other)
		}
	case "held-link":
		if fd, err := unix.Open(link, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
			s.fds = append(s.fds, fd)
		}
	}
	_ = unix.Unlink(link)
}

// trackSlyChanges compares each capture of a computer that has the sly tree with one that reads everything.
func trackSlyChanges(t *rapid.T, c *computer, store *snapshottest.Store) {
	s := &sly{workspace: c.workspace}
	defer s.release()
	for range 20 {
		// Few changes go into one capture, since one that needs a walk would hide a fault in tracking the others.
		for range rapid.IntRange(0, 2).Draw(t, "changes") {
			s.change(t)
		}
		var captured Captured
		store, captured, _ = c.save(t, store, CaptureOptions{Parent: c.Root(), Savepoint: rapid.Bool().Draw(t, "savepoint")})
		c.wantWholeCaptureToAgree(t, captured.Root)
	}
}

func TestTrackedCapturesEqualWholeOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newComputer(t, snapshot.Limits{})
		plantSlyTree(t, c.workspace)
		store, first, _ := c.save(t, nil, CaptureOptions{})
		switch rapid.SampledFrom([]string{"warm", "restored", "parked"}).Draw(t, "computer") {
		case "restored":
			c = restored(t, store, first.Root)
		case "parked":
			var held point
			var stamp []byte
			c, held, stamp = parkedDisk(t)
			check(t, c.restoreHeld(t, held, held, stamp))
			store = held.store
		}
		trackSlyChanges(t, c, store)
	})
}

// visitedDirs returns the directories that are opened while do runs.
func visitedDirs(t *testing.T, workspace string, dirs []string, do func()) (visited []string) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	check(t, err)
	defer closeFD(fd)
	byWatch := map[int32]string{}
	for _, dir := range dirs {
		// The event comes when the directory, or something in it, is closed after reading.
		watch, err := unix.InotifyAddWatch(fd, workspace+"/"+dir, unix.IN_CLOSE_NOWRITE)
		check(t, err)
		byWatch[int32(watch)] = dir
	}
	do()
	seen := &watcher{fd: fd, buf: make([]byte, 16<<10)}
	seen.drain()
	for entry := range seen.marks.files {
		visited = append(visited, byWatch[entry.watch])
	}
	slices.Sort(visited)
	return slices.Compact(visited)
}

func TestTrackingLooksOnlyWhereSomethingHappened(t *testing.T) {
	for change, want := range map[string][]string{
		"true":                    nil,
		"echo more >> p/in/f":     {"p", "p/in"},
		"echo new > r/new":        {"r"},
		"sed -i s/some/any/ q/f":  {"q"},
		"mv q/f r/h; rm p/g":      {"p", "q", "r"},
		"touch r/temp; rm r/temp": slyDirs,
		"mkdir r/new":             slyDirs,
		"ln p/f r/link":           slyDirs,
	} {
		original := newComputer(t, snapshot.Limits{})
		plantSlyTree(t, original.workspace)
		store, first, _ := original.save(t, nil, CaptureOptions{})
		parked := restored(t, store, first.Root)
		stamp := parked.Stamp()
		parked.park(t)
		held := point{store: store, root: first.Root}
		check(t, parked.restoreHeld(t, held, held, stamp))
		for name, c := range map[string]*computer{"warm": original, "restored": restored(t, store, first.Root), "parked": parked} {
			files.Shell(t, c.workspace, change)
			writeFile(t, c.conversations+"/coder/transcript", "a turn")
			got := visitedDirs(t, c.workspace, slyDirs, func() { c.save(t, store, CaptureOptions{Parent: first.Root}) })
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, %s:\n%s", name, change, diff)
			}
		}
	}
}

func TestTrackingCountsWhatItPassesOver(t *testing.T) {
	const page = 4096
	for _, tc := range []struct {
		fits, over snapshot.Limits
		space      int64
	}{
		{fits: snapshot.Limits{Bytes: 9}, over: snapshot.Limits{Bytes: 8}},
		{fits: snapshot.Limits{Entries: 6}, over: snapshot.Limits{Entries: 5}},
		{fits: snapshot.Limits{Depth: 3}, over: snapshot.Limits{Depth: 2}},
		{fits: snapshot.Limits{PathBytes: 13}, over: snapshot.Limits{PathBytes: 12}},
		{space: 2 * page},
	} {
		c := newComputer(t, snapshot.Limits{})
		files.Shell(t, c.workspace, "mkdir -p quiet/in quiet/empty; printf 12345 > quiet/in/file; ln -s abc quiet/link; printf 1 > top")
		c.save(t, nil, CaptureOptions{})
		c.opts.WorkspaceBytes = tc.space
		if _, err := c.Capture(t.Context(), io.Discard, CaptureOptions{Parent: c.Root(), Limits: &tc.fits}); err != nil {
			t.Errorf("%+v: %v", tc, err)
		}
		c.opts.WorkspaceBytes = max(tc.space-1, 0)
		if _, err := c.Capture(t.Context(), io.Discard, CaptureOptions{Parent: c.Root(), Limits: &tc.over}); !errors.Is(err, snapshot.ErrLimit) {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

func TestTrackingFindsLocksInQuietDirectories(t *testing.T) {
	s := snapshottest.NewStore()
	imported := restored(t, s, s.Root(s.Dir("", s.Dir(".git", s.Dir("refs", s.File("main.lock", nil)))), nil))

	becomesRepository := newComputer(t, snapshot.Limits{})
	files.Shell(t, becomesRepository.workspace, "mkdir -p bare/refs/heads bare/objects; touch bare/refs/heads/main.lock")
	becomesRepository.save(t, nil, CaptureOptions{})
	files.Shell(t, becomesRepository.workspace, "touch bare/HEAD")

	for name, c := range map[string]*computer{"imported": imported, "becomes a repository": becomesRepository} {
		captured, err := c.Capture(t.Context(), io.Discard, CaptureOptions{Parent: c.Root()})
		if err != nil || !strings.Contains(fmt.Sprint(captured.Warnings), "main.lock") {
			t.Errorf("%s: got %q, %v", name, captured.Warnings, err)
		}
	}
}

func TestALargeFileThatWasMovedIsNotSentAgain(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	writeFile(t, c.workspace+"/a/large", string(snapshottest.Random(1, 4*smallChange)))
	store, first, _ := c.save(t, nil, CaptureOptions{})
	files.Shell(t, c.workspace, "mv a b")
	if _, _, sent := c.save(t, store, CaptureOptions{Parent: first.Root}); sent > smallChange+4096 {
		t.Errorf("sent %d bytes", sent)
	}
}

// cp -al gives a symbolic link a second name, and all its names have one time.
func TestTrackingFollowsASymbolicLinkWithSeveralNames(t *testing.T) {
	for _, parked := range []bool{false, true} {
		c := newComputer(t, snapshot.Limits{})
		files.Shell(t, c.workspace, "mkdir p q r; ln -s target p/link")
		store, captured, _ := c.save(t, nil, CaptureOptions{})
		for _, change := range []string{"ln -P p/link q/link; touch -h -d @1 q/link", "touch -h -d @2 p/link", "touch -h -d @3 q/link; rm q/link"} {
			files.Shell(t, c.workspace, change)
			store, captured, _ = c.save(t, store, CaptureOptions{Parent: captured.Root})
			c.wantWholeCaptureToAgree(t, captured.Root)
			if parked {
				c.park(t)
				held := point{store: store, root: captured.Root}
				check(t, c.restoreHeld(t, held, held, captured.Stamp))
			}
		}
	}
}
