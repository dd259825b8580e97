package sandboxd

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd/internal/keyring"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

// CheckCredentials says why sandboxd would have no credentials for an entry of `models`.
// It may ask a cloud for a token, but does not call the model's API.
func CheckCredentials(ctx context.Context, cfg *configv1.Config, getenv func(string) string, entry string) error {
	return keyring.New(cfg.GetModels(), getenv, slog.New(slog.DiscardHandler)).Check(ctx, entry)
}

func modelChecks(s *doctor.Subject, keys *keyring.Keyring) (checks []doctor.Check) {
	byModel := map[string]*configv1.AgentSpec{}
	for _, agent := range component.Users(s.Config) {
		if agent.GetHarness() != "" {
			byModel[agent.GetModelProvider()] = agent
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byModel)) {
		checks = append(checks, doctor.Check{Name: "models." + name, Run: func(ctx context.Context, r *doctor.Report) {
			checkKey(ctx, r, s, keys, byModel[name])
		}})
	}
	// With a profile, a stored agent can choose any model.
	for _, name := range slices.Sorted(maps.Keys(s.Config.GetModels())) {
		if byModel[name] != nil || len(s.Config.GetSandboxes()) == 0 {
			continue
		}
		checks = append(checks, doctor.Check{Name: "models." + name, Run: func(ctx context.Context, r *doctor.Report) {
			if err := keys.Check(ctx, name); err != nil {
				r.Warn("stored agents that use it will fail: %v", err)
			} else {
				r.Pass("%s", presence(s.Config.GetModels()[name]))
			}
		}})
	}
	return checks
}

// presence says that an entry's credentials have been found.
func presence(model *configv1.Model) string {
	switch source := clouds.CredentialsOf(model); {
	case model.GetApiKeySecret() != "":
		return "each run uses " + source
	case clouds.IdentityOf(model) != nil:
		return source + " were found"
	case model.GetApiKeyFile() != "":
		return source + " holds a key"
	default:
		return source + " is set"
	}
}

func checkKey(ctx context.Context, r *doctor.Report, s *doctor.Subject, keys *keyring.Keyring, agent *configv1.AgentSpec) {
	if r.Failed(keys.Check(ctx, agent.GetModelProvider())) {
		return
	}
	model := s.Config.GetModels()[agent.GetModelProvider()]
	if model.GetApiKeySecret() != "" && !clouds.HasSharedKey(model) {
		r.Pass("%s", presence(model))
		return
	}
	if !s.CallModels {
		r.Pass("%s; --call-models asks the model's API too", presence(model))
		return
	}
	credentials := "the key in " + clouds.CredentialsOf(model)
	remedy := "set it to a valid key, and check base_url and auth"
	if clouds.IdentityOf(model) != nil {
		credentials = clouds.CredentialsOf(model)
		remedy = "give it valid ones, and check the entry's region"
	}
	switch trial, err := relay.New(s.Config.GetModels(), keys, nil, nil, slog.New(slog.DiscardHandler)).TryKey(ctx, agent); {
	case r.Failed(err):
	case trial.Accepted:
		r.Pass("%s accepts %s", trial.Host, credentials)
	case trial.Refused:
		r.Fail("%s refuses %s: %s", trial.Host, credentials, remedy)
	default:
		r.Warn("%s answered HTTP %d to a request that uses no tokens, which says little of %s: check base_url and the permissions, and try a run",
			trial.Host, trial.Status, credentials)
	}
}
