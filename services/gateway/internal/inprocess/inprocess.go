// Package inprocess lets the HTTP routes call the gateway's gRPC services, through
// the same interceptors as any other client, with no connection between them.
//
// A connection would hold each request and answer several times over, and fill a
// window for every reader that has stalled. Here both sides share one message, and
// a stream holds nothing that its reader has not asked for. The caller's context
// is the handler's too, so it carries the call's account and its trace.
package inprocess

import (
	"context"
	"math"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// Conn is both a grpc.ServiceRegistrar and a grpc.ClientConnInterface. A side
// must not change a message, below its top level, once it has passed it to the other.
type Conn struct {
	spans   stats.Handler
	unary   grpc.UnaryServerInterceptor
	stream  grpc.StreamServerInterceptor
	methods map[string]method
	// calls counts those in progress. Stop takes all of it, so no call begins after that.
	calls *semaphore.Weighted
	// running ends when Stop has run out of patience.
	running context.Context
	cut     context.CancelFunc
}

var errStopping = status.Error(codes.Unavailable, "the gateway is stopping")

type method struct {
	service any
	unary   grpc.MethodHandler
	stream  grpc.StreamHandler
}

// New returns a connection with no service. The interceptors must stop any panic.
func New(spans stats.Handler, unary grpc.UnaryServerInterceptor, stream grpc.StreamServerInterceptor) *Conn {
	c := &Conn{spans: spans, unary: unary, stream: stream, methods: map[string]method{}, calls: semaphore.NewWeighted(math.MaxInt64)}
	c.running, c.cut = context.WithCancel(context.Background())
	return c
}

// Stop refuses new calls, and ends those that are still in progress after grace. It returns once all have ended.
func (c *Conn) Stop(ctx context.Context, grace time.Duration) {
	defer time.AfterFunc(grace, c.cut).Stop()
	_ = c.calls.Acquire(ctx, math.MaxInt64)
}

// RegisterService must not be called once calls have begun.
func (c *Conn) RegisterService(desc *grpc.ServiceDesc, service any) {
	for _, unary := range desc.Methods {
		c.methods["/"+desc.ServiceName+"/"+unary.MethodName] = method{service: service, unary: unary.Handler}
	}
	for _, stream := range desc.Streams {
		c.methods["/"+desc.ServiceName+"/"+stream.StreamName] = method{service: service, stream: stream.Handler}
	}
}

// Invoke runs a unary method on the caller's goroutine.
func (c *Conn) Invoke(ctx context.Context, name string, request, response any, _ ...grpc.CallOption) error {
	m := c.methods[name]
	if m.unary == nil {
		return status.Errorf(codes.Unimplemented, "there is no method %s", name)
	}
	ctx, end, err := c.begin(ctx, name)
	if err != nil {
		return err
	}
	answer, err := m.unary(m.service, ctx, func(into any) error { return share(into, request) }, c.unary)
	if err := end(err); err != nil {
		return err
	}
	return share(response, answer)
}

// begin returns the handler's context, in which the caller's metadata has arrived and will be sent no further.
// end takes the handler's error, and returns the caller's.
func (c *Conn) begin(ctx context.Context, name string) (_ context.Context, end func(error) error, _ error) {
	if !c.calls.TryAcquire(1) {
		return nil, nil, errStopping
	}
	md, _ := metadata.FromOutgoingContext(ctx)
	ctx, cancel := context.WithCancel(metadata.NewOutgoingContext(metadata.NewIncomingContext(ctx, md), nil))
	ctx = c.spans.TagRPC(ctx, &stats.RPCTagInfo{FullMethodName: name})
	began := time.Now()
	unwatch := context.AfterFunc(c.running, cancel)
	return ctx, func(err error) error {
		defer c.calls.Release(1)
		defer cancel()
		wasCut := !unwatch()
		if wasCut && err != nil {
			err = errStopping
		}
		c.spans.HandleRPC(ctx, &stats.End{BeginTime: began, EndTime: time.Now(), Error: err})
		return err
	}, nil
}

// share gives an empty message the fields of another, without copying them.
func share(to, from any) error {
	target := to.(proto.Message).ProtoReflect()
	for field, value := range from.(proto.Message).ProtoReflect().Range {
		target.Set(field, value)
	}
	return nil
}
