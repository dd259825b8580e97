package component_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/config"
)

func withHarness(harness, keys string) string {
	return "agents:\n  - {id: a, harness: " + harness + ", " + keys + "}\n"
}

func TestHarnessSettingsThatAreRefused(t *testing.T) {
	for _, c := range [][4]string{
		{"codex", "codex: {max_turns: 3}", "codex.max_turns: not supported", "max_tokens_per_run"},
		{"codex", "codex: {maxBudgetUsd: 3}", "codex.maxBudgetUsd: not supported", "max_tokens_per_run"},
		{"codex", "codex: {allowed_tools: [a]}", "codex.allowed_tools: not supported", "approval_mode"},
		{"codex", "codex: {approval_mode: auto_review}", "codex.approval_mode:", "never or untrusted"},
		{"codex", "codex: {sandbox_mode: none}", "codex.sandbox_mode:", "read-only"},
		{"codex", "codex: {instructions: a, append_system_prompt: b}", "codex.append_system_prompt:", "keep one"},
		{"codex", "codex: {system_prompt: a, base_instructions: b}", "codex.base_instructions:", "keep one"},
		{"codex", "sandbox: read-only, codex: {sandbox_mode: full-access}", "sandbox:", "keep only that"},
		{"codex", "claude: {model: a}", "claude:", "under `codex`"},
		{"codex", "instructions: a", "instructions:", "move it under `codex`"},
		{"claude", "sandbox: read-only", "sandbox:", "only Codex"},
		{"claude", "claude: {sandbox_mode: read-only}", "claude.sandbox_mode: not supported", "permission_mode"},
		{"claude", "claude: {plugins: [a]}", "claude.plugins: not supported", "trust_workspace"},
		{"claude", "claude: {permission_mode: auto}", "claude.permission_mode:", "acceptEdits"},
		{"claude", "claude: {effort: minimal}", "claude.effort:", "low or medium"},
		{"claude", "claude: {tools: [Monitor]}", "claude.tools:", "Bash or Read"},
		{"claude", "claude: {max_turns: 0}", "claude.max_turns:", "remove the key"},
		{"claude", "claude: {output_schema: {type: array}}", "claude.output_schema:", `"type": "object"`},
		{"claude", "claude: {mcp_servers: {a: {}}}", "claude.mcp_servers.a:", "either command or url"},
		{"claude", "claude: {mcp_servers: {a.b: {command: c}}}", "claude.mcp_servers.a.b:", "letters and digits"},
		{"claude", "claude: {mcp_servers: {a: {command: npx -y b}}}", "claude.mcp_servers.a.command:", "under args"},
		{"claude", "claude: {mcp_servers: {a: {type: sse, url: 'https://a.example'}}}", "claude.mcp_servers.a.type:", "stdio or http"},
		{"claude", "claude: {skills: [a]}", "claude.skills: not supported", "the agent's `skills`"},
		{"claude", "claude: {context_window_tokens: 200}", "claude.context_window_tokens:", "at least 50000"},
		{"codex", "codex: {model_context_window: 200}", "codex.context_window_tokens:", "at least 50000"},
		{"codex", "codex: {reasoning_summary: brief}", "codex.reasoning_summary:", "concise"},
		{"codex", "skills: {directories: [skills]}", "skills.directories[0]:", "absolute path"},
		{"codex", "skills: {inline: {a/b: {description: d, instructions: i}}}", "skills.inline.a/b:", "letters, digits"},
		{"codex", "skills: {inline: {a: {instructions: i}}}", "skills.inline.a:", "no description"},
		{"claude", "toolkits: [maps]", "toolkits:", "write chart"},
		{"claude", "on_limit: stop", "on_limit:", "complete or fail"},
	} {
		_, err := config.Parse("t.yaml", []byte(withHarness(c[0], c[1])))
		if err == nil || !strings.HasPrefix(err.Error(), "t.yaml:2: agents[0]."+c[2]) || !strings.Contains(err.Error(), c[3]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gave %v, want one line with %q and %q", c[1], err, c[2], c[3])
		}
	}
}

func TestOtherSpellingsOfHarnessSettings(t *testing.T) {
	for _, c := range [][3]string{
		{"codex", "codex: {base_instructions: a, instructions: b, reasoning_effort: HIGH, approval_mode: deny_all, sandbox_mode: danger-full-access}",
			"codex: {system_prompt: a, append_system_prompt: b, effort: high, sandbox_mode: full-access}"},
		{"codex", "codex: {output_schema: {type: object, properties: {z: {enum: [1, no, true, null, 2024-01-01]}, a: {}}}}",
			`codex: {output_schema: '{"type":"object","properties":{"z":{"enum":[1,"no",true,null,"2024-01-01"]},"a":{}}}'}`},
		{"claude", "toolkits: chart_tools, claude: {tools: 'bash, read', permission_mode: accept-edits, disallowed_tools: 'bash(rm *)'}",
			"toolkits: [chart], claude: {tools: [Bash, Read], permission_mode: acceptEdits, disallowed_tools: ['Bash(rm *)']}"},
		{"claude", "claude: {allowed_tools: [Read], tools: []}", "claude: {allowed_tools: [Read], permission_mode: dontAsk, tools: none}"},
		{"claude", "claude: {mcp_servers: {A: {type: stdio, command: a}}}", "claude: {mcp_servers: {A: {command: a}}}"},
	} {
		if got, want := parse(t, withHarness(c[0], c[1])), parse(t, withHarness(c[0], c[2])); !proto.Equal(got, want) {
			t.Errorf("got %v, want %v", got.GetAgents(), want.GetAgents())
		}
	}
}

func TestOldSandboxModeWorksWithAWarning(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.yaml")
	for keys, warns := range map[string]bool{
		`sandbox: "read-only", codex: {model: m}`:    true,
		`codex: {model: m, sandbox: Read-Only}`:      true,
		`codex: {model: m, sandbox_mode: read-only}`: false,
	} {
		if err := os.WriteFile(path, []byte(withHarness("codex", keys)), 0o644); err != nil {
			t.Fatal(err)
		}
		var log strings.Builder
		cfg, err := config.Load(path, slog.New(slog.NewTextHandler(&log, nil)))
		a := component.Agent(cfg, "a")
		if err != nil || a.GetCodex().GetSandboxMode() != "read-only" || component.Model(a) != "m" || a.GetModelProvider() != "openai" ||
			strings.Contains(log.String(), "deprecated") != warns {
			t.Errorf("%s gave %v, %v, and logged %q", keys, a, err, &log)
		}
	}
}
