package live

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/test/files"
)

// inCheckpoint captures c for a receiver with these limits, and runs a script on what that restores.
func (c *computer) inCheckpoint(t *testing.T, opts CaptureOptions, script string) (Captured, string) {
	t.Helper()
	var stream bytes.Buffer
	captured, err := c.Capture(background, &stream, opts)
	check(t, err)
	limits := snapshot.Limits{}
	if opts.Limits != nil {
		limits = *opts.Limits
	}
	store := snapshottest.NewStore()
	root, err := store.Put(&stream, limits)
	check(t, err)
	return captured, words(files.Shell(t, restored(t, store, root).workspace, script))
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestIgnoredFilesAreLeftOutAsFarAsNeeded(t *testing.T) {
	const setUp = `git init -q --template= .; big() { mkdir -p "$(dirname "$1")"; head -c 2M /dev/zero >"$1"; }
		mkdir cache; echo small >cache/kept; echo edit >main.go; printf 'cache/\nout/\n*.iso\n' >.gitignore
		`
	const listing = `find . -name .git -prune -o ! -type d ! -name '.git*' -print | grep -v -x -e ./main.go -e ./cache/kept | sort; cat main.go cache/kept`
	limits := snapshot.Limits{Bytes: 1 << 20, Entries: 200, Depth: 10, PathBytes: 200}
	for name, test := range map[string]struct{ script, named, kept string }{
		"bytes":   {"big out/a/app; touch out/small", "out", ""},
		"entries": {"mkdir out; cd out; touch $(seq 300)", "out", ""},
		"depth":   {"mkdir -p out/$(seq -s/ 12)", "out", ""},
		"path":    {"mkdir out; touch out/$(seq -s '' 110)", "out", ""},
		"a file":  {"big disk.iso; touch small.iso", "disk.iso", "./small.iso"},
		"closed":  {"big out/a/app; chmod 0 out/a out", "out", ""},

		"tracked files":   {"big out/app; big out/a/b/lib; touch out/a/keep out/a/small; git add -f out/a/keep", "out", "./out/a/keep"},
		"a split index":   {"big out/app; touch out/keep; git add -f out/keep; git update-index --split-index; git add main.go", "out", "./out/keep"},
		"its own pattern": {"big venv/lib/a; touch venv/small; echo '*' >venv/.gitignore", "venv", ""},
		"uploads":         {"big .agno/python/lib; mkdir -p .agno/uploads/r; touch .agno/uploads/r/a.iso", ".agno/python", "./.agno/uploads/r/a.iso"},
		"a repository":    {"big out/app; git init -q --template= out/repo; touch out/repo/new", "out", "./out/repo/new"},
		"a large repository": {`git init -q --template= out/clone; big out/clone/data; echo gen >out/clone/.gitignore; big out/clone/gen/app
			git init -q --template= out/repo; touch out/repo/new`, "out/clone", "./out/repo/new"},
		"a repository first": {`git init -q --template= out/repo; head -c 600K /dev/zero >out/repo/new; head -c 500K /dev/zero >disk.iso`,
			"disk.iso", "./out/repo/new"},
		"a submodule": {`git init -q --template= --separate-git-dir .git/sub sub; echo 'gitdir: ../.git/sub' >sub/.git; cd sub
			echo gen >.gitignore; big gen/app; touch gen/keep; git add -f gen/keep`, "sub/gen", "./sub/gen/keep"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t, snapshot.Limits{})
			files.Shell(t, c.workspace, setUp+test.script)
			before := c.describe(t)
			for _, savepoint := range []bool{true, false} {
				captured, got := c.inCheckpoint(t, CaptureOptions{Limits: &limits, Savepoint: savepoint}, listing)
				if want := words(test.kept + " edit small"); got != want {
					t.Errorf("the checkpoint has %q, want %q", got, want)
				}
				if !captured.Partial || !strings.Contains(captured.Warnings[0], `ignores in "`+c.workspace+"/"+test.named+`";`) {
					t.Errorf("got %+v", captured)
				}
			}
			// With room again, nothing that was left out is forgotten.
			store, whole, _ := c.save(t, nil, CaptureOptions{Limits: &snapshot.Limits{}})
			if got := restored(t, store, whole.Root).describe(t); whole.Partial || !slices.Equal(got, before) {
				t.Errorf("a later capture gave %+v with\n%q\nwant\n%q", whole, got, before)
			}
		})
	}
}

