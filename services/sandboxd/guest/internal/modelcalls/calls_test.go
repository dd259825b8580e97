package modelcalls

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func TestTargetIsPassedOnAsItCame(t *testing.T) {
	r := newRig(t, patient(0), func(w http.ResponseWriter, req *http.Request) {
		_, _ = fmt.Fprint(w, req.Method, " ", req.RequestURI, " ", req.Header["X-App"], req.Header["Accept-Encoding"])
	})
	send := func(request string) (int, string) {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
		check(t, err)
		defer conn.Close()
		_, _ = io.WriteString(conn, request)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		check(t, err)
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(body)
	}
	const head = " HTTP/1.1\r\nHost: h\r\nX-App: cli\r\n"
	for _, line := range []string{"POST " + messages, "POST /v1/%6dessages", "POST /v1/messages/../files?", "PUT /a//b?x=%2f", "POST http://elsewhere/v1/messages"} {
		if _, got := send(line + head + "Content-Length: 2\r\n\r\n{}"); got != line+" [cli] []" {
			t.Errorf("%s became %s", line, got)
		}
	}
	large := strings.Repeat(" ", 32<<20+1)
	for want, request := range map[int]string{
		404: "POST //v1/messages" + head + "\r\n",
		411: "POST /v1/messages" + head + "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
		413: "POST /v1/messages" + head + fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(large), large),
	} {
		if got, body := send(request); got != want {
			t.Errorf("got %d %s, want %d", got, body, want)
		}
	}
}

func TestOnlyATurnsModelCallsAreRepeatedAndCounted(t *testing.T) {
	r := newRig(t, patient(60), status(500, "down"))
	once := func(target string) {
		t.Helper()
		if got := r.call(target); got.status != 500 || got.body != "down" || r.reached.Swap(0) != 1 || r.turn.Steps() != 0 {
			t.Errorf("%s: got %+v after %d steps", target, got, r.turn.Steps())
		}
	}
	once("/v1/messages/count_tokens?beta=true")
	once(layout.MemberPath + "stranger" + messages)
	r.turn.End()
	once(messages)
}

func TestPassingFaultsAreRepeatedUnseen(t *testing.T) {
	failed := func(code string) string {
		return `data: {"type":"response.failed","response":{"error":{"code":"` + code + `","message":"Try later."}}}` + "\n\n"
	}
	const created = "data: {\"type\":\"response.created\"}\n\ndata: {\"type\":\"response.output_item.added\",\"item\":{\"type\":\"reasoning\"}}\n\n"
	for name, test := range map[string]struct {
		fault  http.HandlerFunc
		cause  string
		status int32
	}{
		"408":           {status(408, ""), "HTTP 408: Request Timeout", 408},
		"429":           {status(429, `{"error":{"message":"Too  many\ntokens"}}`), "HTTP 429: Too many tokens", 429},
		"502 of a page": {status(502, "<h1>Bad\xff</h1>"), "HTTP 502: <h1>Bad\uFFFD</h1>", 502},
		"529":           {status(529, `{"error":{"type":"overloaded_error"}}`), "HTTP 529: overloaded_error", 529},
		"unreachable":   {status(502, `{"error":{"type":"relay_error","message":"no such host"}}`), "no such host", 0},
		"no answer":     {stream(nil), "relay broke off", 0},
		"cut":           {stream(start, ": ping\n\n", nil), "answer broke off", 0},
		"early end":     {stream(start), "answer broke off", 0},
		"empty":         {status(200, ""), "answer broke off", 0},
		"overload":      {stream(start, overload), "Overloaded", 0},
		"text with it":  {stream(start + text + overload), "Overloaded", 0},
		"OpenAI's":      {stream(created, failed("server_is_overloaded")), "Try later.", 0},
		"flat error":    {stream(`data: {"type":"error","code":"slow_down","message":"Slower."}` + "\n\n"), "Slower.", 0},
		"a gateway's":   {stream(`data: {"error":{"code":503,"message":"No capacity."}}` + "\n\n"), "No capacity.", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, patient(0.05), test.fault, stream(whole))
			r.wantAnswer(r.call(messages), whole)
			wait := (<-r.waits).GetWaiting()
			if !strings.Contains(wait.GetCause(), test.cause) || wait.GetStatus() != test.status || len(r.waits) > 0 || r.turn.Steps() != 1 || r.turn.InFlight() {
				t.Errorf("the wait is %v, in %d steps", wait, r.turn.Steps())
			}
		})
	}
}

func TestSilenceIsAFault(t *testing.T) {
	for _, silent := range []http.HandlerFunc{stream(never), stream(start, never)} {
		spec := patient(3600)
		spec.ModelSilenceSeconds = 0.05
		r := newRig(t, spec, silent, stream(whole))
		r.wantAnswer(r.call(messages), whole)
		if cause := (<-r.waits).GetWaiting().GetCause(); !strings.Contains(cause, "model_silence_seconds (50ms)") {
			t.Errorf("the cause is %q", cause)
		}
	}
	if got := newAgent("", nil).silence; got != 300*time.Second {
		t.Errorf("with no setting, a model may be silent for %v", got)
	}
}

