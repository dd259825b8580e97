// Package model is a scripted stand-in for the Anthropic and OpenAI APIs. It
// streams answers to POST /v1/messages and POST /v1/responses (under any path
// prefix) and records every request.
//
// It follows the directions in the last user prompt, one a line and in order.
// Other lines are ignored, and with no direction it answers "ok".
//
//	@say TEXT        answer TEXT, in several deltas; further ones add lines
//	@think TEXT      reason aloud
//	@run SHELL       call the harness's shell tool (Codex waits 30 s at most)
//	@along SHELL     the same, in parallel with the next tool call
//	@tool NAME JSON  call any tool; one of an MCP server is mcp__SERVER__TOOL
//	@free NAME TEXT  call a tool of Codex that takes text, such as exec; \n is a new line
//	@recall          answer with the request's earlier user prompts, joined by newlines
//	@nothing         answer with no content at all, also when the harness asks again
//	@refuse [MODEL]  stop the answer as the vendor's filter does, unless MODEL is asked
//	@decline         refuse as the model itself does; OpenAI has a kind of content for that
//	@full            stop the answer as the vendor does at the end of the model's window
//	@stream N        answer with N deltas: "1 ", "2 ", ...
//	@usage IN OUT    report these token counts for this model call and the prompt's later ones
//	@hold NAME       wait for Release(NAME), or for the caller to go away
//	@wait DURATION [pings|comments]
//	                 think for that long, in silence or with such signs of life
//	@pace CALL [DELTA]
//	                 wait so long before this model call and each of the prompt's later
//	                 ones, and before each of their deltas
//
// These fail a call. A duration is written as 1.5s, and RETRY-AFTER in whole seconds.
//
//	@status CODE [TIMES] [RETRY-AFTER]
//	                 with an HTTP status, or with an error event once the answer has begun
//	@busy [TIMES] [RETRY-AFTER]
//	                 the same, with the vendor's status for overload: 529 or 503
//	@overload [TIMES]
//	                 with the vendor's event for overload, within a stream
//	@cut [TIMES]     by dropping the connection in the middle of the stream
//	@silent [TIMES]  by sending nothing more until the caller goes away
//
// A tool call ends a model call, and the directions after it are for the call
// that brings its result. If they say nothing, the answer is that result,
// trimmed. A malformed direction gets status 400.
//
// Where to go on is read from the request, so any number of conversations can
// share a model. Only TIMES is counted, by the prompt's text: the direction
// fails that many requests and is passed over from then on. Without TIMES, or
// with 0, it fails them all. TIMES may also be a duration, which counts from
// the first request that reaches the direction.
//
// Two kinds of message leave the script running, unless they have directions of
// their own. One is a message that is sent in mid-turn. The other starts with
// "[Turnstead]", and says that a run has been resumed: the script goes on after
// the tool results that the request holds, and repeats a call whose outcome is unknown.
//
// A subagent of Claude Code has a conversation of its own, so its prompt is its script:
//
//	@tool Agent {"description": "d", "subagent_type": "general-purpose", "prompt": "@run ls\n@say listed"}
//
// A harness's request to summarise the conversation is answered with Summary, and a
// search by Codex with SearchResult. See also Model.LimitRequests and Model.Refuse.
//
// A prompt that must stay as a person would write it can get its directions
// from a file instead: see Model.Prepare.
//
// Give Claude Code the base URL as it is, and Codex the base URL plus "/v1".
package model

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Each model call reports these token counts unless @usage sets others.
const (
	DefaultInputTokens  = 10
	DefaultOutputTokens = 5
)

// The answers that no direction decides.
const (
	Summary      = "The scripted model's summary."
	SearchResult = "The scripted model's search result."
)

// Model is an http.Handler. Its methods may be called concurrently.
type Model struct {
	mu        sync.Mutex
	key       string
	requests  []Request
	forgets   bool
	returned  map[int]bool  // indexes of the requests that Next has returned
	arrival   chan struct{} // closed and replaced at each request
	holds     map[string]*hold
	failures  map[failureKey]failureCount
	prepared  []preparedPrompt
	improvise func(prompt string) string
	// refusal is nil unless Refuse has set one.
	refusal func(Request) *Refusal
}

