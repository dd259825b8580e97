package repository

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/snapshot"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// A run lists at most so many changed files, with so many bytes of paths.
const (
	maxChangedFiles = 1000
	maxChangedBytes = 256 << 10
)

var errEnoughChanges = errors.New("the list of changes is full")

// changedFiles compares a finished upload with its parent. The list is not worth
// failing a run for, so one that cannot be completed is only marked as truncated.
func (r *Repository) changedFiles(ctx context.Context, req PutRequest, reliesOn snapshot.Hash, u *upload, stored Stored) *apiv1.FileChanges {
	list := &changeList{tree: r.tree(ctx, nil, u.added, u.base), changes: &apiv1.FileChanges{}}
	err := func() error {
		before := snapshot.EmptyDir
		switch {
		case !reliesOn.IsZero() && req.Base == nil:
			parent, err := list.tree.Root(reliesOn)
			if err != nil {
				return err
			}
			list.oldTree = list.tree
			before = parent.Workspace.Ref
		case req.Parent != nil:
			parent, err := r.Open(ctx, *req.Parent)
			if err != nil {
				return err
			}
			list.oldTree = parent.Tree
			before = parent.Root.Workspace.Ref
		}
		return list.add("", before, stored.workspace)
	}()
	if err != nil && !errors.Is(err, errEnoughChanges) {
		r.log.Warn("cannot list all the files that a run changed", "error", err)
	}
	list.changes.Truncated = err != nil
	slices.SortFunc(list.changes.Files, func(a, b *apiv1.FileChange) int { return strings.Compare(a.GetPath(), b.GetPath()) })
	return list.changes
}

type changeList struct {
	oldTree, tree snapshot.Tree
	changes       *apiv1.FileChanges
	bytes         int
}

func (l *changeList) add(prefix string, oldDir, newDir snapshot.Ref) error {
	return snapshot.Compare(l.oldTree, oldDir, l.tree, newDir, func(before, after *snapshot.Entry) error {
		path := prefix + cmp.Or(before, after).Name
		if path == ".agno" || path[len(prefix):] == ".git" {
			return nil
		}
		if kind := changeKind(before.Leaf(), after.Leaf()); kind != apiv1.ChangeKind_CHANGE_KIND_UNSPECIFIED {
			l.bytes += len(path)
			if len(l.changes.Files) == maxChangedFiles || l.bytes > maxChangedBytes {
				return errEnoughChanges
			}
			l.changes.Files = append(l.changes.Files, &apiv1.FileChange{Path: strings.ToValidUTF8(path, "\uFFFD"), Kind: kind})
		}
		if before.Dir() == after.Dir() {
			return nil
		}
		return l.add(path+"/", before.Dir(), after.Dir())
	})
}

// changeKind does not count a new time, or a new name for the same file, as a change.
func changeKind(a, b *snapshot.Entry) apiv1.ChangeKind {
	switch {
	case a == nil && b != nil:
		return apiv1.ChangeKind_CHANGE_KIND_ADDED
	case a != nil && b == nil:
		return apiv1.ChangeKind_CHANGE_KIND_DELETED
	case a != nil && (a.Ref != b.Ref || a.Size != b.Size || a.Target != b.Target || (a.Type == snapshot.TypeFile && a.Mode != b.Mode)):
		return apiv1.ChangeKind_CHANGE_KIND_MODIFIED
	}
	return apiv1.ChangeKind_CHANGE_KIND_UNSPECIFIED
}
