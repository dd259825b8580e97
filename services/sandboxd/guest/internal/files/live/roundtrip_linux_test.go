package live

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

var background = context.Background()

func TestMain(m *testing.M) {
	// These are defaults: -rapid.seed=0 draws a new seed.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	flag.Parse()
	if *plantDisks > 0 {
		plantLowerLayer()
		return
	}
	m.Run()
}

var (
	names = rapid.SampledFrom([]string{"a", "b", "c", "d", "A", "sp ace\n", "\xff\xfe", "é", "...", strings.Repeat("n", 255)})
	modes = rapid.SampledFrom([]uint32{0, 0o100, 0o200, 0o400, 0o555, 0o644, 0o755, 0o4755, 0o2750, 0o1777})
	sizes = rapid.SampledFrom([]int{0, 1, 1, 100, 100, 4096, 70_000, 300_000})
)

// mutate makes one random change. The kernel refuses many, which is fine: the
// test compares whatever tree results.
func mutate(t *rapid.T, c *computer) {
	open := func(label string) int {
		fd, _ := unix.Open(c.workspace, openDirFlags, 0)
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"x", "y"}), 0, 2).Draw(t, label) {
			_ = unix.Mkdirat(fd, name, 0o755)
			if sub, err := unix.Openat(fd, name, openDirFlags, 0); err == nil {
				closeFD(fd)
				fd = sub
			}
		}
		return fd
	}
	at := open("dir")
	defer closeFD(at)
	existing := func(label string) string {
		d := openDir{fd: at}
		_, _ = unix.Seek(at, 0, io.SeekStart)
		if found, _ := d.names(1000); len(found) > 0 {
			return rapid.SampledFrom(found).Draw(t, label)
		}
		return "a"
	}
	withFile := func(name string, flags int, use func(fd int)) {
		if fd, err := unix.Openat(at, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o644); err == nil {
			use(fd)
			closeFD(fd)
		}
	}
	content := func() []byte {
		return snapshottest.Random(rapid.ByteMax(3).Draw(t, "seed"), sizes.Draw(t, "size"))
	}
	switch op := rapid.SampledFrom(strings.Fields("write write write sparse grow mmap mmap mkdir symlink link link rename remove chmod chmod touch fifo crowd deep talk")).Draw(t, "op"); op {
	case "write":
		withFile(names.Draw(t, "name"), unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, func(fd int) { _, _ = unix.Write(fd, content()) })
	case "sparse":
		withFile(names.Draw(t, "name"), unix.O_WRONLY|unix.O_CREAT, func(fd int) { _, _ = unix.Pwrite(fd, content(), rapid.Int64Range(0, 1<<20).Draw(t, "offset")) })
	case "grow":
		withFile(existing("name"), unix.O_WRONLY|unix.O_CREAT, func(fd int) { _ = unix.Ftruncate(fd, int64(sizes.Draw(t, "size"))) })
	case "mmap":
		withFile(existing("name"), unix.O_RDWR, func(fd int) {
			var st unix.Stat_t
			check(t, unix.Fstat(fd, &st))
			if st.Size > 0 {
				mapped, err := unix.Mmap(fd, 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
				check(t, err)
				mapped[0]++
				check(t, unix.Munmap(mapped))
			}
		})
	case "mkdir":
		_ = unix.Mkdirat(at, names.Draw(t, "name"), modes.Draw(t, "mode"))
	case "symlink":
		_ = unix.Symlinkat(rapid.SampledFrom([]string{"a", "../..", "/nonexistent", "\xff", strings.Repeat("t", 4095)}).Draw(t, "target"), at, names.Draw(t, "name"))
	case "link", "rename":
		from, to := existing("from"), open("to")
		defer closeFD(to)
		if name := names.Draw(t, "name"); op == "link" {
			_ = unix.Linkat(at, from, to, name, 0)
		} else {
			_ = unix.Renameat(at, from, to, name)
		}
	case "remove":
		if name := existing("name"); unix.Unlinkat(at, name, 0) != nil {
			_ = unix.Unlinkat(at, name, unix.AT_REMOVEDIR)
		}
	case "chmod":
		withFile(existing("name"), unix.O_RDONLY, func(fd int) { _ = unix.Fchmod(fd, modes.Draw(t, "mode")) })
	case "touch":
		_ = setMTime(at, existing("name"), snapshot.Time{Sec: rapid.Int64Range(-1<<33, 1<<35).Draw(t, "sec"), Nsec: rapid.Uint32Max(999_999_999).Draw(t, "nsec")})
	case "fifo":
		_ = unix.Mkfifoat(at, names.Draw(t, "name"), 0o644)
	case "crowd":
		for i := range 220 {
			withFile(fmt.Sprint("crowd", i), unix.O_WRONLY|unix.O_CREAT, func(int) {})
		}
	case "deep": // a path longer than PATH_MAX
		fd, _ := unix.Dup(at)
		for range 18 {
			_ = unix.Mkdirat(fd, strings.Repeat("p", 250), 0o755)
			sub, _ := unix.Openat(fd, strings.Repeat("p", 250), openDirFlags, 0)
			closeFD(fd)
			fd = sub
		}
		_ = unix.Linkat(at, existing("name"), fd, "far", 0)
		closeFD(fd)
	case "talk":
		writeFile(t, c.conversations+"/coder/transcript", string(content()))
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newComputer(t, snapshot.Limits{})
		store := snapshottest.NewStore()
		parent := snapshot.Hash{}
		for range rapid.IntRange(2, 4).Draw(t, "turns") {
			for range rapid.IntRange(0, 25).Draw(t, "changes") {
				mutate(t, c)
			}
			switch rapid.SampledFrom([]string{"none", "none", "lost", "failed"}).Draw(t, "earlier attempt") {
			case "lost":
				c.save(t, store, CaptureOptions{Parent: parent})
				mutate(t, c)
			case "failed":
				if _, err := c.Capture(background, brokenPipe{}, CaptureOptions{Parent: parent}); err == nil {
					t.Fatal("a capture into a broken pipe succeeded")
				}
			}
			var captured Captured
			store, captured, _ = c.save(t, store, CaptureOptions{Parent: parent, Full: rapid.IntRange(0, 9).Draw(t, "full") == 9})
			parent = captured.Root

			twin := restored(t, store, parent)
			if diff := cmp.Diff(c.describe(t), twin.describe(t)); diff != "" {
				t.Fatalf("the restored tree differs:\n%s", diff)
			}
			if _, again, _ := twin.save(t, store, CaptureOptions{Parent: parent, Full: rapid.Bool().Draw(t, "reread")}); again.Root != parent {
				t.Fatalf("the restored tree has root %s, not %s", again.Root, parent)
			}
			if rapid.Bool().Draw(t, "cold") {
				c, twin = twin, c
			}
			twin.destroy(t)
		}
	})
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

// Root ignores modes, so it also runs the tests that depend on them as another user.
func TestWithoutPrivileges(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^(TestRoundTrip|TestHeld.*|TestTrack.*|TestLocked.*|TestMmap.*)$", "-rapid.seed=2", "-dir="+*testDir)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 1000, Gid: 1000}}
	}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestRoundTrip") {
		t.Fatalf("%v:\n%s", err, out)
	}
}
