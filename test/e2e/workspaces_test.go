//go:build integration

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/files"
)

// succeed runs a command that must end well.
func (r *replica) succeed(args ...string) result {
	r.t.Helper()
	got := r.cli(args...).result()
	if got.code != 0 {
		r.t.Fatalf("%v: %+v", args, got)
	}
	return got
}

func TestForkRewindAndImportKeepExactlyTheirHistory(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		_, first := r.shell("s", "echo one > log")
		_, second := r.shell("s", "echo two >> log; touch new")
		var changed []string
		for _, file := range second.GetChangedFiles().GetFiles() {
			changed = append(changed, file.GetPath()+" "+file.GetKind().String())
		}
		equal(t, "changed files", strings.Join(changed, ", "), "log CHANGE_KIND_MODIFIED, new CHANGE_KIND_ADDED")

		packs := len(r.packs())
		r.succeed("fork", "s", "twin", "--at", first.GetId())
		equal(t, "packs after a fork", len(r.packs()), packs)
		output, forked := r.shell("twin", "cat log; ls")
		equal(t, "the fork's files", output, "one\nlog")
		r.sameHistory(first, forked)

		r.succeed("rewind", "s", first.GetId())
		output, third := r.shell("s", "ls; cat log")
		equal(t, "the files after a rewind", output, "log\none")
		equal(t, "the computer was kept", resumed(third), false)
		r.sameHistory(first, third)

		put := func() error {
			_, err := r.Import(t.Context(), &apiv1.ImportWorkspaceRequest{SessionId: "s"}, bytes.NewReader(files.Tar("src/a=imported")))
			return err
		}
		check(t, put())
		held := r.submit("s", "@run ls; cat src/a", "@hold busy", "@say done")
		r.arrival("busy")
		equal(t, "an import during a run", client.Reason(put()), "session_busy")
		r.model.Release("busy")
		fourth := r.await(held, statusCompleted)
		equal(t, "the imported files", strings.TrimSpace(fourth.GetToolCalls()[0].GetResult()), "src\nimported")
		r.sameHistory(first, third, fourth)
	})
}

// repository has what npm and venv leave behind: links, executables and ignored trees.
const repository = `
git init -q . && printf 'node_modules/\n*.log\n' > .gitignore
mkdir -p src empty node_modules/{.bin,tool/bin,@scope/pkg} .venv/{bin,lib/python3/site-packages/__pycache__}
seq 100 > src/main.js; echo old > gone; echo kept > tracked.log; echo noise > other.log; echo é > 'src/naïve name'
printf '#!/bin/sh\necho tool\n' > node_modules/tool/bin/cli && chmod +x node_modules/tool/bin/cli
ln -s ../tool/bin/cli node_modules/.bin/tool; echo {} > node_modules/@scope/pkg/package.json; ln node_modules/@scope/pkg/{package,twin}.json
echo '*' > .venv/.gitignore; ln -s /usr/bin/python3 .venv/bin/python; ln -s lib .venv/lib64
head -c 300000 /dev/urandom > .venv/lib/python3/site-packages/__pycache__/m.pyc
git add . && git add -f tracked.log && git commit -qm first
`

func TestRepositoryComesBackIdentical(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	dir, back := files.Make(t, repository), t.TempDir()
	r.succeed("push", "--all", "s", dir)
	output, run := r.shell("s", "node_modules/.bin/tool; git --no-optional-locks status --short")
	equal(t, "in the sandbox", output, "tool")
	equal(t, "changed files", len(run.GetChangedFiles().GetFiles()), 0)
	r.succeed("download", "s", "-o", filepath.Join(back, "all.tar"))
	files.Shell(t, back, "tar xpf all.tar --no-same-owner && rm all.tar")
	equal(t, "the tree", files.Describe(t, back), files.Describe(t, dir))
	equal(t, "git status", files.Shell(t, back, "git status --short; git fsck --no-progress; test node_modules/@scope/pkg/package.json -ef node_modules/@scope/pkg/twin.json"), "")
}

func TestDirectoryInAndChangesOut(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	dir := files.Make(t, repository+"git remote add origin https://user:hunter2@example.com/repo")
	got := r.succeed("run", "--session", "s", "--dir", dir, "@run sed -i s/50/fifty/ src/main.js; rm gone; echo a > scratch; echo b > new.log; echo more >> tracked.log")
	contains(t, "what was left out", got.stderr, "node_modules/", "other.log", "removed credentials from the copy of .git/config")
	contains(t, "the remote", r.succeed("cat", "s", ".git/config").stdout, "url = https://example.com/repo")
	contains(t, "the listing", r.succeed("ls", "s", "src").stdout, "src/main.js", "src/naïve name")

	patched := files.Make(t, "cp -a "+dir+"/. .")
	files.Shell(t, patched, "git apply "+writeFile(t, "patch", r.succeed("diff", "s").stdout))
	r.succeed("pull", "s", dir)
	equal(t, "pulled", files.Shell(t, dir, "git status --short"), " D gone\n M src/main.js\n M tracked.log\n?? scratch\n")
	equal(t, "pulled and patched", files.Describe(t, dir, ".git"), files.Describe(t, patched, ".git"))

	// What the last pull wrote is no local edit, but what the user wrote is.
	_, run := r.shell("s", "echo end >> src/main.js; rm scratch; echo old > gone; echo again >> tracked.log")
	contains(t, "one run's changes", r.succeed("diff", "s", "--run", run.GetId()).stdout, "+end\n", "deleted file mode")
	check(t, os.WriteFile(filepath.Join(dir, "tracked.log"), []byte("mine"), 0o644))
	before := files.Describe(t, dir)
	refusal(t, r.cli("pull", "s", dir), "edits to tracked.log would", "--force")
	equal(t, "after a refusal", files.Describe(t, dir), before)
	r.succeed("pull", "s", dir, "--force")
	equal(t, "pulled again", files.Shell(t, dir, "git status --short; tail -1 src/main.js"), " M src/main.js\n M tracked.log\nend\n")

	fresh := filepath.Join(t.TempDir(), "new")
	r.succeed("pull", "s", fresh)
	equal(t, "a new directory", files.Shell(t, fresh, "ls -A"), ".gitignore\ngone\nsrc\ntracked.log\n")
	contains(t, "the log", r.succeed("log", "s").stdout, run.GetId(), "run (recovery point)", "import")
}
