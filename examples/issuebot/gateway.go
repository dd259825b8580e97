package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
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
	IdempotencyKey string   `json:"idempotency_key"`
}

type command struct {
	Script         string `json:"script"`
	TimeoutSeconds int    `json:"timeout_seconds"`
}

type run struct {
	ID, Status, Content string
	StructuredOutput    string `json:"structured_output"`
	ExitCode            int    `json:"exit_code"`
	Failure             struct{ Message string }
}

// upload creates the session with a directory as its workspace.
func (g gateway) upload(ctx context.Context, agent, session, dir string) error {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := cmp.Or(w.AddFS(os.DirFS(dir)), w.Close()); err != nil {
		return err
	}
	_, err := g.call(ctx, http.MethodPut, "/v1/sessions/"+url.PathEscape(session)+"/workspace?agent_id="+url.QueryEscape(agent), archive.Bytes())
	return err
}

// run submits a request, and returns its run once that has completed.
func (g gateway) run(ctx context.Context, request runRequest) (r run, err error) {
	// With a key, a request that is sent twice still makes one run.
	request.IdempotencyKey = rand.Text()
	body, err := json.Marshal(request)
	if err != nil {
		return r, err
	}
	body, err = g.call(ctx, http.MethodPost, "/v1/runs", body)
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

// diff returns a patch from the upload to the state after a run.
func (g gateway) diff(ctx context.Context, session, runID string) (string, error) {
	patch, err := g.call(ctx, http.MethodGet, "/v1/sessions/"+url.PathEscape(session)+"/diff?to_id="+runID, nil)
	return string(patch), err
}

// call repeats a request while the gateway is restarting or busy. Every request here is safe to repeat.
func (g gateway) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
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
