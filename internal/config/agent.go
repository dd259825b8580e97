package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	// defaultFreeMemory is what processes get by default with every mount full.
	defaultFreeMemory = 2 * GiB
	// minFreeMemory is enough for a harness to run a tool.
	minFreeMemory = 128 * MiB
	minMount      = 1 * MiB
	minProcesses  = 64

	defaultWarmSeconds = 300
)

var (
	// harnessModels maps each harness to the entry of `models` that it uses by default.
	harnessModels = map[string]string{"claude": "anthropic", "codex": "openai"}
	providers     = []string{Docker, AgentCore, Kubernetes}
	networks      = []string{"none", "isolated"}

	// reservedVariable matches what the guest sets to tie a harness to the relay and to its saved state.
	reservedVariable = regexp.MustCompile(`^(HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|OPENAI_API_KEY|CLAUDE_CODE_OAUTH_TOKEN)$`)
)

// Harnesses lists the values of an agent's `harness`.
func Harnesses() []string { return slices.Sorted(maps.Keys(harnessModels)) }

func applyAgentDefaults(agent *configv1.AgentSpec) {
	setDefault(&agent.Name, agent.Id)
	agent.Harness = strings.ToLower(agent.Harness)
	agent.ModelProvider = cmp.Or(strings.ToLower(agent.ModelProvider), harnessModels[agent.Harness])
	setDefault(&agent.WarmComputerSeconds, new(int32(defaultWarmSeconds)))
	setDefault(&agent.ModelRetrySeconds, new(20.0))
	for i, tool := range agent.VendorTools {
		agent.VendorTools[i] = strings.ToLower(strings.TrimSpace(tool))
	}
	applyHarnessDefaults(agent)
}

func applySandboxDefaults(sandbox *configv1.Sandbox) {
	sandbox.Provider = cmp.Or(strings.ToLower(sandbox.Provider), Docker)
	// A tmpfs rounds each file up to a page, so 2 GiB of files need more than that.
	setDefault(&sandbox.WorkspaceBytes, 3*GiB)
	setDefault(&sandbox.RuntimeBytes, 512*MiB)
	if sandbox.Provider == AgentCore {
		applyAgentCoreDefaults(sandbox)
		return
	}
	sandbox.Network = cmp.Or(strings.ToLower(sandbox.Network), "none")
	setDefault(&sandbox.Image, DefaultImage)
	setDefault(&sandbox.Cpus, 2)
	setDefault(&sandbox.MaxProcesses, 1024)
	setDefault(&sandbox.TmpBytes, 512*MiB)
	setDefault(&sandbox.HomeBytes, 1*GiB)
	setDefault(&sandbox.MemoryBytes, mountBytes(sandbox)+defaultFreeMemory)
	if sandbox.Provider == Kubernetes {
		applyPodDefaults(sandbox)
	}
}

func mountBytes(s *configv1.Sandbox) int64 {
	return s.WorkspaceBytes + s.RuntimeBytes + s.TmpBytes + s.HomeBytes
}

func (r *reader) validateAgent(cfg *configv1.Config, agent *configv1.AgentSpec, path string) {
	r.validateID(agent, path)
	if r.oneOf(path+".harness", agent.Harness, Harnesses()) {
		r.oneOf(path+".model_provider", agent.ModelProvider, slices.Sorted(maps.Keys(cfg.Models)))
	}
	r.validateHarness(agent, path)
	r.validateRelay(cfg, agent, path)
	r.validateSecrets(cfg, agent.CommandSecrets, path+".command_secrets")
}

func (r *reader) validateSandbox(s *configv1.Sandbox, path string) {
	r.oneOf(path+".provider", s.Provider, providers)
	r.validateEnvironment(s, path)
	r.validatePod(s, path)
	r.validateReach(s, path)
	r.validateAgentCore(s, path)
	r.validateMounts(path, map[string]int64{"workspace_bytes": s.WorkspaceBytes, "runtime_bytes": s.RuntimeBytes})
	if s.Provider == AgentCore {
		return
	}
	r.oneOf(path+".network", s.Network, networks)
	if s.Cpus < 0.01 {
		r.complain(path+".cpus", "too small: write 0.01 or more")
	}
	if s.MaxProcesses < minProcesses {
		r.complain(path+".max_processes", "too few for a harness, whose threads count too: write %d or more", minProcesses)
	}
	r.validateMounts(path, map[string]int64{"tmp_bytes": s.TmpBytes, "home_bytes": s.HomeBytes})
	if need := mountBytes(s) + minFreeMemory; s.MemoryBytes < need {
		r.complain(path+".memory_bytes",
			"%s cannot hold the mounts, which live in memory and add up to %s: raise it to %s or more, or lower workspace_bytes, runtime_bytes, tmp_bytes and home_bytes",
			FormatBytes(s.MemoryBytes), FormatBytes(mountBytes(s)), FormatBytes(need))
	}
}

func (r *reader) validateMounts(path string, sizes map[string]int64) {
	for key, size := range sizes {
		if size < minMount {
			r.complain(path+"."+key, "%s is too small: write at least %s, with its unit", FormatBytes(size), FormatBytes(minMount))
		}
	}
}

func (r *reader) validateEnvironment(s *configv1.Sandbox, path string) {
	for name := range s.Environment {
		if !variableName.MatchString(name) {
			r.complain(path+".environment."+name, "not a variable name: use letters, digits and underscores")
		} else if reservedVariable.MatchString(name) {
			r.complain(path+".environment."+name, "Turnstead sets this variable itself: remove it (model keys and URLs go under `models`)")
		}
	}
}
