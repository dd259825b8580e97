package live

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/test/files"
)

// saved is a checkpoint, in a store that has nothing else.
type saved struct {
	store *snapshottest.Store
	root  *snapshot.Root
}

func (c *computer) saveWhole(t tester) saved {
	store, captured, _ := c.save(t, nil, CaptureOptions{Full: true})
	root, err := saved{store: store}.source().Tree().Root(captured.Root)
	check(t, err)
	return saved{store, &root}
}

func (s saved) source() snapshot.Source {
	return func(ref snapshot.Ref) (snapshot.Object, error) {
		content, err := s.store.Content(ref.Hash)
		return snapshot.Seal(ref, content, nil), err
	}
}

func (s saved) hash() snapshot.Hash {
	if s.root == nil {
		return snapshot.Hash{}
	}
	return s.root.WithoutConversations().Seal().Hash
}

func updateStream(t tester, from, to saved) []byte {
	var stream bytes.Buffer
	enter := func(_, _ *snapshot.Entry, inside func() error) error { return inside() }
	check(t, snapshot.SendUpdate(&stream, from.root, *to.root, snapshot.Update{Before: from.source(), After: to.source(), Dir: enter}))
	return stream.Bytes()
}

func (c *computer) update(t tester, from, to saved) {
	t.Helper()
	check(t, c.Update(bytes.NewReader(updateStream(t, from, to)), from.hash(), to.hash()))
}

// notUpdated matches what an update does not keep: times, and which names are one file.
var notUpdated = regexp.MustCompile(`(?s) time -?\d+\.\d+| is ".*"$`)

func (c *computer) describeUpdated(t tester) (lines []string) {
	for _, line := range c.describe(t) {
		if strings.HasPrefix(line, `"workspace/`) {
			lines = append(lines, notUpdated.ReplaceAllString(line, ""))
		}
	}
	return lines
}

func TestUpdatesGiveTheSameFilesAsTheirCheckpoints(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		original, follower := newComputer(t, snapshot.Limits{}), newComputer(t, snapshot.Limits{})
		var last saved
		for range rapid.IntRange(1, 4).Draw(t, "updates") {
			for range rapid.IntRange(0, 8).Draw(t, "changes") {
				mutate(t, original)
			}
			next := original.saveWhole(t)
			follower.update(t, last, next)
			last = next
			if got, want := follower.describeUpdated(t), original.describeUpdated(t); !slices.Equal(got, want) {
				t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	})
}

func TestAnUpdateWorksAroundWhatTheWorkloadHasDone(t *testing.T) {
	t.Parallel()
	original, follower := newComputer(t, snapshot.Limits{}), newComputer(t, snapshot.Limits{})
	files.Shell(t, original.workspace, "mkdir -p kept removed/deep linked; touch removed/deep/file linked/file vanished touched; echo old | tee edited same")
	first := original.saveWhole(t)
	follower.update(t, saved{}, first)
	outside := t.TempDir()
	files.Shell(t, follower.workspace, "echo mine | tee same removed/own new-dir .turnstead-update; mkdir -p new-file/inner; rm -r vanished touched kept linked; ln -s "+outside+" linked")

	files.Shell(t, original.workspace, "rm -r removed vanished; mkdir new-dir; echo new | tee edited new-file new-dir/file kept/file linked/file; touch -d 2001-01-01 edited touched")
	began := time.Now().Add(-time.Second)
	follower.update(t, first, original.saveWhole(t))
	got := words(files.Shell(t, follower.workspace, "grep -r . | sort"))
	if want := ".turnstead-update:mine edited:new kept/file:new linked/file:new new-dir/file:new new-file:new removed/own:mine same:mine"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Error("the update has followed a link")
	}
	if edited, err := os.Stat(follower.workspace + "/edited"); err != nil || edited.ModTime().Before(began) {
		t.Errorf("a changed file does not have the present time: %v, %v", edited, err)
	}
}

func TestAnUpdateCostsItsChangeAndIsVerified(t *testing.T) {
	t.Parallel()
	original, follower := newComputer(t, snapshot.Limits{}), newComputer(t, snapshot.Limits{})
	for i := range 3000 {
		writeFile(t, original.workspace+"/files/"+strconv.Itoa(i), string(snapshottest.Random(byte(i), 1000+i)))
	}
	first := original.saveWhole(t)
	follower.update(t, saved{}, first)
	writeFile(t, original.workspace+"/files/1500", "a line")
	second := original.saveWhole(t)
	stream := updateStream(t, first, second)
	if len(stream) > 32<<10 {
		t.Errorf("a change of one line in 7 MB takes %d bytes", len(stream))
	}

	flipped := bytes.Replace(stream, []byte("a line"), []byte("a lime"), 1)
	for name, err := range map[string]error{
		"another base":   follower.Update(bytes.NewReader(stream), second.hash(), second.hash()),
		"another result": follower.Update(bytes.NewReader(stream), first.hash(), first.hash()),
		"a flipped byte": follower.Update(bytes.NewReader(flipped), first.hash(), second.hash()),
		"a cut stream":   follower.Update(bytes.NewReader(stream[:len(stream)-1]), first.hash(), second.hash()),
	} {
		if !errors.Is(err, snapshot.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if content, _ := os.ReadFile(follower.workspace + "/files/1500"); len(content) != 2500 {
		t.Errorf("a refused update has left %q", content)
	}
}
