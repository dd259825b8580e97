package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// As for timeout(1) and `docker run`, these two set our failures apart from a command's usual codes.
const (
	exitTimedOut = 124
	exitNotRun   = 125
)

func newExec() *cobra.Command {
	var flags submitFlags
	var timeout time.Duration
	command := &apiv1.Command{}
	cmd := remoteCommand(&cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a shell command in a session's workspace",
		Long: `Run a shell command in a session's workspace, as a queued run. One argument is
a bash script; several are a program and its arguments. Whatever its exit code,
its changes are saved, and exec exits with that code. It exits with 124 if the
command timed out, and 125 if it did not run to its end; then the session stays
as it was.`,
		Example: `  turnstead exec --session first -- go test ./...
  turnstead exec --session first --secret DEPLOY_KEY -- ./deploy.sh`,
		Args: argCount(1, -1),
	}, func(ctx context.Context, r *remote, args []string) error {
		command.Script = shellScript(args)
		command.TimeoutSeconds = timeout.Seconds()
		flags.leaveStdin = true
		return r.submit(ctx, &apiv1.CreateRunRequest{Command: command}, flags)
	})
	call := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := call(cmd, args)
		if err != nil && !errors.As(err, new(exitError)) {
			return exitError{exitNotRun, status.Convert(err).Message()}
		}
		return err
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "stop the command after this long, such as 90s or 10m")
	cmd.Flags().StringSliceVar(&command.Secrets, "secret", nil, "give the command this variable from the agent's command_secrets")
	flags.add(cmd)
	return cmd
}

// shellScript quotes several arguments, so that each reaches the program as it was typed.
func shellScript(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.Trim(arg, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
