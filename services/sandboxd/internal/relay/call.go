package relay

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/users"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// caller serves one computer.
type caller struct {
	*Relay
	computer string
	// room has the bytes of its requests in progress.
	room *semaphore.Weighted
}

// call is a request that has passed every check.
type call struct {
	execution.Execution
	outgoing
	// models are those that its path and its body name.
	models []string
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
	uri := req.RequestURI
	for _, member := range e.Agent.GetMembers() {
		if rest, ok := strings.CutPrefix(req.RequestURI, layout.MemberPath+member.GetId()+"/"); ok {
			e.Agent = member
			uri = "/" + rest
		}
	}
	api := apiOf(e.Agent)
	entry := c.models[e.Agent.GetModelProvider()]
	target, refused := targetOf(api, entry, req.Method, uri)
	switch {
	case refused != nil:
		return refused
	case entry == nil:
		return refuse(http.StatusUnauthorized, "sandboxd's config has no entry models.%s", e.Agent.GetModelProvider())
	case !users.Allowed(e.User, entry.GetAllowedUsers()):
		// The run was checked when it was claimed, so the config has changed since.
		return refuse(api.finalStatus, "the run's user is no longer in models.%s.allowed_users", e.Agent.GetModelProvider())
	case req.ContentLength < 0:
		return refuse(http.StatusLengthRequired, "a model call needs a Content-Length")
	case req.ContentLength > api.MaxRequestBytes:
		return refuse(http.StatusRequestEntityTooLarge, "a model call may have at most %d MiB", api.MaxRequestBytes>>20)
	}

	body, discard, refused := c.receive(w, req)
	if refused != nil {
		return refused
	}
	defer discard()
	checked, refused := c.awaitCheck(ctx, body)
	if refused != nil {
		return refused
	}
	defer checked.Release()
	models, refused := checkCall(e, api, target, body)
	checked.Release()
	if refused != nil {
		return refused
	}

	// A key file may be in the middle of a change, a user's key may be about to be renewed, and a cloud's
	// token service may be down for a moment. So the guest is told to try again.
	secrets, err := c.keyring.SecretsFor(ctx, e.Agent.GetModelProvider(), e.User)
	if err != nil {
		return refuse(http.StatusServiceUnavailable, "%v", err)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	for _, name := range api.requestHeaders {
		for _, value := range req.Header.Values(name) {
			header.Add(name, value)
		}
	}
	out := call{e, outgoing{api: api, entry: entry, secrets: secrets, method: http.MethodPost, path: target.path, header: header, body: body}, models}
	limited := e.Agent.GetMaxTokensPerRun() > 0 || c.hasBudget(e.User)
	if !limited || target.free {
		return c.exchange(ctx, w, out, nil)
	}
	return c.meteredExchange(ctx, w, out)
}

// checkCall holds a request to the API's rules, and to the agent's vendor_tools and
// allowed_models. It returns the models that the request names.
func checkCall(e execution.Execution, api api, target target, body body) (models []string, _ *refusal) {
	enabled := e.Agent.GetVendorTools()
	if target.tool != "" {
		if err := vendorTool(target.tool, enabled); err != nil {
			return nil, refuse(http.StatusBadRequest, "%v", err)
		}
	}
	request, err := api.check(body.open(), enabled)
	if errors.Is(err, errLargeValue) {
		return nil, refuse(http.StatusRequestEntityTooLarge, "%v", err)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	// If both the path and the body name a model, the vendor could go by either.
	if target.model != "" {
		models = append(models, target.model)
	}
	written, inBody := request.members["model"]
	if inBody || target.model == "" && target.tool == "" {
		name, _ := written.(string)
		models = append(models, name)
	}
	for _, model := range models {
		if !harnesses.ModelAllowed(model, e.Agent.GetAllowedModels()) {
			return nil, refuse(api.finalStatus, "the model %.100q is not in the agent's allowed_models", model)
		}
	}
	return models, nil
}

// exchange sends a call once, and passes on the answer. The meter may be nil.
func (c *caller) exchange(ctx context.Context, w http.ResponseWriter, out call, m *meter) *refusal {
	entry := "models." + out.Agent.GetModelProvider() + ".base_url"
	var sent atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	req, err := out.request(traced)
	if err != nil {
		return refuse(http.StatusBadRequest, "models.%s: %v", out.Agent.GetModelProvider(), err)
	}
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
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		c.keyring.Refused(out.Agent.GetModelProvider())
	}
	if m != nil && !m.free {
		response.Body = &meteredBody{ReadCloser: response.Body, ctx: ctx, meter: m}
	}
	return answer(w, response, out.api, out.secrets.masked())
}
