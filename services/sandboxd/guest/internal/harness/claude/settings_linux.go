package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/caller"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/instructions"
)

const (
	// answerTool is how the model gives an answer that has a schema.
	answerTool   = "StructuredOutput"
	shellTool    = "Bash"
	planTool     = "ExitPlanMode"
	skillTool    = "Skill"
	subagentTool = "Agent"
	// longestTimer is 23 days in milliseconds. A JavaScript timer of more than 2^31 would fire at once.
	longestTimer = "2000000000"
	// longestCommand is the most that the model may give a command as its timeout. The run's own still holds.
	longestCommand = 24 * time.Hour
	// fixedSettings keep old conversations, and keep WebFetch from asking Anthropic's host about each domain.
	// They also leave AGENTS.md to the guest. Claude Code would read it too, if a trusted workspace had no CLAUDE.md.
	// And they have plan mode ask before a command that writes. Its own safety check is not available here, and would fail the turn.
	fixedSettings = `{"useAutoModeDuringPlan":false,"cleanupPeriodDays":36500,"skipWebFetchPreflight":true,` +
		`"pluginConfigs":{"agents-md@builtin":{"options":{"instructionFiles":"claude-md"}}}}`
)

// defaultTools start no turns of their own, and need no network.
var defaultTools = []string{shellTool, "Read", "Edit", "Write", "Glob", "Grep"}

// toolsOf returns the built-in tools that an agent has.
func toolsOf(agent *configv1.AgentSpec) []string {
	tools := agent.GetClaude().GetTools()
	if len(tools) == 0 {
		return defaultTools
	}
	// In a trusted workspace, the tool would offer the skills that the agent has turned off.
	hideSkills := agent.GetTrustWorkspace() && !instructions.UsesWorkspaceSkills(agent)
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool { return tool == "none" || tool == skillTool && hideSkills })
}

// handsInPlan reports whether a turn may leave plan mode, once its plan is approved.
func handsInPlan(settings *configv1.ClaudeSettings) bool {
	return settings.GetPermissionMode() == "plan" && settings.GetAfterPlan() != ""
}

