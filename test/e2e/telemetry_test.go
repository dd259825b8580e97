//go:build integration

package e2e

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/launch"
)

// span is one that a service has exported.
type span struct {
	*otlp.Span
	service string
}

func attribute(attributes []*common.KeyValue, key string) string {
	for _, a := range attributes {
		if a.GetKey() == key {
			switch value := a.GetValue().GetValue().(type) {
			case *common.AnyValue_IntValue:
				return fmt.Sprint(value.IntValue)
			case *common.AnyValue_BoolValue:
				return fmt.Sprint(value.BoolValue)
			}
			return a.GetValue().GetStringValue()
		}
	}
	return ""
}

func (s span) get(key string) string { return attribute(s.GetAttributes(), key) }

// traces is an OTLP receiver.
type traces struct {
	collector.UnimplementedTraceServiceServer
	mu    sync.Mutex
	spans []span
	raw   []byte
}

func (c *traces) Export(_ context.Context, req *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, origin := range req.GetResourceSpans() {
		for _, scope := range origin.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				c.spans = append(c.spans, span{s, attribute(origin.GetResource().GetAttributes(), "service.name")})
			}
		}
	}
	var err error
	c.raw, err = proto.MarshalOptions{}.MarshalAppend(c.raw, req)
	return &collector.ExportTraceServiceResponse{}, err
}

func (c *traces) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := &collector.ExportTraceServiceRequest{}
	if body, err := io.ReadAll(r.Body); err != nil || r.URL.Path != "/v1/traces" || proto.Unmarshal(body, req) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	_, _ = c.Export(r.Context(), req)
}

// await returns the span at the end of a path of names, which starts at the caller's own span.
func (c *traces) await(t *testing.T, trace string, path ...string) (found span) {
	t.Helper()
	var follow func(parent string, path []string) bool
	follow = func(parent string, path []string) bool {
		return len(path) == 0 || slices.ContainsFunc(c.spans, func(s span) bool {
			found = s
			return hex.EncodeToString(s.GetTraceId()) == trace && hex.EncodeToString(s.GetParentSpanId()) == parent &&
				strings.HasSuffix(s.GetName(), path[0]) && follow(hex.EncodeToString(s.GetSpanId()), path[1:])
		})
	}
	pgtest.Eventually(t, "the trace has "+strings.Join(path, " > "), func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return follow(callerSpan, path)
	})
	return found
}

const callerSpan = "00f067aa0ba902b7"

func traceparent(trace string) string { return "00-" + trace + "-" + callerSpan + "-01" }

func fetch(t *testing.T, method, url, body string, headers ...string) (code int, text string) {
	t.Helper()
	req := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))(t)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	response := must(http.DefaultClient.Do(req))(t)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body))(t))
}

