package workload

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// ErrNotMicroVM means that signalling by UID might reach someone's own processes.
var ErrNotMicroVM = errors.New("refusing to supervise: this is not a new microVM made from a sandbox image")

// CheckMicroVM makes sure that every process that the sandbox's users will ever
// have here is one that the guest has started.
func CheckMicroVM() error {
	refuse := func(format string, args ...any) error {
		return fmt.Errorf("%w: %s", ErrNotMicroVM, fmt.Sprintf(format, args...))
	}
	if program, _ := os.Executable(); program != layout.Guest {
		return refuse("the program is not %s", layout.Guest)
	}
	if os.Getuid() != 0 || os.Geteuid() != 0 {
		return refuse("the image's USER is not 0:0")
	}
	for _, dir := range []string{layout.Workspace, layout.Runtime} {
		var stat unix.Stat_t
		if unix.Lstat(dir, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR || stat.Uid != layout.WorkloadUID {
			return refuse("%s is not a directory of UID %d", dir, layout.WorkloadUID)
		}
		if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
			return refuse("%s is not empty", dir)
		}
	}
	entries, err := os.ReadDir("/proc")
	if err != nil || len(entries) == 0 {
		return refuse("/proc cannot be read")
	}
	for _, entry := range entries {
		status, _ := os.ReadFile("/proc/" + entry.Name() + "/status")
		_, rest, _ := strings.Cut(string(status), "\nUid:")
		line, _, _ := strings.Cut(rest, "\n")
		for _, uid := range []int{layout.WorkloadUID, layout.LinkUID} {
			if slices.Contains(strings.Fields(line), strconv.Itoa(uid)) {
				return refuse("UID %d already has the process %s", uid, entry.Name())
			}
		}
	}
	return nil
}

// SuperviseMicroVM is Supervise for a guest that is not PID 1, and gives up root
// for good. The effective UID becomes the workload's, which decides what it may
// open and signal and who owns what it makes. The real and saved UIDs become the
// link's, which keeps the workload from signalling or tracing it.
func SuperviseMicroVM() (*Supervisor, error) {
	if err := CheckMicroVM(); err != nil {
		return nil, err
	}
	err := errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}),
		syscall.Setgroups(nil),
		syscall.Setresgid(layout.WorkloadUID, layout.WorkloadUID, layout.WorkloadUID),
		syscall.Setresuid(layout.LinkUID, layout.WorkloadUID, layout.LinkUID))
	if err != nil {
		return nil, fmt.Errorf("give up root: %w", err)
	}
	return supervise(true)
}

// asWorkload runs fork on a thread whose children have only the workload's UID
// once they exec, and can gain no other.
func asWorkload(fork func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		if err == nil {
			err = setRealUID(layout.WorkloadUID)
		}
		if err == nil {
			err = fork()
		}
		// A thread that stays locked ends with its goroutine.
		if setRealUID(layout.LinkUID) == nil {
			runtime.UnlockOSThread()
		}
		done <- err
	}()
	return <-done
}

// setRealUID changes only the calling thread.
func setRealUID(uid uintptr) error {
	if _, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, uid, layout.WorkloadUID, layout.LinkUID); errno != 0 {
		return errno
	}
	return nil
}
