package program

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

type shell struct {
	terminal workload.Terminal
	// typing is held during a write, and guards typed, which counts the bytes that the terminal has taken.
	typing sync.Mutex
	typed  int64
}

func (p *Program) startShell(env []string, size *guestv1.TerminalSize) error {
	env = environment.With(env, map[string]string{"TERM": "xterm-256color"})
	command, terminal, err := p.opts.Processes.StartOnTerminal(p.opts.Workspace, env, []string{"bash", "-i"}, uint16(size.GetColumns()), uint16(size.GetRows()))
	if err != nil {
		return err
	}
	p.mu.Lock()
	p.shell = &shell{terminal: terminal}
	p.mu.Unlock()
	p.stop = func() {}
	p.setState(&guestv1.ProgramState{Ready: true})

	go func() {
		defer panics.Log()
		<-command.Exited()
		// A background job would keep the terminal open.
		if err := p.opts.Processes.Settle(nil); err != nil {
			_ = terminal.SetReadDeadline(time.Now())
		}
	}()
	go func() {
		defer panics.Log()
		_, _ = io.Copy(paced{p.output}, terminal)
		<-command.Exited()
		p.output.finish(command.ExitCode())
		_ = terminal.Close()
	}()
	return nil
}

// WriteInput resizes the shell's terminal, and types into it. What is typed after the shell has ended is dropped.
func (p *Program) WriteInput(ctx context.Context, req *guestv1.WriteInputRequest) error {
	p.mu.Lock()
	s := p.shell
	p.mu.Unlock()
	if s == nil {
		return failure.New(failure.InvalidState, "the computer has no shell")
	}
	if size := req.GetSize(); size != nil {
		_ = s.terminal.Resize(uint16(size.GetColumns()), uint16(size.GetRows()))
	}
	if len(req.GetData()) == 0 {
		return nil
	}
	return s.write(ctx, req.Offset, req.GetData())
}

func (s *shell) write(ctx context.Context, offset *int64, data []byte) error {
	s.typing.Lock()
	defer s.typing.Unlock()
	if offset != nil {
		if *offset < 0 || *offset > s.typed {
			return failure.Invalid("offset", "is %d, but the terminal has taken %d bytes: write one piece after another", *offset, s.typed)
		}
		data = data[min(s.typed-*offset, int64(len(data))):]
	}
	// A program that reads nothing holds up the write, which must still notice that its caller has gone.
	for len(data) > 0 && ctx.Err() == nil {
		_ = s.terminal.SetWriteDeadline(time.Now().Add(time.Second))
		n, err := s.terminal.Write(data)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			n = len(data)
		}
		s.typed += int64(n)
		data = data[n:]
	}
	return ctx.Err()
}
