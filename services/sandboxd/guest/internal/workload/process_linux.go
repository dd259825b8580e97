package workload

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	keptStderr = 600
	// drainLimit ends the reading of a dead process's pipes, which its children may hold open.
	drainLimit = 250 * time.Millisecond
)

// Process is a program of the workload, with pipes to it.
type Process struct {
	PID           int
	Stdin, Stdout *os.File

	supervisor *Supervisor
	stderr     *os.File
	// command is set if the pipes belong to a Command.
	command bool
	// status may be read once exited is closed, and stderrTail once reading is done.
	exited     chan struct{}
	status     unix.WaitStatus
	reading    sync.WaitGroup
	stderrTail []byte
}

// Start runs a harness from the image's PATH, in a session of its own.
func (s *Supervisor) Start(dir string, env, argv []string) (*Process, error) {
	return s.start(dir, env, argv, false)
}

func (s *Supervisor) start(dir string, env, argv []string, command bool) (_ *Process, err error) {
	var reads, writes [3]*os.File
	p := &Process{supervisor: s, command: command, exited: make(chan struct{})}
	defer func() {
		closeAll(reads[0], writes[1], writes[2])
		if err != nil {
			closeAll(writes[0], reads[1], reads[2])
		}
	}()
	for i := range reads {
		reads[i], writes[i], err = os.Pipe()
		if err != nil {
			return nil, fmt.Errorf("make a pipe: %w", err)
		}
	}
	p.Stdin = writes[0]
	p.Stdout = reads[1]
	p.stderr = reads[2]
	err = s.fork(p, argv, &syscall.ProcAttr{
		Dir:   dir,
		Env:   env,
		Files: []uintptr{reads[0].Fd(), writes[1].Fd(), writes[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// fork starts a program from the image's PATH as p.
func (s *Supervisor) fork(p *Process, argv []string, attributes *syscall.ProcAttr) error {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	s.suspended.Lock()
	defer s.suspended.Unlock()
	// The lock keeps the reaper from seeing the child before it is listed.
	s.mu.Lock()
	defer s.mu.Unlock()
	fork := func() (err error) {
		p.PID, err = syscall.ForkExec(path, argv, attributes)
		return err
	}
	if s.microVM {
		err = asWorkload(fork)
	} else {
		err = fork()
	}
	if err != nil {
		return fmt.Errorf("start %s: %w", argv[0], err)
	}
	s.children[p.PID] = p
	if !p.command {
		s.harnesses[p.PID] = true
		p.reading.Go(p.readStderr)
	}
	raiseOOMScore(p.PID)
	return nil
}

// raiseOOMScore makes the kernel kill the process and its children before the guest.
func raiseOOMScore(pid int) {
	// The file belongs to root until the exec is quite complete.
	for range 20 {
		if os.WriteFile("/proc/"+strconv.Itoa(pid)+"/oom_score_adj", []byte("1000"), 0) == nil {
			return
		}
		time.Sleep(200 * time.Microsecond)
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

func (p *Process) readStderr() {
	buffer := make([]byte, 4096)
	for {
		n, err := p.stderr.Read(buffer)
		p.stderrTail = append(p.stderrTail, buffer[:n]...)
		p.stderrTail = p.stderrTail[max(0, len(p.stderrTail)-keptStderr):]
		if err != nil {
			return
		}
	}
}

func (p *Process) ended(status unix.WaitStatus) {
	p.status = status
	close(p.exited)
	if p.command {
		return
	}
	for _, pipe := range []*os.File{p.Stdin, p.Stdout, p.stderr} {
		_ = pipe.SetDeadline(time.Now().Add(drainLimit))
	}
}

// Alive reports whether the process has yet to be reaped.
func (p *Process) Alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *Process) signal(sig unix.Signal) {
	// The lock keeps the pid from being reaped and used again.
	p.supervisor.mu.Lock()
	defer p.supervisor.mu.Unlock()
	if p.Alive() {
		_ = unix.Kill(p.PID, sig)
	}
}

// Continue undoes Settle for this process, and for those of its Children that were kept.
func (p *Process) Continue(children ...int) {
	p.supervisor.suspended.Lock()
	defer p.supervisor.suspended.Unlock()
	// Their parent is still stopped, so it has not reaped them.
	for _, pid := range children {
		_ = unix.Kill(pid, unix.SIGCONT)
	}
	p.signal(unix.SIGCONT)
}

// Kill ends the process if it still runs, closes its pipes, and says how it ended.
func (p *Process) Kill() string {
	p.signal(unix.SIGKILL)
	<-p.exited
	p.reading.Wait()
	closeAll(p.Stdin, p.Stdout, p.stderr)
	how := fmt.Sprintf("exit status %d", p.status.ExitStatus())
	if p.status.Signaled() {
		how = unix.SignalName(p.status.Signal())
	}
	if printed := strings.Join(strings.Fields(string(p.stderrTail)), " "); printed != "" {
		how += fmt.Sprintf(", after printing %q", printed)
	}
	return how
}
