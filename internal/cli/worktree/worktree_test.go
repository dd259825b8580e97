package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/files"
)

// sent packs a directory, and returns where it was unpacked.
func sent(t *testing.T, dir string) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	archive, err := os.Create(filepath.Join(t.TempDir(), "tar"))
	if err == nil {
		_, err = Pack(t.Context(), archive, dir, PackOptions{})
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return files.Make(t, "tar xf "+archive.Name())
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPackSendsWhatGitWouldList(t *testing.T) {
	for _, setup := range []string{"git init -q .", "git init -q --object-format=sha256 .", "git init -q .; git config index.version 4"} {
		dir := files.Make(t, setup+`
mkdir -p a/b/c build/keep only/sub doc/x out; echo private > .git/info/exclude
printf '\xef\xbb\xbf*.log\r\n!keep.log\r\n/root\nbuild/\n!build/keep\na/**/deep\ndoc/**\n!doc/x\nn[!0-4]\n\\#hash\ntrail  \n**/out/o\nv[[:digit:]]\n' > .gitignore
printf '*\n!*/\n!*.go\n' > only/.gitignore; echo '!x.log' > a/.gitignore
touch x.log keep.log a/x.log root a/root build/{tracked,other,keep/k} a/deep a/b/c/deep deep doc/{d,x/y} n1 n7 '#hash' trail out/{o,p} v1 va private only/{a.go,b,sub/c.go,sub/d} tracked.log a/build
git add -f tracked.log build/tracked; git add -N deep`)
		same(t, files.Shell(t, sent(t, dir), "find . -name .git -prune -o -type f -print | cut -c3- | sort"), files.Shell(t, dir, "git ls-files -co --exclude-standard | sort"))
		same(t, files.Shell(t, sent(t, dir+"/a"), "find . -type f | sort"), "./.gitignore\n./build\n./root\n./x.log\n")
	}
}

// PowerShell's `echo x > .gitignore` writes UTF-16. Git cannot read those lines, but it heeds any that are added later.
func TestPackReadsAUTF16IgnoreFileAsGitDoes(t *testing.T) {
	dir := files.Make(t, `git init -q .; touch a .env; printf '\xff\xfea\0\r\0\n\0\n.env\n' > .gitignore`)
	const want = ".gitignore\na\n"
	same(t, files.Shell(t, dir, "git ls-files -co --exclude-standard | sort"), want)
	same(t, files.Shell(t, sent(t, dir), "find . -name .git -prune -o -type f -print | cut -c3- | sort"), want)
}

func TestPackSendsWorkingRepositoriesWithoutCredentials(t *testing.T) {
	dir := files.Make(t, `
for r in main lib; do git init -q $r; echo $r > $r/$r; git -C $r add .; git -C $r commit -qm c; done
cd main; git -c protocol.file.allow=always submodule -q add ../lib sub; git commit -qm sub; git worktree add -q ../linked
for r in . sub; do git -C $r config remote.up.url https://SECRET@example.com/r; git -C $r config http.https://example.com/.extraheader 'Authorization: SECRET'; done
cat >> .git/config <<'END'
[url "https://u:SECRET@example.com/"]
	insteadOf = ssh://git:SECRET@example.com/
[Credential "https://example.com"] helper = "!echo password=\
SECRET"
[http]
	proxy = u:SEC@RET@example.com:3128
[sendemail]
	smtpPass = SECRET
END
echo https://u:SECRET@example.com | tee .git/FETCH_HEAD > .git-credentials; echo .git-credentials > .git/info/exclude`)
	for _, tree := range []string{"main", "linked", "main/sub"} {
		const check = "git status --short; git log --oneline; git branch --show-current; git config remote.up.url | sed s/SECRET@//; test $(git rev-parse --show-toplevel) -ef ."
		copied := sent(t, filepath.Join(dir, tree))
		same(t, files.Shell(t, copied, check+"; grep -rlE 'SECRET|RET@' . || true"), files.Shell(t, filepath.Join(dir, tree), check))
	}
}

func version(content string) Version {
	if content == "" {
		return Version{}
	}
	return Version{SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content+"\n")))}
}

func change(path, base, after string) *Change {
	return &Change{Path: path, Base: version(base), After: version(after), Fetch: func(w io.Writer) error {
		_, err := fmt.Fprintln(w, after)
		return err
	}}
}

func TestPullRefusesAndLeavesAllAsItWas(t *testing.T) {
	top := files.Make(t, "mkdir -p outside in/{.git,d}; cd in; echo mine | tee edited d/mine > ../outside/f; ln -s ../outside out; ln -s .git git")
	before := files.Describe(t, top)
	broken := change("broken", "", "new")
	broken.Fetch = func(io.Writer) error { return nil }
	for i, c := range []*Change{
		change("edited", "base", "new"), change("edited", "base", ""), change("edited", "", "new"), change("deleted", "base", "new"),
		// No force allows the rest.
		change("out/f", "mine", "new"), change("git/config", "", "new"), change("d", "", "new"), change("edited/a", "", "new"), broken,
		change("../outside/f", "mine", "new"), change("/abs", "", "new"), change(".git/config", "", "new"), change("d/.GiT/hooks/x", "", "new"), change(".g\u200cit/a", "", "new"),
	} {
		if _, err := Pull(t.Context(), top+"/in", []*Change{change("fine", "", "new"), c}, PullOptions{Force: i >= 4}); err == nil {
			t.Errorf("%q was written", c.Path)
		}
		same(t, files.Describe(t, top), before)
	}
}

func TestPullReplacesLinksFilesAndDirectories(t *testing.T) {
	top := files.Make(t, "mkdir -p outside in/d/e; cd in; echo a | tee d/e/a f private > mine; chmod 600 private; ln -s ../outside l")
	unlink := &Change{Path: "l", Base: Version{Target: "../outside"}}
	changes := []*Change{change("d", "", "b"), change("d/e/a", "a", ""), change("f", "a", ""), change("f/g", "", "b"), unlink, change("l/x", "", "b"), change("private", "a", "b"), change("mine", "z", "z")}
	for _, want := range []int{7, 0} {
		if due, err := Pull(t.Context(), top+"/in", changes, PullOptions{}); err != nil || len(due) != want {
			t.Fatalf("made %d changes, want %d: %v", len(due), want, err)
		}
	}
	same(t, files.Shell(t, top, "grep -r . . | sort; find . -perm 600"), "./in/d:b\n./in/f/g:b\n./in/l/x:b\n./in/mine:a\n./in/private:b\n./in/private\n")
}

func FuzzCleanConfig(f *testing.F) {
	f.Add("[core]\n\tbare = false\n[remote \"a]\"] url = x\\\n")
	f.Fuzz(func(t *testing.T, text string) {
		if cleaned := cleanConfig(text + "\n\n[remote]\nurl = https://u:\x01@example.com\n"); strings.Count(cleaned, "\x01") > strings.Count(text, "\x01") {
			t.Errorf("a password is left in %q", cleaned)
		}
	})
}
