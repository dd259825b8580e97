//go:build integration

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/turnstead/turnstead/test/files"
	"github.com/turnstead/turnstead/test/giteatest"
	"github.com/turnstead/turnstead/test/launch"
)

// owner returns a function that runs scripts at one person's machine, in a directory of their home. $S is a session of their own.
func (r *replica) owner(t *testing.T, session string) func(script string) string {
	home := files.Make(t, "mkdir repository")
	preamble := fmt.Sprintf("set -o pipefail; export HOME=%q GIT_CONFIG_GLOBAL=%[1]q/.gitconfig TURNSTEAD_SERVER=%s S=%q; turnstead() { %q \"$@\"; }\n",
		home, r.url, session, launch.Program(t))
	return func(script string) string {
		t.Helper()
		return files.Shell(t, filepath.Join(home, "repository"), giteatest.WithLFS(t, preamble+script))
	}
}

const commitAndPush = "\ngit add -A; git commit -qm one; git status --short; turnstead push --agent coder $S . >&2"

// converted has, for each way in which git converts files, a script that makes such a file, and one that edits it.
var converted = map[string]struct{ make, edit string }{
	"lfs":           {"git lfs install >&2; git lfs track asset >&2; seq 9000 > asset", "echo more >> asset"},
	"own-filter":    {"printf 'exec tr a-z n-za-m' > ~/cipher; git config --global filter.c.clean 'sh ~/cipher'; git config --global filter.c.smudge 'sh ~/cipher'; echo 'asset filter=c' > .gitattributes; echo plain > asset", "echo more >> asset"},
	"local-filter":  {"git config filter.c.clean 'tr a-z n-za-m'; git config filter.c.smudge 'tr a-z n-za-m'; git config filter.c.required true; echo 'asset filter=c' > .gitattributes; echo plain > asset", "echo more >> asset"},
	"autocrlf":      {`git config --global core.autocrlf true; printf 'a\r\nb\r\n' > asset`, `printf 'c\r\n' >> asset`},
	"eol":           {`echo 'asset text eol=crlf' > .gitattributes; printf 'a\r\nb\r\n' > asset`, `printf 'c\r\n' >> asset`},
	"own-attribute": {`mkdir -p ~/.config/git; echo 'asset text eol=crlf' > ~/.config/git/attributes; printf 'a\r\nb\r\n' > asset`, `printf 'c\r\n' >> asset`},
	"own-ignore":    {`mkdir -p ~/.config/git; echo .env > ~/.config/git/ignore; echo a > asset`, `echo b >> asset; touch .env; git check-ignore -q .env || exit; rm .env`},
	"encoding":      {`echo 'asset text working-tree-encoding=UTF-16LE-BOM eol=crlf' > .gitattributes; printf '\xff\xfea\0\r\0\n\0' > asset`, `printf 'b\0\r\0\n\0' >> asset`},
	"ident":         {`echo 'asset ident' > .gitattributes; printf '$Id$\na\n' > asset; git add .; rm asset; git checkout -q asset`, "echo b >> asset"},
}

func TestConvertedFilesComeToNoHarm(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	for name, c := range converted {
		t.Run(name, func(t *testing.T) {
			local := r.owner(t, name)
			equal(t, "the owner's status", local("git init -q; echo a > notes; "+c.make+commitAndPush), "")
			original := local("cksum < asset")
			equal(t, "the sandbox's status and file", r.exec(name, "git status --short; rm asset; git checkout -q .; echo b >> notes; cksum < asset")+"\n", original)
			equal(t, "after a pull", local("turnstead pull $S >&2; git status --short; git checkout -q notes; cksum < asset"), " M notes\n"+original)

			edited := r.exec(name, c.edit+"; tail -n +2 asset | cksum") + "\n"
			for _, apply := range []string{"git apply", "git apply --3way"} {
				got := local("git reset -q --hard; turnstead diff $S | " + apply + "; tr -d '\\r' < notes; tail -n +2 asset | cksum")
				equal(t, "after "+apply, got, "a\nb\n"+edited)
			}
		})
	}
}

func TestPullNeverPutsAStandInInThePlaceOfAFile(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	for _, name := range []string{"lfs", "own-filter"} {
		local := r.owner(t, name)
		local("git init -q; " + converted[name].make + commitAndPush)
		original := local("cksum < asset")
		r.exec(name, "git show HEAD:asset > asset; echo new > new")
		contains(t, "what pull says", local("turnstead pull --force $S 2>&1"), "asset")
		equal(t, name, local("cat new; cksum < asset"), "new\n"+original)
		equal(t, name+", by a patch", local("rm new; turnstead diff $S | git apply; cat new; cksum < asset"), "new\n"+original)
	}
}

func TestASubdirectoryKeepsItsPlaceAndItsRules(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	local := r.owner(t, "s")
	local(`git init -q; printf '*.log\n/apps/*/dist\n' > .gitignore; echo secret >> .git/info/exclude; mkdir -p 'apps/wéb site'; cd apps/w*
		echo a > page; echo a > kept.log; git add -A; git add -f kept.log; git commit -qm one
		touch secret other.log; turnstead push --agent coder $S .`)
	equal(t, "what was sent", r.exec("s", "ls; echo b | tee -a page kept.log new new.log >/dev/null; mkdir dist; touch dist/bundle"), "kept.log\npage")
	const look = "; git status --short --ignored -z . | tr '\\0' '\\n' | sed 's|apps/wéb site/||'; git reset -q --hard; rm -f new"
	const want = " M kept.log\n M page\n?? new\n!! other.log\n!! secret\n"
	equal(t, "a patch there", local("cd apps/w*; turnstead diff $S | git apply"+look), want)
	equal(t, "a patch at the top", local("turnstead diff $S | git apply; cd apps/w*"+look), want)
	equal(t, "a pull", local("cd apps/w*; turnstead pull $S >&2"+look), want)
}

func TestTrackedFilesAreSentWhateverTheIndex(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	for session, c := range map[string]struct{ init, change string }{
		"split":  {"", "git update-index --split-index"},
		"v4":     {"", "git update-index --index-version 4"},
		"sparse": {"", "git sparse-checkout set --sparse-index src"},
		"sha256": {"--object-format=sha256", "true"},
	} {
		local := r.owner(t, session)
		local("git init -q " + c.init + "; echo '*.log' > .gitignore; mkdir src other; echo a | tee src/kept.log other/file; git add -Af; git commit -qm one; touch src/noise.log\n" +
			c.change + "; turnstead push --agent coder $S .")
		equal(t, session, r.exec(session, "git status --short; ls src; echo b >> src/kept.log"), "kept.log")
		equal(t, session+", pulled", local("turnstead pull $S >&2; cat src/kept.log"), "a\nb\n")
	}
}
