package telemetry

import (
	"context"
	"errors"
	"log/slog"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
)

// RunID is the attribute by which a run's trace is found.
const RunID = attribute.Key("turnstead.run.id")

const (
	traceparent = "traceparent"
	tracestate  = "tracestate"
	// maxTracestate is as much as W3C Trace Context asks to be passed on.
	maxTracestate = 512
)

var noSpan = trace.SpanFromContext(context.Background())

// Start begins a span. With no exporter it returns ctx, whose trace is still passed on.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	if t := tracer.Load(); t != nil {
		return (*t).Start(ctx, name, options...)
	}
	return ctx, noSpan
}

// End ends a span. Of an error it records only the kind, since a message may quote a caller or a sandbox.
func End(span trace.Span, err error) {
	if err != nil && span.IsRecording() {
		kind := status.Code(err).String()
		if cause, ok := failure.From(err); ok {
			kind = string(cause.Reason)
		} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			kind = status.FromContextError(err).Code().String()
		}
		Fail(span, kind)
	}
	span.End()
}

// Fail marks a span as failed.
func Fail(span trace.Span, kind string) {
	span.SetAttributes(attribute.String("error.type", kind))
	span.SetStatus(codes.Error, kind)
}

// Save returns ctx's place in its trace as W3C headers, or nil if it is in none.
func Save(ctx context.Context) map[string]string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return nil
	}
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, headers)
	return headers
}

// Resume continues the trace that Save described.
func Resume(ctx context.Context, saved map[string]string) context.Context {
	return resume(ctx, saved[traceparent], saved[tracestate])
}

// resume ignores headers that are malformed.
func resume(ctx context.Context, parent, state string) context.Context {
	if parent == "" {
		return ctx
	}
	if len(state) > maxTracestate {
		state = ""
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceparent: parent, tracestate: state})
}

// Log returns a logger that names ctx's trace, if it is in one.
func Log(ctx context.Context, log *slog.Logger) *slog.Logger {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		return log.With("trace_id", span.TraceID().String())
	}
	return log
}
