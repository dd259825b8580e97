package cli

import (
	"context"
	"io"
	"os"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newCat() *cobra.Command {
	req := &apiv1.ReadFileRequest{}
	var length int64
	cmd := remoteCommand(&cobra.Command{Use: "cat SESSION PATH", Short: "Print a file of a session's workspace", Args: argCount(2, 2)},
		func(ctx context.Context, r *remote, args []string) error {
			req.SessionId = args[0]
			req.RawPath = []byte(args[1])
			if length != 0 {
				req.Length = &length
			}
			return r.writeContent(func(w io.Writer) error { return r.ReadFile(ctx, req, w) })
		})
	addAt(cmd, &req.CheckpointId)
	cmd.Flags().Int64Var(&req.Offset, "offset", 0, "the first byte to print")
	cmd.Flags().Int64Var(&length, "length", 0, "how many bytes to print (default the rest)")
	return cmd
}

func (r *remote) outIsTerminal() bool {
	file, ok := r.out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// writeContent gives a pipe or a file the exact bytes, and a terminal none that would command it.
func (r *remote) writeContent(write func(io.Writer) error) error {
	if !r.outIsTerminal() {
		return write(r.out)
	}
	w := transform.NewWriter(r.out, runes.Map(func(c rune) rune {
		if c != '\n' && c != '\t' && unicode.IsControl(c) {
			return unicode.ReplacementChar
		}
		return c
	}))
	if err := write(w); err != nil {
		return err
	}
	return w.Close()
}
