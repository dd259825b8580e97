package modelcalls

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/platform/truncate"
)

const (
	shouldRetry = "X-Should-Retry"
	// relayError is the type of an error that comes from Turnstead, and not from a vendor.
	relayError = "relay_error"
	// maxWords bounds what is quoted of a vendor's message.
	maxWords = 500
)

// passingErrors are the types and codes of errors within a stream that are worth another try.
var passingErrors = []string{
	"overloaded_error", "api_error", "rate_limit_error", "timeout_error",
	"server_is_overloaded", "server_error", "rate_limit_exceeded", "slow_down",
	"internal_error", "internal_server_error", "service_unavailable", "service_unavailable_error", "too_many_requests", "request_timeout",
}

// quotaErrors can come with status 429, but only a payment or a higher limit ends them.
var quotaErrors = []string{"insufficient_quota", "credit_balance_exhausted", "organization_spend_limit_exceeded", "project_spend_limit_exceeded"}

// fault is a failure of a model call that a harness would repeat, and so is the hop's to handle.
type fault struct {
	// cause is for people.
	cause string
	// status is the vendor's, or 0 if it gave none.
	status int
	// retryAfter is how long the vendor has asked us to wait.
	retryAfter time.Duration
	// final is set if waiting is known not to help.
	final bool
}

func (f *fault) Error() string { return f.cause }

// complaint is either vendor's error object.
type complaint struct {
	Type, Message string
	// Code is a name, but some gateways put an HTTP status there.
	Code any
}

func (c complaint) code() string {
	if c.Code == nil {
		return ""
	}
	return fmt.Sprint(c.Code)
}

func (c complaint) outOfQuota() bool {
	return slices.Contains(quotaErrors, c.Type) || slices.Contains(quotaErrors, c.code())
}

// passes reports whether an error within a stream is worth another try.
func (c complaint) passes() bool {
	status, _ := strconv.Atoi(c.code())
	return !c.outOfQuota() && (slices.Contains(passingErrors, c.Type) || slices.Contains(passingErrors, c.code()) || statusPasses(status))
}

// words returns what the vendor has said, on one line.
func (c complaint) words() string {
	text := strings.Join(strings.Fields(cmp.Or(c.Message, c.code(), c.Type)), " ")
	return truncate.Bytes(strings.ToValidUTF8(text, "\uFFFD"), maxWords)
}

func statusPasses(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500 && status < 600
}

// complaintOf reads the body of an error, which need not be JSON.
func complaintOf(status int, body []byte) complaint {
	var parsed struct{ Error complaint }
	_ = json.Unmarshal(body, &parsed)
	c := parsed.Error
	if c.words() == "" {
		c.Message = cmp.Or(strings.TrimSpace(string(body)), http.StatusText(status))
	}
	return c
}

// faultOfStatus returns nil for an error that is the harness's to handle, such as a prompt that is too long.
func faultOfStatus(response *http.Response, body []byte) *fault {
	if !statusPasses(response.StatusCode) {
		return nil
	}
	c := complaintOf(response.StatusCode, body)
	f := &fault{
		cause:      fmt.Sprintf("HTTP %d: %s", response.StatusCode, c.words()),
		status:     response.StatusCode,
		retryAfter: retryAfter(response.Header),
		final:      c.outOfQuota() || response.Header.Get(shouldRetry) == "false",
	}
	if c.Type == relayError {
		f.cause = c.words()
		f.status = 0
	}
	return f
}

// retryAfter reads the wait in milliseconds, in seconds, or as a date, by the vendor's clock if it gives that.
func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return seconds(ms / 1000)
	}
	value := header.Get("Retry-After")
	if s, err := strconv.ParseFloat(value, 64); err == nil && s > 0 {
		return seconds(s)
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return seconds(max(at.Sub(now).Seconds(), 0))
}

// seconds stays far from an overflow.
func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }
