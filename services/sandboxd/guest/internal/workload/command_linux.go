package workload

import (
	"os"

	"golang.org/x/sys/unix"
)

// Command is a program whose caller reads both of its outputs, to their ends.
// Those come when the last process that holds them has gone.
type Command struct {
	Stdin, Stdout, Stderr *os.File
	process               *Process
}

// StartCommand is Start for a Command.
func (s *Supervisor) StartCommand(dir string, env, argv []string) (*Command, error) {
	p, err := s.start(dir, env, argv, true)
	if err != nil {
		return nil, err
	}
	return &Command{p.Stdin, p.Stdout, p.stderr, p}, nil
}

// Exited is closed once the program itself has ended.
func (c *Command) Exited() <-chan struct{} { return c.process.exited }

// ExitCode may be called after that. As in a shell, signal N gives 128+N.
func (c *Command) ExitCode() int {
	if status := c.process.status; status.Signaled() {
		return 128 + int(status.Signal())
	}
	return c.process.status.ExitStatus()
}

// Terminate asks the program, and the others of its process group, to end.
func (c *Command) Terminate() {
	p := c.process
	// The lock keeps the pid, which is the group's number too, from being reaped and used again.
	p.supervisor.mu.Lock()
	defer p.supervisor.mu.Unlock()
	if p.Alive() {
		_ = unix.Kill(-p.PID, unix.SIGTERM)
	}
}

// Close closes the pipes.
func (c *Command) Close() { closeAll(c.Stdin, c.Stdout, c.Stderr) }
