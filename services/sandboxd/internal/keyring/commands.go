package keyring

import (
	"slices"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// CommandSecrets returns the values of the variables that a command names. It
// fails with secret_missing unless each is listed, set, and not among a model's credentials.
func (k *Keyring) CommandSecrets(agent *configv1.AgentSpec, names []string) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range names {
		if !slices.Contains(agent.GetCommandSecrets(), name) {
			return nil, failure.New(failure.SecretMissing, "%.100q is not in the agent's command_secrets; add it there", name)
		}
		if k.Vault != nil && name == component.KeyVariable(k.Vault.Config) {
			return nil, failure.New(failure.SecretMissing, "%s holds the key of all stored secrets, which never enters a sandbox; remove it from command_secrets", name)
		}
		for entry, model := range k.models {
			if slices.Contains(clouds.SecretVariables(model), name) {
				return nil, failure.New(failure.SecretMissing, "%s holds credentials of models.%s, which never enter a sandbox; remove it from command_secrets", name, entry)
			}
		}
		values[name] = k.getenv(name)
		switch {
		case values[name] == "":
			return nil, failure.New(failure.SecretMissing, "%s is not set; set it where turnstead runs, and restart it", name)
		case len(values[name]) > maxSecret:
			return nil, failure.New(failure.SecretMissing, "%s holds more than %d KiB; set it to the secret alone, and restart turnstead", name, maxSecret>>10)
		}
	}
	return values, nil
}
