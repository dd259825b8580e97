package live

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/test/files"
)

// point is a checkpoint, with what a computer that equals it looks like.
type point struct {
	store *snapshottest.Store
	root  snapshot.Hash
	looks []string
}

func (c *computer) savePoint(t tester) point {
	awaitNextTick(t)
	store, captured, _ := c.save(t, nil, CaptureOptions{Full: true})
	return point{store, captured.Root, c.describe(t)}
}

func (c *computer) restoreHeld(t tester, held, want point, stamp []byte) error {
	err := c.RestoreHeld(background, bytes.NewReader(want.store.GetHeld(want.root, held.store, held.root)), want.root, stamp)
	awaitNextTick(t)
	return err
}

// TestHeldDiskBecomesAnyCheckpoint moves a disk back and forth through the checkpoints of another computer.
func TestHeldDiskBecomesAnyCheckpoint(t *testing.T) { rapid.Check(t, followHistory) }

func followHistory(t *rapid.T) {
	disk, held, stamp := parkedDisk(t)
	original := restored(t, held.store, held.root)
	s := &sly{workspace: original.workspace}
	var history []point
	for range rapid.IntRange(2, 4).Draw(t, "checkpoints") {
		for range rapid.IntRange(0, 6).Draw(t, "changes to old files") {
			s.change(t)
		}
		s.release()
		for range rapid.IntRange(0, 15).Draw(t, "changes") {
			mutate(t, original)
		}
		history = append(history, original.savePoint(t))
	}
	for range rapid.IntRange(1, 4).Draw(t, "computers") {
		want := history[rapid.IntRange(0, len(history)-1).Draw(t, "wanted")]
		if rapid.IntRange(0, 3).Draw(t, "reboot") == 0 {
			stamp = nil
		}
		disk.park(t)
		check(t, disk.restoreHeld(t, held, want, stamp))
		if diff := cmp.Diff(want.looks, disk.describe(t)); diff != "" {
			t.Fatalf("the disk differs from the checkpoint:\n%s", diff)
		}
		held = want
		if rapid.Bool().Draw(t, "takes a turn") {
			for range rapid.IntRange(0, 5).Draw(t, "changes") {
				mutate(t, disk)
			}
			store, captured, _ := disk.save(t, want.store, CaptureOptions{Parent: want.root})
			held = point{store: store, root: captured.Root}
			disk.wantWholeCaptureToAgree(t, captured.Root)
		}
		stamp = disk.Stamp()
	}
}

// wantWholeCaptureToAgree reads every file with a Tree of its own.
func (c *computer) wantWholeCaptureToAgree(t tester, root snapshot.Hash) {
	t.Helper()
	other, err := Open(c.opts)
	check(t, err)
	defer func() { check(t, other.Close()) }()
	// This capture stands outside the computer, whose own must not learn from what it opens.
	c.watcher.mu.Lock()
	c.watcher.drain()
	c.watcher.capturing = true
	c.watcher.mu.Unlock()
	defer c.watcher.end(nil)
	whole, err := other.Capture(background, new(bytes.Buffer), CaptureOptions{Savepoint: true})
	check(t, err)
	if whole.Root != root {
		t.Fatalf("the capture gave %s, but one that reads everything gives %s", root, whole.Root)
	}
}

// A file that an overlay copies up gets a new change time.
func TestHeldDiskKeepsWhatDoesNotDifferUntouched(t *testing.T) {
	disk, held, stamp := parkedDisk(t)
	original := restored(t, held.store, held.root)
	writeFile(t, original.workspace+"/p/in/f", "changed")
	want := original.savePoint(t)
	const changeTimes = `find . -mindepth 1 ! -path ./p ! -path ./p/in ! -path ./p/in/f -printf '%p %C@\n' | sort`
	before := files.Shell(t, disk.workspace, changeTimes)
	read := bytesRead(t)
	check(t, disk.restoreHeld(t, held, want, stamp))
	read = bytesRead(t) - read
	if read >= parkedFileSize {
		t.Errorf("the restore has read %d bytes", read)
	}
	disk.save(t, want.store, CaptureOptions{Parent: want.root})
	if diff := cmp.Diff(before, files.Shell(t, disk.workspace, changeTimes)); diff != "" {
		t.Errorf("entries were changed:\n%s", diff)
	}
}

