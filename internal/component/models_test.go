package component_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/config"
)

const routes = `
models:
  signed: {cloud: bedrock, region: us-east-1}
  keyed: {cloud: bedrock, region: us-east-1, api_key_env: BEDROCK_KEY, headers_env: {x-team: TEAM}}
  vertex: {cloud: vertex, project: p}
  azure: {cloud: azure, resource: r}
`

// verdict reads a config with one agent, and returns its error, its warnings or "ok".
func verdict(t *testing.T, settings, rest string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.yaml")
	if err := os.WriteFile(path, []byte("agents: [{id: a, "+settings+"}]"+routes+rest), 0o600); err != nil {
		t.Fatal(err)
	}
	_, warnings, err := config.Read(path)
	switch {
	case err != nil:
		return "refused: " + err.Error()
	case len(warnings) > 0:
		return fmt.Sprint("warned: ", warnings)
	}
	return "ok"
}

func TestRouteMustFitTheAgent(t *testing.T) {
	const microVM = "sandbox: {provider: agentcore, runtime_arn: 'arn:aws:bedrock-agentcore:eu-west-1:123456789012:runtime/t-a1B2c3D4e5'}"
	for _, test := range [][3]string{
		{"harness: codex, model_provider: vertex", "", "cannot serve Codex: name an entry with no cloud, or with azure"},
		{"harness: claude, model_provider: azure", "", "bedrock or vertex or foundry"},
		{"harness: claude, model_provider: signed, " + microVM, "", "models.signed uses sandboxd's AWS credentials"},
		{"harness: claude, model_provider: vertex", "workflows: [{id: w, steps: [{id: s, agent: a}], " + microVM + "}]", "Google credentials"},
		{"harness: claude, model_provider: keyed, " + microVM, "", "ok"},
		{"harness: claude, command_secrets: [TEAM]", "", "never enters a sandbox"},
		{"harness: claude, command_secrets: [AWS_SECRET_ACCESS_KEY]", "", "never enters a sandbox"},
	} {
		if got := verdict(t, test[0], test[1]); !strings.Contains(got, test[2]) || (got == "ok") != (test[2] == "ok") {
			t.Errorf("%s: got %s, want %s", test[0], got, test[2])
		}
	}
	// Without an entry that uses them, AWS's variables are a command's to ask for.
	parse(t, agent+"    command_secrets: [AWS_SECRET_ACCESS_KEY]")
}

func TestAllowedModelsMustAllowTheAgentsOwn(t *testing.T) {
	const claude = "harness: claude, allowed_models: [claude-sonnet-*, claude-haiku-*]"
	const codex = "harness: codex, allowed_models: [gpt-5*]"
	for _, test := range [][3]string{
		{claude, "", "refused"},
		{claude + ", claude: {model: 'Opus[1m]'}", "", "refused"},
		{claude + ", claude: {model: claude-opus-4-7}, sandbox: {image: own}", "", "refused"},
		{"harness: claude, allowed_models: [sonnet], claude: {model: sonnet}", "", "refused"},
		{codex, "", "refused"},
		{codex + ", codex: {model: o9}, trust_workspace: true, model_provider: azure", "", "refused"},

		{claude + ", claude: {model: sonnet}", "", "ok"},
		{claude + ", claude: {model: opusplan}", "", "ok"},
		{"harness: claude, allowed_models: [claude-sonnet-4-5], claude: {model: 'claude-sonnet-4-5[1m]'}", "", "ok"},
		{claude + ", trust_workspace: true", "", "ok"},
		{claude + ", sandbox: {environment: {ANTHROPIC_MODEL: sonnet}}", "", "ok"},
		{claude, "workflows: [{id: w, steps: [{id: s, agent: a}], sandbox: {environment: {ANTHROPIC_DEFAULT_OPUS_MODEL: m}}}]", "ok"},
		{claude + ", factory: {settings: {claude.model: claims.model}}", "", "ok"},
		{"harness: claude, model_provider: keyed, allowed_models: [anthropic.claude-opus-*]", "", "ok"},
		{codex + ", codex: {model: GPT-5.5}", "", "ok"},

		{claude + ", sandbox: {image: own}", "", "warned"},
		{claude + ", claude: {model: sonnet}, model_provider: keyed", "", "warned"},
		{claude + ", claude: {model: claude-opus-4-7}, trust_workspace: true", "", "warned"},
		// Claude Code falls back to an older model of the same family.
		{"harness: claude, allowed_models: [claude-opus-5]", "", "warned"},
		{"harness: claude, allowed_models: ['claude-*-5-5']", "", "warned"},
	} {
		got := verdict(t, test[0], test[1])
		if !strings.HasPrefix(got, test[2]) || got != "ok" && !strings.Contains(got, "agents[0].allowed_models: no entry matches") {
			t.Errorf("%s: got %s, want %s", test[0], got, test[2])
		}
	}
}

func TestStoredAgentThatForbidsItsModelStillOpens(t *testing.T) {
	stored := map[string]any{"harness": "claude", "allowed_models": []any{"claude-haiku-*"}}
	if _, err := component.ParseStored(parse(t, "sandboxes: {default: {}}"), component.AgentType, "a", stored); err != nil {
		t.Error(err)
	}
}
