package harnesses

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	codexName    = "codex"
	codexVersion = "0.177.3"

	noToolRules = "Codex has no rules for single tools; use `approval_mode` or `sandbox_mode`"
	noRunLimit  = "Codex has no such limit; set the agent's `max_tokens_per_run`"
)

// Codex is OpenAI's Codex.
var Codex = &Harness{
	Name:              codexName,
	Title:             "Codex",
	Framework:         "codex",
	API:               OpenAIResponses,
	ReservedVariables: []string{"CODEX_HOME", "OPENAI_API_KEY"},

	Version: codexVersion,
	Packages: map[string]Package{
		"amd64": {"@openai/codex", codexVersion + "-linux-x64", "sha512-l6avzBA53njl5CfebGNa2PN/sYb7QrNMgb598P9SRgpGmemNGVrt3IeW8Ov4ZCsZdMzkoZvl897mBzR+RjzRmg=="},
		"arm64": {"@openai/codex", codexVersion + "-linux-arm64", "sha512-UKpOueFYuSQzb9g004tLHgrGbTTBSQ9NVU5AOLxI+urQkaXayKKrEUj5SJtnmdmm8ADSboSICNIT3EUplwoXPA=="},
	},
	Programs: []string{"codex", "codex-code-mode-host"},

	Efforts:      codexEfforts,
	ModeKey:      "approval_mode",
	Modes:        approvalModes,
	ModeSynonyms: codexSynonyms,
	TenantKeys: []string{
		"model", "system_prompt", "append_system_prompt", "approval_mode", "sandbox_mode", "effort", "mcp_servers", "output_schema",
		"context_window_tokens", "reasoning_summary",
	},
	Aliases: map[string]string{
		"baseinstructions":      "system_prompt",
		"instructions":          "append_system_prompt",
		"developerinstructions": "append_system_prompt",
		"reasoningeffort":       "effort",
		"approvalpolicy":        "approval_mode",
		"modelcontextwindow":    "context_window_tokens",
		"modelreasoningsummary": "reasoning_summary",
	},
	Unsupported: map[string]string{
		"tools":           noToolRules,
		"allowedtools":    noToolRules,
		"disallowedtools": noToolRules,
		"permissionmode":  "use `approval_mode`",
		"maxturns":        noRunLimit,
		"maxbudgetusd":    noRunLimit,
		"modelprovider":   "set the agent's `model_provider` to an entry of `models`",
		"config":          useTrust,
		"servicetier":     useTrust,
		"ephemeral":       "remove it: every conversation is saved",
	},
	ReadKey:       readOldSandboxMode,
	ApplyDefaults: applyCodexDefaults,
	Check:         checkCodex,
	ReadOnly:      func(agent *configv1.AgentSpec) bool { return agent.GetCodex().GetSandboxMode() == "read-only" },
}

var (
	codexEfforts  = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	approvalModes = []string{"never", "untrusted"}
	sandboxModes  = []string{"workspace-write", "read-only", "full-access"}
	summaryModes  = []string{"auto", "concise", "detailed", "none"}
	// codexSynonyms maps the values that Agno or Codex has to ours.
	codexSynonyms = map[string]string{"denyall": "never", "dangerfullaccess": "full-access"}
)

func applyCodexDefaults(agent *configv1.AgentSpec) {
	s := yamlproto.Section(&agent.Codex)
	yamlproto.SetDefault(&s.ApprovalMode, "never")
	yamlproto.SetDefault(&s.SandboxMode, "workspace-write")
	s.ApprovalMode = yamlproto.Spelled(s.ApprovalMode, approvalModes, codexSynonyms)
	s.SandboxMode = yamlproto.Spelled(s.SandboxMode, sandboxModes, codexSynonyms)
	s.Effort = yamlproto.Spelled(s.Effort, codexEfforts, nil)
	s.ReasoningSummary = yamlproto.Spelled(s.ReasoningSummary, summaryModes, nil)
}

func checkCodex(r *yamlproto.Reader, agent *configv1.AgentSpec, path string) {
	r.OneOf(path+".approval_mode", agent.Codex.ApprovalMode, approvalModes)
	r.OneOf(path+".sandbox_mode", agent.Codex.SandboxMode, sandboxModes)
	if agent.Codex.ReasoningSummary != "" {
		r.OneOf(path+".reasoning_summary", agent.Codex.ReasoningSummary, summaryModes)
	}
	checkContextWindow(r, agent.Codex.ContextWindowTokens, path)
}

// readOldSandboxMode takes `sandbox: MODE`, on an agent or under `codex`, as a deprecated name of `sandbox_mode`.
func readOldSandboxMode(r *yamlproto.Reader, p *yamlproto.Pair, m protoreflect.Message, path string) (done bool) {
	if yamlproto.Fold(p.Key.Value) != "sandbox" || p.Value.Kind != yaml.ScalarNode {
		return false
	}
	mode := p.Value.Value
	line := p.Key.Line
	if !slices.Contains(sandboxModes, yamlproto.Spelled(mode, sandboxModes, codexSynonyms)) {
		return false
	}
	apply := func(settings *configv1.CodexSettings, settingsPath string) {
		if settings.SandboxMode != "" {
			r.ComplainAt(line, path+".sandbox", "`sandbox_mode` is set too: keep only that")
		}
		settings.SandboxMode = mode
		r.MarkWritten(settingsPath, line)
		r.MarkWritten(settingsPath+".sandbox_mode", line)
	}
	// The mode is applied later, since `harness` and `sandbox_mode` may follow this key.
	switch owner := m.Interface().(type) {
	case *configv1.CodexSettings:
		r.Later(func() { apply(owner, path) })
	case *configv1.AgentSpec:
		r.Later(func() {
			if !strings.EqualFold(owner.Harness, codexName) {
				r.ComplainAt(line, path+".sandbox", "only Codex has a sandbox mode: remove it, and use `claude.tools` or `claude.permission_mode`")
				return
			}
			apply(yamlproto.Section(&owner.Codex), path+"."+codexName)
		})
	default:
		return false
	}
	r.WarnAt(line, yamlproto.Join(path, p.Key.Value), "a mode here is deprecated: write `sandbox_mode: %s` under `codex`", mode)
	return true
}