func TestHeldDiskKeepsHardLinksRight(t *testing.T) {
	const start = "mkdir d e; echo one > d/a; ln d/a d/b; ln d/a e/c; echo one > e/lone; chmod 555 d"
	for _, change := range []string{
		"ln d/a e/more", "ln d/a before", "rm e/c", "cp -p e/c e/x; mv e/x e/c", "chmod 600 e/c", "echo two > e/c",
		"ln e/lone e/twin", "ln -f d/a e/lone", "mv e f", "chmod 755 d; rm -r d; echo file > d",
	} {
		original := newComputer(t, snapshot.Limits{})
		files.Shell(t, original.workspace, start)
		first := original.savePoint(t)
		files.Shell(t, original.workspace, change)
		second := original.savePoint(t)
		disk := restored(t, first.store, first.root)
		for _, step := range [][2]point{{first, second}, {second, first}} {
			stamp := disk.Stamp()
			disk.park(t)
			check(t, disk.restoreHeld(t, step[0], step[1], stamp))
			if diff := cmp.Diff(step[1].looks, disk.describe(t)); diff != "" {
				t.Errorf("%s:\n%s", change, diff)
			}
		}
	}
}

func TestHeldDiskThatWasChangedIsRefused(t *testing.T) {
	// This follows each change, so that no modification time of a directory gives it away.
	const hideDirs = "touch -d 2020-01-01 . a b"
	const start = "mkdir -p {a,b,c,d}/in; echo 1 | tee a/f {a,c}/in/f top; echo 2 | tee a/g b/f b/g {b,d}/in/f; ln -s f a/s; ln -s f b/s; " +
		"echo 3 | tee x y; ln x x2; ln y y2; truncate -s 1M holes; find . -exec touch -h -d 2020-01-01 {} +"
	for name, change := range map[string]string{
		"an edit":                     "echo 9 > a/in/f; touch -d 2020-01-01 a/in/f",
		"an edit at the top":          "echo 9 > top; touch -d 2020-01-01 top",
		"a new file":                  "touch a/new",
		"a new file at the top":       "touch new",
		"a removed file":              "rm a/f",
		"a removed directory":         "rm -r a/in",
		"a renamed file":              "mv a/f a/h",
		"swapped files":               "mv a/f t; mv a/g a/f; mv t a/g",
		"swapped directories":         "mv a t; mv b a; mv t b",
		"swapped inner directories":   "mv a/in t; mv b/in a/in; mv t b/in",
		"swapped trees":               "mv c t; mv d c; mv t d",
		"a file's mode":               "chmod 600 a/f",
		"a directory's mode":          "chmod 700 a/in",
		"a file's time":               "touch a/f",
		"a directory's time":          "touch a/in",
		"a link from outside":         "ln a/f ../outside",
		"a third name":                "ln x ../outside",
		"equal files made one":        "ln -f b/f b/g",
		"a hard link made a copy":     "cp -p x t; mv t x2",
		"hard links crossed":          "mv x2 t; mv y2 x2; mv t y2",
		"a FIFO":                      "mkfifo a/fifo",
		"a FIFO in place of a file":   "rm a/f; mkfifo -m 644 a/f; touch -d 2020-01-01 a/f",
		"a link to another place":     "ln -sfn g a/s; touch -h -d 2020-01-01 a/s",
		"a link in place of a folder": "mv a/in ../in; ln -s ../../in a/in",
		"data in a hole":              "echo 1 | dd of=holes bs=1 seek=9000 conv=notrunc 2>&1; touch -d 2020-01-01 holes",
	} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t, snapshot.Limits{})
			files.Shell(t, c.workspace, start)
			held := c.savePoint(t)
			stamp := c.Stamp()
			c.park(t)
			check(t, c.restoreHeld(t, held, held, stamp))
			stamp = c.Stamp()
			c.park(t)
			files.Shell(t, c.workspace, change+"; "+hideDirs)
			if err := c.restoreHeld(t, held, held, stamp); !errors.Is(err, ErrDiskDiffers) || !c.Root().IsZero() || c.Stamp() != nil {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestHeldDiskIsReadOnlyIfItsStampDoesNotVouchForIt(t *testing.T) {
	const size = 4 << 20
	c := newComputer(t, snapshot.Limits{})
	writeFile(t, c.workspace+"/dir/large", string(snapshottest.Random(1, size)))
	c.savePoint(t)
	ofAnotherTree := c.Stamp()
	writeFile(t, c.workspace+"/dir/small", "new")
	held := c.savePoint(t)
	good := c.Stamp()
	clockSetBack := slices.Clone(good)
	clockSetBack[len(good)-3]++
	for name, stamp := range map[string][]byte{"good": good, "none": nil, "cut": good[:len(good)-1], "of another tree": ofAnotherTree, "clock set back": clockSetBack} {
		c.park(t)
		before := bytesRead(t)
		check(t, c.restoreHeld(t, held, held, stamp))
		if read := bytesRead(t) - before; (read >= size) == (name == "good") {
			t.Errorf("stamp %q: read %d bytes", name, read)
		}
		before = bytesRead(t)
		if _, _, sent := c.save(t, held.store, CaptureOptions{Parent: held.root}); sent > 1024 || bytesRead(t)-before > size/8 {
			t.Errorf("stamp %q: the next capture is not incremental", name)
		}
	}
}

func TestHeldRestoreRefusesABadStream(t *testing.T) {
	original := newComputer(t, snapshot.Limits{})
	writeFile(t, original.workspace+"/dir/file", string(snapshottest.Random(1, 300_000)))
	first := original.savePoint(t)
	writeFile(t, original.workspace+"/dir/new", "a line")
	writeFile(t, original.conversations+"/coder/transcript", "hello")
	second := original.savePoint(t)
	stream := second.store.GetHeld(second.root, first.store, first.root)
	attempt := func(stream []byte, want error) {
		t.Helper()
		c := restored(t, first.store, first.root)
		defer c.destroy(t)
		c.park(t)
		before := openDescriptors(t)
		if err := c.RestoreHeld(t.Context(), bytes.NewReader(stream), second.root, nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if after := openDescriptors(t); after > before {
			t.Errorf("%d descriptors leaked", after-before)
		}
	}
	for i := 9; i < len(stream); i += 41 {
		flipped := bytes.Clone(stream)
		flipped[i] ^= 0x10
		attempt(flipped, snapshot.ErrDamaged)
		attempt(stream[:i], snapshot.ErrDamaged)
	}
	attempt(append(stream, 0), snapshot.ErrDamaged)
	attempt(second.store.Get(second.root), ErrDiskDiffers)
}

func TestOnlyAWholeLastCaptureHasAStamp(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	writeFile(t, c.workspace+"/.gitignore", "cache\n")
	writeFile(t, c.workspace+"/cache", string(make([]byte, 1000)))
	check(t, unix.Mkdir(c.workspace+"/.git", 0o755))
	for name, opts := range map[string]CaptureOptions{"whole": {}, "savepoint": {Savepoint: true}, "partial": {Limits: &snapshot.Limits{Bytes: 500}}} {
		if _, captured, _ := c.save(t, nil, opts); (captured.Stamp != nil) != (name == "whole") || len(captured.Stamp) > 128 {
			t.Errorf("%s: got the stamp %x", name, captured.Stamp)
		}
	}
}
