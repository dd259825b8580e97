package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/version"
)

// RunID is the attribute by which a run's trace is found.
const RunID = attribute.Key("turnstead.run.id")

const (
	traceparent = "traceparent"
	tracestate  = "tracestate"
	// maxTracestate is as much as W3C Trace Context asks to be passed on.
	maxTracestate = 512
)

// Start begins a span. With no exporter it records nothing, and ctx's trace is still passed on.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	return tracerProvider().Tracer(scopeName, trace.WithInstrumentationVersion(version.Version)).Start(ctx, name, options...)
}

// End ends a span, as failed if there is an error.
func End(span trace.Span, err error) {
	recordError(span, err)
	span.End()
}

// recordError records only the kind of an error, since its message may quote a caller or a sandbox.
func recordError(span trace.Span, err error) {
	if err == nil || !span.IsRecording() {
		return
	}
	kind := status.Code(err).String()
	if cause, ok := failure.From(err); ok {
		kind = string(cause.Reason)
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		kind = status.FromContextError(err).Code().String()
	}
	Fail(span, kind)
}

// Fail marks a span as failed.
func Fail(span trace.Span, kind string) {
	span.SetAttributes(errorType.String(kind))
	span.SetStatus(codes.Error, kind)
}

// Save returns ctx's place in its trace as W3C headers, or nil if it is in none.
func Save(ctx context.Context) map[string]string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return nil
	}
	headers := propagation.MapCarrier{}
	traceContext{}.Inject(ctx, headers)
	return headers
}

// Resume continues the trace that Save described.
func Resume(ctx context.Context, saved map[string]string) context.Context {
	return traceContext{}.Extract(ctx, propagation.MapCarrier(saved))
}

// traceContext is W3C Trace Context with a limit on the tracestate, which a caller chooses and each run stores.
type traceContext struct{ propagation.TraceContext }

// Extract ignores headers that are malformed, and a tracestate that is too long.
func (c traceContext) Extract(ctx context.Context, headers propagation.TextMapCarrier) context.Context {
	state := headers.Get(tracestate)
	if repeated, ok := headers.(propagation.ValuesGetter); ok {
		state = strings.Join(repeated.Values(tracestate), ",")
	}
	if len(state) > maxTracestate {
		state = ""
	}
	return c.TraceContext.Extract(ctx, propagation.MapCarrier{traceparent: headers.Get(traceparent), tracestate: state})
}

// Log returns a logger that names ctx's trace, if it is in one.
func Log(ctx context.Context, log *slog.Logger) *slog.Logger {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		return log.With("trace_id", span.TraceID().String())
	}
	return log
}
