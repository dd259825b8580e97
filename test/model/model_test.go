package model_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/test/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var formats = map[string]string{
	"/v1/messages": `{"model":"m","system":[{"type":"text","text":"be brief"}],"tools":[{"name":"shell"}],"messages":[
		{"role":"user","content":"first"},{"role":"assistant","content":"ok"},
		{"role":"user","content":[{"type":"text","text":"<system-reminder>x"},{"type":"text","text":PROMPT}]},
		{"role":"system","content":"and kind"}]}`,
	"/v1/responses": `{"model":"m","instructions":"be brief","input":[{"type":"additional_tools","tools":[{"name":"shell"}]},
		{"role":"developer","content":"and kind"},{"role":"user","content":"<environment_context>x"},{"role":"user","content":"first"},
		{"role":"user","content":[{"type":"input_text","text":PROMPT}]}]}`,
}

// forEachVendor gives the test a model, and a function that sends it a prompt with the key "key".
func forEachVendor(t *testing.T, test func(t *testing.T, m *model.Server, send func(prompt string) *http.Response)) {
	for path, format := range formats {
		t.Run(path[len("/v1/"):], func(t *testing.T) {
			m := model.Start(t)
			test(t, m, func(prompt string) *http.Response {
				quoted, err := json.Marshal(prompt)
				must(t, err)
				request, err := http.NewRequest(http.MethodPost, m.URL+path, strings.NewReader(strings.Replace(format, "PROMPT", string(quoted), 1)))
				must(t, err)
				request.Header.Set("Authorization", "Bearer key")
				response, err := http.DefaultClient.Do(request)
				must(t, err)
				t.Cleanup(func() { _ = response.Body.Close() })
				return response
			})
		})
	}
}

func TestRecordsRequests(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *model.Server, send func(string) *http.Response) {
		send("other")
		send("wanted 1")
		send("wanted 2")
		for _, prompt := range []string{"wanted 1", "wanted 2"} {
			r, err := m.Next(t.Context(), model.PromptContains("wanted"))
			must(t, err)
			got := []any{r.Model(), r.UserTexts(), r.SystemPrompt(), r.ToolNames(), r.Header.Get("Authorization"), len(m.Requests())}
			want := []any{"m", []string{"first", prompt}, "be brief\nand kind", []string{"shell"}, "Bearer key", 3}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}

func TestFailures(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *model.Server, send func(string) *http.Response) {
		want := func(prompt string, status int, retryAfter string) {
			t.Helper()
			if r := send(prompt); r.StatusCode != status || r.Header.Get("Retry-After") != retryAfter {
				t.Errorf("%q: %s with %v", prompt, r.Status, r.Header)
			}
		}
		want("@status 429 2 7", 429, "7")
		want("@status 429 2 7", 429, "7")
		want("@status 429 2 7", 200, "")
		want("@status 500\r\n", 500, "")
		want("@status 500\r\n", 500, "")
		want("@tool Bash {", 400, "")
		if _, err := io.ReadAll(send("@say half\n@cut").Body); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a cut stream ended with %v", err)
		}
		m.RequireKey("key")
		want("hello", 200, "")
		m.RequireKey("another")
		want("hello", 401, "")
	})
}

func TestHold(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *model.Server, send func(string) *http.Response) {
		send("@say a\n@hold never released")
		response := send("@say a\n@hold gate\n@status 500 1\n@stream 2")
		<-m.Held("gate")
		m.Release("gate")
		body, err := io.ReadAll(response.Body)
		must(t, err)
		if !strings.Contains(string(body), "scripted failure 500") {
			t.Errorf("after the release: %s", body)
		}
		body, err = io.ReadAll(send("@say a\n@hold gate\n@status 500 1\n@stream 2").Body)
		must(t, err)
		if !strings.Contains(string(body), `"2 "`) {
			t.Errorf("a released hold gave: %s", body)
		}
	})
}
