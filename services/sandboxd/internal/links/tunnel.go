package links

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// One computer's connections at a time, to each port; more wait in the guest.
// They are bounded apart, so that downloads cannot starve the model calls.
const (
	maxRelayConnections = 16
	maxProxyConnections = 48
)

// serveTunnel serves the relay and the proxy to the guest until the link breaks, then closes the link.
func (c *computer) serveTunnel(l *link) {
	relay := &tunnelListener{link: l, secret: c.row.Secret, slots: make(chan struct{}, maxRelayConnections)}
	proxy := &tunnelListener{link: l, secret: c.row.Secret, slots: make(chan struct{}, maxProxyConnections), proxy: true}
	server := &http.Server{
		Handler:           c.relay,
		BaseContext:       func(net.Listener) context.Context { return l.ctx },
		ReadHeaderTimeout: 30 * time.Second,
		MaxHeaderBytes:    32 << 10,
		// The sandbox must not be able to write to our log.
		ErrorLog:                     log.New(io.Discard, "", 0),
		DisableGeneralOptionsHandler: true,
	}
	// A kept connection could break unnoticed while the harness is stopped.
	server.SetKeepAlivesEnabled(false)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(relay) })
	serving.Go(func() { _ = server.Serve(proxy) })
	serving.Wait()
	_ = l.conn.Close()
	_ = server.Close()
	relay.pumps.Wait()
	proxy.pumps.Wait()
}

// tunnelListener accepts the connections that the workload makes to the guest.
type tunnelListener struct {
	link   *link
	secret []byte
	proxy  bool
	slots  chan struct{}
	pumps  sync.WaitGroup
}

func (t *tunnelListener) Addr() net.Addr { return &net.UnixAddr{Name: "tunnel"} }

func (t *tunnelListener) Close() error {
	t.link.sever()
	return nil
}

func (t *tunnelListener) Accept() (net.Conn, error) {
	select {
	case <-t.link.ctx.Done():
		return nil, net.ErrClosed
	case t.slots <- struct{}{}:
	}
	ctx, cancel := context.WithCancel(t.link.ctx)
	stream, err := t.await(ctx)
	if err != nil {
		cancel()
		return nil, net.ErrClosed
	}
	// A pipe gives the server the deadlines that a stream lacks.
	ours, theirs := net.Pipe()
	t.pumps.Go(func() {
		defer func() { <-t.slots }()
		defer cancel()
		defer ours.Close()
		for {
			m, err := stream.Recv()
			if err != nil {
				return
			}
			// Once the server has closed, the rest is dropped until the guest has passed on the answer.
			_, _ = ours.Write(m.GetData())
		}
	})
	t.pumps.Go(func() {
		for buffer := make([]byte, 32<<10); ; {
			n, err := ours.Read(buffer)
			if err != nil {
				_ = stream.CloseSend()
				return
			}
			if stream.Send(&guestv1.AcceptRequest{Data: buffer[:n]}) != nil {
				_ = ours.Close()
			}
		}
	})
	return theirs, nil
}

// await waits for the guest to offer a connection, and takes it.
func (t *tunnelListener) await(ctx context.Context) (guestv1.TunnelService_AcceptClient, error) {
	stream, err := guestv1.NewTunnelServiceClient(untrusted.Conn(t.link.conn)).Accept(ctx)
	if err != nil {
		return nil, err
	}
	// A failed Send shows in the Recv that follows it.
	_ = stream.Send(&guestv1.AcceptRequest{Secret: t.secret, Proxy: t.proxy})
	if _, err := stream.Recv(); err != nil {
		return nil, err
	}
	_ = stream.Send(&guestv1.AcceptRequest{})
	return stream, nil
}
