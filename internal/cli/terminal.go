package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// terminalPoll is how often a reader looks whether the terminal has become its own, or has ceased to be.
const terminalPoll = 100 * time.Millisecond

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalReader reads a terminal only while what is typed there is meant for this process.
//
// The kernel stops a background job that reads its terminal, and a job can be
// moved to the background at any time. A pager at the other end of a pipe reads
// the same terminal, and must not lose its keys. So Read never waits in the
// kernel's read: it waits until there is input, and then looks whose it is.
type terminalReader struct {
	// Read fails once ctx has ended, and leaves later input to the shell.
	ctx  context.Context
	file *os.File
	// fd is the file's, taken beforehand, since a Read may outlast its caller and the file.
	fd int
}

func (r terminalReader) Read(buffer []byte) (int, error) {
	for {
		hasInput, err := awaitInput(r.fd)
		switch {
		case err != nil:
			return 0, err
		case r.ctx.Err() != nil:
			return 0, r.ctx.Err()
		case !hasInput:
		case inForeground(r.fd) && inLineMode(r.fd):
			return r.file.Read(buffer)
		default:
			// The input is another program's, which needs time to take it.
			time.Sleep(terminalPoll)
		}
	}
}

// awaitInput waits for terminalPoll at most. It uses select, since poll does not work on all of macOS's terminals.
func awaitInput(fd int) (bool, error) {
	var readable unix.FdSet
	readable.Set(fd)
	timeout := unix.NsecToTimeval(terminalPoll.Nanoseconds())
	ready, err := unix.Select(fd+1, &readable, nil, nil, &timeout)
	if errors.Is(err, unix.EINTR) {
		return false, nil
	}
	return ready > 0, err
}

// inForeground reports whether this process can read a terminal without being stopped.
func inForeground(fd int) bool {
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	// The call fails for a terminal that does not control this process, and such a one stops no reader.
	return err != nil || group == unix.Getpgrp()
}

// inLineMode reports whether the terminal collects whole lines. A pager or an editor turns that off.
func inLineMode(fd int) bool {
	settings, err := unix.IoctlGetTermios(fd, getTermios)
	return err != nil || settings.Lflag&unix.ICANON != 0
}
