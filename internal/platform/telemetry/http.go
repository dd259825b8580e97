package telemetry

import (
	"net/http"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/propagation"
)

// Continued returns a copy of the request, in the trace that its headers name. It starts no span.
func Continued(r *http.Request) *http.Request {
	return r.WithContext(traceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header)))
}

// Traced gives each request a span, which is named after the pattern that http.ServeMux has matched.
func Traced(next http.Handler) http.Handler {
	return otelhttp.NewHandler(next, "", otelhttp.WithTracerProvider(tracerProvider()), otelhttp.WithPropagators(traceContext{}))
}
