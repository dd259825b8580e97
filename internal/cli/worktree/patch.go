package worktree

// The server's patch compares the bytes of two workspaces. `git apply` works on files as
// git stores them, after their filter, encoding and line endings are converted, and it
// takes each path from the top of the repository. Only the user's git knows all that.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// Side is one version of a changed file.
type Side struct {
	Executable bool
	Fetch      func(io.Writer) error
}

// Edit is a path that is a regular file, or nothing, on each side of a patch.
type Edit struct {
	Path          string
	Before, After *Side
}

// Applier rewrites patches for `git apply` in one directory of a work tree.
type Applier struct{ git *localGit }

// NewApplier returns nil if dir is in no work tree, or the user has no git.
func NewApplier(ctx context.Context, dir string) *Applier {
	if g := askGit(ctx, dir); g != nil {
		return &Applier{g}
	}
	return nil
}

// Prefix leads from the top of the work tree to the directory. It has no slash at either end.
func (a *Applier) Prefix() string { return strings.TrimSuffix(a.git.prefix, "/") }

// Rewrite takes a patch of the directory's files from fetch, and writes it as git would have made it there.
func (a *Applier) Rewrite(w io.Writer, fetch func(io.Writer) error, edits []Edit) error {
	work, err := os.MkdirTemp("", "turnstead-diff-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	patch := filepath.Join(work, "patch")
	if err := fetchTo(patch, fetch); err != nil {
		return err
	}
	candidates, err := a.mayBeConverted(patch, edits)
	if err != nil {
		return err
	}
	c, err := newConverter(a.git, work)
	if err != nil {
		return err
	}
	converted := map[string]bool{}
	for _, edit := range candidates {
		converted[edit.Path], err = c.add(edit)
		if err != nil {
			return fmt.Errorf("convert %q: %w; --raw writes the patch without that", edit.Path, err)
		}
	}
	out := bufio.NewWriter(w)
	err = eachLine(patch, func(path string, line []byte, inHeader bool) {
		if inHeader {
			line = withPrefix(line, path, a.git.prefix)
		}
		if !converted[path] {
			_, _ = out.Write(line)
		}
	})
	return errors.Join(err, c.write(out), out.Flush())
}

func fetchTo(path string, fetch func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(fetch(file), file.Close())
}

// mayBeConverted returns the edits that git may store in another form. It returns none if the patch is not of this directory's files.
func (a *Applier) mayBeConverted(patch string, edits []Edit) ([]Edit, error) {
	var paths []string
	for _, edit := range edits {
		paths = append(paths, edit.Path)
	}
	isMissing := func(edit Edit) bool {
		_, err := os.Lstat(filepath.Join(a.git.dir, edit.Path))
		return edit.Before == nil || err != nil
	}
	changesFiles := slices.ContainsFunc(edits, func(edit Edit) bool { return edit.Before != nil })
	if len(edits) == 0 || changesFiles && !slices.ContainsFunc(edits, func(edit Edit) bool { return !isMissing(edit) }) {
		return nil, nil
	}
	rewritten, err := a.git.attributes(paths, "filter", "working-tree-encoding", "ident")
	if err != nil {
		return nil, err
	}
	// Line endings matter only where the patch has a CR, or does not show the lines.
	mayHaveCR := map[string]bool{}
	err = eachLine(patch, func(path string, line []byte, _ bool) {
		if bytes.IndexByte(line, '\r') >= 0 || string(line) == binaryMarker || bytes.HasPrefix(line, []byte("old mode ")) {
			mayHaveCR[path] = true
		}
	})
	return slices.DeleteFunc(slices.Clone(edits), func(edit Edit) bool { return rewritten[edit.Path] == nil && !mayHaveCR[edit.Path] }), err
}

const (
	sectionMarker = "diff --git "
	binaryMarker  = "GIT binary patch\n"
)

// eachLine visits a patch's lines, with the path that each belongs to. No line of a hunk can start like a section, since each has a sign first.
func eachLine(patch string, visit func(path string, line []byte, inHeader bool)) error {
	file, err := os.Open(patch)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReader(file)
	var path string
	var inHeader bool
	for {
		line, err := lines.ReadBytes('\n')
		if names, starts := bytes.CutPrefix(line, []byte(sectionMarker)); starts {
			path = pathOf(strings.TrimSuffix(string(names), "\n"))
			inHeader = true
		}
		inHeader = inHeader && !bytes.HasPrefix(line, []byte("@@ ")) && string(line) != binaryMarker
		visit(path, line, inHeader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// pathOf reads "a/PATH b/PATH", either name of which may be in C's notation. The server renames nothing, so both are as long.
func pathOf(names string) string {
	name := names[:len(names)/2]
	if unquoted, err := strconv.Unquote(name); err == nil && strings.HasPrefix(name, `"`) {
		name = unquoted
	}
	return strings.TrimPrefix(name, "a/")
}

// withPrefix returns a line of a section's header with the prefix before each name in it.
func withPrefix(line []byte, path, prefix string) []byte {
	before, after := gitrules.Quote("a/"+prefix+path), gitrules.Quote("b/"+prefix+path)
	switch text := string(line); {
	case prefix == "" || strings.HasSuffix(text, " /dev/null\n"):
		return line
	case strings.HasPrefix(text, sectionMarker):
		return []byte(sectionMarker + before + " " + after + "\n")
	case strings.HasPrefix(text, "--- "):
		return []byte("--- " + gitrules.WithTab(before) + "\n")
	case strings.HasPrefix(text, "+++ "):
		return []byte("+++ " + gitrules.WithTab(after) + "\n")
	}
	return line
}
