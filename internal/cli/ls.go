package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newLs() *cobra.Command {
	var at string
	cmd := remoteCommand(&cobra.Command{Use: "ls SESSION [PATH]", Short: "List a directory of a session's workspace", Args: argCount(1, 2)},
		func(ctx context.Context, r *remote, args []string) error {
			files, err := collect(0, func(size int32, token string) ([]*apiv1.File, string, error) {
				page, err := r.Workspaces.ListFiles(ctx, &apiv1.ListFilesRequest{
					SessionId: args[0], CheckpointId: at, RawPath: []byte(optionalArg(args, 1, "")), PageSize: size, PageToken: token,
				})
				return page.GetFiles(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return printList(r, files, "MODE\tSIZE\tMODIFIED\tPATH", func(f *apiv1.File) []any {
				name := f.GetPath()
				size := humanSize(f.GetSizeBytes())
				if f.GetType() == apiv1.FileType_FILE_TYPE_DIRECTORY {
					name += "/"
					size = ""
				} else if f.GetType() == apiv1.FileType_FILE_TYPE_SYMLINK {
					name += " -> " + f.GetTarget()
					size = ""
				}
				return []any{fmt.Sprintf("%04o", f.GetMode()), size, localTime(f.GetModifyTime()), name}
			})
		})
	addAt(cmd, &at)
	return cmd
}

func filePath(file *apiv1.File) string { return cmp.Or(string(file.GetRawPath()), file.GetPath()) }