func TestHardLinksThatOverfillTheMountAreLeftOut(t *testing.T) {
	c := newComputer(t, snapshot.Limits{})
	c.opts.WorkspaceBytes = 1 << 20
	files.Shell(t, c.workspace, "echo out >.gitignore; mkdir out; head -c 600K /dev/zero >app; ln app out/app")
	if captured, got := c.inCheckpoint(t, CaptureOptions{Limits: &snapshot.Limits{}}, "ls"); !captured.Partial || got != "app" {
		t.Errorf("got %+v with %q", captured, got)
	}
}

func TestWhatGitWouldKeepIsNeverLeftOut(t *testing.T) {
	for _, script := range []string{
		"head -c 2M /dev/zero >data",
		"head -c 2M /dev/zero >out/data; git add -f out/data",
		"git init -q repo; head -c 2M /dev/zero >repo/data",
		"git init -q out/sub; cd out/sub; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m one; head -c 2M /dev/zero >data; " +
			"cd ../..; git add -f --no-warn-embedded-repo out/sub",
		"head -c 2M /dev/zero >.git/data; echo '*' >.gitignore",
		"mkdir -p .agno/uploads; head -c 2M /dev/zero >.agno/uploads/data",
	} {
		c := newComputer(t, snapshot.Limits{})
		files.Shell(t, c.workspace, "git init -q .; echo out >.gitignore; mkdir out; "+script)
		if _, err := c.Capture(background, io.Discard, CaptureOptions{Limits: &snapshot.Limits{Bytes: 1 << 20}}); !errors.Is(err, snapshot.ErrLimit) {
			t.Errorf("%s gave %v", script, err)
		}
	}
}

func TestGitLocksAreNotSaved(t *testing.T) {
	const (
		locks = `.git/index.lock .git/config.lock .git/packed-refs.lock .git/packed-refs.new .git/gc.pid .git/refs/heads/a/b.lock
			.git/objects/info/commit-graph.lock .git/worktrees/tree/index.lock .git/modules/sub/HEAD.lock
			.git/modules/sub/refs/stash.lock deep/nested/.git/index.lock bare.git/shallow.lock`
		others  = `.git/hooks/yarn.lock Cargo.lock bare.git/main/Cargo.lock gc.pid refs/a.lock`
		listing = `find . -name '*.lock' -o -name '*.new' -o -name gc.pid | cut -c3- | LC_ALL=C sort`
	)
	c := newComputer(t, snapshot.Limits{})
	makeFiles := func(names string) {
		files.Shell(t, c.workspace, "for f in "+words(names)+"; do mkdir -p $(dirname $f); touch $f; done")
	}
	files.Shell(t, c.workspace, `git init -q .; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m one; git worktree add -q tree
		git init -q --bare .git/modules/sub; git init -q deep/nested; git init -q --bare bare.git`)
	makeFiles(locks + " " + others)
	onDisk := func() string { return words(files.Shell(t, c.workspace, listing)) }
	all := onDisk()

	if captured, got := c.inCheckpoint(t, CaptureOptions{Savepoint: true}, listing); got != others || onDisk() != all || len(captured.Warnings) > 0 {
		t.Errorf("a savepoint has %q, left %q, and warned %q", got, onDisk(), captured.Warnings)
	}
	captured, got := c.inCheckpoint(t, CaptureOptions{}, listing)
	if got != others || onDisk() != others || !slices.Contains(captured.Warnings, "removed 2 more stale locks of git") {
		t.Errorf("a checkpoint has %q, left %q, and warned %q", got, onDisk(), captured.Warnings)
	}
	makeFiles(locks)
	if warnings := c.RemoveGitLocks(); onDisk() != others || len(warnings) != len(captured.Warnings) {
		t.Errorf("RemoveGitLocks left %q, and warned %q", onDisk(), warnings)
	}
}
