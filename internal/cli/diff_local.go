package cli

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/turnstead/turnstead/internal/cli/worktree"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gitrules"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// diffForHere writes a patch that `git apply` takes in the current directory. If that
// is in no work tree, or neither is nor holds the directory that was pushed, the patch is the server's own.
func (r *remote) diffForHere(ctx context.Context, w io.Writer, session string, c *apiv1.Comparison) error {
	raw := func(w io.Writer) error {
		return r.Diff(ctx, &apiv1.DiffWorkspaceRequest{SessionId: session, Comparison: c}, w)
	}
	applier := worktree.NewApplier(ctx, ".")
	if applier == nil {
		return raw(w)
	}
	var edits []worktree.Edit
	var last *apiv1.ListChangesResponse
	err := r.eachChange(ctx, session, c, func(change *apiv1.ListChangesResponse) {
		last = change
		if change.GetBefore().GetType() != apiv1.FileType_FILE_TYPE_SYMLINK && change.GetAfter().GetType() != apiv1.FileType_FILE_TYPE_SYMLINK {
			edits = append(edits, worktree.Edit{
				Path:   filePath(cmp.Or(change.GetAfter(), change.GetBefore())),
				Before: r.sideOf(ctx, session, change.GetFromId(), change.GetBefore()),
				After:  r.sideOf(ctx, session, change.GetToId(), change.GetAfter()),
			})
		}
	})
	if err != nil || last == nil {
		return err
	}
	// An older server does not name the two sides.
	if last.GetToId() == "" {
		return raw(w)
	}
	// A run's savepoint could be replaced between two calls.
	c = &apiv1.Comparison{FromId: last.GetFromId(), FromEmpty: last.GetFromId() == "", ToId: last.GetToId()}
	prefix, err := r.pushedFrom(ctx, session, last.GetToId())
	if err != nil {
		return err
	}
	// From a directory above the one that was pushed, `git apply` takes the same patch as there.
	if below, err := filepath.Rel(applier.Prefix(), prefix); err == nil && below != "." && filepath.IsLocal(below) {
		applier = cmp.Or(worktree.NewApplier(ctx, below), applier)
	}
	if prefix != applier.Prefix() {
		printf(r.err, "%s\n", printable(whereToApply(prefix)))
		return raw(w)
	}
	return applier.Rewrite(w, raw, edits)
}

// whereToApply is for a patch that `git apply` would pass over here, or put in the wrong place.
func whereToApply(prefix string) string {
	if prefix == "" {
		return "! within a repository, `git apply` takes this patch's paths from its top: pipe it there, or use `turnstead pull`"
	}
	return "! the session was pushed from " + prefix + " of its repository: pipe the patch to `git apply` there, or use `turnstead pull`"
}

func (r *remote) sideOf(ctx context.Context, session, checkpoint string, file *apiv1.File) *worktree.Side {
	if file == nil {
		return nil
	}
	return &worktree.Side{Executable: versionOf(file).Executable, Fetch: func(w io.Writer) error {
		return r.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: session, CheckpointId: checkpoint, RawPath: []byte(filePath(file))}, w)
	}}
}

// pushedFrom returns the directory of a repository that a workspace was pushed from, or "" if it was not such a one.
func (r *remote) pushedFrom(ctx context.Context, session, checkpoint string) (string, error) {
	var text bytes.Buffer
	err := r.ReadFile(ctx, &apiv1.ReadFileRequest{
		SessionId: session, CheckpointId: checkpoint, Path: gitrules.EnclosingFile, Length: new(int64(gitrules.MaxEnclosingBytes)),
	}, &text)
	if _, refused := failure.From(err); refused {
		return "", nil
	}
	enclosing, _ := gitrules.DecodeEnclosing(text.Bytes())
	return enclosing.Prefix, err
}
