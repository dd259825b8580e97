// Package relay forwards a sandbox's model calls, and adds the credentials that the
// sandbox never sees. It sends each call once: repeating is up to the guest.
package relay

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
)

const (
	maxResponse = 256 << 20
	maxError    = 64 << 10
	dialTimeout = 5 * time.Second
	// answerWindow is how much of an answer a vendor can send before the sandbox has read it.
	answerWindow = 64 << 10
)

// Relay serves every computer of a sandboxd.
type Relay struct {
	// Budgets may be set before the first call. Without it, no user has a budget.
	Budgets Budgets

	models    map[string]*configv1.Model
	keyring   Keyring
	live      execution.Lookup
	ledger    Ledger
	log       *slog.Logger
	transport *http.Transport
	memory    requestMemory
}

// New returns a relay to these entries of `models`.
func New(models map[string]*configv1.Model, keyring Keyring, live execution.Lookup, ledger Ledger, log *slog.Logger) *Relay {
	return &Relay{models: models, keyring: keyring, live: live, ledger: ledger, log: log, memory: newRequestMemory(memory.Default / 4), transport: &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout:    2 * dialTimeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    32,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second, MaxReceiveBufferPerStream: answerWindow},
	}}
}

// SetMemory says how much the requests of all computers may hold. It may be called before the first request.
func (r *Relay) SetMemory(size int64) { r.memory = newRequestMemory(size) }

// Close drops the idle connections to models.
func (r *Relay) Close() { r.transport.CloseIdleConnections() }

// For returns the handler of one computer's calls.
func (r *Relay) For(computer string) http.Handler {
	return &caller{Relay: r, computer: computer, room: semaphore.NewWeighted(maxInProgress)}
}

// cause says why a model was not reached. It repeats neither the host's
// addresses nor anything that the other end has sent.
func cause(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.Err
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if untrustedCertificate(err) {
		return "its TLS certificate is not trusted"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return "timed out"
	}
	return "it gave no valid HTTP answer"
}

func untrustedCertificate(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

// refusal is an answer of the relay's own.
type refusal struct {
	status  int
	message string
	// final tells the guest and the harness that repeating the call would not help.
	final bool
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status: status, message: fmt.Sprintf(format, args...), final: status < http.StatusInternalServerError}
}

// write uses the form of error that both vendors' clients understand.
func (r *refusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if r.final {
		w.Header().Set("X-Should-Retry", "false")
	}
	kind := "relay_error"
	// By this type, which is Anthropic's own, a harness knows to make its request smaller.
	if r.status == http.StatusRequestEntityTooLarge {
		kind = "request_too_large"
	}
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "error", "error": map[string]string{"type": kind, "message": r.message}})
}
