package worktree

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/gitrules"
)

// Version is what a path holds. The zero Version is nothing.
type Version struct {
	// SHA256 is set for a file, in hex, and Target for a link.
	SHA256, Target string
	Executable     bool
}

// notAFile stands for a local directory or special file, which no Change has.
var notAFile = Version{SHA256: "other"}

// Change says what a path should come to hold.
type Change struct {
	Path        string
	Base, After Version
	// Known are the path's further versions in the session, which an earlier pull may have written.
	Known []Version
	// Fetch writes the content of After, if that is a file.
	Fetch func(io.Writer) error
}

func (c *Change) knows(v Version) bool { return v == c.Base || slices.Contains(c.Known, v) }

// ConflictError lists the paths whose local edits a pull would lose.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return fmt.Sprintf("%d paths have local edits that would be lost", len(e.Paths))
}

// PullOptions adjust Pull.
type PullOptions struct {
	// Force overwrites local edits. It never removes a directory that holds other files.
	Force bool
	// DryRun only says what would be done.
	DryRun bool
	// Spared, if set, is told of each file that keeps its content, since the session has only a stand-in for it. Even Force spares those.
	Spared func(path string)
}

type puller struct {
	PullOptions
	root *os.Root
	// removed has the paths that the pull will remove. folded has their changes, by the path in lower case.
	removed map[string]bool
	folded  map[string]*Change
}

