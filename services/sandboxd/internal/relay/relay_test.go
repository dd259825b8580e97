package relay_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

const key = "dummy/key-0123456789abcdef"

var agent = &configv1.AgentSpec{Harness: "claude", ModelProvider: "m"}

func always(context.Context, string) (execution.Execution, error) {
	return execution.Execution{Agent: agent}, nil
}

func newRelay(baseURL string, live execution.Lookup, ledger relay.Ledger) *relay.Relay {
	models := map[string]*configv1.Model{"m": {BaseUrl: baseURL, ApiKeyEnv: "M_KEY"}, "bearer": {BaseUrl: baseURL, Auth: "bearer"}, "header": {BaseUrl: baseURL, Auth: "header"}}
	keys := relay.FixedKeyring{"m": {Key: key}, "bearer": {Key: key}, "header": {Key: key}}
	return relay.New(models, keys, live, ledger, slog.New(slog.DiscardHandler))
}

type rig struct {
	t       *testing.T
	address string
	reached atomic.Int32
	ledger  ledger
}

func newRig(t *testing.T, live execution.Lookup, model http.HandlerFunc) *rig {
	return startRig(t, model, func(url string, ledger relay.Ledger) *relay.Relay { return newRelay(url+"/prefix/", live, ledger) })
}

// startRig serves the model, and before it the relay that build returns for the model's URL.
func startRig(t *testing.T, model http.HandlerFunc, build func(url string, ledger relay.Ledger) *relay.Relay) *rig {
	r := &rig{t: t}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.reached.Add(1)
		model(w, req)
	}))
	t.Cleanup(upstream.Close)
	front := httptest.NewServer(build(upstream.URL, &r.ledger).For("c"))
	t.Cleanup(front.Close)
	r.address = front.Listener.Addr().String()
	return r
}

// raw sends a request exactly as it is written.
func (r *rig) raw(request string) *http.Response {
	r.t.Helper()
	conn, err := net.Dial("tcp", r.address)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, request)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		r.t.Fatal(err)
	}
	return response
}

func (r *rig) send(line, headers, body string) *http.Response {
	r.t.Helper()
	return r.raw(fmt.Sprintf("%s HTTP/1.1\r\nHost: elsewhere\r\n%sContent-Length: %d\r\n\r\n%s", line, headers, len(body), body))
}

func text(response *http.Response) string {
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.Header) + string(body)
}

func silent(http.ResponseWriter, *http.Request) {}

func TestForwardsOnlyWhatIsListed(t *testing.T) {
	// The user's own data may hold any key.
	const body = `{"tools":[{"name":"t","type":"custom","input_schema":{"properties":{"url":{"type":["string"]},"URL":{}}}}],
		"context_management":{"edits":[{"type":"clear_thinking_20251015"}]},
		"messages":[{"content":[{"type":"tool_use","input":{"file_id":1,"source":{"type":"url"}}},{"type":"image","source":{"type":"base64","data":"AA"}}]}]}`
	r := newRig(t, always, func(w http.ResponseWriter, req *http.Request) {
		got, _ := io.ReadAll(req.Body)
		if h := req.Header; string(got) != body || req.RequestURI != "/prefix/v1/messages?beta=true" || req.Host == "elsewhere" ||
			fmt.Sprint(h["X-Api-Key"]) != "["+key+"]" || h.Get("Anthropic-Version") != "v" || h.Get("Authorization")+h.Get("X-Http-Method-Override") != "" {
			t.Errorf("the model got %s %s %v %s", req.Host, req.RequestURI, h, got)
		}
		w.Header().Set("Request-Id", "kept")
		w.Header().Set("Anthropic-Organization-Id", "dropped")
		_, _ = io.WriteString(w, "answer")
	})
	got := text(r.send("POST /v1/messages?beta=true", "X-Api-Key: x\r\nAuthorization: x\r\nX-Http-Method-Override: GET\r\nAnthropic-Version: v\r\n", body))
	if !strings.Contains(got, "kept") || strings.Contains(got, "dropped") || !strings.HasSuffix(got, "answer") {
		t.Errorf("the harness got %s", got)
	}
}

