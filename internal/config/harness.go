package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

var (
	toolkits = []string{"chart"}
	// The first of each of these three is the default.
	permissionModes = []string{"bypassPermissions", "default", "acceptEdits", "plan", "dontAsk"}
	approvalModes   = []string{"never", "untrusted"}
	sandboxModes    = []string{"workspace-write", "read-only", "full-access"}

	claudeEfforts = []string{"low", "medium", "high", "xhigh", "max"}
	codexEfforts  = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	// claudeTools leaves out those that work between turns, or that need a person or an account.
	claudeTools = []string{"Bash", "Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit", "Agent", "Skill", "WebFetch", "WebSearch"}

	// otherSpellings are the values that Agno or a harness has for ours.
	otherSpellings = map[string]string{"manual": "default", "denyall": "never", "dangerfullaccess": "full-access", "task": "Agent", "charttools": "chart"}

	serverName = regexp.MustCompile(`^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$`)
)

// Model returns the agent's model, or "" for its harness's default.
func Model(agent *configv1.AgentSpec) string {
	return cmp.Or(agent.GetClaude().GetModel(), agent.GetCodex().GetModel())
}

// CheckOutputSchema says what is wrong with a JSON Schema for an agent's answer.
// Its errors go on from the name of the field: "is not a JSON Schema ...".
func CheckOutputSchema(jsonText string) error {
	_, err := outputschema.Parse(jsonText)
	return err
}

// spelled returns the choice that value is a spelling of, or else value.
func spelled(value string, choices []string) string {
	for _, choice := range choices {
		if fold(choice) == fold(value) || choice == otherSpellings[fold(value)] {
			return choice
		}
	}
	return value
}

func applyHarnessDefaults(agent *configv1.AgentSpec) {
	setDefault(&agent.RequireNativeResume, new(true))
	setDefault(&agent.StrictPersistence, new(true))
	setDefault(&agent.ApprovalTimeoutSeconds, new(3600.0))
	agent.OnLimit = cmp.Or(strings.ToLower(agent.OnLimit), "complete")
	for i, name := range agent.Toolkits {
		agent.Toolkits[i] = spelled(name, toolkits)
	}
	switch agent.Harness {
	case "claude":
		s := section(&agent.Claude)
		// Whoever lists the allowed tools does not mean to allow all the others.
		if len(s.AllowedTools) > 0 {
			setDefault(&s.PermissionMode, "dontAsk")
		}
		s.PermissionMode = cmp.Or(spelled(s.PermissionMode, permissionModes), permissionModes[0])
		s.Effort = spelled(s.Effort, claudeEfforts)
		s.Tools = toolNames(s.Tools)
		for _, rules := range [][]string{s.AllowedTools, s.DisallowedTools} {
			for i, rule := range rules {
				name, _, _ := strings.Cut(rule, "(")
				rules[i] = spelled(name, claudeTools) + rule[len(name):]
			}
		}
	case "codex":
		s := section(&agent.Codex)
		s.ApprovalMode = cmp.Or(spelled(s.ApprovalMode, approvalModes), approvalModes[0])
		s.SandboxMode = cmp.Or(spelled(s.SandboxMode, sandboxModes), sandboxModes[0])
		s.Effort = spelled(s.Effort, codexEfforts)
	}
}

// toolNames also takes names that are joined by commas, as on Claude Code's command line.
func toolNames(written []string) (names []string) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(written, " "), ",", " ")) {
		names = append(names, spelled(name, append([]string{"none"}, claudeTools...)))
	}
	return names
}

func (r *reader) validateHarness(agent *configv1.AgentSpec, path string) {
	r.oneOf(path+".on_limit", agent.OnLimit, []string{"complete", "fail"})
	for _, name := range agent.Toolkits {
		r.oneOf(path+".toolkits", name, toolkits)
	}
	for name, set := range map[string]bool{"claude": agent.Claude != nil, "codex": agent.Codex != nil} {
		if set && name != agent.Harness && harnessModels[agent.Harness] != "" {
			r.complain(path+"."+name, "these settings are for the harness %s, and the agent's is %s: use those under `%[2]s`", name, agent.Harness)
			return
		}
	}
	if s, at := agent.Claude, path+".claude"; agent.Harness == "claude" {
		r.oneOf(at+".permission_mode", s.PermissionMode, permissionModes)
		for _, name := range s.Tools {
			if name != "none" || len(s.Tools) > 1 {
				r.oneOf(at+".tools", name, claudeTools)
			}
		}
		for _, z := range r.zeros {
			if strings.HasPrefix(z.path, at+".max_") {
				r.complain(z.path, "cannot be 0: write more, or remove the key for no limit")
			}
		}
		r.validateShared(s, at, claudeEfforts)
	}
	if s, at := agent.Codex, path+".codex"; agent.Harness == "codex" {
		r.oneOf(at+".approval_mode", s.ApprovalMode, approvalModes)
		r.oneOf(at+".sandbox_mode", s.SandboxMode, sandboxModes)
		r.validateShared(s, at, codexEfforts)
	}
}

// sharedSettings are those that both harnesses have.
type sharedSettings interface {
	GetEffort() string
	GetOutputSchema() string
	GetMcpServers() map[string]*configv1.McpServer
}

func (r *reader) validateShared(s sharedSettings, path string, efforts []string) {
	if s.GetEffort() != "" {
		r.oneOf(path+".effort", s.GetEffort(), efforts)
	}
	if s.GetOutputSchema() != "" {
		if err := CheckOutputSchema(s.GetOutputSchema()); err != nil {
			r.complain(path+".output_schema", "%v", err)
		}
	}
	for name, server := range s.GetMcpServers() {
		at := fmt.Sprintf("%s.mcp_servers.%s", path, name)
		switch {
		case !serverName.MatchString(name) || name == "chart_tools" || name == "team_tools":
			r.complain(at, "cannot use this name: write letters and digits, with single dashes or underscores between them, and not chart_tools or team_tools")
		case (server.Command == "") == (server.Url == ""):
			r.complain(at, "set either command or url")
		case server.Url == "" && len(server.Headers) > 0, server.Url != "" && len(server.Args)+len(server.Env) > 0:
			r.complain(at, "args and env go with command, and headers with url: remove the others")
		case server.Url != "":
			r.httpURL(at+".url", server.Url)
		}
		if slices.ContainsFunc([]string{" -", " @"}, func(s string) bool { return strings.Contains(server.Command, s) }) {
			r.complain(at+".command", "names one program: put its arguments under args")
		}
	}
}
