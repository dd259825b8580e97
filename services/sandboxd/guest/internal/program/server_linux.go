package program

import (
	"context"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

const (
	probeInterval = 25 * time.Millisecond
	// stopGrace is how long a server has between SIGTERM and its end.
	stopGrace = 2 * time.Second
	// lastOutputBytes is about a screenful or two.
	lastOutputBytes = 8 << 10
)

func (p *Program) startServer(env []string, server *configv1.Preview) error {
	// Python keeps back what it prints to a pipe, and a log would show nothing.
	env = environment.With(env, map[string]string{"PORT": strconv.Itoa(int(server.GetPort())), "PYTHONUNBUFFERED": "1"})
	// The outer shell joins the two outputs, so that they stay in order. Standard input stays open, since some servers end with it.
	command, err := p.opts.Processes.StartCommand(p.opts.Workspace, env, []string{"bash", "-c", `exec bash -c "$0" 2>&1`, server.GetCommand()})
	if err != nil {
		return err
	}
	p.mu.Lock()
	p.port = server.GetPort()
	p.mu.Unlock()
	p.setState(&guestv1.ProgramState{})

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		defer panics.Log()
		p.superviseServer(ctx, command, server)
	})
	p.stop = func() {
		cancel()
		running.Wait()
	}
	return nil
}

// superviseServer keeps the state true until the command ends or ctx does. Then it leaves no process.
func (p *Program) superviseServer(ctx context.Context, command *workload.Command, server *configv1.Preview) {
	defer command.Close()
	begin := p.output.mark()
	fail := func(format string, args ...any) {
		p.setState(&guestv1.ProgramState{Problem: fmt.Sprintf(format, args...), LastOutput: p.output.tail(begin, lastOutputBytes)})
	}
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(p.output, command.Stdout) })

	probe := time.NewTicker(probeInterval)
	defer probe.Stop()
	late := time.NewTimer(time.Duration(server.GetStartSeconds() * float64(time.Second)))
	defer late.Stop()
	for {
		select {
		case <-probe.C:
			if conn, err := p.Dial(ctx); err == nil {
				_ = conn.Close()
				probe.Stop()
				late.Stop()
				p.setState(&guestv1.ProgramState{Ready: true})
			}
		case <-late.C:
			// It may yet listen, and is then ready after all.
			fail("the command has not listened on port %d within %g s: correct the preview's port, or raise its start_seconds", server.GetPort(), server.GetStartSeconds())
			probe.Reset(time.Second)
		case <-command.Exited():
			p.endAll(command, &reading)
			fail("the command has exited with code %d, and a server must stay in the foreground: see its output", command.ExitCode())
			return
		case <-ctx.Done():
			command.Terminate()
			select {
			case <-command.Exited():
			case <-time.After(stopGrace):
			}
			p.endAll(command, &reading)
			return
		}
	}
}

// endAll kills whatever the command has left, and waits for the last of its output.
func (p *Program) endAll(command *workload.Command, reading *sync.WaitGroup) {
	if err := p.opts.Processes.Settle(nil); err != nil {
		_ = command.Stdout.SetReadDeadline(time.Now())
	}
	reading.Wait()
}

// Dial connects to the server. One that was told to listen on localhost may have taken either of its addresses.
func (p *Program) Dial(ctx context.Context) (net.Conn, error) {
	p.mu.Lock()
	port := strconv.Itoa(int(p.port))
	p.mu.Unlock()
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, port)); err == nil {
			return conn, nil
		}
	}
	return nil, failure.New(failure.InvalidState, "nothing listens on port %s", port)
}
