package codex

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/caller"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/instructions"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
)

const noSummary = "none"

// configFile takes the web search mode, the workspace, its trust level, the
// relay's URL, and whether the model may search through the relay.
const configFile = `model_provider = "relay"
check_for_update_on_startup = false
cli_auth_credentials_store = "ephemeral"
web_search = %q
# A login shell would drop the image's PATH.
allow_login_shell = false
# Codex would silently cut a trusted workspace's AGENTS.md at 32 KiB.
project_doc_max_bytes = 524288
features = { plugins = false, apps = false, goals = false, shell_snapshot = false, unbounded_connection_retries = false }
# Subagents can outlive a turn.
agents.enabled = false
analytics.enabled = false
feedback.enabled = false
skills.bundled.enabled = false
# Codex would list the skills of any workspace. The guest lists those that the agent has.
skills.include_instructions = false
shell_environment_policy.exclude = ["OPENAI_API_KEY"]
projects.%q.trust_level = %q

[model_providers.relay]
name = "relay"
base_url = "%s/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
supports_standalone_web_search = %t
# The guest outwaits a failing model, and decides how long it may be silent.
# Codex repeats only a call whose answer it has begun to get.
request_max_retries = 0
stream_max_retries = 2
stream_idle_timeout_ms = 2000000000
`

// settings are all that a program and its thread are started with.
type settings struct {
	launch                                         harness.Launch
	workspace, model, effort, prompt, approvalMode string
	overrides                                      harness.Object
}

func (c *codex) settingsFor(turn harness.Turn, out *harness.Output) settings {
	own := turn.Agent.GetCodex()
	overrides := harness.Object{}
	search := "disabled"
	trust := "untrusted"
	var native instructions.Native
	if slices.Contains(turn.Agent.GetVendorTools(), "web_search") {
		search = "live"
	}
	if turn.Agent.GetTrustWorkspace() {
		// Codex would otherwise wait for a person to review each hook.
		trust = "trusted"
		native.Reads = func(name string) bool { return name == "AGENTS.md" || name == "AGENTS.override.md" }
		overrides["bypass_hook_trust"] = true
	}
	for name, s := range turn.Servers(own.GetMcpServers()) {
		server := harness.Object{"command": s.GetCommand(), "args": append([]string{}, s.GetArgs()...), "env": harness.Strings(s.GetEnv()), "env_vars": c.EnvNames()}
		if s.GetUrl() != "" {
			server = harness.Object{"url": s.GetUrl(), "http_headers": harness.Strings(s.GetHeaders())}
		}
		if name == chart.Server || name == delegation.Server || name == caller.Server {
			server["required"] = true
			server["default_tools_approval_mode"] = "approve"
			server["tool_timeout_sec"] = delegation.TimeoutSeconds
		}
		overrides["mcp_servers."+name] = server
	}
	if window := own.GetContextWindowTokens(); window > 0 {
		overrides["model_context_window"] = window
	}
	launch := harness.Launch{
		Argv:     []string{"codex", "app-server"},
		Env:      []string{"CODEX_HOME=" + c.State, "OPENAI_API_KEY=" + harness.PlaceholderKey},
		Saved:    sessions,
		Files:    map[string]string{"config.toml": fmt.Sprintf(configFile, search, c.Workspace, trust, c.RelayURL, search != "disabled")},
		ReadOnly: turn.ReadOnly(),
	}
	// Codex reads this file whatever the trust, and tells the model when it changes.
	c.AddInstructions(&launch, "AGENTS.md", turn, native, out)
	return settings{
		launch: launch, workspace: c.Workspace, model: own.GetModel(), effort: own.GetEffort(), prompt: own.GetSystemPrompt(),
		approvalMode: cmp.Or(own.GetApprovalMode(), "never"), overrides: overrides,
	}
}

func (s settings) threadParams() harness.Object {
	// Codex's own sandbox needs user namespaces, which the container lacks.
	params := harness.Object{"cwd": s.workspace, "sandbox": "danger-full-access", "approvalPolicy": s.approvalMode, "approvalsReviewer": "user", "config": s.overrides}
	setIfAny(params, "model", s.model)
	setIfAny(params, "baseInstructions", s.prompt)
	return params
}

// inputOf returns a turn's images and its prompt. Codex takes no PDF.
func inputOf(turn harness.Turn) (input []harness.Object) {
	for _, media := range turn.Media {
		if media.Type != uploads.PDF {
			input = append(input, harness.Object{"type": "localImage", "path": media.Path})
		}
	}
	return append(input, harness.Object{"type": "text", "text": turn.Prompt})
}

// turnParams start one of Codex's turns. Without the prompt, which has this id, the model goes on where it was.
func (c *codex) turnParams(turn harness.Turn, prompt string, withPrompt bool) harness.Object {
	params := harness.Object{"threadId": c.thread.id, "input": []harness.Object{}}
	if withPrompt {
		params["input"] = inputOf(turn)
		params["clientUserMessageId"] = prompt
	}
	setIfAny(params, "effort", c.thread.effort)
	params["summary"] = c.summaryMode(turn)
	if turn.Schema != nil {
		params["outputSchema"] = turn.Schema.JSON
	}
	// A resumed thread ignores new developer instructions, but sends this context whenever it has changed.
	text := paragraphs.Join("These replace any earlier agent_instructions.", turn.Agent.GetCodex().GetAppendSystemPrompt(), turn.Instructions(), harness.WhatOutlives)
	params["additionalContext"] = harness.Object{"agent_instructions": harness.Object{"kind": "application", "value": text}}
	return params
}

// summaryMode says how the model is to summarise its reasoning. Unless it is asked to, a run has no reasoning events.
func (c *codex) summaryMode(turn harness.Turn) string {
	chosen := turn.Agent.GetCodex().GetReasoningSummary()
	if chosen == "" && c.summaryRefused {
		return noSummary
	}
	return cmp.Or(chosen, "auto")
}

func setIfAny(params harness.Object, key, value string) {
	if value != "" {
		params[key] = value
	}
}
