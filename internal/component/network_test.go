package component_test

import (
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/config"
)

func TestNetworkComplaints(t *testing.T) {
	const isolated = "    sandbox: {network: isolated, subnet: "
	for text, want := range map[string]string{
		"    sandbox: {allow_hosts: ['https://example.com/']}":                                  "no scheme",
		"    sandbox: {allow_hosts: ['*']}":                                                     "*.suffix",
		"    sandbox: {allow_hosts: ['a.*.example.com']}":                                       "*.suffix",
		"    sandbox: {allow_hosts: ['a.example, b.example']}":                                  "*.suffix",
		"    sandbox: {allow_hosts: [10.0.0.256]}":                                              "an address",
		"    sandbox: {allow_hosts: ['example.com:0']}":                                         "1 to 65535",
		"    sandbox: {network: isolated, allow_hosts: [example.com]}":                          "reaches every host",
		"    sandbox: {subnet: 10.1.0.0/24}":                                                    "only to `network: isolated`",
		isolated + "10.1.0.0}":                                                                  "IPv4 range",
		isolated + "10.1.0.9/24}":                                                               "write 10.1.0.0/24",
		isolated + "10.1.0.0/24}\n  - id: b\n    harness: claude\n" + isolated + "10.2.0.0/24}": "share one bridge",
		"    model_silence_seconds: 2d":                                                         "at most 86400",
		"    max_resumes: 101":                                                                  "at most 100",
		"    model_retry_seconds: 25h":                                                          "at most 86400",
		"    allowed_models: ['']":                                                              "empty",
		"    vendor_tools: [web search]":                                                        "web_search",
		"    command_secrets: [$TOKEN]":                                                         "with no $",
		"    command_secrets: [OWN_KEY]\nmodels: {openai: {api_key_env: OWN_KEY}}":              "never enters a sandbox",
		"models: {openai: {auth: basic}}":                                                       "header or bearer",
	} {
		if _, err := config.Parse("t.yaml", []byte(agent+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestNetworkSettingsAsPeopleWriteThem(t *testing.T) {
	cfg := parse(t, agent+`    vendor_tools: [Web_Search]
    sandbox: {allow_hosts: [Example.COM., "*.example.org:8443", 10.0.0.0/8, "10.0.0.0/8:22", "fd00::1", "[fd00::/8]:22", localhost]}
models: {openai: {auth: Header}}`)
	if a := cfg.GetAgents()[0]; a.GetModelRetrySeconds() != 600 || a.GetModelSilenceSeconds() != 300 || a.GetVendorTools()[0] != "web_search" || cfg.GetModels()["openai"].GetAuth() != "header" {
		t.Errorf("got %v", cfg)
	}
}
