package component

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// defaultProfile is the entry of `sandboxes` for a component that names none.
const defaultProfile = "default"

// ApplyDefaults completes the sandbox profiles and the components of a config file.
func ApplyDefaults(cfg *configv1.Config) {
	for _, profile := range cfg.Sandboxes {
		providers.ApplySandboxDefaults(profile)
	}
	for _, c := range All(cfg) {
		applyComponentDefaults(cfg, c, false)
	}
}

func applyComponentDefaults(cfg *configv1.Config, c Component, stored bool) {
	sandbox := sandboxOf(cfg, c, stored)
	switch c := c.(type) {
	case *configv1.AgentSpec:
		c.Sandbox = sandbox
		applyAgentDefaults(c)
	case *configv1.Team:
		c.Sandbox = sandbox
		yamlproto.SetDefault(&c.Name, c.Id)
		yamlproto.SetDefault(&c.WarmComputerSeconds, new(int32(defaultWarmSeconds)))
	case *configv1.Workflow:
		c.Sandbox = sandbox
		yamlproto.SetDefault(&c.Name, c.Id)
		yamlproto.SetDefault(&c.WarmComputerSeconds, new(int32(defaultWarmSeconds)))
		applyStepDefaults(c)
	}
	for _, agent := range OwnAgents(c) {
		agent.Sandbox = proto.CloneOf(sandbox)
		applyAgentDefaults(agent)
	}
}

// sandboxOf takes a component's own sandbox, or its profile, or that of the agents that it names, or the default.
func sandboxOf(cfg *configv1.Config, c Component, stored bool) *configv1.Sandbox {
	sandbox := cmp.Or(c.GetSandbox(), cfg.Sandboxes[strings.ToLower(c.GetSandboxProfile())])
	if named := NamedAgents(c); len(named) > 0 && !stored {
		sandbox = cmp.Or(sandbox, Agent(cfg, named[0]).GetSandbox())
	}
	sandbox = cmp.Or(sandbox, cfg.Sandboxes[defaultProfile], &configv1.Sandbox{})
	if sandbox != c.GetSandbox() {
		sandbox = proto.CloneOf(sandbox)
	}
	providers.ApplySandboxDefaults(sandbox)
	return sandbox
}
