package archive

import (
	"maps"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// agno is the directory of the session's own files, such as attachments.
const agno = ".agno"

// mergeInto stores the archive's directories, and joins them to what stays of the old workspace.
func (u *unpacker) mergeInto(workspace snapshot.Entry) (snapshot.Entry, error) {
	top := u.top
	for _, name := range slices.Backward(u.Path) {
		top.Name = name
		parent := u.impliedDir("")
		parent.children = map[string]*node{name: top}
		top = parent
	}
	if len(u.Path) == 0 {
		kept, err := u.old.Find(workspace.Ref, agno)
		if err != nil {
			return workspace, err
		}
		if kept != nil {
			if top.children[agno] != nil {
				u.skipped[ownAgno]++
			} else if top.children == nil {
				top.children = map[string]*node{}
			}
			top.children[agno] = &node{Entry: *kept}
		}
	}
	err := u.build(top, &workspace, nil)
	return top.Entry, err
}

// build gives a directory its Ref. old is what the workspace has at its path, or nil.
func (u *unpacker) build(n *node, old *snapshot.Entry, path []string) (err error) {
	if old != nil && old.Type == snapshot.TypeDir && n.implied {
		n.Mode = old.Mode
	}
	var entries []*snapshot.Entry
	var before map[string]*snapshot.Entry
	if u.Merge || len(path) < len(u.Path) {
		before = map[string]*snapshot.Entry{}
		err = u.old.Entries(old.Dir(), "", func(e snapshot.Entry) error {
			if n.children[e.Name] == nil {
				entries = append(entries, &e)
			} else {
				before[e.Name] = &e
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		child := n.children[name]
		replaced := before[name]
		below := append(slices.Clip(path), name)
		switch {
		case replaced == nil:
		case child.implied && replaced.Type != snapshot.TypeDir:
			return refuse("it has entries below %.200q, which in the workspace is a link or a file: name them by their real path", strings.Join(below, "/"))
		case child.Type != snapshot.TypeDir && replaced.Dir() != snapshot.EmptyDir:
			return refuse("%.200q is a directory in the workspace, and not in the archive: import without merge to replace it", strings.Join(below, "/"))
		}
		if child.Type == snapshot.TypeDir && child.Ref.Kind == snapshot.KindNone {
			if err := u.build(child, replaced, below); err != nil {
				return err
			}
		}
		entries = append(entries, &child.Entry)
	}
	slices.SortFunc(entries, func(a, b *snapshot.Entry) int { return strings.Compare(a.Name, b.Name) })
	n.children = nil
	n.Ref, err = snapshot.BuildDir(len(entries), func(i int) *snapshot.Entry { return entries[i] }, u.sink)
	return err
}
