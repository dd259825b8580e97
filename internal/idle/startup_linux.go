package idle

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// forgetStartup unmaps the pages of the program file. Every linked package has
// touched some while it initialised, and a service uses few of them again. Those
// come back from the page cache. It costs nothing but memory if this fails.
func forgetStartup() {
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	var readOnly bool
	for line := range strings.Lines(string(mappings)) {
		var from, to uintptr
		var mode string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &mode); err == nil {
			start, end = from, to
			readOnly = !strings.Contains(mode, "w") && strings.HasSuffix(line, " "+program+"\n")
		}
		// A loader or a debugger may have written to a mapping, which would be undone.
		if fields := strings.Fields(line); readOnly && fields[0] == "Anonymous:" && fields[1] == "0" {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
}
