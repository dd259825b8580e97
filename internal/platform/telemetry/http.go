package telemetry

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/felixge/httpsnoop"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// Continued returns the request in the trace that its headers name, if they name one.
func Continued(r *http.Request) *http.Request {
	parent := r.Header.Get("Traceparent")
	if parent == "" {
		return r
	}
	return r.WithContext(resume(r.Context(), parent, strings.Join(r.Header.Values("Tracestate"), ",")))
}

// Traced gives each request a span. It names the route and never the URL, whose query may hold a message.
func Traced(pattern string, next http.Handler) http.Handler {
	route := pattern[strings.IndexByte(pattern, '/'):]
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tracer.Load() == nil {
			next.ServeHTTP(w, r)
			return
		}
		method := r.Method
		switch method {
		case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions:
		default:
			method = "_OTHER"
		}
		ctx, span := Start(r.Context(), method+" "+route, trace.WithSpanKind(trace.SpanKindServer),
			trace.WithAttributes(attribute.String("http.request.method", method), attribute.String("http.route", route)))
		defer span.End()
		code := httpsnoop.CaptureMetrics(next, w, r.WithContext(ctx)).Code
		span.SetAttributes(attribute.Int("http.response.status_code", code))
		if code >= http.StatusInternalServerError {
			Fail(span, strconv.Itoa(code))
		}
	})
}
