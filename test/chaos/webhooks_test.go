//go:build integration && failpoints

package chaos

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// hookSecret is a dummy.
const hookSecret = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="

// receiver is a webhook's endpoint. It refuses the first attempt at each delivery, so that every one waits through some faults.
type receiver struct {
	url string

	mu   sync.Mutex
	seen map[string]bool
	// taken has the ids of the accepted deliveries, by their run and type.
	taken map[string]map[string]bool
}

func newReceiver(t testing.TB) *receiver {
	r := &receiver{seen: map[string]bool{}, taken: map[string]map[string]bool{}}
	verifier := must(standardwebhooks.NewWebhook(hookSecret))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			// The gateway was killed in the middle.
			return
		}
		if err := verifier.Verify(body, req.Header); err != nil {
			t.Errorf("a delivery is not verified: %v", err)
		}
		if !r.take(req.Header.Get("Webhook-Id"), body) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) variable() string { return "HOOK_SECRET=" + hookSecret }

func (r *receiver) config() string {
	return fmt.Sprintf("webhooks: [{url: %q, secret_env: HOOK_SECRET}]\ndeliveries: {first_retry_seconds: 1}\n", r.url)
}

func (r *receiver) take(id string, body []byte) bool {
	var message struct {
		Type string
		Data struct {
			RunID string `json:"run_id"`
		}
	}
	must(0, json.Unmarshal(body, &message))
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.seen[id] {
		r.seen[id] = true
		return false
	}
	key := message.Data.RunID + " " + message.Type
	if r.taken[key] == nil {
		r.taken[key] = map[string]bool{}
	}
	r.taken[key][id] = true
	return true
}

// mismatch compares what has arrived for a run with its stream. It is empty if each pause and the end has one delivery.
func (r *receiver) mismatch(e *entry) string {
	want := map[string]int{}
	for _, event := range e.replay {
		switch {
		case event.GetPaused() != nil:
			want["run.paused"]++
		case event.GetCompleted() != nil:
			want["run.completed"]++
		case event.GetFailed() != nil:
			want["run.failed"]++
		case event.GetCancelled() != nil:
			want["run.cancelled"]++
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, kind := range []string{"run.paused", "run.completed", "run.failed", "run.cancelled"} {
		if got := len(r.taken[e.run.GetId()+" "+kind]); got != want[kind] {
			return fmt.Sprintf("%s has %d deliveries of %s, and not %d", e.name, got, kind, want[kind])
		}
	}
	return ""
}

// checkWebhooks checks guarantee 14.
func (k *checker) checkWebhooks() {
	var first string
	eventually(func() bool {
		for _, s := range k.stories {
			for _, e := range s.entries {
				first = k.hooks.mismatch(e)
				if first != "" {
					return false
				}
			}
		}
		return true
	})
	k.require(14, first == "", "%s", first)
}
