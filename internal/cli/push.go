package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/cli/worktree"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// maxNamed is how many paths a message lists.
const maxNamed = 10

func newPush() *cobra.Command {
	req := &apiv1.ImportWorkspaceRequest{}
	var all bool
	cmd := remoteCommand(&cobra.Command{
		Use:   "push SESSION [DIRECTORY | ARCHIVE]",
		Short: "Make a directory or an archive a session's workspace",
		Long: `Send a directory, by default this one, and create the session if need be. What
git ignores is left out, and so are the credentials in git's own files. A tar,
tar.gz or zip archive, or "-" for one on stdin, is sent as it is.`,
		Args: argCount(1, 2),
	}, func(ctx context.Context, r *remote, args []string) error {
		req.SessionId = args[0]
		response, err := r.push(ctx, req, optionalArg(args, 1, "."), all)
		if err != nil {
			return err
		} else if r.json {
			return printJSON(r.out, response)
		}
		printf(r.out, "%s\n", response.GetCheckpoint().GetId())
		return nil
	})
	cmd.Flags().StringVarP(&req.AgentId, "agent", "a", "", "the agent of a new session (default that of its first run)")
	cmd.Flags().StringVar(&req.UserId, "user", "", "the user who owns the session")
	cmd.Flags().StringVar(&req.Path, "path", "", "the directory of the workspace to unpack into")
	cmd.Flags().Int32Var(&req.StripComponents, "strip-components", 0, "take so many leading components off each name")
	cmd.Flags().BoolVar(&req.Merge, "merge", false, "keep the workspace's other files")
	cmd.Flags().BoolVar(&all, "all", false, "send ignored files too")
	return cmd
}

func (r *remote) push(ctx context.Context, req *apiv1.ImportWorkspaceRequest, source string, all bool) (response *apiv1.ImportWorkspaceResponse, err error) {
	switch info, statErr := os.Stat(source); {
	case source == "-":
		response, err = r.Import(ctx, req, r.in)
	case statErr != nil:
		err = fmt.Errorf("name a directory or an archive to send: %w", statErr)
	case info.IsDir():
		response, err = r.pushDirectory(ctx, req, source, all)
	default:
		var file *os.File
		file, err = os.Open(source)
		if err == nil {
			defer func() { _ = file.Close() }()
			response, err = r.Import(ctx, req, file)
		}
	}
	for _, warning := range response.GetWarnings() {
		printf(r.err, "%s\n", printable(warning))
	}
	return response, err
}

func (r *remote) pushDirectory(ctx context.Context, req *apiv1.ImportWorkspaceRequest, dir string, all bool) (*apiv1.ImportWorkspaceResponse, error) {
	shown := time.Now()
	progress := func(files int, bytes int64) {
		if time.Since(shown) > time.Second {
			shown = time.Now()
			printf(r.err, "sending: %d files, %s\n", files, humanSize(bytes))
		}
	}
	whole := path.Clean("/"+req.GetPath()) == "/" && req.GetStripComponents() == 0 && !req.GetMerge()
	var report worktree.Report
	from, to := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		compressed, err := gzip.NewWriterLevel(to, gzip.BestSpeed)
		if err == nil {
			report, err = worktree.Pack(ctx, compressed, dir, worktree.PackOptions{All: all, Whole: whole, Progress: progress})
		}
		if err == nil {
			err = compressed.Close()
		}
		_ = to.CloseWithError(err)
		packed <- err
	}()
	response, err := r.Import(ctx, req, from)
	_ = from.Close()
	if packErr := <-packed; packErr != nil && !errors.Is(packErr, io.ErrClosedPipe) {
		return nil, fmt.Errorf("nothing was sent: %w", packErr)
	} else if err != nil {
		return nil, err
	}
	printf(r.err, "sent %d files, %s\n", report.Files, humanSize(report.Bytes))
	if len(report.Ignored) > 0 {
		printf(r.err, "left out what git ignores: %s\n", listPaths(report.Ignored))
	}
	for _, note := range report.Notes {
		printf(r.err, "%s\n", oneLine(note, 500))
	}
	return response, nil
}

// pushFirst does `run --dir`, and settles the session and the agent for the run that follows.
func (r *remote) pushFirst(ctx context.Context, dir string, flags *submitFlags) (err error) {
	if flags.key != "" {
		return exitError{exitUsage, "a repeat with --dir would replace the first run's files: use `turnstead push`, and then --idempotency-key without --dir"}
	}
	flags.agent, err = r.chooseAgent(ctx, flags.agent, flags.session)
	if err != nil {
		return err
	}
	flags.session = cmp.Or(flags.session, uuid.NewString())
	_, err = r.push(ctx, &apiv1.ImportWorkspaceRequest{SessionId: flags.session, AgentId: flags.agent, UserId: flags.user}, dir, false)
	return err
}

func listPaths(paths []string) string {
	text := oneLine(strings.Join(paths[:min(len(paths), maxNamed)], ", "), 1000)
	if len(paths) > maxNamed {
		text += fmt.Sprintf(" and %d more", len(paths)-maxNamed)
	}
	return text
}

func humanSize(bytes int64) string {
	size := float64(bytes)
	unit := "B"
	for _, next := range []string{"KiB", "MiB", "GiB"} {
		if size >= 1024 {
			size /= 1024
			unit = next
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + unit
}
