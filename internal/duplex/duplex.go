// Package duplex makes a connection of a two-way stream of frames. It carries a browser's
// connection to a preview, from the gateway to sandboxd and from there to the guest.
//
// It has flow control of its own, since gRPC's windows between the services are sized for
// checkpoints. Each side may send Window bytes more than the other has read, so a
// connection whose reader has stalled holds only that much.
package duplex

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// Window is how much a connection holds for its reader.
	Window = 64 << 10
	// MaxFrame bounds an encoded frame.
	MaxFrame = pieceBytes + 1<<10

	pieceBytes = 16 << 10
)

var errOverrun = errors.New("the other side has sent more than it was allowed")

// Stream is either end of a gRPC stream.
type Stream interface {
	Send(*guestv1.Frame) error
	Recv() (*guestv1.Frame, error)
}

// Conn is a net.Conn that has no deadlines.
type Conn struct {
	stream Stream
	cancel func()
	// sending is held during each Send, since a stream takes one at a time.
	sending sync.Mutex

	mu      sync.Mutex
	changed sync.Cond
	unread  bytes.Buffer
	// credit is how much this side may send, and owed how much it has read since it last gave credit.
	credit, owed int
	// err ends reads once unread is empty, and writes at once.
	err error
}

// New takes over a stream. Close calls cancel, which for a client must end the stream. A server's ends with its handler.
func New(stream Stream, cancel func()) *Conn {
	c := &Conn{stream: stream, cancel: cancel, credit: Window}
	c.changed.L = &c.mu
	go func() { c.fail(panics.Catch(c.receive)) }()
	return c
}

// receive never waits for the reader, so credit arrives even while data is not being read.
func (c *Conn) receive() error {
	for {
		frame, err := c.stream.Recv()
		if err != nil {
			return err
		}
		if err := c.take(frame); err != nil {
			return err
		}
	}
}

func (c *Conn) take(frame *guestv1.Frame) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	credit := int(frame.GetCredit())
	if c.unread.Len()+len(frame.GetData()) > Window || credit < 0 || credit > Window-c.credit {
		return errOverrun
	}
	c.credit += credit
	c.unread.Write(frame.GetData())
	c.changed.Broadcast()
	return c.err
}

func (c *Conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = err
	}
	c.changed.Broadcast()
}

func (c *Conn) send(frame *guestv1.Frame) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	err := c.err
	c.mu.Unlock()
	if err != nil {
		return err
	}
	return c.stream.Send(frame)
}

// Read gives io.EOF once the other side has ended the stream without an error.
func (c *Conn) Read(p []byte) (int, error) {
	n, credit, err := c.read(p)
	if credit > 0 {
		// A stream that has broken shows in a later read.
		_ = c.send(&guestv1.Frame{Credit: int32(credit)})
	}
	return n, err
}

func (c *Conn) read(p []byte) (n, credit int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.unread.Len() == 0 && c.err == nil {
		c.changed.Wait()
	}
	if c.unread.Len() == 0 {
		return 0, 0, c.err
	}
	n, _ = c.unread.Read(p)
	c.owed += n
	if c.owed >= Window/2 {
		credit = c.owed
		c.owed = 0
	}
	return n, credit, nil
}

func (c *Conn) Write(p []byte) (written int, err error) {
	for written < len(p) {
		n, err := c.spend(min(len(p)-written, pieceBytes))
		if err != nil {
			return written, err
		}
		// gRPC may look at a message after Send has returned.
		if err := c.send(&guestv1.Frame{Data: bytes.Clone(p[written : written+n])}); err != nil {
			return written, err
		}
		written += n
	}
	return written, nil
}

// spend waits for credit, and takes up to most of it.
func (c *Conn) spend(most int) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.credit == 0 && c.err == nil {
		c.changed.Wait()
	}
	n := min(most, c.credit)
	c.credit -= n
	return n, c.err
}

// Close returns once nothing more will be sent, so that a handler may return after it.
func (c *Conn) Close() error {
	c.fail(net.ErrClosed)
	c.cancel()
	c.sending.Lock()
	defer c.sending.Unlock()
	return nil
}

// LocalAddr implements net.Conn.
func (*Conn) LocalAddr() net.Addr { return &net.UnixAddr{Name: "duplex"} }

// RemoteAddr implements net.Conn.
func (c *Conn) RemoteAddr() net.Addr { return c.LocalAddr() }

// SetDeadline implements net.Conn.
func (*Conn) SetDeadline(time.Time) error { return errors.ErrUnsupported }

// SetReadDeadline implements net.Conn.
func (*Conn) SetReadDeadline(time.Time) error { return errors.ErrUnsupported }

// SetWriteDeadline implements net.Conn.
func (*Conn) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }

// Join copies both ways until the server has said all, or the client has gone, and then closes both.
// A server may answer without reading all that it was sent, so a failed write to it ends nothing.
func Join(client *Conn, server net.Conn) {
	var upstream sync.WaitGroup
	upstream.Go(func() {
		defer panics.Log()
		defer server.Close()
		if pump(server, client) != nil {
			_ = pump(io.Discard, client)
		}
	})
	_ = pump(client, server)
	_ = server.Close()
	_ = client.Close()
	upstream.Wait()
}

func pump(to io.Writer, from io.Reader) error {
	// The wrappers hide ReadFrom and WriteTo, with which the copy would not use this buffer.
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, pieceBytes))
	return err
}
