package config

import "github.com/turnstead/turnstead/internal/gen/configv1"

// Agent returns the agent with this id, or nil. Callers must not change it.
func Agent(cfg *configv1.Config, id string) *configv1.AgentSpec {
	for _, agent := range cfg.GetAgents() {
		if agent.GetId() == id {
			return agent
		}
	}
	return nil
}
