package guest

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

const (
	// linkDownLimit is how long a connection waits for a sandboxd. A harness
	// whose connections are refused gives up in two seconds.
	linkDownLimit = 90 * time.Second
	// takeLimit is how long one sandboxd may hesitate before another is asked.
	takeLimit = 3 * time.Second
	// maxConnections bounds those that are waiting or carried. More stay in the kernel's backlog.
	maxConnections = 64
)

// tunnel implements TunnelService. It passes bytes, and changes none of them.
type tunnel struct {
	guestv1.UnimplementedTunnelServiceServer
	authorize func(ctx context.Context, secret []byte) error
	hold      time.Duration
	// offers has the connections to the relay's port, and proxyOffers those to the proxy's.
	offers, proxyOffers chan offer
}

// offer is a connection that waits for a stream. The stream answers once: true
// when it has finished with the connection, false if it has not touched it.
type offer struct {
	conn net.Conn
	// answered sees the first bytes that come back.
	answered func([]byte)
	used     chan bool
}

func newTunnel(authorize func(context.Context, []byte) error, hold time.Duration) *tunnel {
	return &tunnel{authorize: authorize, hold: hold, offers: make(chan offer), proxyOffers: make(chan offer)}
}

// serve offers the relay's connections until the listener is closed.
func (t *tunnel) serve(listener net.Listener) { t.listen(listener, t.offers, func([]byte) {}) }

// serveProxy does the same for the proxy's, and notes its refusals.
func (t *tunnel) serveProxy(listener net.Listener, seen *refusals) {
	t.listen(listener, t.proxyOffers, seen.note)
}

func (t *tunnel) listen(listener net.Listener, offers chan<- offer, answered func([]byte)) {
	slots := make(chan struct{}, maxConnections)
	for {
		slots <- struct{}{}
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		go func() {
			defer func() { <-slots }()
			if err != nil {
				time.Sleep(time.Second)
				return
			}
			defer conn.Close()
			t.offer(offers, offer{conn, answered, make(chan bool)})
		}()
	}
}

func (t *tunnel) offer(offers chan<- offer, o offer) {
	expired := time.After(t.hold)
	for {
		select {
		case <-expired:
			return
		case offers <- o:
			if <-o.used {
				return
			}
		}
	}
}

func (t *tunnel) Ping(context.Context, *guestv1.PingRequest) (*guestv1.PingResponse, error) {
	return &guestv1.PingResponse{}, nil
}

func (t *tunnel) Accept(stream guestv1.TunnelService_AcceptServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	if err := t.authorize(ctx, first.GetSecret()); err != nil {
		return err
	}
	offers := t.offers
	if first.GetProxy() {
		offers = t.proxyOffers
	}
	select {
	case <-ctx.Done():
		return whyEnded(ctx)
	case o := <-offers:
		err := awaitTaking(stream)
		if err == nil {
			carry(stream, o.conn, o.answered)
		}
		o.used <- err == nil
		return err
	}
}

func awaitTaking(stream guestv1.TunnelService_AcceptServer) error {
	if err := stream.Send(&guestv1.AcceptResponse{}); err != nil {
		return err
	}
	taken := make(chan error, 1)
	go func() {
		_, err := stream.Recv()
		taken <- err
	}()
	select {
	case err := <-taken:
		return err
	case <-time.After(takeLimit):
		return status.Error(codes.Aborted, "the connection was not taken in time")
	}
}

// carry copies both ways until the workload closes the connection, which it is
// told to do when the stream ends.
func carry(stream guestv1.TunnelService_AcceptServer, conn net.Conn, answered func([]byte)) {
	go func() {
		for first := true; ; first = false {
			m, err := stream.Recv()
			if first {
				answered(m.GetData())
			}
			if err == nil {
				_, err = conn.Write(m.GetData())
			}
			if err != nil {
				// Closing at once, with a request unread, could lose the answer to a reset.
				_ = conn.(*net.TCPConn).CloseWrite()
				_ = conn.SetReadDeadline(time.Now().Add(time.Second))
				return
			}
		}
	}()
	for buffer := make([]byte, 32<<10); ; {
		n, err := conn.Read(buffer)
		if err != nil {
			return
		}
		if stream.Send(&guestv1.AcceptResponse{Data: buffer[:n]}) != nil {
			_, _ = io.Copy(io.Discard, conn)
			return
		}
	}
}
