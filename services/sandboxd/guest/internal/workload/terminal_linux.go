package workload

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// Terminal is the outer end of a pseudo-terminal. A read fails once every process has closed the inner one.
type Terminal struct{ *os.File }

// StartOnTerminal runs a program with a new terminal of this size as its own. The Command has no pipes.
func (s *Supervisor) StartOnTerminal(dir string, env, argv []string, columns, rows uint16) (*Command, Terminal, error) {
	outer, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, Terminal{}, err
	}
	terminal := Terminal{outer}
	inner, err := terminal.openInner()
	if err != nil {
		closeAll(outer)
		return nil, Terminal{}, fmt.Errorf("open a terminal: %w", err)
	}
	defer closeAll(inner)
	p := &Process{supervisor: s, command: true, exited: make(chan struct{})}
	err = terminal.Resize(columns, rows)
	if err == nil {
		fd := inner.Fd()
		err = s.fork(p, argv, &syscall.ProcAttr{Dir: dir, Env: env, Files: []uintptr{fd, fd, fd}, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: true}})
	}
	if err != nil {
		closeAll(outer)
		return nil, Terminal{}, err
	}
	return &Command{process: p}, terminal, nil
}

func (t Terminal) openInner() (*os.File, error) {
	var number int
	err := t.control(func(fd int) (err error) {
		if err := unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0); err != nil {
			return err
		}
		number, err = unix.IoctlGetInt(fd, unix.TIOCGPTN)
		return err
	})
	if err != nil {
		return nil, err
	}
	return os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
}

// Resize also tells the program in the foreground.
func (t Terminal) Resize(columns, rows uint16) error {
	return t.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: rows})
	})
}

// control avoids File.Fd, after which the file would have no deadlines.
func (t Terminal) control(use func(fd int) error) error {
	raw, err := t.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	err = raw.Control(func(fd uintptr) { useErr = use(int(fd)) })
	return cmp.Or(err, useErr)
}
