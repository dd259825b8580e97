package relay_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	messages  = "POST /v1/messages"
	responses = "POST /v1/responses"
)

type ledger struct{ tokens atomic.Int64 }

func (l *ledger) Admit(_ context.Context, e execution.Execution, tokens int64) (bool, error) {
	if l.tokens.Load() >= e.Agent.GetMaxTokensPerRun() {
		return false, nil
	}
	l.tokens.Add(tokens)
	return true, nil
}

func (l *ledger) Adjust(_ context.Context, _ execution.Execution, tokens int64) error {
	l.tokens.Add(tokens)
	return nil
}

// as returns a lookup that finds this agent, with the harness that sends this request line.
func as(line string, agent *configv1.AgentSpec) execution.Lookup {
	agent.Harness = map[string]string{messages: "claude", responses: "codex"}[line]
	if agent.ModelProvider == "" {
		agent.ModelProvider = "m"
	}
	return func(context.Context, string) (execution.Execution, error) {
		return execution.Execution{Agent: agent}, nil
	}
}

// expect sends a request, and checks its status, how many calls the model got, and the answer.
func (r *rig) expect(line, body string, status int, calls int32, says string) {
	r.t.Helper()
	response := r.send(line, "", body)
	if got, reached := text(response), r.reached.Swap(0); response.StatusCode != status || reached != calls || !strings.Contains(got, says) {
		r.t.Errorf("%.200s: got %d after %d calls: %s\nwant %d after %d, saying %q", body, response.StatusCode, reached, got, status, calls, says)
	}
}

func TestKeyIsSentAsConfigured(t *testing.T) {
	for _, test := range [][3]string{
		{responses, "m", "/prefix/responses Bearer "}, {responses, "header", "/prefix/responses " + key},
		{messages, "m", "/prefix/v1/messages " + key}, {messages, "bearer", "/prefix/v1/messages Bearer "},
	} {
		newRig(t, as(test[0], &configv1.AgentSpec{ModelProvider: test[1]}), func(_ http.ResponseWriter, req *http.Request) {
			got := req.RequestURI + " " + req.Header.Get("Authorization") + req.Header.Get("X-Api-Key")
			if !strings.HasPrefix(got, test[2]) || strings.Count(got, key) != 1 {
				t.Errorf("%v: the model got %s", test, got)
			}
		}).expect(test[0], "{}", 200, 1, "")
	}
}

func TestResponsesRules(t *testing.T) {
	r := newRig(t, as(responses, &configv1.AgentSpec{}), silent)
	r.expect(responses, `{"store":false,"text":{"format":{"type":"json_schema","schema":{"properties":{"prompt":{}}}}},
		"tools":[{"type":"function","parameters":{"properties":{"file_id":{}}}},{"type":"tool_search","execution":"client"}],
		"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"custom","format":{"type":"grammar"}}]}]},
		{"role":"user","content":[{"type":"input_image","image_url":"data:image/png;base64,AA"}]}]}`, 200, 1, "")
	for _, body := range []string{
		`{"tools":[{"type":"web_search"}]}`, `{"tools":[{"type":"tool_search"}]}`, `{"tools":[{"name":"untyped"}]}`,
		`{"input":[{"type":"additional_tools","tools":[{"type":"code_interpreter"}]}]}`,
		`{"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"mcp"}]}]}]}`,
		`{"store":true}`, `{"background":"yes"}`, `{"previous_response_id":"r"}`, `{"conversation":"c"}`, `{"prompt":{"id":"p"}}`,
		`{"input":[{"type":"item_reference","id":"i"}]}`, `{"input":[{"id":"i"}]}`,
		`{"input":[{"role":"user","content":[{"type":"input_file","file_id":"f"}]}]}`,
		`{"input":[{"type":"function_call_output","output":[{"type":"input_image","image_url":"https://example.com/a"}]}]}`,
	} {
		r.expect(responses, body, 400, 0, "past the sandbox")
	}
	r.expect(messages, "{}", 404, 0, "")
}

