package relay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// caller serves one computer.
type caller struct {
	*Relay
	computer string
	buffered *semaphore.Weighted
}

// call is a request that has passed every check.
type call struct {
	execution.Execution
	api      api
	url, key string
	header   http.Header
	body     []byte
}

func (c *caller) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if refused := c.forward(w, req); refused != nil {
		refused.write(w)
	}
}

// forward answers a request, or returns why it has not.
func (c *caller) forward(w http.ResponseWriter, req *http.Request) *refusal {
	ctx := req.Context()
	e, err := c.live.Await(ctx, c.computer)
	if errors.Is(err, execution.ErrNotLive) {
		return refuse(http.StatusForbidden, "%v", err)
	} else if err != nil {
		return refuse(http.StatusServiceUnavailable, "sandboxd cannot reach Postgres")
	}
	// The target is compared byte for byte as it was sent, so no other spelling can slip through.
	uri := req.RequestURI
	for _, member := range e.Agent.GetMembers() {
		if rest, ok := strings.CutPrefix(req.RequestURI, layout.MemberPath+member.GetId()+"/"); ok {
			e.Agent = member
			uri = "/" + rest
		}
	}
	api := apiOf(e.Agent)
	target, ok := api.targets[uri]
	if !ok || req.Method != http.MethodPost {
		return refuse(http.StatusNotFound, "only the harness's own model calls are relayed")
	}
	model, key, err := c.ModelOf(e.Agent)
	switch {
	case err != nil:
		return refuse(http.StatusUnauthorized, "%v", err)
	case req.ContentLength < 0:
		return refuse(http.StatusLengthRequired, "a model call needs a Content-Length")
	case req.ContentLength > maxRequest:
		return refuse(http.StatusRequestEntityTooLarge, "a model call may have at most %d MiB", maxRequest>>20)
	case c.buffered.Acquire(ctx, req.ContentLength) != nil:
		return refuse(http.StatusServiceUnavailable, "the call was abandoned")
	}
	defer c.buffered.Release(req.ContentLength)

	body := make([]byte, req.ContentLength)
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	if _, err := io.ReadFull(req.Body, body); err != nil {
		return refuse(http.StatusBadRequest, "the request was cut short")
	}
	_ = control.SetReadDeadline(time.Time{})
	named, err := api.check(body, e.Agent.GetVendorTools())
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	if !allowed(named, e.Agent.GetAllowedModels()) {
		return refuse(api.finalStatus, "the model %.100q is not in the agent's allowed_models", named)
	}

	out := call{e, api, strings.TrimRight(model.GetBaseUrl(), "/") + target, key, http.Header{"Content-Type": {"application/json"}}, body}
	for _, name := range api.requestHeaders {
		for _, value := range req.Header.Values(name) {
			out.header.Add(name, value)
		}
	}
	authorize(out.header, cmp.Or(model.GetAuth(), api.auth), key)
	if e.Agent.GetMaxTokensPerRun() == 0 || strings.Contains(target, "/count_tokens") {
		return c.exchange(ctx, w, out, nil)
	}
	return c.meteredExchange(ctx, w, out)
}

// allowed matches a model against patterns in which only * is special. An empty list allows any.
func allowed(model string, patterns []string) bool {
	// path.Match stops a star at a slash, so slashes are replaced on both sides.
	literal := strings.NewReplacer("/", "\x00", `\`, `\\`, "[", `\[`, "?", `\?`)
	model = strings.ReplaceAll(strings.ToLower(model), "/", "\x00")
	return len(patterns) == 0 || model != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(literal.Replace(strings.ToLower(strings.TrimSpace(pattern))), model)
		return matched
	})
}

// meteredExchange is exchange for an agent with max_tokens_per_run.
func (c *caller) meteredExchange(ctx context.Context, w http.ResponseWriter, out call) *refusal {
	estimate := estimateInput(out.body)
	admitted := false
	err := execution.RetryQuery(ctx, func(ctx context.Context) (err error) {
		admitted, err = c.ledger.Admit(ctx, out.Execution, estimate)
		return err
	})
	if err != nil {
		return refuse(http.StatusServiceUnavailable, "sandboxd cannot reach Postgres")
	} else if !admitted {
		return refuse(out.api.finalStatus, "%s: the run has used its max_tokens_per_run of %d", layout.TokenLimitMarker, out.Agent.GetMaxTokensPerRun())
	}
	m := &meter{ledger: c.ledger, execution: out.Execution, estimate: estimate, recorded: estimate}
	defer func() {
		if err := execution.RetryQuery(context.WithoutCancel(ctx), m.record); err != nil {
			c.log.Warn("could not record a model call's tokens", "computer", c.computer, "error", err)
		}
	}()
	return c.exchange(ctx, w, out, m)
}

// exchange sends a call once, and passes on the answer. The meter may be nil.
func (c *caller) exchange(ctx context.Context, w http.ResponseWriter, out call, m *meter) *refusal {
	entry := "models." + out.Agent.GetModelProvider() + ".base_url"
	var sent atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	req, err := http.NewRequestWithContext(traced, http.MethodPost, out.url, bytes.NewReader(out.body))
	if err != nil {
		return refuse(http.StatusBadRequest, "%s is not a URL", entry)
	}
	req.Header = out.header
	// Unlike a client, a transport follows no redirects, which could take the key elsewhere.
	response, err := c.transport.RoundTrip(req)
	if m != nil {
		neverSent := err != nil && !sent.Load()
		declined := err == nil && response.StatusCode != http.StatusOK
		m.free = neverSent || declined
	}
	if err != nil {
		if ctx.Err() == nil {
			c.log.Warn("could not reach the model", "computer", c.computer, "host", req.URL.Host, "error", cause(err))
		}
		unreachable := refuse(http.StatusBadGateway, "cannot reach %s: %s", entry, cause(err))
		unreachable.final = untrustedCertificate(err)
		return unreachable
	}
	if m != nil && !m.free {
		response.Body = &meteredBody{ReadCloser: response.Body, ctx: ctx, meter: m}
	}
	return answer(w, response, out.api, out.key)
}
