package telemetry

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	callerParent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	// private stands for any text that a caller writes.
	private = "private-text"
)

// exportToMemory turns tracing on for the servers that the test makes afterwards.
func exportToMemory(t *testing.T) *tracetest.InMemoryExporter {
	exporter := tracetest.NewInMemoryExporter()
	exporting.Store(sdktrace.NewTracerProvider(sdktrace.WithSyncer(redactingExporter{exporter})))
	t.Cleanup(func() { exporting.Store(nil) })
	return exporter
}

type runService struct {
	apiv1.UnimplementedRunServiceServer
}

// GetRun answers with the trace context that a run would store.
func (runService) GetRun(ctx context.Context, _ *apiv1.GetRunRequest) (*apiv1.Run, error) {
	saved := Save(Resume(context.WithoutCancel(ctx), Save(ctx)))
	return &apiv1.Run{Content: saved[traceparent] + saved[tracestate]}, nil
}

func (runService) CancelRun(_ context.Context, req *apiv1.CancelRunRequest) (*apiv1.Run, error) {
	return nil, failure.New(failure.InternalError, "cannot cancel %s", req.GetRunId())
}

// serveRuns also returns a function that stops the server, after which all its spans have ended.
func serveRuns(t *testing.T, options []grpc.ServerOption) (*grpc.ClientConn, func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer(options...)
	apiv1.RegisterRunServiceServer(server, runService{})
	guestv1.RegisterGuestServiceServer(server, guestv1.UnimplementedGuestServiceServer{})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, err := rpc.Dial(listener.Addr().String(), Propagation())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn, server.GracefulStop
}

// wantOnlyFailure checks that there is one span, which failed with this kind of error and holds no private text.
func wantOnlyFailure(t *testing.T, spans tracetest.SpanStubs, name, kind string) {
	t.Helper()
	if len(spans) != 1 {
		t.Fatalf("got %d spans, want one: %+v", len(spans), spans)
	}
	span := spans[0]
	if span.Name != name || span.Status != (sdktrace.Status{Code: codes.Error, Description: kind}) {
		t.Errorf("got the span %q with the status %v, want %q with %q", span.Name, span.Status, name, kind)
	}
	if !slices.Contains(span.Attributes, attribute.String("error.type", kind)) {
		t.Errorf("error.type is not %q: %v", kind, span.Attributes)
	}
	if text := fmt.Sprint(span.Attributes, span.Events); strings.Contains(text, private) {
		t.Errorf("the span holds a caller's text: %s", text)
	}
}

func publicOptions() []grpc.ServerOption {
	spans, unary, stream := PublicServer()
	return []grpc.ServerOption{grpc.StatsHandler(spans), grpc.UnaryInterceptor(unary), grpc.StreamInterceptor(stream)}
}

func TestATraceIsPassedOnWithoutAnExporter(t *testing.T) {
	conn, _ := serveRuns(t, publicOptions())
	for _, c := range []struct{ parent, state, want string }{
		{callerParent, "a=1", callerParent + "a=1"},
		{callerParent, strings.Repeat("a", 250) + "=1," + strings.Repeat("b", 250) + "=2,c=3456789", callerParent},
		{"00-not-a-trace-01", "a=1", ""},
	} {
		ctx := metadata.AppendToOutgoingContext(t.Context(), traceparent, c.parent, tracestate, c.state)
		run, err := apiv1.NewRunServiceClient(conn).GetRun(ctx, &apiv1.GetRunRequest{})
		if err != nil || run.GetContent() != c.want {
			t.Errorf("%q was saved as %q, %v", c.parent, run.GetContent(), err)
		}
	}
}

func TestAPublicCallHasOneSpanWithoutItsErrorMessage(t *testing.T) {
	exporter := exportToMemory(t)
	conn, stop := serveRuns(t, publicOptions())
	_, _ = apiv1.NewRunServiceClient(conn).CancelRun(t.Context(), &apiv1.CancelRunRequest{RunId: private})
	// Neither a health check nor a method that does not exist has a span.
	_, _ = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	_ = conn.Invoke(t.Context(), "/turnstead.v1.RunService/"+private, &apiv1.GetRunRequest{}, &apiv1.Run{})
	stop()
	wantOnlyFailure(t, exporter.GetSpans(), "turnstead.v1.RunService/CancelRun", "internal_error")
}

func TestAnInnerCallHasASpanOnlyWithinATrace(t *testing.T) {
	exporter := exportToMemory(t)
	conn, stop := serveRuns(t, InnerServer())
	runs := apiv1.NewRunServiceClient(conn)
	traced := Resume(t.Context(), map[string]string{traceparent: callerParent})
	_, _ = runs.GetRun(t.Context(), &apiv1.GetRunRequest{})
	_, _ = guestv1.NewGuestServiceClient(conn).AckTurn(traced, &guestv1.AckTurnRequest{})
	_, _ = runs.CancelRun(traced, &apiv1.CancelRunRequest{RunId: private})
	stop()
	spans := exporter.GetSpans()
	wantOnlyFailure(t, spans, "turnstead.v1.RunService/CancelRun", "internal_error")
	if parent := spans[0].Parent.SpanID().String(); !strings.Contains(callerParent, "-"+parent+"-") {
		t.Errorf("the span's parent is %s, not its caller", parent)
	}
}

func TestARequestsSpanNamesItsRouteAndNotItsURL(t *testing.T) {
	exporter := exportToMemory(t)
	mux := http.NewServeMux()
	mux.Handle("GET /sessions/{id}", Traced(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})))
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/sessions/"+private+"?message="+private, nil)
	r.Host = private
	r.Header.Set("User-Agent", private)
	r.Header.Set("X-Forwarded-For", private)
	mux.ServeHTTP(httptest.NewRecorder(), r)
	wantOnlyFailure(t, exporter.GetSpans(), "GET /sessions/{id}", "503")
}
