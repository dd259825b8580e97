package relay

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Trial is the answer to TryKey. It has no body, since vendors repeat part of a wrong key there.
type Trial struct {
	Host   string
	Status int
	// Neither is set if the status says little of the credentials.
	Accepted, Refused bool
}

// TryKey sends an agent's credentials to its model's API, in a request that uses no tokens.
func (r *Relay) TryKey(ctx context.Context, agent *configv1.AgentSpec) (Trial, error) {
	secrets, err := r.keyring.SecretsFor(ctx, agent.GetModelProvider(), "")
	if err != nil {
		return Trial{}, err
	}
	api := apiOf(agent)
	entry := r.models[agent.GetModelProvider()]
	out := outgoing{
		api: api, entry: entry, secrets: secrets, method: http.MethodGet, path: api.modelList,
		header: http.Header{"Anthropic-Version": {"2023-06-01"}}, body: body{content: strings.NewReader("")},
	}
	// The clouds that serve Claude have no list of models. They are asked to count the
	// tokens of an empty request, which they call invalid only once they know the caller.
	cloud := clouds.Of(entry)
	counts := cloud != nil && cloud.API == harnesses.AnthropicMessages
	if counts {
		const empty = "{}"
		out.method = http.MethodPost
		out.path = "/v1/messages/count_tokens"
		out.header.Set("Content-Type", "application/json")
		out.body = body{strings.NewReader(empty), int64(len(empty))}
	}
	if cloud == clouds.Vertex {
		out.path = vertexPath(entry, vertexCounter, "rawPredict")
	}
	req, err := out.request(ctx)
	if err != nil {
		return Trial{}, err
	}
	req.Close = true
	response, err := r.transport.RoundTrip(req)
	if err != nil {
		return Trial{}, fmt.Errorf("%s cannot be reached (%s): correct base_url, or open the way there from sandboxd", req.URL.Host, cause(err))
	}
	_ = response.Body.Close()
	status := response.StatusCode
	return Trial{
		Host:     req.URL.Host,
		Status:   status,
		Accepted: status == http.StatusOK || counts && status == http.StatusBadRequest,
		// A key may be barred from the list of models, and still call them.
		Refused: status == http.StatusUnauthorized,
	}, nil
}
