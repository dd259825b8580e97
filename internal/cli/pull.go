package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/cli/worktree"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newPull() *cobra.Command {
	var options worktree.PullOptions
	var at, from string
	cmd := remoteCommand(&cobra.Command{
		Use:   "pull SESSION [DIRECTORY]",
		Short: "Write a session's changes into a local directory",
		Long: `Write what changed since the last import into a directory, by default this one.
If that would lose a local edit, nothing is written. A new or empty directory
gets every file. Ignored files, .agno and .git are never written.`,
		Args: argCount(1, 2),
	}, func(ctx context.Context, r *remote, args []string) error {
		dir := optionalArg(args, 1, ".")
		entries, err := os.ReadDir(dir)
		isNew := errors.Is(err, fs.ErrNotExist)
		if err != nil && !isNew {
			return err
		}
		changes, err := r.changesToPull(ctx, args[0], &apiv1.Comparison{FromId: from, ToId: at, FromEmpty: len(entries) == 0 && from == ""})
		if err == nil && isNew && !options.DryRun {
			err = os.MkdirAll(dir, 0o777)
		}
		if err == nil && (!isNew || !options.DryRun) {
			options.Spared = func(path string) {
				printf(r.err, "kept %s, since the session has only what git stores in its place, such as a pointer of Git LFS\n", oneLine(path, 500))
			}
			changes, err = worktree.Pull(ctx, dir, changes, options)
		}
		if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
			remedy := "move them away, merge with `turnstead diff | git apply --3way`, or overwrite them with --force"
			if options.Force {
				remedy = "move away the local link, file or directory that is in their way"
			}
			return fmt.Errorf("nothing was written, since local edits to %s would be lost: %s", listPaths(conflict.Paths), remedy)
		} else if err != nil {
			return err
		}
		return r.printPulled(changes)
	})
	addAt(cmd, &at)
	cmd.Flags().StringVar(&from, "from", "", "the checkpoint or run that the directory started from (default the last import)")
	cmd.Flags().BoolVar(&options.Force, "force", false, "overwrite local edits")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "only list what would change")
	return cmd
}

func (r *remote) printPulled(changes []*worktree.Change) error {
	if len(changes) == 0 {
		printf(r.err, "already up to date\n")
		return nil
	}
	var files []*apiv1.FileChange
	for _, c := range changes {
		file := &apiv1.FileChange{Path: strings.ToValidUTF8(c.Path, "\uFFFD"), Kind: apiv1.ChangeKind_CHANGE_KIND_MODIFIED}
		if c.After == (worktree.Version{}) {
			file.Kind = apiv1.ChangeKind_CHANGE_KIND_DELETED
		} else if c.Base == (worktree.Version{}) {
			file.Kind = apiv1.ChangeKind_CHANGE_KIND_ADDED
		}
		files = append(files, file)
	}
	return r.printChanges(files)
}

