package config

import (
	"cmp"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

var toolkits = []string{"chart"}

// Model returns the agent's model, or "" for its harness's default.
func Model(agent *configv1.AgentSpec) string {
	return cmp.Or(agent.GetClaude().GetModel(), agent.GetCodex().GetModel())
}

func applyHarnessDefaults(agent *configv1.AgentSpec) {
	setDefault(&agent.RequireNativeResume, new(true))
	setDefault(&agent.StrictPersistence, new(true))
	setDefault(&agent.ApprovalTimeoutSeconds, new(3600.0))
	agent.OnLimit = cmp.Or(strings.ToLower(agent.OnLimit), "complete")
	for i, name := range agent.Toolkits {
		agent.Toolkits[i] = strings.ToLower(strings.TrimSpace(name))
	}
}

func (r *reader) validateHarness(agent *configv1.AgentSpec, path string) {
	r.oneOf(path+".on_limit", agent.OnLimit, []string{"complete", "fail"})
	for _, name := range agent.Toolkits {
		r.oneOf(path+".toolkits", name, toolkits)
	}
}
