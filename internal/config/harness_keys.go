package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// aliases holds, by message and folded key, the names that Agno or a harness has for our keys.
var aliases = map[protoreflect.Name]map[string]string{
	"ClaudeSettings": {"reasoningeffort": "effort"},
	"CodexSettings": {
		"baseinstructions": "system_prompt", "instructions": "append_system_prompt", "developerinstructions": "append_system_prompt",
		"reasoningeffort": "effort", "approvalpolicy": "approval_mode",
	},
	"McpServer": {"httpheaders": "headers"},
	"Factory":   {"factoryinputschema": "input_schema"},
	"Step":      {"condition": "if", "when": "if", "run": "command"},
}

const (
	noToolRules = "Codex has no rules for single tools; use `approval_mode` or `sandbox_mode`"
	noRunLimit  = "Codex has no such limit; set the agent's `max_tokens_per_run`"
	fromTrust   = "set the agent's `trust_workspace`, and keep these in the workspace"
)

// unsupported holds, in the same way, the settings that cannot be honoured, with what to do instead.
var unsupported = map[protoreflect.Name]map[string]string{
	"ClaudeSettings": {
		"sandboxmode": "Claude Code has no such mode; use `tools` or `permission_mode`", "approvalmode": "use `permission_mode`",
		"settingsources": fromTrust, "strictmcpconfig": fromTrust, "skills": fromTrust, "plugins": fromTrust,
		"projectkey": "remove it: conversations are kept by session",
	},
	"CodexSettings": {
		"tools": noToolRules, "allowedtools": noToolRules, "disallowedtools": noToolRules, "permissionmode": "use `approval_mode`",
		"maxturns": noRunLimit, "maxbudgetusd": noRunLimit,
		"modelprovider": "set the agent's `model_provider` to an entry of `models`",
		"config":        fromTrust, "servicetier": fromTrust,
		"ephemeral": "remove it: every conversation is saved",
	},
}

// harnessKey reads the keys that are not simply a field, and reports whether p is
// done with. It may instead rewrite p into a key that is.
func (r *reader) harnessKey(p *pair, m protoreflect.Message, path string) (done bool) {
	kind, key := m.Descriptor().Name(), fold(p.key.Value)
	at := join(path, p.key.Value)
	if remedy, ok := unsupported[kind][key]; ok {
		r.complainAt(p.key.Line, at, "not supported: %s", remedy)
		return true
	}
	settings := kind == "ClaudeSettings" || kind == "CodexSettings"
	switch {
	case key == "sandbox" && (kind == "AgentSpec" || kind == "CodexSettings") && p.value.Kind == yaml.ScalarNode &&
		slices.Contains(sandboxModes, spelled(p.value.Value, sandboxModes)):
		r.warnings = append(r.warnings, fmt.Sprintf("%s:%d: %s: a mode here is deprecated: write `sandbox_mode: %s` under `codex`", r.name, p.key.Line, at, p.value.Value))
		r.late = append(r.late, func() { r.oldSandboxMode(*p, m, path) })
		return true
	case kind == "AgentSpec" && fieldNamed(m.Descriptor(), key) == nil:
		if sections := sectionsWith(m.Descriptor(), key); sections != "" {
			r.complainAt(p.key.Line, at, "unknown key here: move it under %s", sections)
			return true
		}
	case kind == "McpServer" && key == "type":
		r.lines[at] = p.key.Line
		r.oneOf(at, strings.ToLower(p.value.Value), []string{"stdio", "http"})
		return true
	case settings && key == "tools" && p.value.Kind == yaml.SequenceNode && len(p.value.Content) == 0:
		p.value = scalar("none", p.value.Line)
	case (settings || kind == "Factory") && isSchema(*p):
		p.value = scalar(r.jsonText(p.value, at), p.value.Line)
	case kind == "Step" && key == "env":
		r.complainAt(p.key.Line, at, "not supported: pass data to a command as `args` or `stdin`")
		return true
	case aliases[kind][key] != "":
		p.key = scalar(aliases[kind][key], p.key.Line)
	}
	if field := fieldNamed(m.Descriptor(), p.key.Value); aliases[kind] != nil && field != nil && m.Has(field) {
		r.complainAt(p.key.Line, at, "already set on line %d under another name: keep one of the two", r.lines[join(path, string(field.Name()))])
		return true
	}
	return false
}

func scalar(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: line}
}

// sectionsWith names the harnesses' sections that take this key.
func sectionsWith(agent protoreflect.MessageDescriptor, key string) string {
	var names []string
	for _, name := range []protoreflect.Name{"claude", "codex"} {
		if settings := agent.Fields().ByName(name).Message(); fieldNamed(settings, key) != nil || aliases[settings.Name()][key] != "" {
			names = append(names, "`"+string(name)+"`")
		}
	}
	return strings.Join(names, " or ")
}

// oldSandboxMode applies `sandbox: MODE`, once the rest of the file has been read.
func (r *reader) oldSandboxMode(p pair, m protoreflect.Message, path string) {
	settings, _ := m.Interface().(*configv1.CodexSettings)
	if agent, ok := m.Interface().(*configv1.AgentSpec); ok {
		if !strings.EqualFold(agent.Harness, "codex") {
			r.complainAt(p.key.Line, path+".sandbox", "only Codex has a sandbox mode: remove it, and use `claude.tools` or `claude.permission_mode`")
			return
		}
		settings = section(&agent.Codex)
	}
	if settings.SandboxMode != "" {
		r.complainAt(p.key.Line, path+".sandbox", "`sandbox_mode` is set too: keep only that")
	}
	settings.SandboxMode = p.value.Value
}