func (c *claude) launchFor(turn harness.Turn, out *harness.Output) harness.Launch {
	settings := turn.Agent.GetClaude()
	l := harness.Launch{Saved: projects, Env: append(c.routeEnv(turn.Route), c.env()...), Files: map[string]string{}, Argv: []string{
		"claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--permission-mode=" + cmp.Or(settings.GetPermissionMode(), "bypassPermissions"), "--permission-prompt-tool", "stdio",
		"--system-prompt-snapshot", "off",
	}}
	option := func(name, value string) {
		if value != "" {
			l.Argv = append(l.Argv, name+"="+value)
		}
	}
	// A file has no limit on its size, as an argument has.
	file := func(option, name, content string) {
		if content != "" {
			l.Argv = append(l.Argv, option+"="+filepath.Join(c.State, name))
			l.Files[name] = content
		}
	}

	if turn.Agent.GetTrustWorkspace() {
		l.Argv = append(l.Argv, "--setting-sources=project,local")
	} else {
		l.Argv = append(l.Argv, "--setting-sources", "", "--strict-mcp-config")
	}
	tools := toolsOf(turn.Agent)
	if handsInPlan(settings) {
		tools = append(slices.Clone(tools), planTool)
	}
	appended := paragraphs.Join(settings.GetAppendSystemPrompt(), turn.Instructions())
	if slices.Contains(tools, shellTool) {
		appended = paragraphs.Join(appended, harness.WhatOutlives)
	}
	file("--system-prompt-file", "system-prompt.txt", settings.GetSystemPrompt())
	file("--append-system-prompt-file", "appended-prompt.txt", appended)
	c.AddInstructions(&l, instructionsFile, turn, nativeInstructions(turn, tools), out)
	option("--add-dir", filepath.Join(c.State, filepath.Dir(instructionsFile)))
	for _, dir := range turn.Agent.GetSkills().GetDirectories() {
		// A rule starts an absolute path with two slashes.
		option("--allowedTools", "Read(/"+filepath.Clean(dir)+"/**)")
	}

	l.Argv = append(l.Argv, "--tools", strings.Join(tools, ","), "--settings", fixedSettings)
	for _, rule := range slices.Concat(settings.GetAllowedTools(), []string{chart.QualifiedTool, delegation.QualifiedTool, caller.Prefix + "*", answerTool}) {
		option("--allowedTools", rule)
	}
	for _, rule := range settings.GetDisallowedTools() {
		option("--disallowedTools", rule)
	}
	option("--model", c.modelFor(turn))
	option("--effort", settings.GetEffort())
	if turns := settings.GetMaxTurns(); turns > 0 {
		option("--max-turns", strconv.Itoa(int(turns)))
	}
	if budget := settings.GetMaxBudgetUsd(); budget > 0 {
		option("--max-budget-usd", strconv.FormatFloat(budget, 'f', -1, 64))
	}
	if turn.Schema != nil {
		option("--json-schema", c.schemaFor(string(turn.Schema.JSON)))
	}
	if window := settings.GetContextWindowTokens(); window > 0 {
		// The first is for a model that Claude Code does not know, and the second for one that it does.
		l.Env = append(l.Env, fmt.Sprint("CLAUDE_CODE_MAX_CONTEXT_TOKENS=", window), fmt.Sprint("CLAUDE_CODE_AUTO_COMPACT_WINDOW=", window))
	}
	if !slices.Contains(c.EnvNames(), "BASH_MAX_TIMEOUT_MS") {
		l.Env = append(l.Env, fmt.Sprint("BASH_MAX_TIMEOUT_MS=", longestCommand.Milliseconds()))
	}
	if turn.TeamURL != "" || turn.CallerURL != "" {
		l.Env = append(l.Env, "MCP_TOOL_TIMEOUT="+strconv.Itoa(delegation.TimeoutSeconds*1000))
	}
	file("--mcp-config", "servers.json", serversOf(turn))
	return l
}

// schemaFor puts into words a schema that Claude Code has refused. It knows only
// draft-07's keywords, and the guest checks the answer in any case.
func (c *claude) schemaFor(schema string) string {
	if schema != c.refusedSchema {
		return schema
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(harness.Object{"type": "object", "additionalProperties": true, "description": "It must fit this JSON Schema: " + schema})
	return text.String()
}

func serversOf(turn harness.Turn) string {
	servers := harness.Object{}
	for name, s := range turn.Servers(turn.Agent.GetClaude().GetMcpServers()) {
		server := harness.Object{"command": s.GetCommand(), "args": append([]string{}, s.GetArgs()...), "env": harness.Strings(s.GetEnv())}
		if s.GetUrl() != "" {
			server = harness.Object{"type": "http", "url": s.GetUrl(), "headers": harness.Strings(s.GetHeaders())}
		}
		servers[name] = server
	}
	if len(servers) == 0 {
		return ""
	}
	text, _ := json.Marshal(harness.Object{"mcpServers": servers})
	return string(text)
}

func (c *claude) env() []string {
	return []string{
		"CLAUDE_CONFIG_DIR=" + c.State,
		"DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		// This has it read instructionsFile.
		"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1",
		// No work outside a turn.
		"CLAUDE_CODE_DISABLE_CRON=1",
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		// The guest outwaits a failing model. Claude Code repeats only a call whose answer it has begun to get.
		"CLAUDE_CODE_MAX_RETRIES=2",
		"CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1",
		// The guest also decides how long to wait, so none of Claude Code's own time limits may end a call.
		// The watchdogs are turned off, since their limits cannot be raised to a day.
		"API_TIMEOUT_MS=" + longestTimer,
		"CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS=" + longestTimer,
		"API_FORCE_IDLE_TIMEOUT=0",
		"CLAUDE_ENABLE_BYTE_WATCHDOG=0",
		"CLAUDE_ENABLE_STREAM_WATCHDOG=0",
		// A live process would keep a `cd` and its first `git status`; a resumed one would not.
		"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1",
		"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1",
	}
}