func TestOtherErrorsAreNotRepeated(t *testing.T) {
	const tooLong = `data: {"type":"response.failed","response":{"error":{"code":"context_length_exceeded"}}}` + "\n\n"
	for name, test := range map[string]struct {
		answer       http.HandlerFunc
		target, says string
		status       int
	}{
		"400":          {status(400, "too long"), messages, "too long", 400},
		"401":          {status(401, "bad key", "Retry-After", "1"), messages, "bad key", 401},
		"quota":        {status(429, `{"error":{"code":"insufficient_quota","message":"Pay."}}`), responses, "would not help (HTTP 429: Pay.)", 400},
		"spend limit":  {status(429, `{"error":{"code":"project_spend_limit_exceeded"}}`), responses, "would not help", 400},
		"marked final": {status(500, "no", "X-Should-Retry", "false"), messages, layout.GaveUpMarker, 429},
		"long wait":    {status(429, "", "Retry-After", "61"), messages, "beyond model_retry_seconds (1m0s)", 429},
		"in a stream":  {stream(tooLong), responses, tooLong, 200},
		"no stream":    {status(200, "{\n\n\"id\": 1}"), messages, "{\n\n\"id\": 1}", 200},
		"mislabelled":  {status(200, whole), messages, whole, 200},
	} {
		r := newRig(t, patient(60), test.answer)
		got := r.call(test.target)
		final := got.status == 200 || got.header.Get("X-Should-Retry") == "false" && got.header.Get("Retry-After") == ""
		if got.status != test.status || !strings.Contains(got.body, test.says) || !final || r.reached.Load() != 1 || len(r.waits) > 0 {
			t.Errorf("%s: got %+v after %d calls", name, got, r.reached.Load())
		}
	}
}

func TestRefusalIsKnownUntilACallSucceeds(t *testing.T) {
	const flagged = `data: {"type":"response.failed","response":{"error":{"code":"invalid_prompt"}}}` + "\n\n"
	r := newRig(t, patient(60), status(400, "no"), stream(whole), stream(flagged), stream(whole))
	for i, want := range []bool{true, false, true, false} {
		r.call(responses)
		if got := r.turn.Refusal("") != nil; got != want {
			t.Errorf("after call %d, a refusal is known: %v", i+1, got)
		}
	}
}

func TestHarnessRepeatsOnlyOnceInAnOutage(t *testing.T) {
	t.Parallel()
	seen := make(chan struct{})
	r := newRig(t, patient(60), stream(start, text, seen, overload), stream(start, text, nil), stream(whole), stream(start, text, never))
	rest := r.begin(messages, start+text)
	close(seen)
	if got, err := io.ReadAll(rest); err == nil || len(got) > 0 {
		t.Errorf("the failed answer ended with %q, %v", got, err)
	}
	r.wantAnswer(r.call(messages), whole)
	if first, second := (<-r.waits).GetWaiting(), (<-r.waits).GetWaiting(); second.GetRemainingSeconds() >= first.GetRemainingSeconds() {
		t.Errorf("the waits %v and %v do not share a budget", first, second)
	}
	// After the outage, answers are live again.
	r.begin(messages, start+text)
}

func TestRepeatOfTheHarnessFindsTheBudgetSpent(t *testing.T) {
	seen := make(chan struct{})
	r := newRig(t, patient(0), stream(start, text, seen, overload))
	rest := r.begin(messages, start+text)
	close(seen)
	_, _ = io.ReadAll(rest)
	if got := r.call(messages); !strings.Contains(got.body, "Overloaded), and model_retry_seconds is 0") || r.reached.Load() != 1 {
		t.Errorf("got %+v after %d calls", got, r.reached.Load())
	}
}

func TestMemberHasItsOwnSettings(t *testing.T) {
	leader, member := patient(0), patient(0.05)
	member.Id = "m"
	leader.Members = []*configv1.AgentSpec{member}
	r := newRig(t, leader, status(500, ""))
	if got := r.call(layout.MemberPath + "m" + responses); got.status != 400 || r.reached.Load() != 2 || (<-r.waits).GetAgentId() != "m" {
		t.Errorf("the member got %+v after %d calls", got, r.reached.Load())
	}
	if got := r.call(messages); got.status != 429 || r.reached.Load() != 3 {
		t.Errorf("the leader got %+v after %d calls", got, r.reached.Load())
	}
}

func TestDroppedCallStopsAtOnce(t *testing.T) {
	r := newRig(t, patient(7200), status(429, "", "Retry-After", "3600"))
	ctx, drop := context.WithCancel(t.Context())
	go func() { _, _ = r.open(ctx, messages) }()
	<-r.waits
	if !r.turn.InFlight() {
		t.Error("a call that waits is not in flight")
	}
	drop()
	until(r.turn, func() bool { return len(r.turn.inFlight) == 0 })
}
