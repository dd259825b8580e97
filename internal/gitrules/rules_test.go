package gitrules

import (
	"testing"

	"github.com/turnstead/turnstead/test/files"
)

// The worktree package compares these rules with git's own.
func FuzzRules(f *testing.F) {
	for _, form := range []string{"--index-version 2", "--index-version 4", "--split-index"} {
		index := files.Shell(f, f.TempDir(), "git init -q .; mkdir d; touch d/a d/b; git add .; git update-index "+form+"; cat .git/index")
		f.Add([]byte(index), []byte("*.log\n!/a/**/[!b]\\ \nd/\n"), "a")
	}
	f.Fuzz(func(t *testing.T, index, patterns []byte, name string) {
		rules, _ := New(nil, func(name string, _ int64) ([]byte, error) {
			return map[string][]byte{".git/index": index, ".gitignore": patterns}[name], nil
		})
		ignored := rules.Ignores("d", true)
		inner, _ := rules.Enter("d")
		if ignored && !inner.Ignores(name, false) {
			t.Errorf("%q is not ignored, though its directory is", name)
		}
	})
}
