//go:build linux || darwin

package edge

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

const maxUnsentBytes = 32 << 10

// limitUnsent keeps the kernel from buffering megabytes for a reader that has
// stalled, which would count against the cgroup. It does not limit what is in flight.
func limitUnsent(conn net.Conn) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsentBytes)
	})
}
