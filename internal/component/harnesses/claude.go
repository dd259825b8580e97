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
	claudeVersion = "2.1.358"
	// noTools, alone in `tools`, leaves Claude Code without any.
	noTools = "none"
	// useTrust is the remedy for a setting that a harness reads only from the workspace.
	useTrust = "set the agent's `trust_workspace`, and keep these in the workspace"
)

// Claude is Claude Code.
var Claude = &Harness{
	Name:              "claude",
	Title:             "Claude Code",
	Framework:         "claude-agent-sdk",
	API:               AnthropicMessages,
	ReservedVariables: []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"},

	Version: claudeVersion,
	Packages: map[string]Package{
		"amd64": {"@anthropic-ai/claude-code-linux-x64", claudeVersion, "sha512-hJzq7K+oWwLZAe6VlpCAvk2WE3ZQKybzSveBE3a+9VD5ICQHkoc+J5wu1aiabJuTafMImHES9i9CQYI6LfF1KA=="},
		"arm64": {"@anthropic-ai/claude-code-linux-arm64", claudeVersion, "sha512-Ygp6cwBQruDgABJMGuNqU9vzBke06TY2XnS6TWr+7LgQfiKSBwqrrTFmKCICdVQRZIw1+Z8OToxAMqvUq+caEg=="},
	},
	Programs: []string{"claude"},

	Efforts:      claudeEfforts,
	ModeKey:      "permission_mode",
	Modes:        permissionModes,
	ModeSynonyms: claudeSynonyms,
	TenantKeys: []string{
		"model", "system_prompt", "append_system_prompt", "tools", "allowed_tools", "disallowed_tools",
		"permission_mode", "max_turns", "max_budget_usd", "effort", "mcp_servers", "output_schema", "context_window_tokens", "after_plan",
	},
	Aliases: map[string]string{"reasoningeffort": "effort"},
	Unsupported: map[string]string{
		"sandboxmode":     "Claude Code has no such mode; use `tools` or `permission_mode`",
		"approvalmode":    "use `permission_mode`",
		"settingsources":  useTrust,
		"strictmcpconfig": useTrust,
		"skills":          "set the agent's `skills`",
		"plugins":         useTrust,
		"projectkey":      "remove it: conversations are kept by session",
	},
	ReadKey:       readEmptyTools,
	ApplyDefaults: applyClaudeDefaults,
	Check:         checkClaude,
}

var (
	claudeEfforts   = []string{"low", "medium", "high", "xhigh", "max"}
	permissionModes = []string{"bypassPermissions", "default", "acceptEdits", "plan", "dontAsk"}
	// claudeTools leaves out those that work between turns, or that need a person or an account.
	claudeTools = []string{"Bash", "Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit", "Agent", "Skill", "WebFetch", "WebSearch"}
	// claudeSynonyms maps the values that Agno or Claude Code has to ours.
	claudeSynonyms = map[string]string{"manual": "default", "task": "Agent"}
)

// readEmptyTools rewrites `tools: []` as `tools: none`, since a message cannot tell an empty list from a missing one.
func readEmptyTools(_ *yamlproto.Reader, p *yamlproto.Pair, m protoreflect.Message, _ string) (done bool) {
	_, inSettings := m.Interface().(*configv1.ClaudeSettings)
	isEmptyList := p.Value.Kind == yaml.SequenceNode && len(p.Value.Content) == 0
	if inSettings && isEmptyList && yamlproto.Fold(p.Key.Value) == "tools" {
		p.Value = yamlproto.Scalar(noTools, p.Value.Line)
	}
	return false
}

func applyClaudeDefaults(agent *configv1.AgentSpec) {
	s := yamlproto.Section(&agent.Claude)
	// Whoever lists the allowed tools does not mean to allow all the others.
	if len(s.AllowedTools) > 0 {
		yamlproto.SetDefault(&s.PermissionMode, "dontAsk")
	}
	yamlproto.SetDefault(&s.PermissionMode, "bypassPermissions")
	s.PermissionMode = yamlproto.Spelled(s.PermissionMode, permissionModes, claudeSynonyms)
	s.AfterPlan = yamlproto.Spelled(s.AfterPlan, permissionModes, claudeSynonyms)
	s.Effort = yamlproto.Spelled(s.Effort, claudeEfforts, nil)
	s.Tools = toolNames(s.Tools)
	for _, rules := range [][]string{s.AllowedTools, s.DisallowedTools} {
		for i, rule := range rules {
			name, _, _ := strings.Cut(rule, "(")
			rules[i] = yamlproto.Spelled(name, claudeTools, claudeSynonyms) + rule[len(name):]
		}
	}
}

// toolNames also takes names that are joined by commas, as on Claude Code's command line.
func toolNames(written []string) (names []string) {
	choices := append([]string{noTools}, claudeTools...)
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(written, " "), ",", " ")) {
		names = append(names, yamlproto.Spelled(name, choices, claudeSynonyms))
	}
	return names
}

func checkClaude(r *yamlproto.Reader, agent *configv1.AgentSpec, path string) {
	s := agent.Claude
	checkContextWindow(r, s.GetContextWindowTokens(), path)
	r.OneOf(path+".permission_mode", s.PermissionMode, permissionModes)
	if s.AfterPlan != "" {
		r.OneOf(path+".after_plan", s.AfterPlan, []string{"bypassPermissions", "default", "acceptEdits", "dontAsk"})
	}
	if !slices.Equal(s.Tools, []string{noTools}) {
		for _, name := range s.Tools {
			r.OneOf(path+".tools", name, claudeTools)
		}
	}
	for _, limit := range []string{path + ".max_turns", path + ".max_budget_usd"} {
		if r.WrittenZero(limit) {
			r.Complain(limit, "cannot be 0: write more, or remove the key for no limit")
		}
	}
}
