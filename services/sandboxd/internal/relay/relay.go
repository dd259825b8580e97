// Package relay forwards a sandbox's model calls, and adds the key that the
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
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/sync/semaphore"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	maxRequest  = layout.MaxModelRequest
	maxResponse = 256 << 20
	maxError    = 64 << 10
	// maxBuffered bounds the requests that one computer has in memory.
	maxBuffered = 2 * maxRequest
	bodyTimeout = time.Minute
	dialTimeout = 5 * time.Second
)

// Relay serves every computer of a sandboxd.
type Relay struct {
	models    map[string]*configv1.Model
	getenv    func(string) string
	live      execution.Lookup
	ledger    Ledger
	log       *slog.Logger
	transport *http.Transport
}

// New returns a relay to these models, whose keys it reads through getenv.
func New(models map[string]*configv1.Model, getenv func(string) string, live execution.Lookup, ledger Ledger, log *slog.Logger) *Relay {
	return &Relay{models: models, getenv: getenv, live: live, ledger: ledger, log: log, transport: &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout:    2 * dialTimeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    32,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}}
}

// Close drops the idle connections to models.
func (r *Relay) Close() { r.transport.CloseIdleConnections() }

// KeyEnv names the variable that holds an agent's key. It fails with
// model_key_missing unless there is a key in it.
func (r *Relay) KeyEnv(agent *configv1.AgentSpec) (string, error) {
	model, _, err := r.ModelOf(agent)
	return model.GetApiKeyEnv(), err
}

// ModelOf returns an agent's model and its key, and fails as KeyEnv does.
func (r *Relay) ModelOf(agent *configv1.AgentSpec) (model *configv1.Model, key string, err error) {
	name := agent.GetModelProvider()
	model, ok := r.models[name]
	if !ok {
		return nil, "", failure.New(failure.ModelKeyMissing, "sandboxd's config has no entry models.%s; add it, and restart sandboxd", name)
	}
	key = strings.TrimSpace(r.getenv(model.GetApiKeyEnv()))
	switch {
	case key == "":
		return nil, "", failure.New(failure.ModelKeyMissing, "%s is not set; set it to your key for models.%s where turnstead runs, and restart it", model.GetApiKeyEnv(), name)
	case !httpguts.ValidHeaderFieldValue(key):
		return nil, "", failure.New(failure.ModelKeyMissing, "%s holds a line break or a control character; set it to the key alone, and restart turnstead", model.GetApiKeyEnv())
	}
	return model, key, nil
}

// For returns the handler of one computer's calls.
func (r *Relay) For(computer string) http.Handler {
	return &caller{Relay: r, computer: computer, buffered: semaphore.NewWeighted(maxBuffered)}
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
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "error", "error": map[string]string{"type": "relay_error", "message": r.message}})
}
