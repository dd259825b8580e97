package edge

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"

	"github.com/turnstead/turnstead/services/gateway/internal/admission"
)

var errNoRoomForHead = errors.New("there is no memory free for a request with such large headers")

// CountHeads has a web server take room for each request's head while it reads it, which
// is before any handler can. The server must serve the listener that is returned.
func CountHeads(server *http.Server, listener net.Listener, gate *admission.Gate) net.Listener {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, headKey{}, conn)
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if counted, ok := conn.(*headConn); ok && state == http.StateIdle {
			counted.expectHead()
		}
	}
	return headListener{listener, gate}
}

type headKey struct{}

type headListener struct {
	net.Listener
	gate *admission.Gate
}

func (l headListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if peeked, ok := conn.(*peekedConn); ok && peeked.isHTTP2 {
		// Its heads are compressed, and only one of them can be arriving.
		return conn, nil
	}
	return &headConn{Conn: conn, gate: l.gate, head: l.gate.NewHead()}, nil
}

// headConn counts the head of each request: its bytes, and its headers and query parameters.
// It misses what the server has read ahead with the request before, which is at most 4 KiB.
type headConn struct {
	net.Conn
	gate *admission.Gate

	mu sync.Mutex
	// head is nil while a request is being handled.
	head *admission.ArrivingHead
	// lineLength counts the bytes of the current line, less any carriage return. hasEnded is set by the empty line after the headers.
	lineLength int
	hasEnded   bool
}

func (c *headConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.head == nil || c.hasEnded {
		return n, err
	}
	var bytes, fields int
	for ; bytes < n && !c.hasEnded; bytes++ {
		switch p[bytes] {
		case '\r':
		case '\n':
			// Empty lines may come before a request.
			c.hasEnded = c.lineLength == 0 && c.head.Fields+fields > 0
			fields += min(c.lineLength, 1)
			c.lineLength = 0
		case '&':
			fields++
			c.lineLength++
		default:
			c.lineLength++
		}
	}
	if !c.head.Add(bytes, fields) {
		return 0, errNoRoomForHead
	}
	return n, err
}

func (c *headConn) expectHead() {
	c.takeHead()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head = c.gate.NewHead()
	c.lineLength = 0
	c.hasEnded = false
}

// takeHead ends the count, and gives back its room.
func (c *headConn) takeHead() (bytes, fields int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	head := c.head
	if head == nil {
		return 0, 0
	}
	c.head = nil
	head.Release()
	return head.Bytes, head.Fields
}

func (c *headConn) Close() error {
	c.takeHead()
	return c.Conn.Close()
}

func (c *headConn) CloseWrite() error { return closeWrite(c.Conn) }

// holdHead moves a request's head to its account.
func holdHead(r *http.Request, account *admission.Account) error {
	conn, isCounted := r.Context().Value(headKey{}).(*headConn)
	if !isCounted {
		return holdStream(r, account)
	}
	return account.HoldHead(conn.takeHead())
}
