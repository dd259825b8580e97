package edge

import (
	"errors"
	"io"
	"net"
	"testing"
)

// faultyListener returns a first connection that panics when it is read.
type faultyListener struct {
	net.Listener
	accepted int
}

func (l *faultyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	l.accepted++
	if l.accepted == 1 {
		return panickingConn{conn}, err
	}
	return conn, err
}

type panickingConn struct{ net.Conn }

func (panickingConn) Read([]byte) (int, error) { panic("a bug") }

func TestAPanicClosesOnlyItsConnection(t *testing.T) {
	port, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	web, _ := Split(&faultyListener{Listener: port})
	defer func() { _ = web.Close() }()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", port.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	if _, err := dial().Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the connection that panicked gave %v", err)
	}
	if _, err := io.WriteString(dial(), "GET "); err != nil {
		t.Fatal(err)
	}
	next, err := web.Accept()
	if err != nil {
		t.Fatalf("the next connection was not accepted: %v", err)
	}
	_ = next.Close()
}
