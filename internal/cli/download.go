package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newDownload() *cobra.Command {
	var at, output string
	cmd := remoteCommand(&cobra.Command{
		Use: "download SESSION [PATH]", Short: "Download a session's whole workspace, or a directory of it, as a tar", Args: argCount(1, 2),
	}, func(ctx context.Context, r *remote, args []string) error {
		req := &apiv1.ExportWorkspaceRequest{SessionId: args[0], CheckpointId: at, Path: optionalArg(args, 1, "")}
		if output == "" || output == "-" {
			if r.outIsTerminal() {
				return exitError{exitUsage, "a tar cannot be shown on a terminal: name a file with --output, or pipe it to `tar x`"}
			}
			return r.Export(ctx, req, r.out)
		}
		if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file: name one, or leave out --output for stdout", output)
		}
		// The file gets its name only once it is whole.
		partial, err := os.CreateTemp(filepath.Dir(output), ".turnstead-download-")
		if err != nil {
			return err
		}
		defer func() { _ = os.Remove(partial.Name()) }()
		if err := cmp.Or(r.Export(ctx, req, partial), partial.Close()); err != nil {
			return err
		}
		return os.Rename(partial.Name(), output)
	})
	addAt(cmd, &at)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the file to write (default stdout)")
	return cmd
}
