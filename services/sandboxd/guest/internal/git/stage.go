package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// stage adds all that is uncommitted, but for what the setup has left and nobody has touched since.
// The session's diff starts after the setup, so those files would be published without anyone having seen them.
func (g runner) stage() error {
	paths := []string{"."}
	left := g.leftBySetup()
	for _, path := range left {
		paths = append(paths, ":(exclude,literal)"+path)
	}
	if len(left) > 0 {
		g.warn("the setup has changed %d paths that git does not ignore, such as %s, and they are not committed: to push one, `git add` it first", len(left), left[0])
	}
	adding := g
	adding.stdin = strings.Join(paths, "\x00")
	if err := adding.run("add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return err
	}
	return g.checkNoNestedRepository()
}

// leftBySetup returns the paths that the setup has written or deleted, and that are still as it left them.
func (g runner) leftBySetup() (left []string) {
	list := filepath.Join(g.dir, ".git", gitrules.SetupList)
	ended, err := os.Stat(list)
	if err != nil {
		return nil
	}
	text, _ := os.ReadFile(list)
	listed := strings.Split(string(text), "\x00")
	slices.Sort(listed)
	uncommitted, _ := g.list("ls-files", "-z", "--others", "--modified", "--exclude-standard")
	for _, path := range uncommitted {
		_, isListed := slices.BinarySearch(listed, path)
		if isListed && !editTime(g.dir, path).After(ended.ModTime()) {
			left = append(left, path)
		}
	}
	return left
}

// checkNoNestedRepository refuses a directory with a repository of its own, of which git would commit only an id and no file.
func (g runner) checkNoNestedRepository() error {
	// Each entry is two fields: its modes and ids, and then its path.
	added, err := g.list("diff", "--cached", "--raw", "--no-renames", "--diff-filter=A", "--ignore-submodules=dirty", "-z")
	submodules, _ := g.list("config", "--file", ".gitmodules", "-z", "--get-regexp", `\.path$`)
	for entry := range slices.Chunk(added, 2) {
		path := entry[len(entry)-1]
		isDeclared := slices.ContainsFunc(submodules, func(setting string) bool { return strings.HasSuffix(setting, "\n"+path) })
		if strings.Contains(entry[0], " "+submoduleMode+" ") && !isDeclared {
			return fmt.Errorf("%s is a repository of its own, so its files would not be pushed: remove %[1]s/.git, make it a submodule, or ignore it", path)
		}
	}
	return err
}
