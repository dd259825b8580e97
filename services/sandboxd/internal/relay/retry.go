package relay

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
)

const (
	statusOverloaded = 529
	firstBackoff     = 500 * time.Millisecond
	maxBackoff       = 8 * time.Second
	// overloadGap without a refusal ends an overload. A harness's own retries come sooner.
	overloadGap = 15 * time.Second
)

// overload is a computer's unbroken series of 429 and 529 answers. All of its
// calls share one budget, so a harness that repeats a call gains no more time.
type overload struct {
	mu           sync.Mutex
	run          uuid.UUID
	start, until time.Time
}

// extend notes a refusal that asks for a wait, and returns how long the overload has lasted.
func (o *overload) extend(run uuid.UUID, wait time.Duration) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := time.Now()
	if o.run != run || now.After(o.until) {
		o.run = run
		o.start = now
	}
	o.until = now.Add(wait + overloadGap)
	return now.Sub(o.start)
}

func (o *overload) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.until = time.Time{}
}

// retryAfter reads the header as seconds or as a date, by the vendor's clock if it gives that.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(at.Sub(now), 0)
}

// waitToRetry waits after a 429 or 529, and returns nil if the call should be sent again.
func (c *caller) waitToRetry(ctx context.Context, e execution.Execution, response *http.Response, key string, attempt int) *refusal {
	var complaint struct {
		Error struct{ Type, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxError)).Decode(&complaint)
	_ = response.Body.Close()

	budget := time.Duration(e.Agent.GetModelRetrySeconds() * float64(time.Second))
	asked := retryAfter(response.Header)
	backoff := min(firstBackoff<<min(attempt, 8), maxBackoff)
	wait := max(asked, backoff/2) + rand.N(backoff/2)
	left := budget - c.overload.extend(e.Run, min(wait, budget))

	status := response.StatusCode
	says := strings.ReplaceAll(complaint.Error.Message, key, mask)
	if status == statusOverloaded {
		// Neither harness repeats a 429 that has no Retry-After and is marked final.
		says = "overloaded, HTTP 529: " + says
	}
	switch {
	case complaint.Error.Type == "insufficient_quota" || response.Header.Get("X-Should-Retry") == "false":
		return refuse(http.StatusTooManyRequests, "%.500s", says)
	case left <= 0:
		return refuse(http.StatusTooManyRequests, "still refused after model_retry_seconds (%v): %.500s", budget, says)
	case asked > left:
		return refuse(http.StatusTooManyRequests, "asked to wait %v, which is beyond model_retry_seconds (%v): %.500s", asked, budget, says)
	}
	ctx, cancel := c.live.While(ctx, c.computer, e.Run)
	defer cancel()
	if background.Sleep(ctx, min(wait, left)) {
		if now, err := c.live.Await(ctx, c.computer); err == nil && now.Run == e.Run {
			return nil
		}
	}
	return refuse(http.StatusForbidden, "%v", execution.ErrNotLive)
}
