package nodes

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failure"
)

var errNoServer = errors.New("no sandboxd serves its node")

// Route is a gRPC connection to one computer, by way of any sandboxd that
// serves its node. It is ready as soon as it is made. A call may be sent to
// several sandboxds in turn, so it must be safe to repeat.
type Route struct {
	nodes          *Nodes
	node, computer string
	// current is the sandboxd that answered last. It is nil until one has, and after it has failed.
	current atomic.Pointer[grpc.ClientConn]
}

// To returns the route to a computer on a node.
func (n *Nodes) To(node, computer string) *Route {
	return &Route{nodes: n, node: node, computer: computer}
}

// Any returns a route to whichever sandboxd answers, for a call that concerns no computer.
func (n *Nodes) Any() *Route { return &Route{nodes: n} }

// Invoke implements grpc.ClientConnInterface.
func (r *Route) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	return r.call(ctx, func(conn *grpc.ClientConn) error {
		return conn.Invoke(ctx, method, request, reply, options...)
	})
}

// WithTimeout returns the same route, on which each sandboxd has this long to answer
// a unary call. A deadline on the caller's context would not do: one sandboxd that
// hangs would use it up, and leave the others no time. Streams have no limit.
func (r *Route) WithTimeout(timeout time.Duration) grpc.ClientConnInterface {
	return timedRoute{Route: r, timeout: timeout}
}

type timedRoute struct {
	*Route
	timeout time.Duration
}

func (r timedRoute) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	return r.call(ctx, func(conn *grpc.ClientConn) error {
		ctx, cancel := context.WithTimeout(ctx, r.timeout)
		defer cancel()
		return conn.Invoke(ctx, method, request, reply, options...)
	})
}

// NewStream implements grpc.ClientConnInterface. The route does not learn of a
// stream that breaks later. Make a unary call before opening the next one, and
// the route leaves a sandboxd that has failed.
func (r *Route) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	var stream grpc.ClientStream
	err := r.call(ctx, func(conn *grpc.ClientConn) (err error) {
		stream, err = conn.NewStream(ctx, desc, method, options...)
		return err
	})
	return stream, err
}

// call uses the sandboxd that answered last, or else tries the node's live ones until one answers.
func (r *Route) call(ctx context.Context, send func(*grpc.ClientConn) error) error {
	if conn := r.current.Load(); conn != nil {
		err := send(conn)
		if !answered(err) {
			r.current.CompareAndSwap(conn, nil)
		}
		return err
	}
	addresses, err := r.servers(ctx)
	if err != nil {
		return err
	}
	err = errNoServer
	for _, address := range addresses {
		var conn *grpc.ClientConn
		conn, err = r.nodes.conn(address)
		if err != nil {
			continue
		}
		err = send(conn)
		if answered(err) {
			r.current.Store(conn)
			break
		}
	}
	return err
}

// servers lists the node's live sandboxds in an order that depends only on the
// computer. Every coordinator then prefers the same one, which has its link to the guest open already.
func (r *Route) servers(ctx context.Context) ([]string, error) {
	if r.node == "" {
		return r.nodes.fleet.AllServers(ctx)
	}
	addresses, err := r.nodes.fleet.NodeServers(ctx, r.node)
	rank := func(address string) []byte {
		sum := sha256.Sum256([]byte(r.computer + address))
		return sum[:]
	}
	slices.SortFunc(addresses, func(a, b string) int { return bytes.Compare(rank(a), rank(b)) })
	return addresses, err
}

// answered reports whether a sandboxd gave a result or a final error.
func answered(err error) bool {
	_, final := failure.From(err)
	return err == nil || final
}
