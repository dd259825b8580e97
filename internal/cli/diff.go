package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newDiff() *cobra.Command {
	c := &apiv1.Comparison{}
	var names, raw bool
	cmd := remoteCommand(&cobra.Command{
		Use:   "diff SESSION",
		Short: "Show what changed, as a patch for git apply",
		Long: `Show what changed since the last import, in one run, or between two checkpoints.
A run that has not completed means its savepoint, so --run also shows work in
progress. Ignored files, .agno and .git are left out. Written to a pipe or a file
from within your repository, the patch is in the form that git applies there.`,
		Example: "  turnstead diff first | git apply",
		Args:    argCount(1, 1),
	}, func(ctx context.Context, r *remote, args []string) error {
		if !names && !r.json {
			return r.writeContent(func(w io.Writer) error {
				if !raw && !isTerminal(r.out) {
					return r.diffForHere(ctx, w, args[0], c)
				}
				return r.Diff(ctx, &apiv1.DiffWorkspaceRequest{SessionId: args[0], Comparison: c}, w)
			})
		}
		var files []*apiv1.FileChange
		err := r.eachChange(ctx, args[0], c, func(change *apiv1.ListChangesResponse) {
			file := &apiv1.FileChange{Path: cmp.Or(change.GetAfter(), change.GetBefore()).GetPath(), Kind: apiv1.ChangeKind_CHANGE_KIND_MODIFIED}
			if change.GetBefore() == nil {
				file.Kind = apiv1.ChangeKind_CHANGE_KIND_ADDED
			} else if change.GetAfter() == nil {
				file.Kind = apiv1.ChangeKind_CHANGE_KIND_DELETED
			}
			files = append(files, file)
		})
		if err != nil {
			return err
		}
		return r.printChanges(files)
	})
	cmd.Flags().StringVar(&c.RunId, "run", "", "only what this run changed, or has changed so far")
	cmd.Flags().StringVar(&c.FromId, "from", "", "the checkpoint or run to start from (default the last import)")
	cmd.Flags().StringVar(&c.ToId, "to", "", "the checkpoint or run to end at (default the recovery point)")
	cmd.Flags().BoolVar(&names, "name-status", false, "list the changed paths instead")
	cmd.Flags().BoolVar(&raw, "raw", false, "compare the files' bytes, whatever the repository here would convert")
	return cmd
}

func (r *remote) eachChange(ctx context.Context, session string, c *apiv1.Comparison, visit func(*apiv1.ListChangesResponse)) error {
	stream, err := r.Workspaces.ListChanges(ctx, &apiv1.ListChangesRequest{SessionId: session, Comparison: c})
	if err != nil {
		return err
	}
	for {
		change, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		visit(change)
	}
}

func (r *remote) printChanges(files []*apiv1.FileChange) error {
	return printList(r, files, "CHANGE\tPATH", func(f *apiv1.FileChange) []any {
		return []any{strings.ToLower(strings.TrimPrefix(f.GetKind().String(), "CHANGE_KIND_")), f.GetPath()}
	})
}
