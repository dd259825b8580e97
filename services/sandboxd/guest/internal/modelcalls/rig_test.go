package modelcalls

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	messages  = "/v1/messages?beta=true"
	responses = "/v1/responses"

	start    = "event: message_start\ndata: {\"type\":\"message_start\"}\n\n"
	text     = "data: {\"type\":\"content_block_delta\",\"delta\":{\"text\":\"a\"}}\n\n"
	toolUse  = "data: {\"type\":\"content_block_start\",\"content_block\":{\"type\":\"tool_use\"}}\n\n"
	stop     = "data: {\"type\":\"message_stop\"}\n\n"
	overload = "data: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"Overloaded\"}}\n\n"
	whole    = start + text + stop
)

// rig is a hop in a turn, before a relay that follows a script.
type rig struct {
	t     *testing.T
	calls *Calls
	turn  *Turn
	url   string
	// reached counts the relay's requests.
	reached atomic.Int32
	waits   chan *apiv1.RunEvent
}

func patient(seconds float64) *configv1.AgentSpec {
	return &configv1.AgentSpec{ModelRetrySeconds: &seconds}
}

// newRig gives each request to the next handler, and all the rest to the last.
func newRig(t *testing.T, spec *configv1.AgentSpec, script ...http.HandlerFunc) *rig {
	r := &rig{t: t, waits: make(chan *apiv1.RunEvent, 100)}
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		if string(body) != "{}" {
			t.Errorf("the relay got the body %q", body)
		}
		script[min(int(r.reached.Add(1)), len(script))-1](w, req)
	}))
	t.Cleanup(relay.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r.url = "http://" + listener.Addr().String()
	r.calls = New(relay.Listener.Addr().String())
	go r.calls.Serve(listener)
	r.turn = r.calls.Begin(spec, func(event *apiv1.RunEvent) { r.waits <- event })
	t.Cleanup(r.turn.End)
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) open(ctx context.Context, target string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url+target, strings.NewReader("{}"))
	if err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(req)
}

// result is what a harness has got of a call.
type result struct {
	status int
	header http.Header
	body   string
	err    error
}

func (r *rig) call(target string) result {
	response, err := r.open(r.t.Context(), target)
	if err != nil {
		return result{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return result{response.StatusCode, response.Header, string(body), err}
}

func (r *rig) inBackground(target string) <-chan result {
	done := make(chan result, 1)
	go func() { done <- r.call(target) }()
	return done
}

func (r *rig) wantAnswer(got result, body string) {
	r.t.Helper()
	if got.status != http.StatusOK || got.body != body || got.err != nil {
		r.t.Errorf("got %+v, want %q", got, body)
	}
}

// begin makes a call, and returns the rest of the answer once this much has come.
func (r *rig) begin(target, want string) io.Reader {
	r.t.Helper()
	response, err := r.open(r.t.Context(), target)
	check(r.t, err)
	r.t.Cleanup(func() { _ = response.Body.Close() })
	got := make([]byte, len(want))
	if _, err := io.ReadFull(response.Body, got); err != nil || string(got) != want {
		r.t.Fatalf("the answer begins with %q, %v", got, err)
	}
	return response.Body
}

// stream sends each string, waits for each channel, and cuts the connection at a nil.
func stream(parts ...any) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, part := range parts {
			switch part := part.(type) {
			case string:
				_, _ = io.WriteString(w, part)
				_ = http.NewResponseController(w).Flush()
			case chan struct{}:
				select {
				case <-part:
				case <-req.Context().Done():
				}
			case func():
				part()
			case nil:
				panic(http.ErrAbortHandler)
			}
		}
	}
}

// never is a part at which a stream waits until its caller has gone.
var never = make(chan struct{})

func status(code int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}
