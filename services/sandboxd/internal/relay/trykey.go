package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// TryKey asks an agent's model API for its list of models, which uses no tokens.
// It returns only the status, since vendors repeat part of a wrong key in their answer.
func (r *Relay) TryKey(ctx context.Context, agent *configv1.AgentSpec) (host string, status int, err error) {
	model, key, err := r.ModelOf(agent)
	if err != nil {
		return "", 0, err
	}
	api := apiOf(agent)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, model.GetBaseUrl()+api.modelList, nil)
	if err != nil {
		return "", 0, errors.New("base_url is not a URL: correct it")
	}
	req.Close = true
	req.Header.Set("Anthropic-Version", "2023-06-01")
	authorize(req.Header, cmp.Or(model.GetAuth(), api.auth), key)
	response, err := r.transport.RoundTrip(req)
	if err != nil {
		return "", 0, fmt.Errorf("%s cannot be reached (%s): correct base_url, or open the way there from sandboxd", req.URL.Host, cause(err))
	}
	_ = response.Body.Close()
	return req.URL.Host, response.StatusCode, nil
}
