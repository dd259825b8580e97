package links

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// One computer's connections at a time, to each port; more wait in the guest.
// They are bounded apart, so that downloads cannot starve the model calls.
const (
	maxRelayConnections = 16
	maxProxyConnections = 48
)

// serveTunnel serves the relay and the proxy to the guest until the link breaks, then closes the link.
//
// Only sandboxd can open a stream on a link, so connections in the other direction
// work by waiting. sandboxd keeps one Accept stream open for each of the guest's
// two ports. When the workload connects to a port, the guest offers the connection
// on that stream, sandboxd takes it, and the stream then carries its bytes. To the
// HTTP server here, each such stream looks like an accepted connection.
func (c *computer) serveTunnel(l *link) {
	relay := &tunnelListener{link: l, secret: c.row.Secret, slots: make(chan struct{}, maxRelayConnections)}
	proxy := &tunnelListener{link: l, secret: c.row.Secret, slots: make(chan struct{}, maxProxyConnections), proxy: true}
	server := &http.Server{
		Handler:           c.logPanics(c.relay),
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
	for _, listener := range []*tunnelListener{relay, proxy} {
		serving.Go(func() {
			defer panics.Log()
			// Serve closes its listener even in a panic. That ends the link, and so the other Serve.
			_ = server.Serve(listener)
		})
	}
	serving.Wait()
	_ = l.conn.Close()
	_ = server.Close()
	relay.pumps.Wait()
	proxy.pumps.Wait()
}

// logPanics reports a handler's panic, which the server would write only to its discarded log.
func (c *computer) logPanics(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
				c.set.log.Error("recovered from a panic", "computer", c.name, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			}
			panic(http.ErrAbortHandler)
		}()
		handler.ServeHTTP(w, req)
	})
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
	t.link.close()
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
		defer panics.Log()
		copyFromGuest(ours, stream)
	})
	t.pumps.Go(func() {
		err := panics.Catch(func() error { return copyToGuest(stream, ours) })
		if err != nil {
			cancel()
			_ = ours.Close()
		}
	})
	return theirs, nil
}

// copyFromGuest returns when the stream ends.
func copyFromGuest(to net.Conn, stream guestv1.TunnelService_AcceptClient) {
	for {
		m, err := stream.Recv()
		if err != nil {
			return
		}
		// Once the server has closed, the rest is dropped until the guest has passed on the answer.
		_, _ = to.Write(m.GetData())
	}
}

// copyToGuest returns nil once the server has closed its end, and an error if the stream has broken.
func copyToGuest(stream guestv1.TunnelService_AcceptClient, from net.Conn) error {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			_ = stream.CloseSend()
			return nil
		}
		if err := stream.Send(&guestv1.AcceptRequest{Data: buffer[:n]}); err != nil {
			return err
		}
	}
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
