package edge

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
)

// Connections bounds how many connections are open, over all the ports of a gateway.
//
// A connection costs nothing to keep open, and needs no token. So a new one never waits
// for room. It takes the place of the one that has gone longest without a user's call.
// There is always such a one, as long as the bound is above that on calls.
type Connections struct {
	most     int
	whenFull func()

	mu   sync.Mutex
	open int
	// idle has each connection that carries no call, the longest idle first.
	idle list.List
}

// NewConnections returns a bound of most connections. whenFull is called for each one that is closed to make room.
func NewConnections(most int, whenFull func()) *Connections {
	return &Connections{most: most, whenFull: whenFull}
}

// Limit returns a listener whose connections count toward the bound.
func (c *Connections) Limit(port net.Listener) net.Listener { return limitedListener{port, c} }

// add counts a connection, and returns the one that must make room for it, if any.
func (c *Connections) add(conn *limitedConn) (displaced *limitedConn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open++
	conn.inIdle = c.idle.PushBack(conn)
	if c.open <= c.most {
		return nil
	}
	displaced = c.idle.Front().Value.(*limitedConn)
	displaced.forget()
	return displaced
}

type limitedListener struct {
	net.Listener
	bound *Connections
}

func (l limitedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	limitUnsent(conn)
	limited := &limitedConn{Conn: conn, bound: l.bound}
	if displaced := l.bound.add(limited); displaced != nil {
		_ = displaced.Close()
		l.bound.whenFull()
	}
	return limited, nil
}

type limitedConn struct {
	net.Conn
	bound *Connections
	// The bound's mutex guards the rest. inIdle is the connection's place in the list while it has no call.
	calls       int
	inIdle      *list.Element
	isForgotten bool
}

// forget stops counting the connection. The caller holds the bound's mutex.
func (c *limitedConn) forget() {
	if c.isForgotten {
		return
	}
	c.isForgotten = true
	c.bound.open--
	c.bound.idle.Remove(c.inIdle)
}

func (c *limitedConn) Close() error {
	c.bound.mu.Lock()
	c.forget()
	c.bound.mu.Unlock()
	return c.Conn.Close()
}

func (c *limitedConn) CloseWrite() error { return closeWrite(c.Conn) }

// LocalAddr returns an admission.Connection. The address is the one thing that both servers pass from a connection to its calls.
func (c *limitedConn) LocalAddr() net.Addr { return connectionAddr{c.Conn.LocalAddr(), c} }

type connectionAddr struct {
	net.Addr
	conn *limitedConn
}

// Use implements admission.Connection.
func (a connectionAddr) Use() (done func()) {
	c := a.conn
	c.bound.mu.Lock()
	defer c.bound.mu.Unlock()
	c.calls++
	// Removing an element that is in no list does nothing.
	c.bound.idle.Remove(c.inIdle)
	return sync.OnceFunc(func() {
		c.bound.mu.Lock()
		defer c.bound.mu.Unlock()
		c.calls--
		if c.calls == 0 && !c.isForgotten {
			c.inIdle = c.bound.idle.PushBack(c)
		}
	})
}

// LocalAddr returns the address of the connection on which an HTTP request came.
func LocalAddr(ctx context.Context) net.Addr {
	address, _ := ctx.Value(http.LocalAddrContextKey).(net.Addr)
	return address
}

// closeWrite lets the web server deliver a refusal to a client that is still sending.
func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}
