package archive

import (
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gitrules"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// agno is the directory of the session's own files, such as attachments.
const agno = ".agno"

var enclosingName = strings.TrimPrefix(gitrules.EnclosingFile, agno+"/")

// mergeInto stores the archive's directories, and joins them to what stays of the old workspace.
func (u *unpacker) mergeInto(workspace snapshot.Entry) (snapshot.Entry, error) {
	if len(u.Path) == 0 {
		if err := u.keepOwnAgno(workspace.Ref); err != nil {
			return workspace, err
		}
	}
	// along has what the workspace has at its top, and at each step of Path.
	along := []*snapshot.Entry{&workspace}
	for i, name := range u.Path {
		old, err := u.old.Find(along[i].Dir(), name)
		if err != nil {
			return workspace, err
		}
		if old.Leaf() != nil {
			return workspace, errBelowLeaf(u.Path[:i+1])
		}
		along = append(along, old)
	}

	if u.Merge {
		u.tree.setRef(topNode, along[len(u.Path)].Dir())
	}
	if err := u.build(topNode, slices.Clone(u.Path)); err != nil {
		return workspace, err
	}
	dir := u.tree.entry(topNode)
	for depth, old := range slices.Backward(along) {
		if depth < len(u.Path) {
			// The directory that was made last replaces its namesake in the one above it.
			below := dir
			below.Name = u.Path[depth]
			ref, err := u.join(old.Dir(), 1, func(int) snapshot.Entry { return below })
			if err != nil {
				return workspace, err
			}
			dir = snapshot.Entry{Type: snapshot.TypeDir, Mode: 0o755, MTime: u.Now, Ref: ref}
		}
		if old != nil {
			dir.Mode = old.Mode
		}
	}
	return dir, nil
}

// keepOwnAgno puts the workspace's .agno, if it has one, in the place of the archive's.
func (u *unpacker) keepOwnAgno(workspace snapshot.Ref) error {
	kept, err := u.old.Find(workspace, agno)
	if kept == nil {
		return err
	}
	id, found := u.tree.child(topNode, agno)
	if !found {
		id = u.tree.addImplied(topNode, agno)
	}
	var enclosing []snapshot.Entry
	others := found && !u.tree.isDir(id)
	for _, child := range u.tree.sortedChildren(id) {
		if e := u.tree.entry(child); e.Name == enclosingName && e.Type == snapshot.TypeFile {
			enclosing = append(enclosing, e)
		} else {
			others = true
		}
	}
	if others {
		u.skipped[ownAgno]++
	}
	if !u.Merge && kept.Type == snapshot.TypeDir {
		kept.Ref, err = u.withEnclosing(kept.Ref, enclosing)
		if err != nil {
			return err
		}
	}
	u.tree.describe(id, *kept)
	u.tree.change(id, func(n *node) { n.firstChild = topNode })
	return nil
}

// withEnclosing returns the session's .agno with the archive's record of an enclosing repository, or
// with none. That record describes the files that the archive replaces, so it must not outlast them.
func (u *unpacker) withEnclosing(own snapshot.Ref, enclosing []snapshot.Entry) (snapshot.Ref, error) {
	builder := snapshot.NewDirBuilder(u.sink)
	err := u.old.Entries(own, "", func(e snapshot.Entry) error {
		if e.Name == enclosingName {
			return nil
		}
		for len(enclosing) > 0 && enclosing[0].Name < e.Name {
			if err := builder.Add(&enclosing[0]); err != nil {
				return err
			}
			enclosing = enclosing[1:]
		}
		return builder.Add(&e)
	})
	if err == nil && len(enclosing) > 0 {
		err = builder.Add(&enclosing[0])
	}
	if err != nil {
		return snapshot.Ref{}, err
	}
	return builder.Finish()
}

func errBelowLeaf(path []string) error {
	return refuse("it has entries below %.200q, which in the workspace is a link or a file: name them by their real path", strings.Join(path, "/"))
}

// build replaces a directory's ref, which is what it is merged with, by what it then holds.
// It finishes all directories below before it begins this one's listing, so that
// only one is open at a time however deep the tree is.
func (u *unpacker) build(dir nodeID, path []string) error {
	n := u.tree.node(dir)
	old := n.ref
	if old.Kind == snapshot.KindNone {
		old = snapshot.EmptyDir
	} else if n.firstChild == topNode {
		// The archive adds nothing to what the workspace has here.
		return nil
	}
	err := u.old.Entries(old, "", func(e snapshot.Entry) error { return u.meet(dir, e, path) })
	if err != nil {
		return err
	}
	for id := n.firstChild; id != topNode; id = u.tree.node(id).nextSibling {
		if !u.tree.isDir(id) {
			continue
		}
		if err := u.build(id, append(path, u.tree.entry(id).Name)); err != nil {
			return err
		}
	}
	children := u.tree.sortedChildren(dir)
	ref, err := u.join(old, len(children), func(i int) snapshot.Entry { return u.tree.entry(children[i]) })
	u.tree.setRef(dir, ref)
	return err
}

// meet checks that the archive may replace an entry of the workspace, if it has one of
// that name. A directory gets the old one to be merged with.
func (u *unpacker) meet(dir nodeID, old snapshot.Entry, path []string) error {
	id, found := u.tree.child(dir, old.Name)
	if !found {
		return nil
	}
	switch n := u.tree.node(id); {
	case n.implied && old.Type != snapshot.TypeDir:
		return errBelowLeaf(append(path, old.Name))
	case n.entryType != snapshot.TypeDir && old.Dir() != snapshot.EmptyDir:
		return refuse("%.200q is a directory in the workspace, and not in the archive: import without merge to replace it", strings.Join(append(path, old.Name), "/"))
	case n.entryType == snapshot.TypeDir && old.Type == snapshot.TypeDir:
		u.tree.change(id, func(n *node) {
			n.ref = old.Ref
			if n.implied {
				n.mode = old.Mode
			}
		})
	}
	return nil
}

// join stores a directory of count entries, which are in order of name, and of those of old that they do not replace.
func (u *unpacker) join(old snapshot.Ref, count int, entry func(i int) snapshot.Entry) (snapshot.Ref, error) {
	builder := snapshot.NewDirBuilder(u.sink)
	next := 0
	err := u.old.Entries(old, "", func(kept snapshot.Entry) error {
		for next < count {
			e := entry(next)
			if e.Name > kept.Name {
				break
			}
			next++
			if err := builder.Add(&e); err != nil || e.Name == kept.Name {
				return err
			}
		}
		return builder.Add(&kept)
	})
	for ; next < count && err == nil; next++ {
		err = builder.Add(new(entry(next)))
	}
	if err != nil {
		return snapshot.Ref{}, err
	}
	return builder.Finish()
}
