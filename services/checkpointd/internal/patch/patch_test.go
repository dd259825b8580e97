package patch_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/services/checkpointd/internal/archive"
	"github.com/turnstead/turnstead/services/checkpointd/internal/patch"
	"github.com/turnstead/turnstead/test/files"
)

func load(t *testing.T, dir string) patch.Dir {
	s := snapshottest.NewStore()
	tree := func(ref snapshot.Ref) ([]byte, error) { return s.Content(ref.Hash) }
	top, _, err := archive.Import(strings.NewReader(files.Shell(t, dir, "tar cSf - .")), tree, s.Dir(""), s.Sink, archive.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return patch.Dir{Tree: tree, Ref: top.Ref}
}

func diff(t *testing.T, before, after string) []byte {
	var text bytes.Buffer
	if err := patch.Write(&text, nil, load(t, before), load(t, after), ""); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestGitAppliesEveryKindOfChange(t *testing.T) {
	before := files.Make(t, `
seq 200 > text; printf 'a\r\nb\r\n' > crlf; printf a > no-newline; echo a > loses-newline; echo a > deleted; touch empty-deleted filled
echo a > emptied; echo a > mode; echo a > both; head -c 200000 /dev/urandom > binary; printf 'a\0' > binary-deleted
ln -s a link; ln -s a link-to-file; echo a > file-to-link; echo a > file-to-dir; mkdir -p dir-to-file/sub; echo a > dir-to-file/sub/a
echo a > 'with space'; yes | head -50 > repeats; seq 300000 > long`)
	after := files.Make(t, "cp -a "+before+`/. .
sed -e 5d -e s/100/x/ text > t; mv t text; printf 'a\r\nc\r\n' > crlf; printf b > no-newline; printf a > loses-newline; rm deleted empty-deleted binary-deleted
echo a > filled; : > emptied; chmod +x mode both; echo b >> both; echo b >> binary; printf '\0' > binary-new; touch empty-new 'empty with space'
rm -r link link-to-file file-to-* dir-to-file; ln -s b link; echo a > link-to-file; ln -s a file-to-link; mkdir file-to-dir; echo a > file-to-dir/a; echo a > dir-to-file
echo b > 'with space'; echo n >> repeats; echo end >> long; printf '@@ -1 +1 @@\n--- a\n\xff\n' > patchlike
for name in $'new\nline' $'tab\t' 'quote" \' 'é x' $'\xff' ' ' 'end '; do echo a > "$name"; done`)
	file := filepath.Join(t.TempDir(), "patch")
	if err := os.WriteFile(file, diff(t, before, after), 0o600); err != nil {
		t.Fatal(err)
	}
	files.Shell(t, before, "git apply "+file)
	if got, want := files.Describe(t, before), files.Describe(t, after); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPatchLeavesOutWhatGitWould(t *testing.T) {
	before := files.Make(t, `git init -q .; mkdir build venv; echo '*' > venv/.gitignore; printf '*.log\nbuild/\n' > .gitignore
echo a | tee tracked.log build/tracked venv/a > touched; truncate -s 1M zeros; git add -f tracked.log build`)
	after := files.Make(t, "cp -a "+before+`/. .; rm -r venv; mkdir .agno .GIT; touch -t 200101010101 touched; head -c 1048576 /dev/zero > zeros
echo b | tee tracked.log other.log build/tracked build/other .agno/a .GIT/a .git/a`)
	var paths []string
	for line := range strings.Lines(string(diff(t, before, after))) {
		if strings.HasPrefix(line, "diff ") {
			paths = append(paths, strings.Fields(line)[3])
		}
	}
	if got := strings.Join(paths, " "); got != "b/build/tracked b/tracked.log" {
		t.Errorf("got %s", got)
	}
}
