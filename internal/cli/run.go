package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func newRun() *cobra.Command {
	var flags submitFlags
	var source sourceFlags
	var schemaFile, dir string
	req := &apiv1.CreateRunRequest{}
	cmd := remoteCommand(&cobra.Command{
		Use:   "run MESSAGE",
		Short: "Run an agent and stream its answer",
		Long: `Run an agent. Its answer goes to stdout and its tool calls to stderr, and the
exit code is 0 only if the run completed. On a terminal, a line that you type is
sent to the agent, and Ctrl-C cancels the run. A MESSAGE of "-" is read from
stdin. With --json, stdout has each event of the run.`,
		Example: `  turnstead run --agent coder --session first "Write hello.sh and run it"
  turnstead run --session fix --repo https://git.example.com/team/app.git --secret git "Fix the login"`,
		Args: argCount(1, -1),
	}, func(ctx context.Context, r *remote, args []string) (err error) {
		req.Message, err = r.readMessage(args)
		if err != nil {
			return err
		}
		req.Sources, err = source.sources()
		if err != nil {
			return err
		}
		if schemaFile != "" {
			req.OutputSchema, err = r.readTextFile(schemaFile)
			if err != nil {
				return fmt.Errorf("--output-schema: %w", err)
			}
			flags.structured = true
		}
		if dir != "" {
			if err := r.pushFirst(ctx, dir, &flags); err != nil {
				return err
			}
		}
		return r.submit(ctx, req, flags)
	})
	flags.add(cmd)
	source.add(cmd)
	cmd.Flags().StringVar(&dir, "dir", "", "first make this directory the workspace, as push does")
	cmd.Flags().StringVar(&schemaFile, "output-schema", "", "a file with a JSON Schema; stdout then has only the answer's JSON")
	cmd.Flags().StringVar(&req.Model, "model", "", "another model, if the agent's choices offer it")
	cmd.Flags().StringVar(&req.PermissionMode, "permission-mode", "", "another permission mode, if the agent's choices offer it")
	cmd.MarkFlagsMutuallyExclusive("dir", "repo")
	cmd.Flags().BoolVar(&flags.reasoning, "reasoning", false, "show the agent's reasoning")
	return cmd
}

// readMessage joins the words of a message, or reads it from stdin if it is "-".
func (r *remote) readMessage(words []string) (string, error) {
	if len(words) == 1 && words[0] == "-" {
		return readText("the message", r.in)
	}
	return readText("the message", strings.NewReader(strings.Join(words, " ")))
}

// readText drops a byte order mark and Windows's line ends, and converts UTF-16, which PowerShell writes.
func readText(what string, source io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(bom.NewReader(source), config.MaxMessageLimit+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("read %s: %w", what, err)
	case len(text) > config.MaxMessageLimit:
		return "", fmt.Errorf("%s is over %s: attach it with --file", what, config.FormatBytes(config.MaxMessageLimit))
	case !utf8.Valid(text):
		return "", fmt.Errorf("%s is not UTF-8 text: convert it, for example with iconv", what)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}
