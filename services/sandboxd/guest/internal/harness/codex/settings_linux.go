package codex

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
)

// maxHistory leaves room for text within the 32 MiB of a model request.
const maxHistory = 28 << 20

// configFile takes the web search mode, the workspace, its trust level and the relay's URL.
const configFile = `model_provider = "relay"
check_for_update_on_startup = false
cli_auth_credentials_store = "ephemeral"
web_search = %q
# A login shell would drop the image's PATH.
allow_login_shell = false
features = { plugins = false, apps = false, goals = false, shell_snapshot = false, unbounded_connection_retries = false }
# Subagents can outlive a turn.
agents.enabled = false
analytics.enabled = false
feedback.enabled = false
skills.bundled.enabled = false
shell_environment_policy.exclude = ["OPENAI_API_KEY"]
projects.%q.trust_level = %q

[model_providers.relay]
name = "relay"
base_url = "%s/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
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
	native := []string(nil)
	if slices.Contains(turn.Agent.GetVendorTools(), "web_search") {
		search = "live"
	}
	if turn.Agent.GetTrustWorkspace() {
		// Codex would otherwise wait for a person to review each hook.
		trust = "trusted"
		native = []string{"AGENTS.md"}
		overrides["bypass_hook_trust"] = true
	}
	for name, s := range turn.Servers(own.GetMcpServers()) {
		server := harness.Object{"command": s.GetCommand(), "args": append([]string{}, s.GetArgs()...), "env": harness.Strings(s.GetEnv()), "env_vars": c.EnvNames()}
		if s.GetUrl() != "" {
			server = harness.Object{"url": s.GetUrl(), "http_headers": harness.Strings(s.GetHeaders())}
		}
		server["required"] = true
		if name == chart.Server || name == delegation.Server {
			server["default_tools_approval_mode"] = "approve"
			server["tool_timeout_sec"] = delegation.TimeoutSeconds
		}
		overrides["mcp_servers."+name] = server
	}
	return settings{
		launch: harness.Launch{
			Argv:  []string{"codex", "app-server"},
			Env:   []string{"CODEX_HOME=" + c.State, "OPENAI_API_KEY=" + harness.PlaceholderKey},
			Saved: sessions,
			Files: map[string]string{
				"config.toml": fmt.Sprintf(configFile, search, c.Workspace, trust, c.RelayURL),
				// Codex reads this one whatever the trust, and tells the model when it changes.
				"AGENTS.md": c.Guides(out, native...),
			},
			ReadOnly: turn.ReadOnly(),
		},
		workspace: c.Workspace, model: own.GetModel(), effort: own.GetEffort(), prompt: own.GetSystemPrompt(),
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

// images returns those that fit beside a history of this size. Codex sends every
// image again with each request, so one too many would end the conversation.
func images(turn harness.Turn, history int64, out *harness.Output) (input []harness.Object) {
	for _, media := range turn.Media {
		switch size := int64(base64.StdEncoding.EncodedLen(len(media.Data))); {
		case media.Type == uploads.PDF:
		case history+size > maxHistory:
			out.Warn(fmt.Sprintf("the conversation has no room for the image %q, which is only on disk; send a smaller one, or start a new session", media.Path))
		default:
			input = append(input, harness.Object{"type": "localImage", "path": media.Path})
			history += size
		}
	}
	return input
}

func turnParams(turn harness.Turn, t thread, images []harness.Object) harness.Object {
	params := harness.Object{"threadId": t.id, "input": append(images, harness.Object{"type": "text", "text": turn.Prompt})}
	setIfAny(params, "effort", t.effort)
	if turn.Schema != nil {
		params["outputSchema"] = turn.Schema.JSON
	}
	// A resumed thread ignores new developer instructions, but sends this context whenever it has changed.
	if text := paragraphs.Join(turn.Agent.GetCodex().GetAppendSystemPrompt(), turn.Instructions()); text != "" {
		params["additionalContext"] = harness.Object{"agent_instructions": harness.Object{
			"kind": "application", "value": paragraphs.Join("These replace any earlier agent_instructions.", text),
		}}
	}
	return params
}

func setIfAny(params harness.Object, key, value string) {
	if value != "" {
		params[key] = value
	}
}
