package edge

import (
	"bufio"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// http2Preface is enough of what an HTTP/2 client sends first to tell it from any HTTP/1 request.
	http2Preface   = "PRI "
	prefaceTimeout = 10 * time.Second
	acceptPause    = 50 * time.Millisecond
)

// Split shares one port between the web server and gRPC, by how each connection
// begins. gRPC's own server then has the connection, with its flow control.
// Closing either half closes the port.
func Split(port net.Listener) (_, grpc net.Listener) {
	closed := make(chan struct{})
	closePort := sync.OnceValue(func() error {
		close(closed)
		return port.Close()
	})
	web := &half{port.Addr(), make(chan net.Conn), closed, closePort}
	rpc := &half{port.Addr(), make(chan net.Conn), closed, closePort}
	go func() {
		for {
			conn, err := port.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(acceptPause) // The process may be out of descriptors for a moment.
			default:
				go route(conn, web, rpc)
			}
		}
	}()
	return web, rpc
}

// route hands a connection to the half that serves its protocol, or else closes it.
func route(conn net.Conn, web, rpc *half) {
	peeked := &peekedConn{Conn: conn, reader: bufio.NewReaderSize(conn, 16)}
	start, err := peeked.peekStart()
	if err != nil {
		_ = conn.Close()
		return
	}
	to := web
	peeked.isHTTP2 = start == http2Preface
	if peeked.isHTTP2 && !isWebClient(conn) {
		to = rpc
	}
	select {
	case to.conns <- peeked:
	case <-to.closed:
		_ = conn.Close()
	}
}

type half struct {
	addr      net.Addr
	conns     chan net.Conn
	closed    chan struct{}
	closePort func() error
}

func (h *half) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.closed:
		return nil, net.ErrClosed
	}
}

func (h *half) Close() error   { return h.closePort() }
func (h *half) Addr() net.Addr { return h.addr }

type peekedConn struct {
	net.Conn
	reader  *bufio.Reader
	isHTTP2 bool
}

// peekStart returns the connection's first bytes, and leaves them to be read. With TLS, it also makes the handshake.
func (c *peekedConn) peekStart() (_ string, err error) {
	defer panics.Recover(&err)
	_ = c.SetDeadline(time.Now().Add(prefaceTimeout))
	start, err := c.reader.Peek(len(http2Preface))
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
		_, _ = io.WriteString(plain.Conn, "HTTP/1.0 400 Bad Request\r\n\r\nThis gateway serves TLS: use https://\n")
	}
	if err != nil {
		return "", err
	}
	return string(start), c.SetDeadline(time.Time{})
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *peekedConn) CloseWrite() error { return closeWrite(c.Conn) }