func TestEachMemberHasItsOwnRules(t *testing.T) {
	leader := &configv1.AgentSpec{Harness: "claude", ModelProvider: "m", Members: []*configv1.AgentSpec{
		{Id: "one", Harness: "codex", ModelProvider: "m", AllowedModels: []string{"small"}},
	}}
	r := newRig(t, func(context.Context, string) (execution.Execution, error) {
		return execution.Execution{Agent: leader}, nil
	}, silent)
	for call, relayed := range map[[2]string]bool{
		{"/members/one/v1/responses", "small"}: true, {"/v1/messages", "large"}: true,
		{"/members/one/v1/responses", "large"}: false, {"/members/one/v1/messages", "small"}: false, {"/v1/responses", "small"}: false,
		{"/members/two/v1/responses", "small"}: false, {"/members/one/../v1/messages", "small"}: false,
	} {
		response := r.send("POST "+call[0], "", `{"model": "`+call[1]+`"}`)
		if reached := r.reached.Swap(0) == 1; reached != relayed {
			t.Errorf("%v: relayed is %v, with %s", call, reached, text(response))
		}
	}
}

func TestRefusals(t *testing.T) {
	r := newRig(t, always, silent)
	want := func(status int, what string, response *http.Response) {
		t.Helper()
		if response.StatusCode != status || r.reached.Swap(0) != 0 {
			t.Errorf("%s: got %d %s, want %d and no call", what, response.StatusCode, text(response), status)
		}
	}
	for _, line := range []string{
		"GET /v1/messages", "POST /v1/files", "POST /v1/messages/batches", "POST /v1/messages/../files", "POST /v1/%6dessages",
		"POST //v1/messages", "POST /v1/messages?beta=true&x=1", "POST /v1/responses",
		"POST http://" + r.address + "/v1/messages", "CONNECT " + r.address,
	} {
		want(http.StatusNotFound, line, r.send(line, "", "{}"))
	}
	for _, body := range []string{
		``, `[]`, `{`, `{}{}`, `{"a":1,}`, "{\"a\":\"\xff\"}",
		`{"tools":[{"type":"web_search_20250305"}]}`,
		`{"tools":[{"type":"mcp_toolset"}]}`,
		`{"Tools":[{"TYPE":"web_search"}]}`,
		`{"tool\u0073":[{"type":"web_search"}]}`,
		`{"toolſ":[{"type":"web_search"}]}`,
		`{"tools":[{"type":"custom","type":"web_search"}]}`,
		`{"tools":[{"type":["web_search"]}]}`,
		`{"model":"a","Model":"b"}`,
		`{"mcp_servers":[]}`, `{"mcpServers":[]}`, `{"container":"c"}`,
		`{"messages":[{"content":[{"type":"document","source":{"type":"file"}}]}]}`,
		`{"messages":[{"content":[{"type":"container_upload","file_id":"f"}]}]}`,
		`{"messages":[{"content":[{"type":"tool_result","content":[{"type":"image","source":{"url":"u"}}]}]}]}`,
		`{"messages":[{"role":"system","content":[{"tool":{"type":"code_execution_20250825"}}]}]}`,
		`{"t` + strings.Repeat("_", 2000) + `ools":[]}`, `{"model":"` + strings.Repeat("a", 2000) + `"}`, "{} \xff",
		`{"a":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + `}`,
	} {
		want(http.StatusBadRequest, body, r.send("POST /v1/messages", "", body))
	}
	const head = "POST /v1/messages HTTP/1.1\r\nHost: h\r\n"
	want(http.StatusRequestEntityTooLarge, "large", r.raw(head+"Content-Length: 40000000\r\n\r\n"))
	want(http.StatusLengthRequired, "chunked", r.raw(head+"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"))

	r = newRig(t, func(context.Context, string) (execution.Execution, error) {
		return execution.Execution{}, execution.ErrNotLive
	}, silent)
	want(http.StatusForbidden, "not live", r.send("POST /v1/messages", "", "{}"))
}

func TestWaitsForPostgres(t *testing.T) {
	var asked atomic.Int32
	r := newRig(t, func(context.Context, string) (execution.Execution, error) {
		if asked.Add(1) == 1 {
			return execution.Execution{}, errors.New("down")
		}
		return execution.Execution{Agent: agent}, nil
	}, silent)
	if response := r.send("POST /v1/messages", "", "{}"); response.StatusCode != http.StatusOK {
		t.Errorf("got %s", text(response))
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	r := newRig(t, always, func(w http.ResponseWriter, req *http.Request) {
		http.Redirect(w, req, "/other", http.StatusTemporaryRedirect)
	})
	if response := r.send("POST /v1/messages", "", "{}"); response.StatusCode < 400 || r.reached.Load() != 1 || strings.Contains(text(response), "/other") {
		t.Errorf("got %d after %d calls", response.StatusCode, r.reached.Load())
	}
}

func TestFailedCallIsSentOnceAndSaysWhenToRepeatIt(t *testing.T) {
	advice := map[string]string{"Date": "Mon, 01 Jan 2001 00:00:00 GMT", "Retry-After": "7", "Retry-After-Ms": "7000", "X-Should-Retry": "true"}
	for harness, line := range map[string]string{"claude": messages, "codex": responses} {
		patient := &configv1.AgentSpec{ModelRetrySeconds: new(600.0)}
		r := newRig(t, as(line, patient), func(w http.ResponseWriter, _ *http.Request) {
			for name, value := range advice {
				w.Header().Set(name, value)
			}
			w.WriteHeader(http.StatusTooManyRequests)
		})
		response := r.send(line, "", "{}")
		for name, value := range advice {
			if response.Header.Get(name) != value || response.StatusCode != http.StatusTooManyRequests || r.reached.Load() != 1 {
				t.Errorf("%s, %s: got %s after %d calls", harness, name, text(response), r.reached.Load())
			}
		}
	}
}

func TestOnlyAnUntrustedCertificateIsFinal(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	for url, want := range map[string]string{untrusted.URL: "false", closed.URL: ""} {
		front := httptest.NewServer(newRelay(url, always, nil).For("c"))
		t.Cleanup(front.Close)
		r := &rig{t: t, address: front.Listener.Addr().String()}
		if response := r.send(messages, "", "{}"); response.StatusCode != http.StatusBadGateway || response.Header.Get("X-Should-Retry") != want {
			t.Errorf("%s: got %d %s", url, response.StatusCode, text(response))
		}
	}
}

func TestKeyNeverComesBack(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{401, "bad key " + key[:20] + "...", "refused the key"},
		{400, "bad key " + key, "bad key [key]"},
		{403, "bad key " + strings.ReplaceAll(key, "/", `\/`), "bad key [key]"},
		{500, strings.Repeat(" ", 64<<10-20) + key, "Internal Server Error"},
		{200, "d" + key + key + " dummy", "d[key][key] dummy"},
	} {
		r := newRig(t, always, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Request-Id", key)
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		})
		response := r.send("POST /v1/messages", "", "{}")
		if got := text(response); response.StatusCode != test.status || strings.Contains(got, "01234") || !strings.Contains(got, test.want) {
			t.Errorf("%d: got %d %.200s", test.status, response.StatusCode, got)
		}
	}
}

func TestStreamsAsItComes(t *testing.T) {
	proceed := make(chan struct{})
	r := newRig(t, always, func(w http.ResponseWriter, _ *http.Request) {
		for _, piece := range []string{"one\n" + key[:9], key[9:] + "\n"} {
			_, _ = io.WriteString(w, piece)
			_ = http.NewResponseController(w).Flush()
			<-proceed
		}
		panic(http.ErrAbortHandler)
	})
	body := bufio.NewReader(r.send("POST /v1/messages", "", "{}").Body)
	for _, want := range []string{"one\n", "[key]\n"} {
		if got, err := body.ReadString('\n'); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
		proceed <- struct{}{}
	}
	if _, err := body.ReadByte(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut stream ended with %v", err)
	}
}
