package relay

import (
	"cmp"
	"context"
	"net/http"

	"github.com/turnstead/turnstead/internal/doctor"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// TryKey asks an agent's model API for its list of models, which uses no tokens.
// It quotes nothing of the answer, where vendors repeat part of a wrong key.
func (r *Relay) TryKey(ctx context.Context, report *doctor.Report, agent *configv1.AgentSpec) {
	model, key, err := r.ModelOf(agent)
	if report.Failed(err) {
		return
	}
	api := apis[agent.GetHarness()]
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, model.GetBaseUrl()+api.modelList, nil)
	if report.Failed(err) {
		return
	}
	req.Close = true
	req.Header.Set("Anthropic-Version", "2023-06-01")
	authorize(req.Header, cmp.Or(model.GetAuth(), api.auth), key)
	response, err := r.transport.RoundTrip(req)
	if err != nil {
		report.Fail("%s cannot be reached (%s): correct base_url, or open the way there from sandboxd", req.URL.Host, cause(err))
		return
	}
	_ = response.Body.Close()
	switch variable := model.GetApiKeyEnv(); response.StatusCode {
	case http.StatusOK:
		report.Pass("%s accepts the key in %s", req.URL.Host, variable)
	case http.StatusUnauthorized:
		report.Fail("%s refuses the key in %s: set it to a valid key, and check base_url and auth", req.URL.Host, variable)
	default:
		report.Warn("%s answered HTTP %d when asked for its models, which says little of the key in %s: check base_url, and try a run", req.URL.Host, response.StatusCode, variable)
	}
}
