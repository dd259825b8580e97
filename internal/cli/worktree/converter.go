package worktree

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// converter has the user's git make the patch of converted files. Its objects and
// indexes are in a directory of its own, so it adds none to the user's repository.
type converter struct {
	user, git *localGit
	work      string
	// entries has, for each side, what `git update-index --index-info` reads.
	entries [2]strings.Builder
}

func newConverter(user *localGit, work string) (*converter, error) {
	objects := filepath.Join(work, "objects")
	return &converter{user: user, git: user.with("GIT_OBJECT_DIRECTORY=" + objects), work: work}, os.Mkdir(objects, 0o700)
}

// add reports whether git stores either side in another form. Only then does the edit become a part of the converter's patch.
func (c *converter) add(edit Edit) (converted bool, err error) {
	var entries [2]string
	for i, side := range []*Side{edit.Before, edit.After} {
		if side == nil {
			continue
		}
		file := filepath.Join(c.work, "side")
		if err := fetchTo(file, side.Fetch); err != nil {
			return false, err
		}
		raw, err := c.git.rawID(file)
		if err != nil {
			return false, err
		}
		// Git leaves a file's line endings alone if it has them in the index.
		if indexed, _ := c.user.read("rev-parse", "--quiet", "--verify", ":0:./"+edit.Path); side == edit.Before && raw == indexed && c.hasOnlyLineEndings(edit.Path) {
			return false, nil
		}
		id, err := c.store(file, edit.Path)
		if err != nil {
			return false, err
		}
		converted = converted || id != raw
		mode := "100644"
		if side.Executable {
			mode = "100755"
		}
		entries[i] = fmt.Sprintf("%s %s\t%s\x00", mode, id, c.git.prefix+edit.Path)
	}
	if converted {
		c.entries[0].WriteString(entries[0])
		c.entries[1].WriteString(entries[1])
	}
	return converted, nil
}

func (c *converter) hasOnlyLineEndings(path string) bool {
	others, _ := c.user.attributes([]string{path}, "filter", "working-tree-encoding", "ident")
	return len(others) == 0
}

// store returns the blob that git makes of a file at path. Content that the repository stores already is in that form, and stays as it is.
func (c *converter) store(file, path string) (string, error) {
	filters, _ := c.user.attributes([]string{path}, "filter")
	if replacesContent(c.user.ctx, filepath.Join(c.user.dir, path), file, len(filters) > 0) {
		return c.git.read("hash-object", "-w", "--no-filters", "--", file)
	}
	return c.git.read("hash-object", "-w", "--path="+path, "--", file)
}

// write writes the patch of all that has been added.
func (c *converter) write(w io.Writer) error {
	if c.entries[0].Len()+c.entries[1].Len() == 0 {
		return nil
	}
	// At the top, paths count from there.
	top := c.git.with()
	top.dir = top.top
	var trees [2]string
	for i := range trees {
		g := top.with("GIT_INDEX_FILE=" + filepath.Join(c.work, fmt.Sprint("index", i)))
		fresh := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"}
		err := g.pipe(strings.NewReader(c.entries[i].String()), nil, append(fresh, "update-index", "-z", "--index-info")...)
		if err != nil {
			return err
		}
		trees[i], err = g.read(append(fresh, "write-tree")...)
		if err != nil {
			return err
		}
	}
	return top.with("GIT_INDEX_FILE="+filepath.Join(c.work, "index1")).pipe(nil, w, "diff-tree", "--patch", "--binary", "--full-index", "--no-renames", trees[0], trees[1])
}
