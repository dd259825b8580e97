package providers_test

import (
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config"
)

const runtimeARN = "arn:aws:bedrock-agentcore:eu-west-1:123456789012:runtime/turnstead-a1B2c3D4e5"

func TestAgentCoreNeedsOnlyItsRuntime(t *testing.T) {
	for suffix, endpoint := range map[string]string{"": "DEFAULT", "/runtime-endpoint/stable": "stable"} {
		cfg, err := config.Parse("t.yaml", []byte(`agents: [{id: a, harness: claude, sandbox: {provider: AgentCore, runtime_arn: " `+runtimeARN+suffix+` "}}]`))
		if err != nil {
			t.Fatal(err)
		}
		s := cfg.GetAgents()[0].GetSandbox()
		if s.GetProvider() != providers.AgentCore.Name || s.GetNetwork() != "" || s.GetImage() != "" || s.GetMaxLifetimeSeconds() != 28800 || s.GetWorkspaceBytes() == 0 {
			t.Errorf("the sandbox is %v", s)
		}
		if got, err := providers.ParseRuntime(s.GetRuntimeArn()); err != nil || got != (providers.Runtime{ARN: runtimeARN, Region: "eu-west-1", Endpoint: endpoint}) {
			t.Errorf("the runtime is %+v, %v", got, err)
		}
	}
}

func TestAgentCoreRefusesByName(t *testing.T) {
	const on = "sandbox: {provider: agentcore, runtime_arn: '" + runtimeARN + "'"
	for settings, want := range map[string]string{
		"sandbox: {provider: agentcore}":                   "runtime_arn: missing",
		"sandbox: {provider: agentcore, runtime_arn: abc}": `runtime_arn: cannot use "abc"`,
		"sandbox: {runtime_arn: '" + runtimeARN + "'}":     "runtime_arn: applies only to",
		on + ", network: none}":                            "network: cannot be honoured",
		on + ", Allow-Hosts: [example.com]}":               "allow_hosts: cannot be honoured",
		on + ", image: mine}":                              "image: cannot be honoured",
		on + ", memory_bytes: 8GiB}":                       "memory_bytes: cannot be honoured",
		on + ", max_lifetime_seconds: 59}":                 "max_lifetime_seconds: write the runtime's",
		on + ", workspace_bytes: 10}":                      "workspace_bytes: 10",
		on + ", environment: {HOME: /}}":                   "HOME: Turnstead sets",
		on + "}, max_tokens_per_run: 5":                    "max_tokens_per_run: cannot be honoured across attempts",
	} {
		_, err := config.Parse("t.yaml", []byte("queue: {max_attempts: 2}\nagents: [{id: a, harness: claude, "+settings+"}]"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gave %v, want only %q", settings, err, want)
		}
	}
}
