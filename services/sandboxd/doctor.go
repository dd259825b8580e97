package sandboxd

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd/internal/keyring"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

// Checks examines the providers, images, model keys and secrets that the agents use.
func Checks(s *doctor.Subject) []doctor.Check {
	keys := keyring.New(s.Config.GetModels(), s.Getenv, slog.New(slog.DiscardHandler))
	secrets := doctor.Check{Name: "command_secrets", Run: func(_ context.Context, r *doctor.Report) { checkSecrets(r, s, keys) }}
	stored := doctor.Check{Name: "secrets", Run: func(_ context.Context, r *doctor.Report) { checkVault(r, s) }}
	return slices.Concat(providerChecks(s), modelChecks(s, keys), []doctor.Check{secrets, stored})
}

func providerChecks(s *doctor.Subject) (checks []doctor.Check) {
	users := usersByProvider(s.Config)
	for _, name := range slices.Sorted(maps.Keys(users)) {
		checks = append(checks, doctor.Check{Name: name, Timeout: s.Patience + provider.DoctorTimeout, Run: func(ctx context.Context, r *doctor.Report) {
			kinds[name].Doctor(ctx, r, s, users[name])
		}})
	}
	return checks
}

func checkSecrets(r *doctor.Report, s *doctor.Subject, keys *keyring.Keyring) {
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

// checkVault says nothing of a key that is in no variable, since the start of the service may name a file for it.
func checkVault(r *doctor.Report, s *doctor.Subject) {
	keys, err := vault.LoadKeys(s.Config, s.Getenv, "")
	if !r.Failed(err) && len(keys) > 0 {
		r.Pass("%s holds a key", component.KeyVariable(s.Config))
	}
	_, err = loadAuthorities(s.Config.GetProxy().GetCaFile())
	r.Failed(err)
}
