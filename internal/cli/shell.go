package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// closeTimeout is short, since a terminal that is not closed soon ends by itself.
const closeTimeout = 3 * time.Second

func newShell() *cobra.Command {
	req := &apiv1.CreateTerminalRequest{}
	cmd := remoteCommand(&cobra.Command{
		Use:   "shell SESSION",
		Short: "Open a shell on a copy of a session's files",
		Long: `Open bash in a computer of its own, which has a copy of a session's files. Changes
are not saved, and a run that is under way is not disturbed. It gets the newest
savepoint or checkpoint, unless --at names another. The command exits with the
shell's code. To change the session's files, use ` + "`turnstead exec`.",
		Args: argCount(1, 1),
	}, func(ctx context.Context, r *remote, args []string) error {
		// Closing the window must also end the shell, whose computer would otherwise keep its place for a minute.
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
		req.SessionId = args[0]
		columns, rows := sizeOf(r.out)
		req.Columns = int32(columns)
		req.Rows = int32(rows)
		terminal, err := r.OpenTerminal(ctx, req)
		if err != nil {
			return err
		}
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
			defer cancel()
			_ = terminal.Close(ctx)
		}()
		printf(r.err, "%s\n", printable(terminal.GetNotice()))
		return r.attachShell(ctx, terminal)
	})
	addAt(cmd, &req.CheckpointId)
	return cmd
}

// sizeOf returns zeros for what is no terminal.
func sizeOf(screen io.Writer) (columns, rows int) {
	if file, ok := screen.(*os.File); ok {
		columns, rows, _ = term.GetSize(int(file.Fd()))
	}
	return min(columns, 1000), min(rows, 1000)
}

// attachShell joins the user's terminal to the shell's. Until the shell shows something, Ctrl-C still ends this program.
func (r *remote) attachShell(ctx context.Context, terminal *client.Terminal) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	hasStarted := false
	for piece, err := range terminal.Output(ctx) {
		if err != nil && ctx.Err() != nil {
			return explainStop(ctx)
		} else if err != nil {
			return err
		}
		if piece.GetWaitingFor() != "" {
			printf(r.err, "%s\n", printable(piece.GetWaitingFor()))
			continue
		}
		if !hasStarted {
			hasStarted = true
			defer makeRaw(r.in)()
			go followSize(ctx, terminal, r.out)
			go func() {
				if err := sendKeys(ctx, terminal, r.in); err != nil {
					stop(err)
				}
			}()
		}
		// These bytes are for a terminal, as they are over ssh, so they are not made printable.
		if _, err := r.out.Write(piece.GetData()); err != nil {
			return err
		}
		if piece.GetExitCode() != 0 {
			return exitError{code: int(piece.GetExitCode())}
		}
	}
	return nil
}

func explainStop(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return exitError{code: exitInterrupted}
}

// makeRaw has a terminal pass on every key, Ctrl-C too, and returns the function that undoes that.
func makeRaw(keyboard io.Reader) (restore func()) {
	if file, ok := keyboard.(*os.File); ok {
		if before, err := term.MakeRaw(int(file.Fd())); err == nil {
			return func() { _ = term.Restore(int(file.Fd()), before) }
		}
	}
	return func() {}
}

// followSize also sends the size at once, since it may have changed while the shell was starting.
func followSize(ctx context.Context, terminal *client.Terminal, screen io.Writer) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	for {
		if columns, rows := sizeOf(screen); columns > 0 && rows > 0 {
			_ = terminal.Resize(ctx, columns, rows)
		}
		select {
		case <-resized:
		case <-ctx.Done():
			return
		}
	}
}

// sendKeys follows the end of the input with `exit`, so that a script on a pipe ends its shell.
func sendKeys(ctx context.Context, terminal *client.Terminal, keyboard io.Reader) error {
	keys := make([]byte, 16<<10)
	for {
		n, readErr := keyboard.Read(keys)
		if err := terminal.Write(ctx, keys[:n]); err != nil {
			return err
		}
		if readErr != nil {
			// Ctrl-D would be lost if it came while a command was running.
			return terminal.Write(ctx, []byte("\nexit\n"))
		}
	}
}
