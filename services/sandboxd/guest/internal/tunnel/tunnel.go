// Package tunnel carries the workload's connections out of a sandbox that has no
// network: model calls to sandboxd's relay, and HTTP requests to its proxy.
//
// The guest cannot dial out, so sandboxd keeps Accept streams open, and each
// stream carries one connection. The guest offers a new connection to a waiting
// stream by sending an empty message, and sandboxd takes it by answering. Until
// that answer nothing is read from the connection. So if a sandboxd has died or
// is stalled, the same connection can be offered to another, and the workload
// notices only a delay. The tunnel changes none of the bytes that it carries.
package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// DefaultHold is how long a connection waits for a sandboxd. Waiting outlasts
	// a restart, whereas a harness whose connections are refused gives up in two seconds.
	DefaultHold = 90 * time.Second
	// takeLimit is how long one sandboxd has to take a connection, before another is asked.
	takeLimit = 3 * time.Second
	// maxConnections bounds those that are waiting or carried. More stay in the kernel's backlog.
	maxConnections = 64
)

// Tunnel implements TunnelService.
type Tunnel struct {
	guestv1.UnimplementedTunnelServiceServer
	authorize   func(ctx context.Context, secret []byte) error
	hold        time.Duration
	relayOffers chan offer
	proxyOffers chan offer
}

// offer is a connection that waits for a stream.
type offer struct {
	conn net.Conn
	// onAnswer is shown the first bytes that come back.
	onAnswer func([]byte)
	// used gets one value from each stream that receives the offer: true once it
	// has finished with the connection, or false if it has not touched it.
	used chan bool
}

// New returns a Tunnel that serves the streams whose secret authorize accepts. It
// closes a connection that no stream has taken within hold.
func New(authorize func(ctx context.Context, secret []byte) error, hold time.Duration) *Tunnel {
	return &Tunnel{authorize: authorize, hold: hold, relayOffers: make(chan offer), proxyOffers: make(chan offer)}
}

// ServeRelay carries the listener's connections to the relay, until the listener is closed.
func (t *Tunnel) ServeRelay(listener net.Listener) {
	t.serve(listener, t.relayOffers, func([]byte) {})
}

// ServeProxy does the same for the proxy, and records what the proxy refuses.
func (t *Tunnel) ServeProxy(listener net.Listener, refusals *Refusals) {
	t.serve(listener, t.proxyOffers, refusals.note)
}

func (t *Tunnel) serve(listener net.Listener, offers chan<- offer, onAnswer func([]byte)) {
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
				// Keeping the slot for a while slows the loop down if Accept keeps failing.
				time.Sleep(time.Second)
				return
			}
			defer conn.Close()
			t.offerUntilUsed(offers, offer{conn: conn, onAnswer: onAnswer, used: make(chan bool)})
		}()
	}
}

func (t *Tunnel) offerUntilUsed(offers chan<- offer, o offer) {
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

// Ping shows sandboxd that the link works.
func (t *Tunnel) Ping(context.Context, *guestv1.PingRequest) (*guestv1.PingResponse, error) {
	return &guestv1.PingResponse{}, nil
}

// Accept waits for one connection, and carries it.
func (t *Tunnel) Accept(stream guestv1.TunnelService_AcceptServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	if err := t.authorize(ctx, first.GetSecret()); err != nil {
		return err
	}
	offers := t.relayOffers
	if first.GetProxy() {
		offers = t.proxyOffers
	}
	select {
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	case o := <-offers:
		used := false
		defer func() { o.used <- used }()
		if err := waitUntilTaken(stream); err != nil {
			return err
		}
		used = true
		go copyAnswer(o, stream)
		copyRequest(stream, o.conn)
		return nil
	}
}

// waitUntilTaken tells sandboxd that a connection is waiting, and waits for its answer.
func waitUntilTaken(stream guestv1.TunnelService_AcceptServer) error {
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

// copyAnswer copies from sandboxd to the workload. When the stream ends, the
// workload reads the end of the connection, and has a second to close its side.
func copyAnswer(o offer, stream guestv1.TunnelService_AcceptServer) {
	defer panics.Log()
	defer func() {
		// A full close with a request still unread would send a reset, which could discard the answer.
		_ = o.conn.(*net.TCPConn).CloseWrite()
		_ = o.conn.SetReadDeadline(time.Now().Add(time.Second))
	}()
	for first := true; ; first = false {
		message, err := stream.Recv()
		if err != nil {
			return
		}
		if first {
			o.onAnswer(message.GetData())
		}
		if _, err := o.conn.Write(message.GetData()); err != nil {
			return
		}
	}
}

// copyRequest copies from the workload to sandboxd, until the workload closes the connection.
func copyRequest(stream guestv1.TunnelService_AcceptServer, conn net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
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
