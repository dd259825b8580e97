//go:build integration

package memory

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// request makes an HTTP call, and repeats it for as long as it is told that the service is overloaded.
// It returns the start of the answer, and its whole size.
func (u user) request(method, path string, body []byte, want int) (start []byte, size int64) {
	for {
		req, _ := http.NewRequestWithContext(u.b.Context(), method, u.url+path, bytes.NewReader(body))
		req.Header.Set("Authorization", "Bearer "+u.token)
		req.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(req)
		if err != nil {
			u.b.Errorf("%s %s: %v", method, path, err)
			return nil, 0
		}
		start, _ = io.ReadAll(io.LimitReader(response.Body, 64<<10))
		rest, err := io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
		if response.StatusCode == http.StatusServiceUnavailable && bytes.Contains(start, []byte("overloaded")) {
			time.Sleep(time.Second)
			continue
		}
		if response.StatusCode != want || err != nil {
			u.b.Errorf("%s %s: got %d (%v), want %d: %.300s", method, path, response.StatusCode, err, want, start)
		}
		return start, int64(len(start)) + rest
	}
}

// post submits a run as JSON, and returns its id.
func (u user) post(body []byte) string {
	answer, _ := u.request(http.MethodPost, "/v1/runs", body, http.StatusOK)
	var run struct{ ID string }
	_ = json.Unmarshal(answer, &run)
	return run.ID
}

// complete waits for a run, which must complete. A command must succeed too.
func (u user) complete(id string) *apiv1.Run {
	run, err := u.Wait(u.b.Context(), id)
	if err != nil || run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetExitCode() != 0 {
		u.b.Errorf("a run ended as %v (%v): %v %.300s", run.GetStatus(), err, run.GetFailure(), run.GetContent())
	}
	return run
}

func (u user) run(req *apiv1.CreateRunRequest) *apiv1.Run {
	run, err := u.Submit(u.b.Context(), req)
	if err != nil {
		u.b.Errorf("submit: %v", err)
		return nil
	}
	return u.complete(run.GetId())
}

// command runs a script on a computer that is not kept. With no session it has a new one.
func (u user) command(session, script string) *apiv1.Run {
	return u.run(&apiv1.CreateRunRequest{AgentId: "once", SessionId: session, Command: &apiv1.Command{Script: script}})
}

// together does n things at once.
func together(n int, work func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { work(i) })
	}
	all.Wait()
}
