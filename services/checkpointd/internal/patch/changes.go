// Package patch compares two workspaces as git would, and writes patches that `git apply` takes.
package patch

import (
	"bytes"
	"cmp"
	"hash"
	"io"
	"strings"

	"github.com/turnstead/turnstead/internal/gitrules"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// Dir is a directory of a checkpoint.
type Dir struct {
	Tree snapshot.Tree
	Ref  snapshot.Ref
}

// File is a file or a link of a checkpoint.
type File struct {
	*snapshot.Entry
	tree snapshot.Tree
}

// Change is a path whose content, type or executable bit differs. The side that lacks it is nil.
type Change struct {
	Path          string
	Before, After *File
}

// Changes visits what differs between two workspaces, leaving out .git, .agno and ignored files.
func Changes(memory *admission.Call, before, after Dir, visit func(Change) error) error {
	return ChangesAt(memory, before, after, "", visit)
}

// ChangesAt is Changes for one file, or for what is below one directory. It reads no other directory but those on the way.
func ChangesAt(memory *admission.Call, before, after Dir, only string, visit func(Change) error) error {
	if before.Ref == after.Ref {
		return nil
	}
	held := memory.NewHold()
	defer held.Release()
	rules, err := gitrules.New(nil, after.GitFiles(held), before.GitFiles(held))
	if err != nil {
		return err
	}
	return compare(memory, "", only, before, after, rules, visit)
}

func compare(memory *admission.Call, prefix, only string, before, after Dir, rules *gitrules.Rules, visit func(Change) error) error {
	held := memory.NewHold()
	defer held.Release()
	if err := held.Add(int64(len(prefix))); err != nil {
		return err
	}
	return snapshot.Compare(held.Listings(before.Tree), before.Ref, held.Listings(after.Tree), after.Ref, func(a, b *snapshot.Entry) error {
		name := cmp.Or(a, b).Name
		change := Change{prefix + name, before.file(a), after.file(b)}
		isWanted := only == "" || strings.HasPrefix(change.Path+"/", only+"/")
		isOnTheWay := strings.HasPrefix(only, change.Path+"/")
		if !isWanted && !isOnTheWay || change.Path == ".agno" || gitrules.IsGitDir(name) {
			return nil
		}
		descend := func() error {
			if a.Dir() == b.Dir() || rules.Ignores(name, true) {
				return nil
			}
			before, after := Dir{before.Tree, a.Dir()}, Dir{after.Tree, b.Dir()}
			held := memory.NewHold()
			defer held.Release()
			rules, err := rules.Enter(name, after.GitFiles(held), before.GitFiles(held))
			if err != nil {
				return err
			}
			return compare(memory, change.Path+"/", only, before, after, rules, visit)
		}
		report := func() error {
			if !isWanted || (change.Before == nil && change.After == nil) || rules.Ignores(name, false) {
				return nil
			}
			if same, err := change.isUnchanged(); same || err != nil {
				return err
			}
			return visit(change)
		}
		// Where a file and a directory trade places, the one that goes comes first.
		if change.Before == nil {
			if err := descend(); err != nil {
				return err
			}
			return report()
		}
		if err := report(); err != nil {
			return err
		}
		return descend()
	})
}

// isUnchanged reports whether git would see the two sides as equal.
func (c Change) isUnchanged() (bool, error) {
	a, b := c.Before, c.After
	switch {
	case a == nil || b == nil || a.gitMode() != b.gitMode() || a.Size != b.Size || a.Target != b.Target:
		return false, nil
	case a.Ref == b.Ref:
		return true, nil
	}
	// The same bytes can be cut in different ways, such as with and without holes.
	ids, err := c.blobIDs()
	return ids[0] == ids[1], err
}

func (d Dir) file(e *snapshot.Entry) *File {
	if e.Leaf() == nil {
		return nil
	}
	return &File{e, d.Tree}
}

// GitFiles reads the files from which the directory's rules are made. It adds
// the memory of those rules to held, which must last as long as they do.
func (d Dir) GitFiles(held *admission.Hold) gitrules.Files {
	// An index is garbage once it is parsed, so one file's text takes the place of the one before.
	var textBytes int64
	return func(path string, limit int64) ([]byte, error) {
		file, err := d.find(path, limit)
		if file == nil {
			return nil, err
		}
		if err := held.Add(file.Size - textBytes); err != nil {
			return nil, err
		}
		textBytes = file.Size
		text, err := file.bytes()
		if err == nil {
			err = held.Add(gitrules.Memory(path, text))
		}
		if err != nil {
			return nil, err
		}
		return text, nil
	}
}

// find returns nil for a file that is missing or over the limit.
func (d Dir) find(path string, limit int64) (_ *File, err error) {
	e := &snapshot.Entry{Type: snapshot.TypeDir, Ref: d.Ref}
	for name := range strings.SplitSeq(path, "/") {
		e, err = d.Tree.Find(e.Dir(), name)
		if e == nil {
			return nil, err
		}
	}
	if e.Type != snapshot.TypeFile || e.Size > limit {
		return nil, nil
	}
	return d.file(e), nil
}

// length is that of a file's content or a link's target. Here and below, a nil File is empty.
func (f *File) length() int64 {
	if f == nil {
		return 0
	}
	return f.Size + int64(len(f.Target))
}

func (f *File) writeTo(w io.Writer) error {
	switch {
	case f == nil:
		return nil
	case f.Type == snapshot.TypeSymlink:
		_, err := io.WriteString(w, f.Target)
		return err
	}
	return f.tree.Copy(w, f.Entry, 0, f.Size)
}

func (f *File) bytes() ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, f.length()))
	err := f.writeTo(content)
	return content.Bytes(), err
}

// Sum adds the file's content to h, and returns the result.
func (f *File) Sum(h hash.Hash) ([]byte, error) {
	err := f.writeTo(h)
	return h.Sum(nil), err
}

func (f *File) gitMode() string {
	switch {
	case f.Type == snapshot.TypeSymlink:
		return "120000"
	case f.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}
