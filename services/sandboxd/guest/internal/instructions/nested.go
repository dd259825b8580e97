package instructions

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// skipped directories hold other people's files, whether or not git ignores them.
var skipped = []string{".git", ".agno", ".agents", ".claude", ".codex", "node_modules"}

// nestedFiles returns the instructions of the subdirectories that git does not ignore, those nearest to the top first.
func nestedFiles(root *os.Root, find Finder) (sources []source) {
	ignored := ignoredDirs{root: root, rules: map[string]*gitrules.Rules{}}
	for _, name := range find(fileNames, skipped) {
		dir := path.Dir(name)
		if dir != "." && ignored.rulesOf(dir) != nil && !isOverridden(root, name) {
			sources = append(sources, source{name: name, scope: "work under " + path.Join(root.Name(), dir)})
		}
	}
	slices.SortStableFunc(sources, func(a, b source) int {
		return cmp.Compare(strings.Count(a.name, "/"), strings.Count(b.name, "/"))
	})
	return sources
}

// ignoredDirs goes by the .gitignore files alone. Git's index could be large, and would seldom change the answer.
type ignoredDirs struct {
	root  *os.Root
	rules map[string]*gitrules.Rules
}

// rulesOf returns nil for a directory that is ignored.
func (d ignoredDirs) rulesOf(dir string) *gitrules.Rules {
	if rules, known := d.rules[dir]; known {
		return rules
	}
	files := func(name string, _ int64) ([]byte, error) {
		if name != ".gitignore" {
			return nil, nil
		}
		return []byte(ReadText(d.root, path.Join(dir, name))), nil
	}
	// Only files could fail, so the errors are nil.
	var rules *gitrules.Rules
	if dir == "." {
		rules, _ = gitrules.New(nil, files)
	} else if parent := d.rulesOf(path.Dir(dir)); parent != nil && !parent.Ignores(path.Base(dir), true) {
		rules, _ = parent.Enter(path.Base(dir), files)
	}
	d.rules[dir] = rules
	return rules
}