// changesToPull also reads the other checkpoints since the import, so that what
// an earlier pull wrote is not taken for a local edit, and is undone where the session undid it.
func (r *remote) changesToPull(ctx context.Context, session string, c *apiv1.Comparison) ([]*worktree.Change, error) {
	history, err := r.listCheckpoints(ctx, session, 0)
	if err != nil || (len(history) == 0 && c.GetToId() == "") {
		return nil, err
	}
	target, err := r.findPullTarget(ctx, session, history, c.GetToId())
	if err != nil {
		return nil, err
	}
	c.ToId = target.id
	changes := map[string]*worktree.Change{}
	// note records that a path has had a version. The first change that is noted for a path also
	// decides what the pull leaves there: result, which can be read from the checkpoint `in`.
	note := func(change *apiv1.ListChangesResponse, result *apiv1.File, in string) {
		path := filePath(cmp.Or(change.GetAfter(), change.GetBefore()))
		if changes[path] == nil {
			changes[path] = &worktree.Change{Path: path, Base: versionOf(change.GetBefore()), After: versionOf(result), Fetch: func(w io.Writer) error {
				return r.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: session, CheckpointId: in, RawPath: []byte(path)}, w)
			}}
		}
		changes[path].Known = append(changes[path].Known, versionOf(change.GetAfter()))
	}
	err = r.eachChange(ctx, session, c, func(change *apiv1.ListChangesResponse) { note(change, change.GetAfter(), c.GetToId()) })

	// A path that only the steps in between have changed goes back to what it was before its first change.
	base := target.baseID
	previous := base
	for _, k := range slices.Backward(target.history) {
		if err != nil || c.GetFromEmpty() || c.GetFromId() != "" || k.GetBaseId() != base || k.GetId() == base {
			continue
		}
		step := &apiv1.Comparison{FromId: previous, FromEmpty: previous == "", ToId: k.GetId()}
		err = r.eachChange(ctx, session, step, func(change *apiv1.ListChangesResponse) { note(change, change.GetBefore(), step.GetFromId()) })
		previous = k.GetId()
	}
	return slices.SortedFunc(maps.Values(changes), func(a, b *worktree.Change) int { return strings.Compare(a.Path, b.Path) }), err
}

// pullTarget is the checkpoint that a pull writes.
type pullTarget struct {
	id, baseID string
	// history has the checkpoints that an earlier pull may have written. It is empty if the base is not known.
	history []*apiv1.Checkpoint
}

// findPullTarget resolves the id of a checkpoint or a run, or for "" the recovery point.
func (r *remote) findPullTarget(ctx context.Context, session string, history []*apiv1.Checkpoint, at string) (pullTarget, error) {
	var recoveryPoint *apiv1.Checkpoint
	for _, k := range history {
		named := at != "" && (strings.EqualFold(k.GetId(), at) || strings.EqualFold(k.GetRunId(), at))
		if named || (at == "" && k.GetRecoveryPoint()) {
			return pullTarget{id: k.GetId(), baseID: k.GetBaseId(), history: history}, nil
		}
		if k.GetRecoveryPoint() {
			recoveryPoint = k
		}
	}
	// The history lists no savepoints. A run's is replaced every few seconds, so all later calls use its own id.
	root, err := r.Workspaces.ListFiles(ctx, &apiv1.ListFilesRequest{SessionId: session, CheckpointId: at, PageSize: 1})
	if err != nil {
		return pullTarget{}, err
	}
	target := pullTarget{id: root.GetCheckpointId(), baseID: recoveryPoint.GetBaseId()}
	sharesBase, err := r.hasBase(ctx, session, target.id, target.baseID)
	if sharesBase {
		target.history = history
	}
	return target, err
}

// hasBase reports whether a checkpoint's last import has the same files as base, which is "" for no files.
// The API does not name a savepoint's import, but compares with it by default.
func (r *remote) hasBase(ctx context.Context, session, id, base string) (bool, error) {
	filesBefore := func(c *apiv1.Comparison) (map[string]worktree.Version, error) {
		files := map[string]worktree.Version{}
		err := r.eachChange(ctx, session, c, func(change *apiv1.ListChangesResponse) {
			files[filePath(cmp.Or(change.GetAfter(), change.GetBefore()))] = versionOf(change.GetBefore())
		})
		return files, err
	}
	inImport, err := filesBefore(&apiv1.Comparison{ToId: id})
	if err != nil {
		return false, err
	}
	inBase, err := filesBefore(&apiv1.Comparison{FromId: base, FromEmpty: base == "", ToId: id})
	return err == nil && maps.Equal(inImport, inBase), err
}

func versionOf(file *apiv1.File) worktree.Version {
	return worktree.Version{
		SHA256: file.GetSha256(), Target: cmp.Or(string(file.GetRawTarget()), file.GetTarget()),
		Executable: file.GetSha256() != "" && file.GetMode()&0o100 != 0,
	}
}