// Pull writes changes into a directory, and returns those that it had to make.
// It changes nothing until all are checked and fetched. It follows no link, and
// writes nothing inside .git, whatever the changes say.
func Pull(ctx context.Context, dir string, changes []*Change, options PullOptions) ([]*Change, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(strings.Split(dir, "/"), gitrules.IsGitDir) {
		return nil, fmt.Errorf("%s is inside .git: name the work tree", dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	p := &puller{PullOptions: options, root: root}
	due, err := p.plan(changes)
	if err != nil || len(due) == 0 || p.DryRun {
		return due, err
	}

	stage := ".turnstead-pull-" + rand.Text()
	if err := root.Mkdir(stage, 0o700); err != nil {
		return nil, err
	}
	defer func() { _ = root.RemoveAll(stage) }()
	staged := map[*Change]string{}
	for i, c := range due {
		staged[c] = path.Join(stage, strconv.Itoa(i))
		if err := p.fetch(c, staged[c]); err != nil {
			return nil, fmt.Errorf("fetch %q: %w", c.Path, err)
		}
	}
	due, err = p.withoutStandIns(ctx, due, staged)
	if err != nil {
		return nil, err
	}
	// The user may have saved a file while that went on.
	if _, err := p.plan(due); err != nil {
		return nil, err
	}
	for _, c := range due {
		if c.After == (Version{}) {
			if err := p.remove(c.Path); err != nil {
				return nil, err
			}
		}
	}
	for _, c := range due {
		if c.After != (Version{}) {
			if err := p.place(staged[c], c.Path); err != nil {
				return nil, err
			}
		}
	}
	return due, nil
}

// plan returns the changes that are still to make, or a ConflictError.
func (p *puller) plan(changes []*Change) (due []*Change, err error) {
	p.removed = map[string]bool{}
	p.folded = map[string]*Change{}
	var conflicts []string
	// Removals come first, since they make room for the rest.
	for _, removals := range []bool{true, false} {
		for _, c := range changes {
			if removals != (c.After == Version{}) {
				continue
			}
			if slices.ContainsFunc(strings.Split(c.Path, "/"), func(name string) bool {
				return name == "" || name == "." || name == ".." || gitrules.IsGitDir(name)
			}) {
				return nil, fmt.Errorf("the server sent the path %q, which is not safe to write, so nothing was written", c.Path)
			}
			local, blocked, err := p.local(c.Path)
			switch {
			case err != nil:
				return nil, err
			case local == c.After, removals && local == notAFile:
				// The path is as it should be, or the file to remove is gone already.
			case c.After == c.Base && (blocked || !c.knows(local)):
				// The session has no change here, so the user's stands.
			case blocked, !c.knows(local) && !p.Force:
				conflicts = append(conflicts, c.Path)
			default:
				due = append(due, c)
				if removals {
					p.removed[c.Path] = true
					p.folded[strings.ToLower(c.Path)] = c
				}
			}
		}
	}
	if conflicts != nil {
		return nil, &ConflictError{conflicts}
	}
	return due, nil
}

// local returns what a path holds once the removals are done. It is blocked if
// a link or a file stands where it needs a directory, or the other way round.
func (p *puller) local(name string) (v Version, blocked bool, err error) {
	var info fs.FileInfo
	for prefix := range prefixes(name) {
		info, err = p.root.Lstat(prefix)
		if isMissing(err) || p.willBeRemoved(prefix, info) {
			return v, false, nil
		} else if err != nil {
			return v, false, err
		}
		if prefix != name && !info.IsDir() {
			return v, true, nil
		}
	}
	switch {
	case info.IsDir():
		err := fs.WalkDir(p.root.FS(), name, func(inside string, entry fs.DirEntry, err error) error {
			blocked = blocked || (err == nil && !entry.IsDir() && !p.removed[inside]) || gitrules.IsGitDir(path.Base(inside))
			return err
		})
		if blocked {
			v = notAFile
		}
		return v, blocked, err
	case info.Mode()&fs.ModeSymlink != 0:
		v.Target, err = p.root.Readlink(name)
		return v, false, err
	case !info.Mode().IsRegular():
		return notAFile, false, nil
	}
	file, err := p.root.Open(name)
	if err != nil {
		return v, false, err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return Version{SHA256: hex.EncodeToString(hash.Sum(nil)), Executable: info.Mode()&0o100 != 0}, false, err
}

// willBeRemoved reports whether a removal takes this entry, perhaps under a name in another letter case.
func (p *puller) willBeRemoved(name string, info fs.FileInfo) bool {
	removal := p.folded[strings.ToLower(name)]
	if removal == nil || p.removed[name] {
		return p.removed[name]
	}
	twin, err := p.root.Lstat(removal.Path)
	return err == nil && os.SameFile(info, twin)
}

// prefixes yields a, a/b and a/b/c for a/b/c.
func prefixes(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for i := range len(name) + 1 {
			if (i == len(name) || name[i] == '/') && !yield(name[:i]) {
				return
			}
		}
	}
}

func (p *puller) fetch(c *Change, staged string) error {
	switch {
	case c.After.Target != "":
		return p.root.Symlink(c.After.Target, staged)
	case c.After.SHA256 == "":
		return nil
	}
	mode := fs.FileMode(0o666)
	if c.After.Executable {
		mode = 0o777
	}
	file, err := p.root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	// A file keeps who may read and write it.
	if old, statErr := p.root.Lstat(c.Path); statErr == nil && old.Mode().IsRegular() {
		kept := old.Mode().Perm() & 0o666
		if c.After.Executable {
			// Its owner, and whoever may read it, may run it.
			kept |= 0o100 | (kept&0o444)>>2
		}
		err = file.Chmod(kept)
	}
	hash := sha256.New()
	if err := errors.Join(err, c.Fetch(io.MultiWriter(file, hash)), file.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != c.After.SHA256 {
		return errors.New("what came does not match its hash: try again")
	}
	return nil
}

// remove also takes the directories that it leaves empty, as git does.
func (p *puller) remove(name string) error {
	if err := p.root.Remove(name); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if p.root.Remove(dir) != nil {
			break
		}
	}
	return nil
}

// place looks at each parent again: where case is ignored, a link that was just written may be one.
func (p *puller) place(staged, name string) error {
	for prefix := range prefixes(name) {
		info, err := p.root.Lstat(prefix)
		switch last := prefix == name; {
		case isMissing(err) && last:
			err = nil
		case isMissing(err):
			err = p.root.Mkdir(prefix, 0o777)
		case err != nil:
		case !last && !info.IsDir():
			err = fmt.Errorf("%q is not a directory, so %q cannot be written", prefix, name)
		case last && info.IsDir():
			err = p.removeEmpty(name)
		}
		if err != nil {
			return err
		}
	}
	return p.root.Rename(staged, name)
}

// removeEmpty removes a directory that holds only directories.
func (p *puller) removeEmpty(dir string) error {
	entries, err := fs.ReadDir(p.root.FS(), dir)
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, p.removeEmpty(path.Join(dir, entry.Name())))
		}
	}
	return errors.Join(err, p.root.Remove(dir))
}
