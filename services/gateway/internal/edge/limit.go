package edge

import (
	"net"
	"sync"
)

// Connections bounds how many connections are open, over all the ports of a gateway.
type Connections struct {
	places   chan struct{}
	whenFull func()
}

// NewConnections returns a bound of most connections. whenFull is called for each connection that has to wait.
func NewConnections(most int, whenFull func()) *Connections {
	return &Connections{places: make(chan struct{}, most), whenFull: whenFull}
}

// Limit returns a listener that takes no more connections while the bound is reached. They wait in the kernel's backlog.
func (c *Connections) Limit(port net.Listener) net.Listener {
	return &limitedListener{Listener: port, bound: c, closed: make(chan struct{})}
}

type limitedListener struct {
	net.Listener
	bound  *Connections
	once   sync.Once
	closed chan struct{}
}

func (l *limitedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if len(l.bound.places) == cap(l.bound.places) {
		l.bound.whenFull()
	}
	select {
	case l.bound.places <- struct{}{}:
	case <-l.closed:
		_ = conn.Close()
		return nil, net.ErrClosed
	}
	limitUnsent(conn)
	return &limitedConn{Conn: conn, release: sync.OnceFunc(func() { <-l.bound.places })}, nil
}

func (l *limitedListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

type limitedConn struct {
	net.Conn
	release func()
}

func (c *limitedConn) Close() error {
	defer c.release()
	return c.Conn.Close()
}

func (c *limitedConn) CloseWrite() error { return closeWrite(c.Conn) }

// closeWrite lets the web server deliver a refusal to a client that is still sending.
func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}
