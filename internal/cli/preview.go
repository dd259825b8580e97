package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/platform/colours"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newPreview() *cobra.Command {
	req := &apiv1.StartPreviewRequest{}
	var open, detach bool
	cmd := remoteCommand(&cobra.Command{
		Use:   "preview SESSION [NAME]",
		Short: "Run a server on a session's files, and print its URL",
		Long: `Start one of the sandbox's previews on a session's files, or find it, and print a
URL that a browser can open. It follows the agent's work, unless --at keeps it
at one turn. The command then waits until the server listens, and shows its
output if it fails.`,
		Example: `  turnstead preview first --open
  turnstead preview first web --at RUN`,
		Args: argCount(1, 2),
	}, func(ctx context.Context, r *remote, args []string) error {
		req.SessionId = args[0]
		req.Name = optionalArg(args, 1, "")
		preview, err := r.StartPreview(ctx, req)
		if err != nil {
			return err
		}
		if !r.json {
			printf(r.out, "%s\n", printable(preview.GetUrl()))
		}
		if open {
			openBrowser(ctx, r.err, preview.GetUrl())
		}
		if !detach {
			preview, err = r.WaitPreview(ctx, preview, func(waitingFor string) { printf(r.err, "%s\n", printable(waitingFor)) })
		}
		if err == nil && r.json {
			err = printJSON(r.out, preview)
		}
		if err != nil || preview.GetFailure() == nil {
			return err
		}
		printf(r.err, "%s", printable(preview.GetLastOutput()))
		return fmt.Errorf("the preview has failed: %s", preview.GetFailure().GetMessage())
	})
	addAt(cmd, &req.CheckpointId)
	cmd.Flags().BoolVar(&open, "open", false, "open the URL in the browser")
	cmd.Flags().BoolVarP(&detach, "detach", "d", false, "do not wait for the server")
	return cmd
}

func openBrowser(ctx context.Context, warnings io.Writer, url string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	// The opener would also start a program, or open a file.
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		printf(warnings, "the server has given no web address, so it was not opened\n")
	} else if err := exec.CommandContext(context.WithoutCancel(ctx), opener, url).Start(); err != nil {
		printf(warnings, "no browser could be opened (%v): open the URL yourself\n", err)
	}
}

func newPreviews() *cobra.Command {
	return parent("previews", "List a session's previews, read their logs, and delete them", newPreviewList(), newPreviewLog(), newPreviewDelete())
}

func newPreviewList() *cobra.Command {
	return remoteCommand(&cobra.Command{Use: "list SESSION", Short: "List a session's previews, oldest first", Args: argCount(1, 1)},
		func(ctx context.Context, r *remote, args []string) error {
			list, err := r.Previews.ListPreviews(ctx, &apiv1.ListPreviewsRequest{SessionId: args[0]})
			if err != nil {
				return err
			}
			return printList(r, list.GetPreviews(), "ID\tNAME\tSTATUS\tAT\tCREATED", func(p *apiv1.Preview) []any {
				status := strings.ToLower(strings.TrimPrefix(p.GetStatus().String(), "PREVIEW_STATUS_"))
				return []any{p.GetId(), p.GetName(), status, p.GetPinnedId(), localTime(p.GetCreateTime())}
			})
		})
}

// findPreview takes a session, and then an id, the name of a preview that follows the session, or nothing if the session has only one.
func (r *remote) findPreview(ctx context.Context, args []string) (*apiv1.Preview, error) {
	list, err := r.Previews.ListPreviews(ctx, &apiv1.ListPreviewsRequest{SessionId: args[0]})
	if err != nil {
		return nil, err
	}
	named := strings.ToLower(strings.TrimSpace(optionalArg(args, 1, "")))
	if named == "" && len(list.GetPreviews()) == 1 {
		return list.GetPreviews()[0], nil
	}
	at := slices.IndexFunc(list.GetPreviews(), func(p *apiv1.Preview) bool {
		return p.GetId() == named || p.GetName() == named && p.GetPinnedId() == ""
	})
	if at < 0 {
		return nil, fmt.Errorf("name one of the previews that `turnstead previews list %s` shows, or start one with `turnstead preview %[1]s`", args[0])
	}
	return list.GetPreviews()[at], nil
}

func newPreviewLog() *cobra.Command {
	var follow bool
	cmd := remoteCommand(&cobra.Command{Use: "log SESSION [NAME | ID]", Short: "Print what a preview's command has printed", Args: argCount(1, 2)},
		func(ctx context.Context, r *remote, args []string) error {
			preview, err := r.findPreview(ctx, args)
			if err != nil {
				return err
			}
			if !follow && preview.GetStatus() == apiv1.PreviewStatus_PREVIEW_STATUS_ASLEEP {
				return errors.New("the preview is asleep, and its log has gone with its computer: wake it with --follow")
			}
			log, err := r.Previews.WatchPreviewLog(ctx, &apiv1.WatchPreviewLogRequest{SessionId: args[0], PreviewId: preview.GetId(), Follow: follow})
			for err == nil {
				var piece *apiv1.PreviewLog
				piece, err = log.Recv()
				if err == nil && r.json {
					err = printJSON(r.out, piece)
				} else if err == nil {
					printf(r.out, "%s", printable(colours.Strip(piece.GetText())))
				}
			}
			if errors.Is(err, io.EOF) || ctx.Err() != nil {
				return nil
			}
			return err
		})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "wait for more, until Ctrl-C")
	return cmd
}

func newPreviewDelete() *cobra.Command {
	return remoteCommand(&cobra.Command{Use: "delete SESSION [NAME | ID]", Short: "End a preview, so that none of its URLs works any more", Args: argCount(1, 2)},
		func(ctx context.Context, r *remote, args []string) error {
			preview, err := r.findPreview(ctx, args)
			if err != nil {
				return err
			}
			_, err = r.Previews.DeletePreview(ctx, &apiv1.DeletePreviewRequest{SessionId: args[0], PreviewId: preview.GetId()})
			return err
		})
}
