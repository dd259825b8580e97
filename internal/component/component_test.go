package component_test

import (
	"encoding/json"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// agent takes lines 1 to 3.
const agent = "agents:\n  - id: coder\n    harness: claude\n"

func parse(t *testing.T, text string) *configv1.Config {
	t.Helper()
	cfg, err := config.Parse("t.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return cfg
}

func wantComplaint(t *testing.T, input string, err error, want string) {
	t.Helper()
	where, remedy, _ := strings.Cut(want, " ... ")
	if err == nil || !strings.Contains(err.Error(), where) || !strings.Contains(err.Error(), remedy) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%s\ngave %v\nwant one line with %s", input, err, want)
	}
}

func TestComponentComplaints(t *testing.T) {
	steps := func(list string) string { return "workflows: [{id: w, steps: [" + list + "]}]" }
	factory := func(body string) string { return "    factory: {" + body + "}" }
	for text, want := range map[string]string{
		"    sandbox_profile: big":                         "agents[0].sandbox_profile ... `sandboxes: {default: {}}`",
		"    sandbox_profile: big\nsandboxes: {small: {}}": "agents[0].sandbox_profile ... write small",
		"    members: [a]":                                 "agents[0].members ... unknown key",
		"sandboxes: {small: {network: host}}":              "sandboxes.small.network ... write none",
		"teams: [{id: coder, leader: coder, members: [a], agents: [{id: a, harness: codex}]}]": "teams[0].id ... agent on line 2",
		"teams: [{id: t, leader: coder}]":                                                                      "teams[0].members ... list the agents",
		"teams: [{id: t, leader: coder, members: [coder]}]":                                                    "members[0] ... one conversation",
		"teams: [{id: t, leader: coder, members: [nobody]}]":                                                   "members[0] ... define it under `agents`",
		"teams: [{id: t, leader: coder, members: [a], agents: [{id: a, harness: codex, sandbox: {cpus: 1}}]}]": "agents[0].sandbox ... whole team",
		"  - {id: b, harness: codex, sandbox: {cpus: 1}}\nteams: [{id: t, leader: coder, members: [b]}]":       "teams[0] ... give it a `sandbox`",
		factory("") + "\n" + steps("{agent: coder}"):                                                           "steps[0].agent ... make the workflow the factory",

		"teams: [{id: t, agents: [" + strings.Repeat("{}, ", 17) + "]}]": "teams[0] ... at most 16",

		steps(""):                                                    "steps ... add a step",
		steps("{agent: coder, command: ls}"):                         "steps[0] ... exactly one of",
		steps("{agent: coder, stdin: x}"):                            "steps[0].stdin ... does not apply to an agent",
		steps("{id: run-tests, command: ls}"):                        "steps[0].id ... underscores",
		steps("{id: a, command: ls}, {id: a, command: ls}"):          "steps[1].id ... no other step",
		steps("{command: 'echo ${{ message }}'}"):                    "steps[0].command ... under args",
		steps("{command: ls, env: {A: b}}"):                          "steps[0].env ... `args` or `stdin`",
		steps("{command: ls, secrets: [OPENAI_API_KEY]}"):            "secrets[0] ... never enters a sandbox",
		steps("{id: a, command: ls, if: steps.b.ran}"):               "steps[0].if ... `steps.<id>`",
		steps("{id: a, command: ls, if: steps.a.output}"):            "steps[0].if ... true or false",
		steps("{agent: coder, prompt: '${{ claims.a }}'}"):           "steps[0].prompt ... use message",
		steps("{loop: {max_iterations: 0, steps: [{command: ls}]}}"): "max_iterations ... cannot be 0",
		steps("{loop: {max_iterations: 99, steps: [{loop: {max_iterations: 99, steps: [{command: ls}]}}]}}"): "steps ... lower max_iterations",
		"workflows: [{id: w, steps: &s [{loop: {steps: *s}}]}]":                                              "nested too deeply",

		factory(`allow: "request.headers.a == 'b'"`):                                                           "factory.allow ... read `claims`",
		factory("settings: {claude.model: request.model}"):                                                     "settings.claude.model ... factory_input",
		factory("settings: {claude.model: opus}"):                                                              "settings.claude.model ... quotes around plain text",
		factory("settings: {claude.modle: user_id}"):                                                           "settings.claude.modle ... did you mean `model`",
		factory("settings: {sandbox.provider: user_id}"):                                                       "settings.sandbox.provider ... `sandbox_profile`",
		factory("settings: {sandbox: input}"):                                                                  "settings.sandbox ... name one key",
		factory("input_schema: {type: object, $ref: '#'}"):                                                     "input_schema ... cannot use $ref",
		factory("template: x"):                                                                                 "template ... unknown key",
		"workflows: [{id: w, steps: [{id: a, command: ls}], factory: {settings: {steps.a.command: input.x}}}]": "steps.a.command ... shell text",
	} {
		_, err := config.Parse("t.yaml", []byte(agent+text))
		wantComplaint(t, text, err, want)
	}
}

func object(t *testing.T, text string) (value map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestStoredComponentsCannotReachOut(t *testing.T) {
	cfg := parse(t, "sandboxes: {default: {image: plain}, Big: {image: large}}")
	for text, want := range map[string]string{
		`{"harness": "claude", "sandbox": {"image": "mine"}}`:                                                    "config.sandbox ... `sandbox_profile`",
		`{"harness": "claude", "SandBox": {"network": "isolated"}}`:                                              "config.sandbox ... `sandbox_profile`",
		`{"harness": "claude", "sandbox_profile": "mine"}`:                                                       "config.sandbox_profile ... big or default",
		`{"harness": "claude", "command_secrets": ["HOME_KEY"]}`:                                                 "config.command_secrets ... operator",
		`{"harness": "claude", "vendor_tools": ["web_fetch"]}`:                                                   "config.vendor_tools ... operator",
		`{"harness": "claude", "model_provider": "http://mine"}`:                                                 "config.model_provider ... anthropic or openai",
		`{"harness": "claude", "base_url": "http://mine"}`:                                                       "config.base_url ... unknown key",
		`{"harness": "Codex", "codex": {"mcp_servers": {"m": {"URL": "http://mine"}}}}`:                          "mcp_servers.m.url ... host",
		`{"harness": "claude", "claude": {"mcp_servers": {"m": {"command": "m", "env": {"A": "b"}}}}}`:           "mcp_servers.m.env ... variables",
		`{"id": "other", "harness": "claude"}`:                                                                   "config.id ... remove it",
		`{"steps": [{"command": "env", "secrets": ["HOME_KEY"]}]}`:                                               "steps[0].secrets ... operator",
		`{"steps": [{"agent": "a"}], "agents": [{"id": "a", "harness": "claude", "vendor_tools": "web_fetch"}]}`: "agents[0].vendor_tools ... operator",
	} {
		kind := component.AgentType
		if strings.Contains(text, "steps") {
			kind = component.WorkflowType
		}
		_, err := component.ParseStored(cfg, kind, "c", object(t, text))
		wantComplaint(t, text, err, want)
	}
	for _, key := range []string{"sandbox.image", "sandbox.environment.A", "command_secrets", "claude.mcp_servers.m.url"} {
		c, err := component.ParseStored(cfg, component.AgentType, "c", object(t, `{"harness": "claude", "factory": {"settings": {"`+key+`": "user_id"}}}`))
		if err == nil {
			_, err = component.Expand(cfg, c, true, component.Caller{UserID: "http://mine"})
		}
		if err == nil || !strings.Contains(err.Error(), "a stored component cannot") {
			t.Errorf("a factory that computes %s gave %v", key, err)
		}
	}
	for profile, image := range map[string]string{"": "plain", " BIG ": "large"} {
		c, err := component.ParseStored(cfg, component.AgentType, "c", map[string]any{"harness": "claude", "sandbox_profile": profile})
		if err != nil || c.GetSandbox().GetImage() != image {
			t.Errorf("the profile %q gave %v, %v", profile, c, err)
		}
	}
	_, err := component.ParseStored(parse(t, agent), component.AgentType, "c", object(t, `{"harness": "claude"}`))
	wantComplaint(t, "with no profiles", err, "sandbox_profile ... its operator must add one")
}

const tenantFactory = `
x-shared: &shared {append_system_prompt: "Be brief.", max_turns: 5}
agents:
  - id: coder
    harness: claude
    claude: {<<: *shared, output_schema: {type: object, properties: {z: {}, a: {}}}}
    sandbox: {environment: {VERSION: 1.10}}
    factory:
      input_schema: {type: object, properties: {turns: {type: integer, default: 2}, tools: {type: array}}, additionalProperties: false}
      allow: claims.plan != 'free'
      refusal: Upgrade first.
      settings:
        Claude.Max-Turns: input.turns * 10
        claude.model: "claims.plan == 'pro' ? 'opus' : dyn(null)"
        claude.allowed_tools: input.?tools
        sandbox.environment.TENANT: user_id
`

func TestFactoryGivesWhatCouldHaveBeenWritten(t *testing.T) {
	cfg := parse(t, tenantFactory)
	expand := func(claims, input string) (component.Component, error) {
		caller := component.Caller{UserID: "a: ${{ b }}", Claims: object(t, claims), Input: object(t, input)}
		if err := component.AcceptInput(cfg.GetAgents()[0], caller.Input); err != nil {
			return nil, err
		}
		return component.Expand(cfg, cfg.GetAgents()[0], false, caller)
	}
	for input, written := range map[[2]string]string{
		{`{"plan": "pro"}`, `{}`}:                               "model: opus, max_turns: 20",
		{`{"plan": "team"}`, `{"turns": 3, "tools": ["Read"]}`}: "max_turns: 30, allowed_tools: [Read]",
	} {
		want := parse(t, agent+`    claude: {append_system_prompt: "Be brief.", output_schema: {type: object, properties: {z: {}, a: {}}}, `+written+`}
    sandbox: {environment: {VERSION: "1.10", TENANT: "a: ${{ b }}"}}`).GetAgents()[0]
		got, err := expand(input[0], input[1])
		if err != nil {
			t.Fatal(err)
		}
		got.(*configv1.AgentSpec).Factory = nil
		if !proto.Equal(got, want) {
			t.Errorf("%v gave\n%v\nand not\n%v", input, got, want)
		}
	}
	for input, want := range map[[2]string]failure.Reason{
		{`{"plan": "free"}`, `{}`}: failure.PermissionDenied, {`{}`, `{}`}: failure.PermissionDenied,
		{`{"plan": "pro"}`, `{"plan": "x"}`}: failure.InvalidArgument, {`{"plan": "pro"}`, `{"turns": -1}`}: failure.FactoryFailed,
	} {
		if _, err := expand(input[0], input[1]); !failure.Is(err, want) {
			t.Errorf("%v gave %v, not %s", input, err, want)
		}
	}
}

// A component means the same in the config file and through apply.
func TestDocumentsReadAsTheFileDoes(t *testing.T) {
	const text = "\uFEFFWorkflows:\r\n  - ID: w\r\n    steps: [{agent: coder}, {command: ls, args: [1.10, 0755, 7, true, no, '', 1e3]}]\r\n" +
		"agents:\r\n  - {id: coder, harness: claude, claude: {max_turns: 3, output_schema: {type: object, properties: {z: {}, a: {}}}}}\r\n"
	cfg := parse(t, text+"sandboxes: {default: {}}")
	documents, err := component.ReadDocuments("t.yaml", []byte(text))
	if err != nil || len(documents) != 2 {
		t.Fatal(documents, err)
	}
	for i, d := range documents {
		got, err := component.ParseStored(cfg, d.Type, d.ID, d.Config)
		if want := component.All(cfg)[i]; err != nil || !proto.Equal(got, want) {
			t.Errorf("got %v, %v\nwant %v", got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "defines nothing", "queue: {}": "t.yaml:1: queue ... config file", "agents:\n- harness: claude": "t.yaml:2: agents[0].id ... give the agent an id",
		"agents: [&a {id: a, b: [*a, *a]}]": "aliases",
	} {
		_, err := component.ReadDocuments("t.yaml", []byte(text))
		wantComplaint(t, text, err, want)
	}
}
