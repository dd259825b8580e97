package repository

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gitrules"
	"github.com/turnstead/turnstead/internal/snapshot"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/patch"
)

// A run lists at most so many changed files, with so many bytes of paths.
const (
	maxChangedFiles = 1000
	maxChangedBytes = 256 << 10
)

// changedFiles compares a finished upload with its parent. The list is not worth
// failing a run for, so one that cannot be completed is only marked as truncated.
func (r *Repository) changedFiles(ctx context.Context, req PutRequest, reliesOn snapshot.Hash, u *upload, stored Stored) *apiv1.FileChanges {
	list := &changeList{memory: req.Memory, tree: r.tree(ctx, nil, u.added, u.base)}
	err := func() error {
		before := snapshot.EmptyDir
		parentRoot, err := r.parentWithin(ctx, req, reliesOn, u.base)
		switch {
		case err != nil:
			return err
		case !parentRoot.IsZero():
			parent, err := list.tree.Root(parentRoot)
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
		if before == stored.workspace {
			return nil
		}
		held := req.Memory.NewHold()
		defer held.Release()
		rules, err := gitrules.New(nil, list.versions(held, before, stored.workspace)...)
		if err != nil {
			return err
		}
		return list.add("", before, stored.workspace, rules)
	}()
	if err != nil {
		r.log.Warn("cannot list all the files that a run changed", "error", err)
	}
	changes := list.finish()
	changes.Truncated = changes.Truncated || err != nil
	return changes
}

// parentWithin returns the root of a Put's parent, or zero unless base has all its packs. That of a savepoint usually has.
func (r *Repository) parentWithin(ctx context.Context, req PutRequest, reliesOn snapshot.Hash, base *objectIndex) (snapshot.Hash, error) {
	switch {
	case reliesOn.IsZero() || req.Parent == nil:
		return snapshot.Hash{}, nil
	case req.Base == nil:
		return reliesOn, nil
	}
	parent := &source{repository: r, id: *req.Parent}
	if err := parent.lookUp(ctx); err != nil || !contains(idsOf(base.packs), parent.row.PackIds) {
		return snapshot.Hash{}, err
	}
	return parent.root, nil
}

// rank orders changes by how much they matter to a reader, so that build output cannot crowd out an edit.
type rank int

const (
	tracked rank = iota
	untracked
	ignored
	rankCount
)

// rankOf ranks a file, or a directory by the best that it can hold. Nil rules ignore everything.
func rankOf(rules *gitrules.Rules, name string, isDir bool) rank {
	switch {
	case rules == nil || rules.Ignores(name, isDir):
		return ignored
	case rules.Tracks(name):
		return tracked
	}
	return untracked
}

type changeList struct {
	memory        *admission.Call
	oldTree, tree snapshot.Tree
	ranks         [rankCount]boundedChanges
}

// boundedChanges has no more changes than a run may list.
type boundedChanges struct {
	files []*apiv1.FileChange
	bytes int
	// overflowed is set once a change has not fitted.
	overflowed bool
}

func (b *boundedChanges) add(change *apiv1.FileChange) {
	b.bytes += len(change.GetPath())
	b.overflowed = len(b.files) == maxChangedFiles || b.bytes > maxChangedBytes
	if !b.overflowed {
		b.files = append(b.files, change)
	}
}

// hasRoom reports whether a further change of this rank could still be listed.
func (l *changeList) hasRoom(r rank) bool {
	return !slices.ContainsFunc(l.ranks[:r+1], func(b boundedChanges) bool { return b.overflowed })
}

// versions gives git's files of a directory, as it is and as it was. They decide
// only the order of the list, so one that cannot be read, or has no room, counts as missing.
func (l *changeList) versions(held *admission.Hold, oldDir, newDir snapshot.Ref) (versions []gitrules.Files) {
	for _, dir := range []patch.Dir{{Tree: l.tree, Ref: newDir}, {Tree: l.oldTree, Ref: oldDir}} {
		versions = append(versions, func(name string, limit int64) ([]byte, error) {
			content, _ := dir.GitFiles(held)(name, limit)
			return content, nil
		})
	}
	return versions
}

func (l *changeList) add(prefix string, oldDir, newDir snapshot.Ref, rules *gitrules.Rules) error {
	held := l.memory.NewHold()
	defer held.Release()
	if err := held.Add(int64(len(prefix))); err != nil {
		return err
	}
	return snapshot.Compare(held.Listings(l.oldTree), oldDir, held.Listings(l.tree), newDir, func(before, after *snapshot.Entry) (err error) {
		name := cmp.Or(before, after).Name
		path := prefix + name
		if path == ".agno" || name == ".git" {
			return nil
		}
		if kind := changeKind(before.Leaf(), after.Leaf()); kind != apiv1.ChangeKind_CHANGE_KIND_UNSPECIFIED {
			l.ranks[rankOf(rules, name, false)].add(&apiv1.FileChange{Path: strings.ToValidUTF8(path, "\uFFFD"), Kind: kind})
		}
		if before.Dir() == after.Dir() {
			return nil
		}
		best := rankOf(rules, name, true)
		// A directory that was there before may hold a repository of its own, with edits to what that tracks.
		if best == untracked && before.Dir() != snapshot.EmptyDir {
			best = tracked
		}
		if !l.hasRoom(best) {
			return nil
		}
		var inner *gitrules.Rules
		innerHeld := l.memory.NewHold()
		defer innerHeld.Release()
		if best != ignored {
			inner, err = rules.Enter(name, l.versions(innerHeld, before.Dir(), after.Dir())...)
		}
		if err != nil {
			return err
		}
		return l.add(path+"/", before.Dir(), after.Dir(), inner)
	})
}

// finish joins the ranks, each in the order of its paths, for as far as they fit.
func (l *changeList) finish() *apiv1.FileChanges {
	var all boundedChanges
	for _, ranked := range l.ranks {
		slices.SortFunc(ranked.files, func(a, b *apiv1.FileChange) int { return strings.Compare(a.GetPath(), b.GetPath()) })
		for _, change := range ranked.files {
			all.add(change)
		}
	}
	return &apiv1.FileChanges{Files: all.files, Truncated: all.overflowed || !l.hasRoom(ignored)}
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
