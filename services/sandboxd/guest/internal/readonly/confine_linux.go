// Package readonly keeps a turn from changing the workspace. Landlock refuses
// writes where the kernel has it, and an audit covers what Landlock does not.
package readonly

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// Mode is the guest's argument that leads to Exec.
	Mode = "read-only"
	// minVersion is the first Landlock, of Linux 6.2, that also refuses truncation.
	minVersion = 3

	writes = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// Enforced reports whether the kernel refuses the writes of a Command.
func Enforced() bool {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= minVersion
}

// Command returns the arguments that run a program through Exec.
func Command(path string, args []string) []string {
	return append([]string{layout.Guest, Mode, path}, args...)
}

// Exec replaces this process with a program that can write only outside the workspace.
func Exec(argv []string) error {
	// Landlock restricts one thread, which must be the one that goes on.
	runtime.LockOSThread()
	if Enforced() {
		// SQLite, which Codex uses, prefers /var/tmp wherever its mode allows writing.
		if err := restrict(layout.Runtime, layout.Tmp, layout.Home, "/var/tmp", "/dev", "/proc"); err != nil {
			return fmt.Errorf("make the workspace read-only: %w", err)
		}
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}

func restrict(writable ...string) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: writes}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	for _, dir := range writable {
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.ENOENT) {
			continue
		} else if err != nil {
			return err
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: writes, Parent_fd: int32(fd)}
		if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
			return errno
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
