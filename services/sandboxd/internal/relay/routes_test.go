package relay_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

const (
	vertexModels = "POST /v1/projects/theirs/locations/there/publishers/anthropic/models/"
	search       = "POST /v1/alpha/search"
)

// newRouteRig is newRig for an entry whose base_url is what follows the model's address.
func newRouteRig(t *testing.T, entry *configv1.Model, secrets relay.Secrets, live execution.Lookup, model http.HandlerFunc) *rig {
	return startRig(t, model, func(url string, ledger relay.Ledger) *relay.Relay {
		entry.BaseUrl = url + entry.GetBaseUrl()
		// Going by way of a guest must change nothing.
		entry, secrets = relay.TakeOver(relay.HandOver(entry, secrets), &guestv1.ModelRoute{Region: entry.GetRegion(), Project: entry.GetProject()})
		return relay.New(map[string]*configv1.Model{"m": entry}, relay.FixedKeyring{"m": secrets}, live, ledger, slog.New(slog.DiscardHandler))
	})
}

func vertexEntry() *configv1.Model {
	return &configv1.Model{Cloud: "vertex", BaseUrl: "/v1", Project: "ours", Region: "here"}
}

func TestEachRouteHasItsPathAndHeader(t *testing.T) {
	for _, test := range []struct {
		harness, line string
		entry         *configv1.Model
		want          string
	}{
		{messages, messages + "?beta=true", &configv1.Model{BaseUrl: "/gw/?a=b%2F"}, "/gw/v1/messages?a=b%2F&beta=true X-Api-Key"},
		{messages, "POST /bedrock/v1/messages?beta=true", &configv1.Model{Cloud: "bedrock", BaseUrl: "/anthropic"}, "/anthropic/v1/messages?beta=true X-Api-Key"},
		{messages, messages, &configv1.Model{Cloud: "foundry", BaseUrl: "/anthropic"}, "/anthropic/v1/messages X-Api-Key"},
		{messages, vertexModels + "m@1:streamRawPredict", vertexEntry(), "/v1/projects/ours/locations/here/publishers/anthropic/models/m@1:streamRawPredict Authorization"},
		{responses, responses, &configv1.Model{Cloud: "azure", BaseUrl: "/openai/v1"}, "/openai/v1/responses Authorization"},
		{responses, responses, &configv1.Model{Cloud: "azure", BaseUrl: "/openai?api-version=1"}, "/openai/responses?api-version=1 Api-Key"},
		{responses, responses, &configv1.Model{BaseUrl: "/openai?api-version=1"}, "/openai/responses?api-version=1 Authorization"},
	} {
		newRouteRig(t, test.entry, relay.Secrets{Key: key}, as(test.harness, &configv1.AgentSpec{}), func(_ http.ResponseWriter, req *http.Request) {
			got := req.RequestURI
			for name := range req.Header {
				if strings.TrimPrefix(req.Header.Get(name), "Bearer ") == key {
					got += " " + name
				}
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		}).expect(test.line, "{}", 200, 1, "")
	}
}

func TestHeadersAreAddedAndSecretOnesMasked(t *testing.T) {
	const plain, token = "a-value-that-is-no-secret", "gateway-token-0123456789"
	entry := &configv1.Model{Headers: map[string]string{"x-team": plain, "user-agent": "ours", "anthropic-beta": "ours"}}
	secrets := relay.Secrets{Key: key, Headers: map[string]string{"authorization": "Bearer " + token, "x-tier": "1"}}
	for _, status := range []int{200, 400} {
		entry.BaseUrl = ""
		r := newRouteRig(t, entry, secrets, always, func(w http.ResponseWriter, req *http.Request) {
			w.WriteHeader(status)
			h := req.Header
			for _, c := range fmt.Sprint(h["X-Team"], h["User-Agent"], h["Anthropic-Beta"], h["X-Tier"], h["Authorization"], h["X-Api-Key"], token) {
				_, _ = io.WriteString(w, string(c))
				_ = http.NewResponseController(w).Flush()
			}
		})
		got := text(r.send(messages, "X-Team: theirs\r\nUser-Agent: theirs\r\nAnthropic-Beta: theirs\r\n", "{}"))
		if want := "[" + plain + "] [ours] [theirs,ours] [1] [[key]] [[key]][key]"; !strings.HasSuffix(got, want) {
			t.Errorf("%d: got %s, want %s", status, got, want)
		}
	}
}

func TestVertexKeepsTheRules(t *testing.T) {
	agent := &configv1.AgentSpec{AllowedModels: []string{"small@*"}, MaxTokensPerRun: 100}
	r := newRouteRig(t, vertexEntry(), relay.Secrets{Key: key}, as(messages, agent), func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `data: {"message":{"usage":{"input_tokens":70}}}`+"\n\n")
	})
	r.expect(vertexModels+"large:streamRawPredict", `{"model":"small@1"}`, 402, 0, `\"large\" is not in`)
	r.expect(vertexModels+"small@1:streamRawPredict", `{"model":"large"}`, 402, 0, `\"large\" is not in`)
	r.expect(vertexModels+"count-tokens:rawPredict", `{"model":"large"}`, 402, 0, "allowed_models")
	r.expect(vertexModels+"small@1:streamRawPredict", `{"tools":[{"type":"web_search_20250305"}]}`, 400, 0, "vendor_tools")
	for _, rest := range []string{"small@1:predict", "small@1/../large:rawPredict", "small@%31:rawPredict", "small@1:rawPredict?alt=sse", "small@1"} {
		r.expect(vertexModels+rest, "{}", 404, 0, "")
	}
	r.expect(vertexModels+"small@1:streamRawPredict", "{}", 200, 1, "")
	r.expect(vertexModels+"small@1:rawPredict", "{}", 200, 1, "")
	r.expect(vertexModels+"small@1:rawPredict", "{}", 402, 0, "max_tokens_per_run")
	r.expect(vertexModels+"count-tokens:rawPredict", `{"model":"small@1"}`, 200, 1, "")
	if got := r.ledger.tokens.Load(); got != 140 {
		t.Errorf("counted %d tokens, want 140", got)
	}
}

