// Package workload starts, reaps and stops the processes of a sandbox.
package workload

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const settleTimeout = 20 * time.Second

// ErrNotSandbox means that signalling all processes would reach beyond a sandbox.
var ErrNotSandbox = errors.New("refusing to supervise: this is not PID 1 of a sandbox, running as UID 1000")

// Supervisor is the only waiter for this process's children.
type Supervisor struct {
	mu       sync.Mutex
	children map[int]*Process
	// suspended is held while the workload is suspended, and by whatever starts, continues or settles it.
	suspended sync.Mutex
	// harnesses has the pids that Start has given out. It is guarded by suspended.
	harnesses map[int]bool
	// microVM is set once CheckMicroVM has passed and root has been given up.
	microVM bool
}

func inSandbox() bool { return os.Getpid() == 1 && os.Getuid() == layout.WorkloadUID }

// Supervise shields this process from the workload, and starts to reap.
func Supervise() (*Supervisor, error) {
	if !inSandbox() {
		return nil, ErrNotSandbox
	}
	return supervise(false)
}

func supervise(microVM bool) (*Supervisor, error) {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("become non-dumpable: %w", err)
	}
	// Catch every signal and drop it. Children would inherit ignored ones.
	signal.Notify(make(chan os.Signal, 1))
	if err := resetReservedSignals(); err != nil {
		return nil, err
	}
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, unix.SIGCHLD)
	s := &Supervisor{children: map[int]*Process{}, harnesses: map[int]bool{}, microVM: microVM}
	go func() {
		for range exits {
			s.reap()
		}
	}()
	return s, nil
}

// resetReservedSignals covers the two signals that Go leaves to the C library. An
// engine that was started through posix_spawn, as by make, passes them on as ignored.
func resetReservedSignals() error {
	// The kernel's sigaction, whose zero value is the default action.
	var action struct{ handler, flags, restorer, mask uint64 }
	for _, number := range []uintptr{32, 34} {
		_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, number, uintptr(unsafe.Pointer(&action)), 0, unsafe.Sizeof(action.mask), 0, 0)
		if errno != 0 {
			return fmt.Errorf("reset signal %d: %w", number, errno)
		}
	}
	return nil
}

// reap collects every child that has ended. After a panic, the next signal goes on with the rest.
func (s *Supervisor) reap() {
	defer panics.Log()
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG|unix.WALL, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if pid <= 0 {
			return
		}
		if p := s.children[pid]; p != nil && !status.Stopped() {
			delete(s.children, pid)
			p.ended(status)
		}
	}
}

// Settle kills every workload process but those in keep, stops these, and
// returns once no thread of the workload can run.
func (s *Supervisor) Settle(keep []int) error {
	if !s.microVM && !inSandbox() {
		return ErrNotSandbox
	}
	s.suspended.Lock()
	defer s.suspended.Unlock()
	return stopUntil(func() (int, error) { return killAllBut(keep) }, settleTimeout)
}

// killAllBut kills the workload's processes that are not in keep. It counts those that
// are not dead yet, and those in keep that have not stopped yet.
func killAllBut(keep []int) (active int, err error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return 0, fmt.Errorf("list processes: %w", err)
	}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		switch {
		case err != nil || pid == os.Getpid():
		case slices.Contains(keep, pid):
			if !allThreadsIn(entry.Name(), "TZX") {
				active++
			}
		// The link and root's processes belong to other users, so the signal to them is refused.
		case unix.Kill(pid, unix.SIGKILL) == nil && !allThreadsIn(entry.Name(), "ZX"):
			active++
		}
	}
	return active, nil
}

// allThreadsIn reports whether every thread is gone or in one of these states.
func allThreadsIn(pid, states string) bool {
	tasks := "/proc/" + pid + "/task/"
	threads, _ := os.ReadDir(tasks)
	for _, thread := range threads {
		stat, _ := os.ReadFile(tasks + thread.Name() + "/stat")
		// The state follows the name, which may itself hold parentheses.
		if at := bytes.LastIndexByte(stat, ')') + 2; at < len(stat) && !bytes.ContainsAny(stat[at:at+1], states) {
			return false
		}
	}
	return true
}
