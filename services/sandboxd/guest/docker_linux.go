package guest

import (
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// On Docker, sandboxd reaches the guest by running `turnstead-guest connect` in the
// container, as a user of its own. That process joins the exec stream to this socket.
const linkSocket = "@turnstead-guest"

// listenForExec takes links from `connect`.
func listenForExec() (net.Listener, error) {
	link, err := net.Listen("unix", linkSocket)
	return guardedListener{link, layout.LinkUID}, err
}

// connect bridges standard input and output to the guest's socket.
func connect() error {
	runtime.GOMAXPROCS(1)
	reserveThreads(3)
	start := time.Now()
	conn, err := net.Dial("unix", linkSocket)
	for err != nil && time.Since(start) < startTimeout {
		time.Sleep(2 * time.Millisecond)
		conn, err = net.Dial("unix", linkSocket)
	}
	if err != nil {
		return fmt.Errorf("reach the guest: %w", err)
	}
	// The engine copies a few kilobytes at a time. Larger pipes spare it a wait for each.
	for _, pipe := range []uintptr{0, 1} {
		_, _ = unix.FcntlInt(pipe, unix.F_SETPIPE_SZ, layout.LinkWindow/2)
	}
	done := make(chan error, 2)
	pump := func(to io.Writer, from io.Reader) {
		// The wrappers hide ReadFrom and WriteTo, with which the copy would not use this buffer.
		_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 128<<10))
		done <- err
	}
	go pump(conn, os.Stdin)
	go pump(os.Stdout, conn)
	return <-done
}

// guardedListener accepts only connections made by one user.
type guardedListener struct {
	net.Listener
	uid uint32
}

func (l guardedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.admits(conn.(*net.UnixConn)) {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (l guardedListener) admits(conn *net.UnixConn) (ok bool) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		ok = err == nil && peer.Uid == l.uid
	})
	return ok && err == nil
}
