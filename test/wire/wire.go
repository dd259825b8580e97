// Package wire carries a test's connections to a loopback address, and breaks them as a network would.
package wire

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Wire forwards connections until its test ends.
type Wire struct {
	// Address is where it listens.
	Address string

	target string
	mu     sync.Mutex
	open   map[*link]struct{}
	// dead says that new connections are silent from the start.
	dead bool
}

// link is one connection. While it is silent its bytes are dropped, and its client never learns that the server has closed.
type link struct {
	near   net.Conn
	silent atomic.Bool
}

// To returns a wire to target.
func To(tb testing.TB, target string) *Wire {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	w := &Wire{Address: listener.Addr().String(), target: target, open: map[*link]struct{}{}}
	tb.Cleanup(func() {
		_ = listener.Close()
		w.Cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go w.carry(near)
		}
	}()
	return w
}

// Cut closes the open connections.
func (w *Wire) Cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for l := range w.open {
		_ = l.near.Close()
	}
}

// Silence makes the open connections drop all bytes for good, as when a firewall forgets them. New ones work.
func (w *Wire) Silence() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for l := range w.open {
		l.silent.Store(true)
	}
}

// Kill silences the open connections, and all that are made until Revive, as when a host loses its power.
func (w *Wire) Kill() {
	w.setDead(true)
	w.Silence()
}

// Revive lets new connections work again.
func (w *Wire) Revive() { w.setDead(false) }

func (w *Wire) setDead(dead bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dead = dead
}

func (w *Wire) carry(near net.Conn) {
	l := &link{near: near}
	w.mu.Lock()
	l.silent.Store(w.dead)
	w.open[l] = struct{}{}
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.open, l)
		_ = near.Close()
	}()
	if l.silent.Load() {
		l.pass(near, nil)
		return
	}
	far, err := net.Dial("tcp", w.target)
	if err != nil {
		return
	}
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		l.pass(far, near)
		if !l.silent.Load() {
			_ = near.Close()
		}
	}()
	l.pass(near, far)
	_ = far.Close()
	<-answered
}

// pass copies until from ends. It reads on if to has closed, so that a silent link stays open.
func (l *link) pass(from, to net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if n > 0 && !l.silent.Load() {
			_, _ = to.Write(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}