func TestGuestThatIgnoresItsRouteIsToldSo(t *testing.T) {
	for _, entry := range []*configv1.Model{vertexEntry(), {Cloud: "bedrock"}} {
		r := newRouteRig(t, entry, relay.Secrets{Key: key}, always, silent)
		r.expect(messages+"?beta=true", "{}", 402, 0, "too old for `cloud: "+entry.GetCloud())
	}
}

func TestSearchNeedsItsVendorTool(t *testing.T) {
	const query = `"commands":{"search_query":[{"q":"go"}],"open":[{"ref_id":"https://example.com"}],"finance":[{"type":"fund"}]}`
	for _, tools := range [][]string{nil, {"web_fetch"}} {
		newRig(t, as(responses, &configv1.AgentSpec{VendorTools: tools}), silent).expect(search, "{"+query+"}", 400, 0, "vendor_tools")
	}
	agent := &configv1.AgentSpec{VendorTools: []string{"web_search"}, AllowedModels: []string{"small"}}
	r := newRig(t, as(responses, agent), func(w http.ResponseWriter, req *http.Request) { _, _ = io.WriteString(w, req.RequestURI) })
	r.expect(search, "{"+query+"}", 200, 1, "/prefix/alpha/search")
	r.expect(search, `{"model":"small","input":[{"type":"message","role":"user"}],`+query+"}", 200, 1, "")
	r.expect(search, `{"model":"large"}`, 400, 0, "allowed_models")
	r.expect(search, `{"model":["large"]}`, 400, 0, "allowed_models")
	r.expect(search, `{"input":[{"type":"item_reference"}]}`, 400, 0, "past the sandbox")
	newRig(t, as(messages, agent), silent).expect(search, "{}", 404, 0, "")
}

func TestEachAPIHasItsOwnSizeLimit(t *testing.T) {
	for line, limit := range map[string]int{messages: 32 << 20, responses: 512 << 20} {
		r := newRig(t, as(line, &configv1.AgentSpec{}), silent)
		response := r.raw(fmt.Sprintf("%s HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n", line, limit+1))
		if got := text(response); response.StatusCode != 413 || !strings.Contains(got, `"type":"request_too_large"`) || !strings.Contains(got, fmt.Sprint(limit>>20, " MiB")) {
			t.Errorf("%s: got %d %s", line, response.StatusCode, got)
		}
	}
}

func TestTryKeyUsesNoTokens(t *testing.T) {
	for _, test := range []struct {
		entry         *configv1.Model
		harness, want string
		status        int
	}{
		{&configv1.Model{Cloud: "azure", BaseUrl: "/openai?api-version=1"}, "codex", "GET /openai/models?api-version=1", 200},
		{&configv1.Model{Cloud: "bedrock"}, "claude", "POST /v1/messages/count_tokens", 400},
		{vertexEntry(), "claude", "POST /v1/projects/ours/locations/here/publishers/anthropic/models/count-tokens:rawPredict", 400},
	} {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.Method+" "+req.RequestURI == test.want && strings.Contains(fmt.Sprint(req.Header), key) {
				w.WriteHeader(test.status)
			} else {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}))
		t.Cleanup(api.Close)
		test.entry.BaseUrl = api.URL + test.entry.GetBaseUrl()
		for value, valid := range map[string]bool{key: true, "wrong": false} {
			r := relay.New(map[string]*configv1.Model{"m": test.entry}, relay.FixedKeyring{"m": {Key: value}}, nil, nil, nil)
			trial, err := r.TryKey(t.Context(), &configv1.AgentSpec{Harness: test.harness, ModelProvider: "m"})
			if err != nil || trial.Accepted != valid || trial.Refused == valid {
				t.Errorf("%s with %s: got %+v, %v", test.want, value, trial, err)
			}
		}
	}
}
