// Package relay forwards a sandbox's model calls, and adds the key that the
// sandbox never sees.
package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
)

const (
	maxRequest  = 32 << 20
	maxResponse = 256 << 20
	maxError    = 64 << 10
	// maxBuffered bounds the requests that one computer has in memory.
	maxBuffered = 2 * maxRequest
	bodyTimeout = time.Minute
	dialTimeout = 5 * time.Second
	// databaseWait is how long a call is held while Postgres does not answer.
	databaseWait = time.Minute
)

// ErrNotLive is what a LiveAgent returns for a computer with no live execution.
var ErrNotLive = errors.New("no run is executing on this computer")

// LiveAgent returns the agent whose turn is running on a computer.
type LiveAgent func(ctx context.Context, computer string) (*configv1.AgentSpec, error)

// Relay serves every computer of a sandboxd.
type Relay struct {
	models    map[string]*configv1.Model
	getenv    func(string) string
	live      LiveAgent
	log       *slog.Logger
	transport *http.Transport
}

// New returns a relay to these models, whose keys it reads through getenv.
func New(models map[string]*configv1.Model, getenv func(string) string, live LiveAgent, log *slog.Logger) *Relay {
	return &Relay{models: models, getenv: getenv, live: live, log: log, transport: &http.Transport{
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
	model, _, err := r.modelOf(agent)
	return model.GetApiKeyEnv(), err
}

func (r *Relay) modelOf(agent *configv1.AgentSpec) (model *configv1.Model, key string, err error) {
	name := agent.GetModelProvider()
	model, ok := r.models[name]
	if !ok {
		return nil, "", failure.New(failure.ModelKeyMissing, "sandboxd's config has no entry models.%s; add it, and restart sandboxd", name)
	}
	switch key = strings.TrimSpace(r.getenv(model.GetApiKeyEnv())); {
	case key == "":
		return nil, "", failure.New(failure.ModelKeyMissing, "%s is not set; set it to your key for models.%s where turnstead runs, and restart it", model.GetApiKeyEnv(), name)
	case !httpguts.ValidHeaderFieldValue(key):
		return nil, "", failure.New(failure.ModelKeyMissing, "%s holds a line break or a control character; set it to the key alone, and restart turnstead", model.GetApiKeyEnv())
	}
	return model, key, nil
}

// For returns the handler of one computer's calls.
func (r *Relay) For(computer string) http.Handler {
	buffered := semaphore.NewWeighted(maxBuffered)
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if refused := r.forward(w, req, computer, buffered); refused != nil {
			refused.write(w)
		}
	})
}

// forward answers a request, or returns why it has not.
func (r *Relay) forward(w http.ResponseWriter, req *http.Request, computer string, buffered *semaphore.Weighted) *refusal {
	ctx := req.Context()
	agent, err := r.awaitAgent(ctx, computer)
	if errors.Is(err, ErrNotLive) {
		return refuse(http.StatusForbidden, "%v", err)
	} else if err != nil {
		return refuse(http.StatusServiceUnavailable, "sandboxd cannot reach Postgres")
	}
	// The target is compared as it was sent, so no spelling of it can mean anything else.
	api := apis[agent.GetHarness()]
	target, ok := api.targets[req.RequestURI]
	if !ok || req.Method != http.MethodPost {
		return refuse(http.StatusNotFound, "only the harness's own model calls are relayed")
	}
	model, key, err := r.modelOf(agent)
	switch {
	case err != nil:
		return refuse(http.StatusUnauthorized, "%v", err)
	case req.ContentLength < 0:
		return refuse(http.StatusLengthRequired, "a model call needs a Content-Length")
	case req.ContentLength > maxRequest:
		return refuse(http.StatusRequestEntityTooLarge, "a model call may have at most %d MiB", maxRequest>>20)
	case buffered.Acquire(ctx, req.ContentLength) != nil:
		return refuse(http.StatusServiceUnavailable, "the call was abandoned")
	}
	defer buffered.Release(req.ContentLength)

	body, control := make([]byte, req.ContentLength), http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	if _, err := io.ReadFull(req.Body, body); err != nil {
		return refuse(http.StatusBadRequest, "the request was cut short")
	}
	_ = control.SetReadDeadline(time.Time{})
	if _, err := api.check(body, agent.GetVendorTools()); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}

	entry := "models." + agent.GetModelProvider() + ".base_url"
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(model.GetBaseUrl(), "/")+target, bytes.NewReader(body))
	if err != nil {
		return refuse(http.StatusBadRequest, "%s is not a URL", entry)
	}
	for _, name := range api.requestHeaders {
		for _, value := range req.Header.Values(name) {
			out.Header.Add(name, value)
		}
	}
	out.Header.Set("Content-Type", "application/json")
	authorize(out.Header, cmp.Or(model.GetAuth(), api.auth), key)
	// A transport follows no redirects.
	response, err := r.transport.RoundTrip(out)
	if err != nil {
		if ctx.Err() == nil {
			r.log.Warn("could not reach the model", "computer", computer, "host", out.URL.Host, "error", cause(err))
		}
		return refuse(http.StatusBadGateway, "cannot reach %s: %s", entry, cause(err))
	}
	defer response.Body.Close()
	return answer(w, response, api, key)
}

// awaitAgent outlasts a restart of Postgres, which a harness's own retries would not.
func (r *Relay) awaitAgent(ctx context.Context, computer string) (*configv1.AgentSpec, error) {
	ctx, cancel := context.WithTimeout(ctx, databaseWait)
	defer cancel()
	for {
		agent, err := r.live(ctx, computer)
		if err == nil || errors.Is(err, ErrNotLive) {
			return agent, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(250 * time.Millisecond):
		}
	}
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
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its TLS certificate is not trusted"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return "timed out"
	}
	return "it gave no valid HTTP answer"
}

// refusal is an answer of the relay's own.
type refusal struct {
	status  int
	message string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// write uses the form of error that both vendors' clients understand.
func (r *refusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if r.status < http.StatusInternalServerError {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "error", "error": map[string]string{"type": "relay_error", "message": r.message}})
}
