package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/turnstead/turnstead/internal/platform/version"
)

const (
	// scopeName marks the spans that Start makes.
	scopeName    = "github.com/turnstead/turnstead"
	flushTimeout = 5 * time.Second
	// complaintInterval keeps a collector that is down from filling the log.
	complaintInterval = time.Minute
)

// exporting is nil unless spans are exported. It is not OpenTelemetry's global
// provider, through which the clients of Docker and S3 would trace every poll.
var exporting atomic.Pointer[sdktrace.TracerProvider]

func tracerProvider() trace.TracerProvider {
	if provider := exporting.Load(); provider != nil {
		return provider
	}
	return noop.NewTracerProvider()
}

// StartTracing exports spans if the OTEL_* variables ask for that. It must be called
// before any server is made. stop sends the spans that are left.
func StartTracing(ctx context.Context, service string, log *slog.Logger) (stop func(), err error) {
	protocol, err := ExportProtocol(os.Getenv)
	if protocol == "" {
		return func() {}, err
	}
	var lastComplaint atomic.Int64
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		if now := time.Now(); now.Sub(time.Unix(lastComplaint.Load(), 0)) > complaintInterval {
			lastComplaint.Store(now.Unix())
			log.Warn("spans are being lost: check the collector and the OTEL_* variables", "error", err)
		}
	}))
	var exporter sdktrace.SpanExporter
	if protocol == "grpc" {
		exporter, err = otlptracegrpc.New(ctx)
	} else {
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot export spans (%w): correct the OTEL_EXPORTER_OTLP_* variables", err)
	}
	host, _ := os.Hostname()
	origin, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", service), attribute.String("service.version", version.Version), attribute.String("host.name", host),
	), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES cannot be read (%w): write key=value,key=value", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(redactingExporter{exporter}), sdktrace.WithResource(origin))
	exporting.Store(provider)
	log.Info("exporting spans", "protocol", protocol)
	return func() {
		exporting.Store(nil)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			log.Warn("the last spans were not exported", "error", err)
		}
	}, nil
}

// ExportProtocol returns the OTLP protocol that the variables ask for, or "" if they ask for no export.
func ExportProtocol(getenv func(string) string) (string, error) {
	get := func(name string) string { return strings.ToLower(strings.TrimSpace(getenv(name))) }
	otlp := func(setting string) string {
		return cmp.Or(get("OTEL_EXPORTER_OTLP_TRACES_"+setting), get("OTEL_EXPORTER_OTLP_"+setting))
	}
	exporter := get("OTEL_TRACES_EXPORTER")
	endpoint := otlp("ENDPOINT")
	protocol := cmp.Or(otlp("PROTOCOL"), "http/protobuf")
	switch {
	case get("OTEL_SDK_DISABLED") == "true" || exporter == "none" || (exporter == "" && endpoint == ""):
		return "", nil
	case exporter != "" && exporter != "otlp":
		return "", fmt.Errorf("OTEL_TRACES_EXPORTER cannot be %q: write otlp or none", exporter)
	case protocol != "grpc" && protocol != "http/protobuf":
		return "", fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL cannot be %q: write http/protobuf or grpc", protocol)
	case endpoint != "" && !strings.Contains(endpoint, "://"):
		return "", errors.New("OTEL_EXPORTER_OTLP_ENDPOINT is not a URL: write one such as http://collector:4318")
	}
	return protocol, nil
}