func TestVendorToolsAndAllowedModels(t *testing.T) {
	for line, final := range map[string]int{messages: 402, responses: 400} {
		r := newRig(t, as(line, &configv1.AgentSpec{VendorTools: []string{"web_search"}, AllowedModels: []string{"small[1m]", "*-Mini"}}), silent)
		r.expect(line, `{"model":"small[1m]","tools":[{"type":"web_search"},{"type":"web_search_20250305"}]}`, 200, 1, "")
		r.expect(line, `{"model":"vendor/a-mini","messages":[{"content":[{"type":"web_search_result","url":"u"}]}]}`, 200, 1, "")
		r.expect(line, `{"model":"a-mini","tools":[{"type":"web_fetch_20250910"}]}`, 400, 0, "vendor_tools")
		for _, body := range []string{`{"model":"small1"}`, `{"model":"a-mini-max"}`, `{}`, `{"model":["a-mini"]}`} {
			r.expect(line, body, final, 0, "allowed_models")
		}
	}
}

func TestTokensAreCounted(t *testing.T) {
	const (
		start = `data: {"type":"message_start","message":{"usage":{"input_tokens":100,"cache_read_input_tokens":20,"cache_creation_input_tokens":3,"output_tokens":1}}}` + "\r\n\r\n"
		delta = `data: {"delta":{"type":"text_delta","text":"12345678"}}` + "\n\n"
	)
	// The estimate for this is 103.
	body := `{"a":"` + strings.Repeat("abc ", 100) + `"}`
	for name, test := range map[string]struct {
		line, answer string
		status       int
		want         int64
	}{
		"messages":      {messages, start + delta + `data: {"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":50}}` + "\n\n", 200, 173},
		"messages, cut": {messages, start + delta + delta, 200, 128},
		"not streamed":  {messages, "{\n \"usage\": {\n\"input_tokens\":7,\"output_tokens\":2}\n}", 200, 9},
		"responses": {responses, `data:{"delta":"abcd"}` + "\n\n" +
			`data:{"response":{"usage":{"input_tokens":30,"input_tokens_details":{"cached_tokens":9},"output_tokens":4}}}` + "\n\n", 200, 34},
		"responses, cut": {responses, `data: {"delta":"abcdefgh"}` + "\n\n", 200, 105},
		"negative":       {responses, `data: {"response":{"usage":{"input_tokens":-500}}}` + "\n\n", 200, 103},
		"refused":        {responses, "", 500, 0},
	} {
		r := newRig(t, as(test.line, &configv1.AgentSpec{MaxTokensPerRun: 1}), func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			for i := range len(test.answer) {
				_, _ = io.WriteString(w, test.answer[i:i+1])
				_ = http.NewResponseController(w).Flush()
			}
			if strings.HasSuffix(name, "cut") {
				panic(http.ErrAbortHandler)
			}
		})
		r.expect(test.line, body, test.status, 1, test.answer)
		if got := r.ledger.tokens.Load(); got != test.want {
			t.Errorf("%s: counted %d, want %d", name, got, test.want)
		}
		if test.want > 0 {
			r.expect(test.line, body, map[string]int{messages: 402, responses: 400}[test.line], 0, layout.TokenLimitMarker)
		}
	}
}

func TestCallCountsBeforeItIsSent(t *testing.T) {
	var r *rig
	r = newRig(t, as(responses, &configv1.AgentSpec{MaxTokensPerRun: 1}), func(http.ResponseWriter, *http.Request) {
		if got := r.ledger.tokens.Load(); got < 1600 || got > 1700 {
			t.Errorf("an image of 1 MiB counted as %d tokens", got)
		}
	})
	r.expect(responses, `{"a":"`+strings.Repeat("A", 1<<20)+`"}`, 200, 1, "")
}
