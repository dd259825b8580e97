package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

func mapFile(t *testing.T, path string) (mapped []byte, unmap func()) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	defer f.Close()
	mapped, err = unix.Mmap(int(f.Fd()), 0, 4, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	check(t, err)
	return mapped, func() { check(t, unix.Munmap(mapped)) }
}

func TestMmapEditsAreCaptured(t *testing.T) {
	for _, scenario := range []string{"unmapped", "still mapped", "mapped across captures", "through a hard link", "after a restore", "events lost", "no inotify"} {
		t.Run(scenario, func(t *testing.T) {
			c := newComputer(t, snapshot.Limits{})
			writeFile(t, c.workspace+"/sub/db", "aaaa")
			edited := "/sub/db"
			if scenario == "through a hard link" {
				edited = "/link"
				check(t, os.Link(c.workspace+"/sub/db", c.workspace+edited))
			}
			if scenario == "no inotify" {
				check(t, c.watcher.close())
				c.watcher = &watcher{fd: -1}
			}
			store, saved, _ := c.save(t, nil, CaptureOptions{})
			if scenario == "after a restore" {
				c = restored(t, store, saved.Root)
			}
			if scenario == "events lost" {
				overflowEvents(t, c)
			}
			mapped, unmap := mapFile(t, c.workspace+edited)
			if scenario == "mapped across captures" {
				mapped[0]++
				store, saved, _ = c.save(t, store, CaptureOptions{Parent: saved.Root})
				store, saved, _ = c.save(t, store, CaptureOptions{Parent: saved.Root})
				mapped[0]--
			}
			mapped[1]++
			if strings.Contains(scenario, "mapped ") || scenario == "still mapped" {
				defer unmap()
			} else {
				unmap()
			}
			if scenario == "events lost" {
				c.watcher.mu.Unlock()
			}
			store, saved, _ = c.save(t, store, CaptureOptions{Parent: saved.Root})
			if got, err := os.ReadFile(restored(t, store, saved.Root).workspace + "/sub/db"); string(got) != "abaa" {
				t.Errorf("restored %q, %v", got, err)
			}
		})
	}
}

// overflowEvents stalls the watcher, which the caller must unlock, and fills its queue.
func overflowEvents(t *testing.T, c *computer) {
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	check(t, err)
	var events int
	_, err = fmt.Sscan(string(limit), &events)
	check(t, err)
	c.watcher.mu.Lock()
	for range events/2 + 1 {
		fd, err := unix.Open(c.workspace+"/noise", unix.O_WRONLY|unix.O_CREAT, 0o644)
		check(t, err)
		closeFD(fd)
	}
}

func bytesRead(t *testing.T) (n int) {
	t.Helper()
	counters, err := os.ReadFile("/proc/self/io")
	check(t, err)
	_, err = fmt.Sscanf(string(counters), "rchar: %d", &n)
	check(t, err)
	return n
}

func TestUnchangedFilesAreNeitherReadNorSent(t *testing.T) {
	const size = 2 << 20
	c := newComputer(t, snapshot.Limits{})
	writeFile(t, c.workspace+"/large", string(snapshottest.Random(1, size)))
	store, saved, _ := c.save(t, nil, CaptureOptions{})
	for name, c := range map[string]*computer{"warm": c, "restored": restored(t, store, saved.Root)} {
		_, err := os.ReadFile(c.workspace + "/large")
		check(t, err)
		writeFile(t, c.workspace+"/small", "new")
		before := bytesRead(t)
		_, _, sent := c.save(t, store, CaptureOptions{Parent: saved.Root})
		if read := bytesRead(t) - before; read > size/8 || sent > 1024 {
			t.Errorf("%s: read %d bytes and sent %d", name, read, sent)
		}
	}

	c.clockSlack = time.Hour
	before := bytesRead(t)
	_, _, sent := c.save(t, store, CaptureOptions{Parent: saved.Root})
	if read := bytesRead(t) - before; read < size || sent > 1024 {
		t.Errorf("with a file changed within the clock's slack: read %d bytes and sent %d", read, sent)
	}
	if _, _, sent := c.save(t, nil, CaptureOptions{Parent: snapshot.Hash{1}}); sent < size {
		t.Errorf("sent %d bytes for an unknown parent", sent)
	}
}

