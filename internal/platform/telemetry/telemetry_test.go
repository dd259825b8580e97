package telemetry

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestExportProtocol(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1 "
	for variables, want := range map[string]string{
		"":                          "",
		"OTEL_SERVICE_NAME=x":       "",
		endpoint:                    "http/protobuf",
		"OTEL_TRACES_EXPORTER=OTLP": "http/protobuf",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=http/json OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=gRPC": "grpc",
		endpoint + "OTEL_SDK_DISABLED=True":                "",
		endpoint + "OTEL_TRACES_EXPORTER=none":             "",
		endpoint + "OTEL_TRACES_EXPORTER=zipkin":           "refused",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=http/json": "refused",
		"OTEL_EXPORTER_OTLP_ENDPOINT=collector:4317":       "refused",
	} {
		got, err := ExportProtocol(func(name string) string {
			_, rest, _ := strings.Cut(variables, name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		})
		if err != nil {
			got = "refused"
		}
		if got != want {
			t.Errorf("%q gave %q, %v; want %q", variables, got, err, want)
		}
	}
}

func TestProbesAndScrapesThroughAnOutage(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := Serve(listener, slog.New(slog.DiscardHandler))
	defer func() { _ = server.Close() }()
	want := func(path string, code int, lacking string) {
		t.Helper()
		response, err := http.Get("http://" + listener.Addr().String() + path)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if text, _ := io.ReadAll(response.Body); response.StatusCode != code || strings.Contains(string(text), lacking) {
			t.Errorf("%s gave %d: %.300s", path, response.StatusCode, text)
		}
	}
	const cause = "db.internal refuses"
	want("/healthz", http.StatusOK, cause)
	want("/readyz", http.StatusServiceUnavailable, cause)
	server.Ready(nil)
	want("/readyz", http.StatusOK, cause)
	server.Stopping()
	want("/readyz", http.StatusServiceUnavailable, cause)

	server.Ready([]Dependency{{"Postgres", func(context.Context) error { return errors.New(cause) }}})
	server.Collect(BacklogCollector(func(context.Context) (Backlog, error) { return Backlog{}, errors.New(cause) }))
	want("/readyz", http.StatusServiceUnavailable, cause)
	want("/metrics", http.StatusOK, "turnstead_queue_")
}

func TestTheGuestLinksNoTelemetry(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../../cmd/turnstead-guest")
	list.Env = append(os.Environ(), "GOOS=linux", "CGO_ENABLED=0")
	packages, err := list.CombinedOutput()
	if err != nil || !strings.Contains(string(packages), "sandboxd/guest") {
		t.Fatalf("%v: %s", err, packages)
	}
	for _, name := range []string{"internal/platform/telemetry", "go.opentelemetry.io", "github.com/prometheus"} {
		if strings.Contains(string(packages), name) {
			t.Errorf("the guest links %s", name)
		}
	}
}
