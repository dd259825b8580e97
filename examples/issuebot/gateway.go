package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// gateway is as much of the REST API as the bot needs.
type gateway struct{ url, token string }

type runRequest struct {
	AgentID        string   `json:"agent_id"`
	SessionID      string   `json:"session_id"`
	Message        string   `json:"message,omitempty"`
	OutputSchema   string   `json:"output_schema,omitempty"`
	Command        *command `json:"command,omitempty"`
	Source         *source  `json:"source,omitempty"`
	IdempotencyKey string   `json:"idempotency_key"`
}

type command struct {
	Script         string `json:"script"`
	TimeoutSeconds int    `json:"timeout_seconds"`
}

type source struct {
	GitURL string `json:"git_url"`
	Secret string `json:"secret"`
}

type pushRequest struct {
	Branch         string      `json:"branch"`
	Message        string      `json:"message"`
	PullRequest    pullRequest `json:"pull_request"`
	IdempotencyKey string      `json:"idempotency_key"`
}

type pullRequest struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Forge string `json:"forge,omitempty"`
}

type run struct {
	ID, Status, Content string
	StructuredOutput    string `json:"structured_output"`
	ExitCode            int    `json:"exit_code"`
	Failure             struct{ Message string }
	Pushed              struct {
		PullRequestURL string `json:"pull_request_url"`
	}
}

// putSecret stores a token that Turnstead sends only to these hosts, and only for so long.
func (g gateway) putSecret(ctx context.Context, name, value string, hosts []string, lifetime time.Duration) error {
	_, err := g.call(ctx, http.MethodPut, "/v1/secrets/"+name, map[string]any{"value": value, "hosts": hosts, "expire_time": time.Now().Add(lifetime)})
	return err
}

// run submits a request, and returns its run once that has completed.
func (g gateway) run(ctx context.Context, request runRequest) (run, error) {
	// With a key, a request that is sent twice still makes one run.
	request.IdempotencyKey = rand.Text()
	return g.complete(ctx, "/v1/runs", request)
}

// push is a run too.
func (g gateway) push(ctx context.Context, session string, request pushRequest) (run, error) {
	request.IdempotencyKey = rand.Text()
	return g.complete(ctx, sessionPath(session)+":pushBranch", request)
}

func (g gateway) complete(ctx context.Context, path string, request any) (r run, err error) {
	body, err := g.call(ctx, http.MethodPost, path, request)
	for err == nil {
		if err := json.Unmarshal(body, &r); err != nil {
			return r, err
		}
		switch r.Status {
		case "RUN_STATUS_PENDING", "RUN_STATUS_RUNNING":
			body, err = g.call(ctx, http.MethodGet, "/v1/runs/"+r.ID+":wait?timeout=30s", nil)
		case "RUN_STATUS_COMPLETED":
			return r, nil
		default:
			return r, fmt.Errorf("the run %s is %s. %s", r.ID, r.Status, r.Failure.Message)
		}
	}
	return r, err
}

// rewind takes a session back to the state after a run.
func (g gateway) rewind(ctx context.Context, session, runID string) error {
	_, err := g.call(ctx, http.MethodPost, sessionPath(session)+":rewind", map[string]string{"run_id": runID})
	return err
}

// hasChanges reports whether a session's files differ from its clone.
func (g gateway) hasChanges(ctx context.Context, session string) (bool, error) {
	patch, err := g.call(ctx, http.MethodGet, sessionPath(session)+"/diff", nil)
	return len(patch) > 0, err
}

func sessionPath(session string) string { return "/v1/sessions/" + url.PathEscape(session) }

// call repeats a request while the gateway is restarting or busy. Every request here is safe to repeat.
func (g gateway) call(ctx context.Context, method, path string, request any) (_ []byte, err error) {
	var body []byte
	if request != nil {
		body, err = json.Marshal(request)
	}
	if err != nil {
		return nil, err
	}
	for pause := time.Second; ; pause *= 2 {
		status, answer, err := g.send(ctx, method, path, body)
		if err == nil && status == http.StatusOK {
			return answer, nil
		}
		temporary := err != nil || status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests
		if !temporary || pause > 8*time.Second {
			return nil, cmp.Or(err, fmt.Errorf("%s %s: status %d: %s", method, path, status, answer))
		}
		time.Sleep(pause)
	}
}

func (g gateway) send(ctx context.Context, method, path string, body []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(g.url, "/")+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if g.token != "" {
		request.Header.Set("Authorization", "Bearer "+g.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}
