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

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

const (
	// maxPiece bounds a message of the tunnel. A guest sends half as much.
	maxPiece = 64 << 10
	// writeTimeout ends a connection whose workload has stopped reading. It allows for a long savepoint, during which nothing reads.
	writeTimeout = 10 * time.Minute
)

// serveTunnel serves the relay and the proxy to the guest until the link breaks, then closes the link.
//
// Only sandboxd can open a stream on a link, so connections in the other direction
// work by waiting. sandboxd keeps one Accept stream open for each of the guest's
// two ports. When the workload connects to a port, the guest offers the connection
// on that stream, sandboxd takes it, and the stream then carries its bytes. To the
// HTTP server here, each such stream looks like an accepted connection.
func (c *computer) serveTunnel(l *link) {
	relay := &tunnelListener{link: l, secret: c.row.Secret, places: newPlaces(maxRelayConnections, c.set.sharedPlaces)}
	proxy := &tunnelListener{link: l, secret: c.row.Secret, places: newPlaces(maxProxyConnections, c.set.sharedPlaces), proxy: true}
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
	places places
	pumps  sync.WaitGroup
}

func (t *tunnelListener) Addr() net.Addr { return &net.UnixAddr{Name: "tunnel"} }

func (t *tunnelListener) Close() error {
	t.link.close()
	return nil
}

func (t *tunnelListener) Accept() (net.Conn, error) {
	ctx, cancel := context.WithCancel(t.link.ctx)
	stream, release, err := t.await(ctx)
	if err != nil {
		cancel()
		return nil, net.ErrClosed
	}
	// A pipe gives the server the deadlines that a stream lacks.
	ours, theirs := net.Pipe()
	t.pumps.Go(func() {
		defer release()
		defer cancel()
		defer ours.Close()
		defer panics.Log()
		copyFromGuest(ours, stream)
	})
	t.pumps.Go(func() {
		err := panics.Catch(func() error { return copyToGuest(stream, ours, cancel) })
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
// It calls cancel, which must break the stream, if the guest takes nothing for writeTimeout.
func copyToGuest(stream guestv1.TunnelService_AcceptClient, from net.Conn, cancel func()) error {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			_ = stream.CloseSend()
			return nil
		}
		stalled := time.AfterFunc(writeTimeout, cancel)
		err = stream.Send(&guestv1.AcceptRequest{Data: buffer[:n]})
		stalled.Stop()
		if err != nil {
			return err
		}
	}
}

// await waits for the guest to offer a connection, takes it, and waits for a place for it. The caller releases that.
func (t *tunnelListener) await(ctx context.Context) (_ guestv1.TunnelService_AcceptClient, release func(), _ error) {
	stream, err := guestv1.NewTunnelServiceClient(untrusted.Conn(t.link.conn)).Accept(ctx, grpc.MaxCallRecvMsgSize(maxPiece))
	if err != nil {
		return nil, nil, err
	}
	// A failed Send shows in the Recv that follows it.
	_ = stream.Send(&guestv1.AcceptRequest{Secret: t.secret, Proxy: t.proxy})
	if _, err := stream.Recv(); err != nil {
		return nil, nil, err
	}
	// A guest withdraws an offer that is not taken soon, so the wait for a place comes after it.
	_ = stream.Send(&guestv1.AcceptRequest{})
	release, err = t.places.take(ctx)
	return stream, release, err
}
