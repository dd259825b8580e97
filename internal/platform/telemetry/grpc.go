package telemetry

import (
	"context"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// Propagation makes a connection's calls carry their trace.
func Propagation() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			return invoke(outgoing(ctx, method), method, req, reply, conn, options...)
		}),
		grpc.WithChainStreamInterceptor(func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
			return open(outgoing(ctx, method), desc, conn, method, options...)
		}),
	}
}

func outgoing(ctx context.Context, method string) context.Context {
	// These are called for each piece of a checkpoint or of a turn, and would bury its other spans.
	if method == guestv1.GuestService_Restore_FullMethodName || method == guestv1.GuestService_AckTurn_FullMethodName {
		return ctx
	}
	for name, value := range Save(ctx) {
		ctx = metadata.AppendToOutgoingContext(ctx, name, value)
	}
	return ctx
}

// InnerServer gives a span to each call that is part of a trace. Background work is in none.
func InnerServer() []grpc.ServerOption { return observer{}.options() }

// PublicServer counts each call and gives it a span, in its caller's trace or a new one.
func PublicServer() []grpc.ServerOption { return observer{public: true}.options() }

type observer struct{ public bool }

func (o observer) options() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(o.unary), grpc.ChainStreamInterceptor(o.stream)}
}

func (o observer) unary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if !isOurs(info.FullMethod) {
		return handler(ctx, req)
	}
	began := time.Now()
	ctx, span := o.begin(ctx, info.FullMethod)
	response, err := handler(ctx, req)
	o.end(span, info.FullMethod, err)
	if o.public {
		requestTimes.WithLabelValues(info.FullMethod[1:]).Observe(time.Since(began).Seconds())
	}
	return response, err
}

func (o observer) stream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if !isOurs(info.FullMethod) {
		return handler(server, stream)
	}
	ctx, span := o.begin(stream.Context(), info.FullMethod)
	err := handler(server, tracedStream{stream, ctx})
	o.end(span, info.FullMethod, err)
	return err
}

// isOurs leaves out health checks and reflection. A method that does not exist reaches no interceptor.
func isOurs(method string) bool { return strings.HasPrefix(method, "/turnstead.") }

func (o observer) begin(ctx context.Context, method string) (context.Context, trace.Span) {
	header := func(name string) string { return strings.Join(metadata.ValueFromIncomingContext(ctx, name), ",") }
	if parent := header(traceparent); parent != "" {
		ctx = resume(ctx, parent, header(tracestate))
	} else if !o.public {
		return ctx, noSpan
	}
	if tracer.Load() == nil {
		return ctx, noSpan
	}
	return Start(ctx, method[1:], trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(attribute.String("rpc.system.name", "grpc"), attribute.String("rpc.method", method[1:])))
}

func (o observer) end(span trace.Span, method string, err error) {
	End(span, err)
	if o.public {
		requests.WithLabelValues(method[1:], status.Code(err).String()).Inc()
	}
}

type tracedStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s tracedStream) Context() context.Context { return s.ctx }
