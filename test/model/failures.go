package model

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// statusOverloaded is Anthropic's own.
const statusOverloaded = 529

// failureKey names one failing direction of one prompt.
type failureKey struct {
	prompt string
	line   int
}

// failureCount says how often a failing direction has been reached, and when first.
type failureCount struct {
	arrivals int
	first    time.Time
}

// shouldFail counts one more arrival at a failing direction.
func (m *Model) shouldFail(prompt string, d direction) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := failureKey{prompt, d.line}
	count := m.failures[key]
	if count.arrivals == 0 {
		count.first = time.Now()
	}
	count.arrivals++
	m.failures[key] = count
	if d.duration > 0 {
		return count.arrivals == 1 || time.Since(count.first) < d.duration
	}
	return d.times == 0 || count.arrivals <= d.times
}

// fail ends the answer with an HTTP status, or with an error event if it has begun.
func (r *reply) fail(status, retryAfter int) {
	message := fmt.Sprintf("scripted failure %d", status)
	if r.begun {
		r.out.fail(status, message)
		return
	}
	if retryAfter > 0 {
		r.w.Header().Set("Retry-After", strconv.Itoa(retryAfter))
	}
	writeError(r.w, status, r.out.errorBody(status, message))
}

var anthropicErrorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
	404: "not_found_error", 429: "rate_limit_error", statusOverloaded: "overloaded_error",
}

func anthropicError(status int, message string) object {
	return object{"type": "error", "error": object{"type": cmp.Or(anthropicErrorTypes[status], "api_error"), "message": message}}
}

// openAIError returns the inner object, which a body and a failed response both have.
func openAIError(status int, message string) object {
	kind, code := "invalid_request_error", "invalid_prompt"
	switch {
	case status == http.StatusTooManyRequests:
		kind, code = "tokens", "rate_limit_exceeded"
	case status == http.StatusServiceUnavailable, status == statusOverloaded:
		kind, code = "service_unavailable_error", "server_is_overloaded"
	case status >= http.StatusInternalServerError:
		kind, code = "server_error", "server_error"
	case status != http.StatusBadRequest:
		return object{"type": kind, "code": nil, "message": message, "param": nil}
	}
	return object{"type": kind, "code": code, "message": message, "param": nil}
}

// refuse uses a form that both vendors' clients read.
func refuse(w http.ResponseWriter, status int, message string) {
	writeError(w, status, anthropicError(status, message))
}

func writeError(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, encode(body))
}