// A new hard link can leave its directory's times as they were, if it follows a capture within one tick.
func TestChangesRightAfterACaptureAreSeen(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	c.clockSlack = defaultClockSlack
	capture := func() snapshot.Hash {
		captured, err := c.Capture(t.Context(), io.Discard, CaptureOptions{Parent: c.Root()})
		check(t, err)
		return captured.Root
	}
	writeFile(t, c.workspace+"/file", "text")
	for i := range 20 {
		writeFile(t, fmt.Sprint(c.workspace, "/dir/other", i), "")
		before := capture()
		check(t, os.Link(c.workspace+"/file", fmt.Sprint(c.workspace, "/dir/link", i)))
		if capture() == before {
			t.Fatalf("the capture missed link %d", i)
		}
	}
}

func TestLockedFilesAreSavedAndLeftLocked(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	writeFile(t, c.workspace+"/dir/sub/file", "secret")
	check(t, os.Link(c.workspace+"/dir/sub/file", c.workspace+"/dir/link"))
	for _, path := range []string{"/dir/sub/file", "/dir/sub", "/dir", ""} {
		check(t, os.Chmod(c.workspace+path, 0))
	}
	want := c.describe(t)
	store, saved, _ := c.save(t, nil, CaptureOptions{})
	for name, c := range map[string]*computer{"captured": c, "restored": restored(t, store, saved.Root)} {
		if diff := cmp.Diff(want, c.describe(t)); diff != "" {
			t.Errorf("the %s tree differs:\n%s", name, diff)
		}
	}
}

func TestLockedDirectoryLosesItsSocketsAndFIFOs(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	dir := c.workspace + "/dir"
	check(t, os.Mkdir(dir, 0o755))
	check(t, unix.Mknod(dir+"/a\x1b[2Jsocket", unix.S_IFSOCK|0o644, 0))
	for i := range maxWarnings + 1 {
		check(t, unix.Mkfifo(fmt.Sprint(dir, "/fifo", i), 0o644))
	}
	check(t, os.Chmod(dir, 0o555))
	store, saved, _ := c.save(t, nil, CaptureOptions{})
	if w := saved.Warnings; len(w) != maxWarnings+1 || !strings.Contains(w[0], `a\x1b[2Jsocket`) || !strings.Contains(w[maxWarnings], "2 more") {
		t.Errorf("warnings: %q", w)
	}
	if diff := cmp.Diff(c.describe(t), restored(t, store, saved.Root).describe(t)); diff != "" {
		t.Errorf("the computer differs from its checkpoint:\n%s", diff)
	}
}

func TestSavepointLeavesAFIFOForTheLastCaptureToRemove(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	writeFile(t, c.workspace+"/dir/file", "kept")
	fifo := c.workspace + "/dir/fifo"
	check(t, unix.Mkfifo(fifo, 0o644))
	store, savepoint, _ := c.save(t, nil, CaptureOptions{Savepoint: true})
	if _, err := os.Lstat(fifo); err != nil || len(savepoint.Warnings) > 0 {
		t.Fatalf("the savepoint disturbed the FIFO: %v, %q", err, savepoint.Warnings)
	}
	if _, err := os.Lstat(restored(t, store, savepoint.Root).workspace + "/dir/fifo"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the savepoint holds the FIFO: %v", err)
	}
	store, last, _ := c.save(t, store, CaptureOptions{Parent: savepoint.Root})
	if diff := cmp.Diff(c.describe(t), restored(t, store, last.Root).describe(t)); diff != "" || len(last.Warnings) != 1 {
		t.Errorf("got the warnings %q, and the computer differs from its checkpoint:\n%s", last.Warnings, diff)
	}
}

