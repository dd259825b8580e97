//go:build integration && failpoints

package chaos

import (
	"io"
	"net"
	"sync"
)

// wire forwards connections to one loopback address.
type wire struct {
	open sync.Map // of net.Conn
}

// wireTo returns the address of a new wire.
func (c *cluster) wireTo(target string) string {
	w := &wire{}
	c.wires = append(c.wires, w)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	c.t.Cleanup(func() {
		_ = listener.Close()
		w.cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go w.carry(near, target)
		}
	}()
	return listener.Addr().String()
}

func (w *wire) carry(near net.Conn, target string) {
	defer func() { _ = near.Close() }()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	w.open.Store(near, nil)
	defer w.open.Delete(near)
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func (w *wire) cut() {
	w.open.Range(func(conn, _ any) bool {
		_ = conn.(net.Conn).Close()
		return true
	})
}
