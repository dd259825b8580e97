package component

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

func TestEveryFieldIsTheTenantsOrTheOperators(t *testing.T) {
	seen := map[protoreflect.Name]bool{}
	var walk func(protoreflect.MessageDescriptor)
	walk = func(message protoreflect.MessageDescriptor) {
		if seen[message.Name()] {
			return
		}
		seen[message.Name()] = true
		owners := ownersOf[message.Name()]
		for _, name := range slices.AppendSeq(slices.Clone(owners.tenant), maps.Keys(owners.operator)) {
			if message.Fields().ByName(protoreflect.Name(name)) == nil {
				t.Errorf("%s.%s has an owner, and there is no such field", message.Name(), name)
			}
		}
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			name := string(field.Name())
			if slices.Contains(owners.tenant, name) == (owners.operator[name] != "") {
				t.Errorf("%s must be either the tenant's or the operator's: list it once, in tenant.go or in its harness's descriptor. "+
					"It is the operator's if it can reach anything outside the sandbox.", field.FullName())
			}
			if field.IsMap() {
				field = field.MapValue()
			}
			if field.Message() != nil {
				walk(field.Message())
			}
		}
	}
	for _, kind := range Types {
		walk(newComponent(kind).ProtoReflect().Descriptor())
	}
	for name := range ownersOf {
		if !seen[name] {
			t.Errorf("the fields of %s have owners, and no component holds that message", name)
		}
	}
}

// This test takes a field off the tenant's list, which leaves it as a new field would be.
func TestAFieldWithNoOwnerIsRefusedAtAnyDepth(t *testing.T) {
	cfg := &configv1.Config{Sandboxes: map[string]*configv1.Sandbox{"default": {}}, Models: map[string]*configv1.Model{"anthropic": {}}}
	const member = `{"id": "a", "harness": "claude", "claude": {"model": "m", "mcp_servers": {"S": {"command": "s", "args": ["x"]}}}}`
	const team = `{"leader": "b", "members": ["a"], "agents": [` + member + `]}`
	const workflow = `{"steps": [{"command": "ls"}, {"loop": {"steps": [{"command": "cat", "stdin": "x"}]}}]}`
	for _, c := range []struct {
		message           protoreflect.Name
		field, kind, text string
		path              string
	}{
		{"AgentSpec", "trust_workspace", AgentType, `{"harness": "claude", "TrustWorkspace": true}`, "config.trust_workspace"},
		{"Factory", "refusal", AgentType, `{"harness": "claude", "factory": {"refusal": "No."}}`, "config.factory.refusal"},
		{"ClaudeSettings", "model", TeamType, team, "config.agents[0].claude.model"},
		{"McpServer", "args", TeamType, team, "config.agents[0].claude.mcp_servers.S.args"},
		{"Step", "stdin", WorkflowType, workflow, "config.steps[1].loop.steps[0].stdin"},
	} {
		t.Run(c.path, func(t *testing.T) {
			var document map[string]any
			if err := json.Unmarshal([]byte(c.text), &document); err != nil {
				t.Fatal(err)
			}
			if _, err := ParseStored(cfg, c.kind, "c", document); err != nil {
				t.Fatalf("while the field is the tenant's: %v", err)
			}
			owners := ownersOf[c.message]
			t.Cleanup(func() { ownersOf[c.message] = owners })
			others := slices.DeleteFunc(slices.Clone(owners.tenant), func(name string) bool { return name == c.field })
			ownersOf[c.message] = fieldOwners{tenant: others, operator: owners.operator}

			_, err := ParseStored(cfg, c.kind, "c", document)
			if err == nil || !strings.HasPrefix(err.Error(), c.path+": a stored component cannot set this") {
				t.Errorf("got %v", err)
			}
		})
	}
}
