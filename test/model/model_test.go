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
		want("@status 500 1h", 500, "")
		want("@status 500 1h", 500, "")
		want("@status 500 1ns", 500, "")
		want("@status 500 1ns", 200, "")
		for _, malformed := range []string{"@tool Bash {", "@status", "@cut 1 2", "@busy soon", "@wait 1", "@wait 1s loudly", "@pace"} {
			want(malformed, 400, "")
		}
		if _, err := io.ReadAll(send("@say half\n@cut").Body); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a cut stream ended with %v", err)
		}
		m.RequireKey("key")
		want("hello", 200, "")
		m.RequireKey("another")
		want("hello", 401, "")
	})
}

func bodyOf(t *testing.T, response *http.Response) string {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

func TestFailsAndThinksAsEachVendor(t *testing.T) {
	forEachVendor(t, func(t *testing.T, _ *model.Server, send func(string) *http.Response) {
		busy, overload, ping := 529, "overloaded_error", "event: ping"
		if strings.HasSuffix(t.Name(), "responses") {
			busy, overload, ping = 503, "server_is_overloaded", "event: keepalive"
		}
		for prompt, want := range map[string]struct {
			status int
			holds  string
		}{
			"@busy": {busy, overload}, "@overload": {200, overload},
			"@wait 10ms pings": {200, ping}, "@wait 10ms comments": {200, ": keepalive\n"}, "@pace 1ms 1ms\n@stream 2": {200, `"2 "`},
		} {
			response := send(prompt)
			if body := bodyOf(t, response); response.StatusCode != want.status || !strings.Contains(body, want.holds) {
				t.Errorf("%q: %s, %s", prompt, response.Status, body)
			}
		}
	})
}

func TestScriptGoesOn(t *testing.T) {
	const (
		script   = `{"role":"user","content":"@run step1\n@run step2\n@run step3"},`
		claude   = script + `{"role":"user","content":[{"type":"tool_result","content":"one"}]},`
		codex    = script + `{"type":"function_call_output","output":"one"},`
		notice   = `{"role":"user","content":"[Turnstead] Resumed."}`
		hello    = `{"role":"user","content":"hello"}`
		sent     = `The user sent a new message while you were working:\n`
		noAnswer = `{"role":"assistant","content":"No response requested."},`
	)
	m := model.Start(t)
	for _, test := range []struct{ items, want string }{
		{claude + noAnswer + notice, "step2"},
		{claude + noAnswer + notice + "," + hello, "step2"},
		{claude + `{"role":"user","content":[{"type":"tool_result","content":"[Tool call interrupted: unknown]"}]},` + notice, "step2"},
		{codex + `{"type":"function_call_output","output":"aborted"},` + notice, "step2"},
		{codex + notice + `,{"type":"function_call_output","output":"two"},` + notice, "step3"},
		{codex + `{"role":"user","content":"[Turnstead] Resumed.\n@run other"}`, "other"},
		{codex + hello, "step2"},
		{claude + `{"role":"system","content":"` + sent + `hello"}`, "step2"},
		{claude + `{"role":"user","content":"<system-reminder>` + sent + `hello"}`, "step2"},
		{claude + `{"role":"system","content":"` + sent + `@run other"}`, "other"},
		// These begin a new task, whose answer is "ok".
		{claude + hello, `"text":"k"`},
		{codex + noAnswer + hello, `"text":"k"`},
		{codex + `{"role":"user","content":"<turn_aborted>"},` + hello, `"text":"k"`},
	} {
		response, err := http.Post(m.URL+"/v1/messages", "application/json", strings.NewReader(`{"messages":[`+test.items+`]}`))
		must(t, err)
		if body := bodyOf(t, response); !strings.Contains(body, test.want) {
			t.Errorf("%s\nwas answered without %s:\n%s", test.items, test.want, body)
		}
		must(t, response.Body.Close())
	}
	if n := m.Requests()[0].Count("\n@run"); n != 2 {
		t.Errorf("counted %d", n)
	}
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