func TestSavepointDoesNotFixWhatATurnHasWritten(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	transcript := c.conversations + "/coder/transcript"
	writeFile(t, transcript, "earlier\n")
	store, saved, _ := c.save(t, nil, CaptureOptions{ConversationIDs: map[string]string{"coder": "first"}})
	writeFile(t, transcript, "earlier\ndraft\n")
	c.save(t, store, CaptureOptions{Parent: saved.Root, Savepoint: true, ConversationIDs: map[string]string{"coder": "second"}})

	writeFile(t, transcript, "earlier\nfinal\n")
	check(t, c.VerifyConversation("coder"))
	if id := c.ConversationID("coder"); id != "first" {
		t.Errorf("the conversation is %q", id)
	}
	writeFile(t, transcript, "altered\nfinal\n")
	if err := c.VerifyConversation("coder"); !errors.Is(err, ErrConversation) {
		t.Errorf("a change to an earlier turn gave %v", err)
	}
}

func TestRestoredFilesBelongToTheWorkload(t *testing.T) {
	s := snapshottest.NewStore()
	link := snapshot.Entry{Name: "link", Type: snapshot.TypeSymlink, Target: "../../conversations"}
	c := restored(t, s, s.Root(s.Dir("", s.Dir("dir", s.File("file", []byte("x")), link)), nil))
	want := uint32(os.Geteuid())
	if want == 0 {
		want = 1000
	}
	for path, want := range map[string]uint32{"": want, "/dir": want, "/dir/file": want, "/dir/link": want, "/dir/link/": uint32(os.Geteuid())} {
		info, err := os.Lstat(c.workspace + path)
		check(t, err)
		if uid := info.Sys().(*syscall.Stat_t).Uid; uid != want {
			t.Errorf("%q belongs to %d, not %d", path, uid, want)
		}
	}
}

func TestCaptureRefusesTreesOverALimit(t *testing.T) {
	for _, limits := range []snapshot.Limits{{Bytes: 9}, {Entries: 3}, {Depth: 2}} {
		c := newComputer(t, limits)
		writeFile(t, c.workspace+"/a/b", "12345")
		writeFile(t, c.workspace+"/c", "1234")
		c.save(t, nil, CaptureOptions{})
		writeFile(t, c.workspace+"/a/d/e", "1")
		var stream bytes.Buffer
		if _, err := c.Capture(t.Context(), &stream, CaptureOptions{}); !errors.Is(err, snapshot.ErrLimit) || stream.Len() > 0 {
			t.Errorf("%+v: sent %d bytes, %v", limits, stream.Len(), err)
		}
	}
}

func TestRestoreRefusesHostileTrees(t *testing.T) {
	limits := snapshot.Limits{Entries: 1000}
	for _, h := range snapshottest.HostileTrees() {
		t.Run(h.Name, func(t *testing.T) {
			objects, _ := h.Store.Walk(h.Root, limits)
			c := newComputer(t, limits)
			err := c.Restore(t.Context(), bytes.NewReader(snapshottest.Stream(snapshot.Hash{}, objects...)), h.Root)
			if !errors.Is(err, h.Want) || !c.Root().IsZero() {
				t.Errorf("got %v, want %v", err, h.Want)
			}
			if beside, _ := os.ReadDir(c.top); len(beside) != 2 {
				t.Errorf("wrote outside: %v", beside)
			}
		})
	}
}

func TestFailedRestoresAreCaughtAndLeakNothing(t *testing.T) {
	s := snapshottest.NewStore()
	var files []snapshot.Entry
	for i := range 100 {
		files = append(files, s.File(fmt.Sprintf("%03d", i), snapshottest.Random(byte(i), 1+i%50/49*400_000+i*20)))
	}
	root := s.Root(s.Dir("", s.Dir("dir", files...)), []byte("hello"))
	stream := s.Get(root)
	attempt := func(ctx context.Context, r io.Reader, root snapshot.Hash, want error) {
		t.Helper()
		c := newComputer(t, snapshot.Limits{})
		defer c.destroy(t)
		before := openDescriptors(t)
		if err := c.Restore(ctx, r, root); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if after := openDescriptors(t); after > before {
			t.Errorf("%d descriptors leaked", after-before)
		}
	}
	for i := 50; i < len(stream); i += i/4 + 1 {
		flipped := bytes.Clone(stream)
		flipped[i] ^= 0x10
		attempt(t.Context(), bytes.NewReader(flipped), root, snapshot.ErrDamaged)
		attempt(t.Context(), bytes.NewReader(stream[:i]), root, snapshot.ErrDamaged)
	}
	attempt(t.Context(), bytes.NewReader(append(stream, 0)), root, snapshot.ErrDamaged)
	attempt(t.Context(), bytes.NewReader(stream), snapshot.Hash{1}, snapshot.ErrDamaged)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	attempt(cancelled, bytes.NewReader(stream), root, context.Canceled)

	if err := restored(t, s, root).Restore(t.Context(), bytes.NewReader(stream), root); !errors.Is(err, ErrNotEmpty) {
		t.Errorf("a second restore: %v", err)
	}
}

