package workload

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// suspendTimeout is short, since the workload waits meanwhile. A parent in vfork cannot
// stop while its child is stopped, so the caller does better to try again.
const suspendTimeout = 500 * time.Millisecond

// Suspend stops every process of the workload, and kills none. It returns once no thread
// can run. resume, which must be called, continues those that were running before.
// Until then no process is started, continued or settled.
func (s *Supervisor) Suspend() (resume func(), err error) {
	if !s.microVM && !inSandbox() {
		return nil, ErrNotSandbox
	}
	s.suspended.Lock()
	alreadyStopped := slices.DeleteFunc(workloadPIDs(), isRunning)
	resume = func() {
		defer s.suspended.Unlock()
		// Children go first, as far as their numbers tell. A shell that found its job stopped would give up waiting for it.
		for _, pid := range slices.Backward(workloadPIDs()) {
			if !slices.Contains(alreadyStopped, pid) {
				_ = unix.Kill(pid, unix.SIGCONT)
			}
		}
	}
	if err := stopUntil(countRunning, suspendTimeout); err != nil {
		resume()
		return nil, err
	}
	return resume, nil
}

// stopUntil keeps stopping the whole workload until count finds no process active.
func stopUntil(count func() (active int, err error), limit time.Duration) error {
	start := time.Now()
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 20*time.Millisecond) {
		if err := stopAll(); err != nil {
			return err
		}
		active, err := count()
		if err != nil || active == 0 {
			return err
		}
		if time.Since(start) > limit {
			return fmt.Errorf("%d still run after %v", active, limit)
		}
		time.Sleep(pause)
	}
}

// stopAll signals the whole workload at once, which keeps a process from forking faster than it is found.
func stopAll() error {
	if err := unix.Kill(-1, unix.SIGSTOP); err != nil && !errors.Is(err, unix.ESRCH) && !errors.Is(err, unix.EPERM) {
		return fmt.Errorf("stop the workload: %w", err)
	}
	return nil
}

func countRunning() (running int, _ error) {
	for _, pid := range workloadPIDs() {
		if isRunning(pid) {
			running++
		}
	}
	return running, nil
}

// workloadPIDs lists, in ascending order, the other processes that this one may signal.
func workloadPIDs() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && pid != os.Getpid() && unix.Kill(pid, 0) == nil {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

// isRunning reports whether a process has a thread that is neither dead nor stopped, by a signal or a debugger.
func isRunning(pid int) bool { return !allThreadsIn(strconv.Itoa(pid), "TtZX") }