type hold struct {
	held, released  chan struct{}
	arrive, release func()
}

// New returns a model that accepts any key.
func New() *Model {
	return &Model{returned: map[int]bool{}, arrival: make(chan struct{}), holds: map[string]*hold{}, failures: map[failureKey]failureCount{}}
}

// Server is a Model that listens on loopback.
type Server struct {
	*Model
	// URL is http://127.0.0.1:PORT.
	URL string
}

// Start serves a new model until the test ends.
func Start(t testing.TB) *Server {
	m := New()
	ctx, cancel := context.WithCancel(context.Background())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Close waits for handlers, so those that are held must be let go first.
		requestCtx, cancelRequest := context.WithCancel(r.Context())
		defer cancelRequest()
		defer context.AfterFunc(ctx, cancelRequest)()
		m.ServeHTTP(w, r.WithContext(requestCtx))
	}))
	t.Cleanup(func() {
		cancel()
		server.CloseClientConnections()
		server.Close()
	})
	return &Server{Model: m, URL: server.URL}
}

// RequireKey makes the model answer 401 to a request that carries the key
// neither in x-api-key nor as a bearer token. An empty key lifts that.
func (m *Model) RequireKey(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.key = key
}

// StopRecording keeps later requests out of Requests and Next, and so out of memory.
func (m *Model) StopRecording() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.forgets = true
}

// Requests returns all that have arrived, refused ones too, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Next returns the oldest matching request that it has not returned before,
// waiting for one if need be. A nil match takes any; it must not call the model.
func (m *Model) Next(ctx context.Context, match func(Request) bool) (Request, error) {
	for {
		m.mu.Lock()
		for i, r := range m.requests {
			if !m.returned[i] && (match == nil || match(r)) {
				m.returned[i] = true
				m.mu.Unlock()
				return r, nil
			}
		}
		arrival := m.arrival
		m.mu.Unlock()
		select {
		case <-arrival:
		case <-ctx.Done():
			return Request{}, fmt.Errorf("wait for a model request: %w", ctx.Err())
		}
	}
}

// PromptContains is a match for Next.
func PromptContains(text string) func(Request) bool {
	return func(r Request) bool { return strings.Contains(r.Prompt(), text) }
}

// Held is closed once a request has reached "@hold name".
func (m *Model) Held(name string) <-chan struct{} { return m.hold(name).held }

// Release lets every request pass "@hold name", now and later.
func (m *Model) Release(name string) { m.hold(name).release() }

func (m *Model) hold(name string) *hold {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holds[name] == nil {
		h := &hold{held: make(chan struct{}), released: make(chan struct{})}
		h.arrive = sync.OnceFunc(func() { close(h.held) })
		h.release = sync.OnceFunc(func() { close(h.released) })
		m.holds[name] = h
	}
	return m.holds[name]
}

// record reports whether the request has the required key.
func (m *Model) record(r Request) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.forgets {
		m.requests = append(m.requests, r)
	}
	close(m.arrival)
	m.arrival = make(chan struct{})
	return m.key == "" || r.Header.Get("X-Api-Key") == m.key || r.Header.Get("Authorization") == "Bearer "+m.key
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	request := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, Header: r.Header.Clone(), Body: body}
	if !m.record(request) {
		refuse(w, http.StatusUnauthorized, "the scripted model needs another API key")
		return
	}
	if refusal := m.refusalOf(request); refusal != nil {
		refusal.write(w)
		return
	}
	events := &eventWriter{w: w}
	var out vendor
	switch {
	case r.Method == http.MethodPost && strings.HasSuffix(request.Path, "/v1/alpha/search"):
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintln(w, encode(object{"output": SearchResult}))
		return
	case r.Method == http.MethodPost && strings.HasSuffix(request.Path, "/v1/messages"):
		out = &anthropic{events: events}
	case r.Method == http.MethodPost && strings.HasSuffix(request.Path, "/v1/responses"):
		out = &openAI{events: events}
	default:
		refuse(w, http.StatusNotFound, "the scripted model serves only POST /v1/messages and /v1/responses")
		return
	}
	c, err := parseConversation(body)
	if err == nil {
		err = (&reply{model: m, conversation: c, w: w, out: out, summarises: request.IsCompaction()}).play(r.Context())
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
	}
}