func TestTelemetryFollowsRunsAcrossFiveProcesses(t *testing.T) {
	t.Parallel()
	// private stands in all that a caller or a sandbox writes.
	const private = "zq7-private-text"
	overGRPC, overREST, overAgentOS := strings.Repeat("a1", 16), strings.Repeat("b2", 16), strings.Repeat("c3", 16)

	spans := &traces{}
	byHTTP := httptest.NewServer(spans)
	t.Cleanup(byHTTP.Close)
	byGRPC, grpcPort := rpc.NewServer(), listen(t, "tcp", stack.AnyPort)
	collector.RegisterTraceServiceServer(byGRPC, spans)
	go func() { _ = byGRPC.Serve(grpcPort) }()
	t.Cleanup(byGRPC.Stop)

	w := newWorld(t, agent("claude", "claude: {model: claude-sonnet-4-5}"))
	addresses := "services:\n"
	for _, name := range stack.Services {
		addresses += fmt.Sprintf("  %s: %s\n", name, launch.FreeAddress(t))
	}
	config := writeFile(t, "turnstead.yaml", w.yaml+addresses)
	var servers []*launch.Server
	probes := map[string]string{}
	start := func(name string, flags ...string) *launch.Server {
		env := []string{"OTEL_BSP_SCHEDULE_DELAY=20", "OTEL_EXPORTER_OTLP_ENDPOINT=" + byHTTP.URL}
		if name == stack.Queue {
			env = append(env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://"+grpcPort.Addr().String(), "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_SERVICE_NAME=renamed")
		}
		probes[name] = launch.FreeAddress(t)
		server := serve(t, env, append([]string{"serve", name, "--config", config, "--log-level", "debug", "--telemetry-listen", probes[name]}, flags...)...)
		servers = append(servers, server)
		return server
	}
	scrape := func() metrics {
		var pages []string
		for _, address := range probes {
			_, page := fetch(t, "GET", "http://"+address+"/metrics", "")
			pages = append(pages, page)
		}
		return parseMetrics(t, pages...)
	}
	r := w.connect(start(stack.Gateway, "--listen", stack.AnyPort).URL)
	for _, name := range []string{stack.Queue, stack.Sandboxd, stack.Checkpointd} {
		start(name)
	}

	// With no coordinator, the run waits. A repeat from another trace is still the same request.
	request := r.request("s", "@run echo "+private+" | tee file", "@hold turn", "@run cat absent-"+private, "@say "+private)
	request.IdempotencyKey = "once"
	submit := func(trace string) *apiv1.Run {
		return must(r.Submit(metadata.AppendToOutgoingContext(t.Context(), "traceparent", traceparent(trace)), request))(t)
	}
	first := submit(overGRPC)
	equal(t, "the repeat's run", submit(strings.Repeat("d4", 16)).GetId(), first.GetId())
	waiting := scrape()
	equal(t, "depth", waiting.sum("turnstead_queue_runs", "status", "pending"), 1)
	equal(t, "has an age", waiting.sum("turnstead_queue_oldest_ready_seconds") > 0 && waiting.sum("turnstead_queue_oldest_pending_seconds") > 0, true)

	leaving := start(stack.Coordinator)
	w.arrival("turn")
	check(t, leaving.Stop())
	adopter := start(stack.Coordinator)
	w.model.Release("turn")
	first = r.await(first, statusCompleted)

	started := func(code int, text string) *apiv1.Run {
		var run struct {
			ID    string
			RunID string `json:"run_id"`
		}
		if err := json.Unmarshal([]byte(text), &run); err != nil || code >= 300 {
			t.Fatalf("got %d: %s", code, text)
		}
		return &apiv1.Run{Id: run.ID + run.RunID}
	}
	warm := r.await(started(fetch(t, "POST", r.url+"/v1/runs", `{"agent_id": "coder", "session_id": "s", "message": "@say `+private+`"}`,
		"Traceparent", traceparent(overREST))), statusCompleted)
	equal(t, "retire", r.cli("retire", "s").result().code, 0)
	form := url.Values{"session_id": {"s"}, "message": {private + "\n@status 400"}, "stream": {"false"}, "background": {"true"}}
	failed := r.await(started(fetch(t, "POST", r.url+"/agents/coder/runs?note="+private, form.Encode(),
		"Traceparent", traceparent(overAgentOS), "Content-Type", "application/x-www-form-urlencoded")), statusFailed)

	t.Run("spans", func(t *testing.T) {
		of := func(trace string, entry ...string) func(...string) span {
			return func(path ...string) span {
				t.Helper()
				return spans.await(t, trace, slices.Concat(entry, []string{"/CreateRun", "/Enqueue"}, path)...)
			}
		}
		under := of(overGRPC)
		equal(t, "the queue's name", under().service, "renamed")
		equal(t, "run", under("execution").get("turnstead.run.id"), first.GetId())
		under("queue")
		equal(t, "service", under("execution", "computer", "/CreateComputer").service, "turnstead-sandboxd")
		equal(t, "service", under("execution", "capture", "/Put").service, "turnstead-checkpointd")
		under("execution", "publish")
		equal(t, "tool", under("execution", "invoke_agent coder", "execute_tool Bash").get("gen_ai.tool.name"), "Bash")

		under = of(overREST, "POST /v1/")
		equal(t, "warm", under("execution", "computer").get("turnstead.computer.warm"), "true")
		turn := under("execution", "invoke_agent coder")
		equal(t, "model", turn.get("gen_ai.request.model"), "claude-sonnet-4-5")
		equal(t, "conversation", turn.get("gen_ai.conversation.id"), "s")
		equal(t, "tokens", turn.get("gen_ai.usage.output_tokens"), fmt.Sprint(warm.GetUsage().GetOutputTokens()))

		under = of(overAgentOS, "/runs")
		under("execution", "computer", "/Get")
		under("execution", "computer", "restore")
		equal(t, "error", under("execution", "invoke_agent coder").get("error.type"), "model_error")
		equal(t, "status", under("execution").GetStatus().GetCode(), otlp.Status_STATUS_CODE_ERROR)
	})

	t.Run("metrics", func(t *testing.T) {
		// An execution's figures are counted just after the commit that clients see.
		pgtest.Eventually(t, "the last execution is counted", func() bool { return scrape().sum("turnstead_runs_ended_total") == 3 })
		m := scrape()
		for want, series := range map[float64][][]string{
			0: {{"turnstead_queue_runs"}, {"turnstead_queue_oldest_ready_seconds"}},
			1: {
				{"turnstead_adoptions_total"}, {"turnstead_computers_readied_total", "start", "warm"}, {"turnstead_tool_calls_total", "outcome", "error"},
				{"turnstead_executions_failed_total", "reason", "model_error"}, {"turnstead_phase_duration_seconds_count", "phase", "restore"},
			},
			2: {{"turnstead_runs_ended_total", "status", "completed"}, {"turnstead_checkpoint_size_bytes_count"}, {"turnstead_phase_duration_seconds_count", "phase", "queue"}},
			3: {{"turnstead_runs_accepted_total"}, {"turnstead_phase_duration_seconds_count", "phase", "turn"}},
		} {
			for _, s := range series {
				equal(t, strings.Join(s, " "), m.sum(s[0], s[1:]...), want)
			}
		}
		equal(t, "tokens", int64(m.sum("turnstead_tokens_total", "type", "output")),
			first.GetUsage().GetOutputTokens()+warm.GetUsage().GetOutputTokens()+failed.GetUsage().GetOutputTokens())
		for _, s := range [][]string{
			{"turnstead_cost_usd_total"}, {"turnstead_checkpoint_transferred_bytes_total", "phase", "capture"},
			{"turnstead_checkpoint_transferred_bytes_total", "phase", "restore"}, {"turnstead_requests_total", "method", "turnstead.v1.RunService/CreateRun"},
		} {
			equal(t, strings.Join(s, " ")+" is counted", m.sum(s[0], s[1:]...) > 0, true)
		}
		equal(t, "an agent's id is in a label", strings.Contains(fmt.Sprint(m), "coder"), false)
		checkMonitoring(t, m)
	})

	t.Run("probes", func(t *testing.T) {
		probe := func(name, path string) int {
			code, _ := fetch(t, "GET", "http://"+probes[name]+path, "")
			return code
		}
		for name := range probes {
			pgtest.Eventually(t, name+" is ready", func() bool { return probe(name, "/readyz") == http.StatusOK })
		}
		check(t, os.Rename(w.store, w.store+".away"))
		equal(t, "ready without its store", probe(stack.Checkpointd, "/readyz"), http.StatusServiceUnavailable)
		equal(t, "alive without its store", probe(stack.Checkpointd, "/healthz"), http.StatusOK)
		check(t, os.Rename(w.store+".away", w.store))
		pgtest.Eventually(t, "checkpointd is ready again", func() bool { return probe(stack.Checkpointd, "/readyz") == http.StatusOK })
	})

	var logs string
	for _, server := range servers {
		check(t, server.Stop())
		logs += server.Log()
	}
	contains(t, "the adopter's log", adopter.Log(), `msg="run completed" service=coordinator run=`+first.GetId()+" trace_id="+overGRPC)
	spans.mu.Lock()
	defer spans.mu.Unlock()
	for what, text := range map[string]string{"logs": logs, "spans": string(spans.raw)} {
		contains(t, what, text, failed.GetId())
		for _, secret := range []string{private, launch.Key} {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("the %s hold %q", what, text[max(0, at-200):at+len(secret)])
			}
		}
	}
}

func listen(t *testing.T, network, address string) net.Listener {
	t.Helper()
	listener := must(new(net.ListenConfig).Listen(t.Context(), network, address))(t)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}