func TestVerifyConversation(t *testing.T) {
	transcript := snapshottest.Random(1, 500_000)
	altered := bytes.Clone(transcript)
	altered[400_000]++
	rewrite := func(content []byte) func(string) error {
		return func(path string) error { return os.WriteFile(path, content, 0o644) }
	}
	for name, tc := range map[string]struct {
		change func(path string) error
		want   error
	}{
		"unchanged": {func(string) error { return nil }, nil},
		"appended":  {rewrite(append(bytes.Clone(transcript), "more"...)), nil},
		"truncated": {rewrite(transcript[:len(transcript)-1]), ErrConversation},
		"altered":   {rewrite(altered), ErrConversation},
		"removed":   {os.Remove, ErrConversation},
		"replaced by a link": {func(path string) error {
			return errors.Join(os.Rename(path, path+".real"), os.Symlink(path+".real", path))
		}, ErrConversation},
	} {
		t.Run(name, func(t *testing.T) {
			const path = "/coder/projects/id.jsonl"
			warm := newComputer(t, snapshot.Limits{})
			writeFile(t, warm.conversations+path, string(transcript))
			warm.save(t, nil, CaptureOptions{ConversationIDs: map[string]string{"coder": "id", "gone": "old"}})
			store, saved, _ := warm.save(t, nil, CaptureOptions{ConversationIDs: map[string]string{"gone": ""}})
			for _, c := range []*computer{warm, restored(t, store, saved.Root)} {
				check(t, tc.change(c.conversations+path))
				if err := c.VerifyConversation("coder"); !errors.Is(err, tc.want) {
					t.Errorf("got %v, want %v", err, tc.want)
				}
				check(t, c.VerifyConversation("newcomer"))
				if c.ConversationID("coder") != "id" || c.ConversationID("gone") != "" {
					t.Errorf("ids are %v", c.last.Load().conversationIDs)
				}
			}
		})
	}
}

type panicWriter struct{}

func (panicWriter) Write([]byte) (int, error) { panic("a bug") }

func TestPanicFailsTheCaptureAndLosesNoChange(t *testing.T) {
	// A small stream is first written at the capture's end, and a large one by its helpers.
	for name, size := range map[string]int{"at the end": 0, "in a helper": 2 << 20} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t, snapshot.Limits{})
			writeFile(t, c.workspace+"/mapped", "before")
			_, first, _ := c.save(t, nil, CaptureOptions{})
			mapped, unmap := mapFile(t, c.workspace+"/mapped")
			// On tmpfs, a write to a page that has been read changes no timestamp.
			if mapped[0] != 'b' {
				t.Fatalf("the file holds %q", mapped)
			}
			mapped[0] = 'B'
			unmap()
			for i := range byte(3) {
				writeFile(t, fmt.Sprint(c.workspace, "/", i), string(snapshottest.Random(i, size)))
			}
			if _, err := c.Capture(t.Context(), panicWriter{}, CaptureOptions{Parent: first.Root}); !failure.Is(err, failure.InternalError) {
				t.Fatalf("got %v", err)
			}
			var stream bytes.Buffer
			next, err := c.Capture(t.Context(), &stream, CaptureOptions{Parent: first.Root})
			check(t, err)
			full, err := c.Capture(t.Context(), &stream, CaptureOptions{Full: true})
			check(t, err)
			if next.Root != full.Root {
				t.Error("the capture after the panic missed a change")
			}
		})
	}
}
