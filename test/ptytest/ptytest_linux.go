package ptytest

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

// Terminal is a pseudo-terminal. Its methods fail the test on any error, and must be called from one goroutine.
type Terminal struct {
	// Device is the program's end: its stdin, stdout and stderr.
	Device *os.File

	t *testing.T
	// user is the end that types and reads.
	user *os.File
	// screen is all that has been read. Await has passed the first `seen` bytes of it.
	screen string
	seen   int
}

// Open returns a terminal that lasts until the test ends.
func Open(t *testing.T) *Terminal {
	t.Helper()
	term := &Terminal{t: t}
	// The descriptor does not block, so that reads can have a deadline.
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	term.check(err)
	term.user = os.NewFile(uintptr(fd), "/dev/ptmx")
	t.Cleanup(func() { _ = term.user.Close() })
	term.check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	term.check(err)
	term.Device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	term.check(err)
	t.Cleanup(func() { _ = term.Device.Close() })
	return term
}

func (term *Terminal) check(err error) {
	term.t.Helper()
	if err != nil {
		term.t.Fatal(err)
	}
}

// Type presses keys. "\n" is Enter, "\x03" Ctrl-C, "\x04" Ctrl-D and "\x1a" Ctrl-Z.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	_, err := term.user.WriteString(keys)
	term.check(err)
}

// Await reads until text is shown, after whatever the last call found. The screen also echoes what is typed.
func (term *Terminal) Await(text string) {
	term.t.Helper()
	term.check(term.user.SetReadDeadline(time.Now().Add(patience)))
	buffer := make([]byte, 4096)
	for !strings.Contains(term.screen[term.seen:], text) {
		n, err := term.user.Read(buffer)
		if err != nil {
			term.t.Fatalf("the terminal did not show %q (%v):\n%s", text, err, term.screen)
		}
		term.screen += string(buffer[:n])
	}
	term.seen += strings.Index(term.screen[term.seen:], text) + len(text)
}

// Screen returns all that Await has read.
func (term *Terminal) Screen() string { return term.screen }
