package telemetry

import (
	"context"
	"strings"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// Propagation makes a connection's calls carry their trace. A call has one span, which its server makes.
func Propagation() grpc.DialOption {
	noSpans := func(*stats.RPCTagInfo) bool { return false }
	return grpc.WithStatsHandler(otelgrpc.NewClientHandler(otelgrpc.WithPropagators(traceContext{}), otelgrpc.WithFilter(noSpans)))
}

// InnerServer gives a span to each call that is part of a trace. Background work is in no trace, so it gets none.
func InnerServer() []grpc.ServerOption {
	unary, stream := afterEachCall(recordReason)
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(unary), grpc.ChainStreamInterceptor(stream), grpc.StatsHandler(tracedCallsOnly{serverSpans()})}
}

// PublicServer returns what counts each call and gives it a span, in its caller's trace or in a new one.
func PublicServer() (stats.Handler, grpc.UnaryServerInterceptor, grpc.StreamServerInterceptor) {
	unary, stream := afterEachCall(recordReason, countRequest)
	return serverSpans(), unary, stream
}

func serverSpans() stats.Handler {
	return otelgrpc.NewServerHandler(otelgrpc.WithTracerProvider(tracerProvider()), otelgrpc.WithPropagators(traceContext{}), otelgrpc.WithFilter(needsSpan))
}

func needsSpan(call *stats.RPCTagInfo) bool {
	switch call.FullMethodName {
	case guestv1.GuestService_Restore_FullMethodName, guestv1.GuestService_AckTurn_FullMethodName:
		// These are called for each piece of a checkpoint or of a turn, and would bury the run's other spans.
		return false
	}
	return isTurnsteadMethod(call.FullMethodName)
}

// isTurnsteadMethod is false for health checks and reflection.
func isTurnsteadMethod(method string) bool { return strings.HasPrefix(method, "/turnstead.") }

// tracedCallsOnly keeps otelgrpc from starting a new trace. Its own filter cannot, as it does not see a call's metadata.
type tracedCallsOnly struct{ stats.Handler }

func (h tracedCallsOnly) TagRPC(ctx context.Context, call *stats.RPCTagInfo) context.Context {
	if len(metadata.ValueFromIncomingContext(ctx, traceparent)) == 0 {
		return ctx
	}
	return h.Handler.TagRPC(ctx, call)
}

// endedCall is a call whose handler has returned.
type endedCall struct {
	method   string
	isStream bool
	duration time.Duration
	err      error
}

// afterEachCall returns interceptors that report each call of a Turnstead method. A call of a method that does not
// exist reaches no interceptor, so a caller cannot choose the method's name.
func afterEachCall(reports ...func(context.Context, endedCall)) (grpc.UnaryServerInterceptor, grpc.StreamServerInterceptor) {
	report := func(ctx context.Context, call endedCall) {
		if !isTurnsteadMethod(call.method) {
			return
		}
		for _, report := range reports {
			report(ctx, call)
		}
	}
	unary := func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		began := time.Now()
		response, err := handler(ctx, req)
		report(ctx, endedCall{method: info.FullMethod, duration: time.Since(began), err: err})
		return response, err
	}
	stream := func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
		err := handler(server, stream)
		report(stream.Context(), endedCall{method: info.FullMethod, isStream: true, err: err})
		return err
	}
	return unary, stream
}

// recordReason adds an error's reason to the call's span, since otelgrpc knows only its code.
func recordReason(ctx context.Context, call endedCall) {
	recordError(trace.SpanFromContext(ctx), call.err)
}

func countRequest(_ context.Context, call endedCall) {
	method := strings.TrimPrefix(call.method, "/")
	requests.WithLabelValues(method, status.Code(call.err).String()).Inc()
	if !call.isStream {
		requestTimes.WithLabelValues(method).Observe(call.duration.Seconds())
	}
}
