package proxy

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
)

// maxAPIAnswer is far above any answer about one pull request.
const maxAPIAnswer = 4 << 20

// TransportFor lets sandboxd's own code call a host for a turn, with the placeholder of one of its
// repositories' secrets. Each request, a redirected one too, is held to the sandbox's hosts and to the secret's,
// but may go to any path. So that code never has the value, and nothing that it reports can hold it.
func (p *Proxy) TransportFor(e execution.Execution, secret string) http.RoundTripper {
	return turnTransport{p, e, secret}
}

// ErrRefused is in the error of a request that the proxy's rules have stopped.
var ErrRefused = errors.New("the proxy has refused it")

type turnTransport struct {
	*Proxy
	execution execution.Execution
	secret    string
}

func (t turnTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	response, refused := t.send(req)
	if refused == nil {
		return response, nil
	}
	if req.Body != nil {
		_ = req.Body.Close()
	}
	return nil, refused
}

func (t turnTransport) send(req *http.Request) (*http.Response, *refusal) {
	ctx := req.Context()
	target, _ := hosts.OriginOf(req.URL)
	addresses, _, refused := t.route(ctx, t.execution.Agent.GetSandbox(), target.Host, target.Port)
	if refused != nil {
		return nil, refused
	}
	usable, refused := t.secretsOf(ctx, t.execution)
	if refused != nil {
		return nil, refused
	}
	if _, refused := usable.valueFor(t.secret, target); refused != nil {
		return nil, refused
	}
	usable.swappable = []string{t.secret}
	transport := t.transportTo(addresses, target.Port)
	defer transport.CloseIdleConnections()
	answer, refused := usable.exchange(transport, req.Clone(ctx), target, nil)
	if refused != nil {
		return nil, refused
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.plain, maxAPIAnswer))
	if err != nil || len(body) == maxAPIAnswer {
		return nil, unreachable(target, err)
	}
	masked := *answer.Response
	masked.Status = http.StatusText(masked.StatusCode)
	masked.Body = io.NopCloser(strings.NewReader(answer.redactor.Text(string(body))))
	masked.Request = req
	return &masked, nil
}

func (r *refusal) Error() string { return r.text }

// Is tells a refusal by the rules from a host that could not be reached.
func (r *refusal) Is(target error) bool {
	return target == ErrRefused && r.status == http.StatusForbidden
}
