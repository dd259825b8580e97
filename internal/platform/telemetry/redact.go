package telemetry

import (
	"cmp"
	"context"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

const (
	errorType  = attribute.Key("error.type")
	httpStatus = attribute.Key("http.response.status_code")
	grpcStatus = attribute.Key("rpc.response.status_code")
)

// libraryAttributes are all that a span of otelgrpc or otelhttp may keep.
var libraryAttributes = []attribute.Key{
	"rpc.system.name", "rpc.method", grpcStatus,
	"http.request.method", "http.route", httpStatus,
	errorType, RunID,
}

// redactingExporter removes callers' text from the spans that libraries make.
//
// otelhttp records a request's path and some of its headers, and otelgrpc
// records an error's message, which may quote a prompt or a sandbox. Neither
// has an option to leave these out. The exporter keeps a list of what may stay,
// so that an attribute which a later version adds is left out too.
type redactingExporter struct{ sdktrace.SpanExporter }

func (e redactingExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	redacted := slices.Clone(spans)
	for i, span := range spans {
		if span.InstrumentationScope().Name != scopeName {
			redacted[i] = redact(span)
		}
	}
	return e.SpanExporter.ExportSpans(ctx, redacted)
}

func redact(span sdktrace.ReadOnlySpan) redactedSpan {
	kept, _ := attribute.NewSetWithFiltered(slices.Clone(span.Attributes()), attribute.NewAllowKeysFilter(libraryAttributes...))
	redacted := redactedSpan{ReadOnlySpan: span, attributes: kept.ToSlice(), status: sdktrace.Status{Code: span.Status().Code}}
	if redacted.status.Code != codes.Error {
		return redacted
	}
	text := func(key attribute.Key) string {
		if value, ok := kept.Value(key); ok {
			return value.String()
		}
		return ""
	}
	// Like our own spans, a span that failed names the kind of its error in both places.
	kind := cmp.Or(text(errorType), text(httpStatus), text(grpcStatus))
	redacted.status.Description = kind
	if !kept.HasValue(errorType) {
		redacted.attributes = append(redacted.attributes, errorType.String(kind))
	}
	return redacted
}

type redactedSpan struct {
	sdktrace.ReadOnlySpan
	attributes []attribute.KeyValue
	status     sdktrace.Status
}

func (s redactedSpan) Attributes() []attribute.KeyValue { return s.attributes }

func (s redactedSpan) Status() sdktrace.Status { return s.status }
