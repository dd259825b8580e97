package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

const (
	// defaultTools start no turns of their own, and need no network.
	defaultTools = "Bash,Read,Edit,Write,Glob,Grep"
	// answerTool is how the model gives an answer that has a schema.
	answerTool = "StructuredOutput"
	// longestTimer is 23 days in milliseconds. A JavaScript timer of more than 2^31 would fire at once.
	longestTimer = "2000000000"
)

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

	var native []string
	if turn.Agent.GetTrustWorkspace() {
		l.Argv = append(l.Argv, "--setting-sources=project,local")
		native = []string{"CLAUDE.md", ".claude/CLAUDE.md"}
	} else {
		l.Argv = append(l.Argv, "--setting-sources", "", "--strict-mcp-config")
	}
	file("--system-prompt-file", "system-prompt.txt", settings.GetSystemPrompt())
	file("--append-system-prompt-file", "appended-prompt.txt", paragraphs.Join(settings.GetAppendSystemPrompt(), turn.Instructions(), c.Guides(out, native...)))

	tools := cmp.Or(strings.Join(settings.GetTools(), ","), defaultTools)
	if tools == "none" {
		tools = ""
	}
	l.Argv = append(l.Argv, "--tools", tools, "--settings", `{"cleanupPeriodDays":36500}`)
	for _, rule := range slices.Concat(settings.GetAllowedTools(), []string{chart.QualifiedTool, delegation.QualifiedTool, answerTool}) {
		option("--allowedTools", rule)
	}
	for _, rule := range settings.GetDisallowedTools() {
		option("--disallowedTools", rule)
	}
	model := settings.GetModel()
	// A resumed conversation would keep a model that the agent no longer names.
	if model == "" && !turn.Agent.GetTrustWorkspace() && !slices.Contains(c.EnvNames(), "ANTHROPIC_MODEL") {
		model = "default"
	}
	option("--model", model)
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
	if turn.TeamURL != "" {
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
		// No work outside a turn.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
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
