package config_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/config"
)

func TestModelDefaults(t *testing.T) {
	for entry, want := range map[string]string{
		`anthropic: {cloud: Bedrock, region: EU-West-1}`:              "https://bedrock-mantle.eu-west-1.api.aws/anthropic, sandboxd's AWS credentials",
		`m: {cloud: aws-bedrock, region: us-east-1, api_key_env: K}`:  "https://bedrock-mantle.us-east-1.api.aws/anthropic, K",
		`anthropic: {cloud: Vertex AI, project: p}`:                   "https://aiplatform.googleapis.com/v1, sandboxd's Google credentials",
		`m: {cloud: vertex, project: p, region: eu}`:                  "https://aiplatform.eu.rep.googleapis.com/v1, sandboxd's Google credentials",
		`m: {cloud: vertex, project: p, region: us-east5}`:            "https://us-east5-aiplatform.googleapis.com/v1, sandboxd's Google credentials",
		`anthropic: {cloud: foundry, resource: r}`:                    "https://r.services.ai.azure.com/anthropic, ANTHROPIC_FOUNDRY_API_KEY",
		`m: {cloud: foundry, base_url: "https://h/a/v1/messages"}`:    "https://h/a, ANTHROPIC_FOUNDRY_API_KEY",
		`openai: {cloud: azure, resource: r, api_key_file: /k}`:       "https://r.openai.azure.com/openai/v1, the file /k",
		`m: {cloud: azure, base_url: "https://h/o/responses?v=1"}`:    "https://h/o?v=1, AZURE_OPENAI_API_KEY",
		`m: {cloud: azure, base_url: "https://r.azure.com/"}`:         "https://r.azure.com/openai/v1, AZURE_OPENAI_API_KEY",
		`m: {cloud: azure, base_url: "https://r.azure.com?v=1"}`:      "https://r.azure.com/openai?v=1, AZURE_OPENAI_API_KEY",
		`m: {cloud: foundry, base_url: "https://r.azure.com"}`:        "https://r.azure.com/anthropic, ANTHROPIC_FOUNDRY_API_KEY",
		`anthropic: {api_key_file: /k, base_url: "https://h/a/?b=/"}`: "https://h/a?b=/, the file /k",
	} {
		cfg := parse(t, agent+"models:\n  "+entry)
		name, _, _ := strings.Cut(entry, ":")
		model := cfg.GetModels()[name]
		if got := model.GetBaseUrl() + ", " + clouds.CredentialsOf(model); got != want {
			t.Errorf("%s: got %s, want %s", entry, got, want)
		}
		// `turnstead agentcore check` reads the completed entries again.
		completed, _ := protojson.Marshal(model)
		if again := parse(t, agent+"models:\n  "+name+": "+string(completed)).GetModels()[name]; !proto.Equal(again, model) {
			t.Errorf("%v became %v", model, again)
		}
	}
}

func TestModelComplaints(t *testing.T) {
	for entry, want := range map[string]string{
		`cloud: aws`:                                        "cloud: cannot use \"aws\": write bedrock or",
		`cloud: bedrock`:                                    "region: missing",
		`cloud: bedrock, region: "x.example/"`:              "region: cannot use",
		`cloud: bedrock, region: r, auth: bearer`:           "auth: says how a key is sent",
		`cloud: vertex`:                                     "project: missing",
		`cloud: vertex, project: a/b`:                       "project: cannot use",
		`cloud: foundry`:                                    "resource: missing",
		`cloud: foundry, resource: "https://r.example"`:     "resource: cannot use",
		`region: us-east-1`:                                 "region: applies only to `cloud: bedrock` or `cloud: vertex`",
		`api_key_env: K, api_key_file: /k`:                  "keep one of the two",
		`api_key_file: sk-ant-hunter2hunter2hunter2`:        "looks like a key",
		`api_key_file: hunter2hunter2hunter2hunter2hunter2`: "looks like a key",
		`api_key_file: ~/key`:                               "write the whole path",
		`base_url: "https://h/#a"`:                          "base_url: what follows #",
		`base_url: "https://h/?a=b c"`:                      "base_url: its query is malformed",
		`headers: {"a b": c}`:                               "not a header's name",
		`headers: {accept-encoding: gzip}`:                  "the relay decides",
		`headers: {a: "hunter2\nb: c"}`:                     "on one line",
		`headers: {a: }`:                                    "on one line",
		`headers: {a: "${TEAM}"}`:                           "headers_env",
		`headers: {authorization: hunter2}`:                 "keys do not belong",
		`headers: {x-a: b}, headers_env: {X-A: B}`:          "already set",
		`headers_env: {a: sk-hunter2}`:                      "not its value",
		`auth: bearer, headers_env: {authorization: TEAM}`:  "sends its credentials in Authorization",
	} {
		_, err := config.Parse("t.yaml", []byte(agent+"models: {anthropic: {"+entry+"}}"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want only %q", entry, err, want)
		}
	}
}
