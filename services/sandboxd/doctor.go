package sandboxd

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

// Checks examines the providers, images, model keys and secrets that the agents use.
func Checks(s *doctor.Subject) []doctor.Check {
	keys := relay.New(s.Config.GetModels(), s.Getenv, nil, nil, slog.New(slog.DiscardHandler))
	secrets := doctor.Check{Name: "command_secrets", Run: func(_ context.Context, r *doctor.Report) { checkSecrets(r, s, keys) }}
	return slices.Concat(providerChecks(s), modelChecks(s, keys), []doctor.Check{secrets})
}

func providerChecks(s *doctor.Subject) (checks []doctor.Check) {
	users := map[string][]*configv1.AgentSpec{}
	for _, agent := range component.Users(s.Config) {
		name := agent.GetSandbox().GetProvider()
		users[name] = append(users[name], agent)
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		checks = append(checks, doctor.Check{Name: name, Timeout: s.Patience + provider.DoctorTimeout, Run: func(ctx context.Context, r *doctor.Report) {
			kinds[name].Doctor(ctx, r, s, users[name])
		}})
	}
	return checks
}

func modelChecks(s *doctor.Subject, keys *relay.Relay) (checks []doctor.Check) {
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
		checks = append(checks, doctor.Check{Name: "models." + name, Run: func(_ context.Context, r *doctor.Report) {
			if variable, err := keys.KeyEnv(&configv1.AgentSpec{ModelProvider: name}); err != nil {
				r.Warn("stored agents that use it will fail: %v", err)
			} else {
				r.Pass("%s is set", variable)
			}
		}})
	}
	return checks
}

func checkSecrets(r *doctor.Report, s *doctor.Subject, keys *relay.Relay) {
	for _, agent := range component.Users(s.Config) {
		if names := agent.GetCommandSecrets(); len(names) > 0 {
			if _, err := keys.CommandSecrets(agent, names); err != nil {
				r.Warn("some commands of %s will fail: %v", agent.GetId(), err)
			} else {
				r.Pass("%s has %s", agent.GetId(), strings.Join(names, ", "))
			}
		}
	}
}

func checkKey(ctx context.Context, r *doctor.Report, s *doctor.Subject, keys *relay.Relay, agent *configv1.AgentSpec) {
	variable, err := keys.KeyEnv(agent)
	if r.Failed(err) {
		return
	}
	if !s.CallModels {
		r.Pass("%s is set; --call-models asks the vendor whether it is valid", variable)
		return
	}
	switch host, status, err := keys.TryKey(ctx, agent); {
	case r.Failed(err):
	case status == http.StatusOK:
		r.Pass("%s accepts the key in %s", host, variable)
	case status == http.StatusUnauthorized:
		r.Fail("%s refuses the key in %s: set it to a valid key, and check base_url and auth", host, variable)
	default:
		r.Warn("%s answered HTTP %d when asked for its models, which says little of the key in %s: check base_url, and try a run", host, status, variable)
	}
}
