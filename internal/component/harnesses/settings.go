package harnesses

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Settings are those that every harness has.
type Settings interface {
	proto.Message
	// GetModel returns "" for the harness's default.
	GetModel() string
	GetEffort() string
	GetOutputSchema() string
	GetMcpServers() map[string]*configv1.McpServer
}

// Field returns the field of AgentSpec that holds the harness's settings.
func (h *Harness) Field() protoreflect.FieldDescriptor {
	return new(configv1.AgentSpec).ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(h.Name))
}

// HasSettings reports whether an agent has settings for this harness.
func (h *Harness) HasSettings(agent *configv1.AgentSpec) bool {
	return agent.ProtoReflect().Has(h.Field())
}

// SettingsOf returns an agent's settings, whichever harness they are for. It
// never returns nil: an agent that has none gets empty ones.
func SettingsOf(agent *configv1.AgentSpec) Settings {
	owner := All[0]
	for _, h := range All {
		if h.HasSettings(agent) {
			owner = h
		}
	}
	return agent.ProtoReflect().Get(owner.Field()).Message().Interface().(Settings)
}

// SetModel chooses the model in an agent's settings for this harness.
func (h *Harness) SetModel(agent *configv1.AgentSpec, model string) {
	settings := agent.ProtoReflect().Mutable(h.Field()).Message()
	settings.Set(settings.Descriptor().Fields().ByName("model"), protoreflect.ValueOfString(model))
}

// IsReadOnly reports whether an agent must leave the workspace as it is. The guest enforces that.
func IsReadOnly(agent *configv1.AgentSpec) bool {
	return slices.ContainsFunc(All, func(h *Harness) bool { return h.ReadOnly != nil && h.ReadOnly(agent) })
}

// minContextWindow is the least in which a harness does more than compact. Claude Code keeps
// 33,000 tokens free. Codex has a prompt of 12,000, and keeps 20,000 of the user's messages.
const minContextWindow = 50_000

func checkContextWindow(r *yamlproto.Reader, tokens int32, path string) {
	if tokens != 0 && tokens < minContextWindow {
		r.Complain(path+".context_window_tokens", "too small for the harness to work in: write at least %d, or remove the key", minContextWindow)
	}
}

// SpellMode returns a mode as the harness spells it, or else as it is.
func (h *Harness) SpellMode(mode string) string {
	return yamlproto.Spelled(mode, h.Modes, h.ModeSynonyms)
}

// Mode returns an agent's setting for what needs approval.
func (h *Harness) Mode(agent *configv1.AgentSpec) string {
	return agent.ProtoReflect().Get(h.Field()).Message().Get(h.Field().Message().Fields().ByName(h.ModeKey)).String()
}

// SetMode changes it.
func (h *Harness) SetMode(agent *configv1.AgentSpec, mode string) {
	agent.ProtoReflect().Mutable(h.Field()).Message().Set(h.Field().Message().Fields().ByName(h.ModeKey), protoreflect.ValueOfString(mode))
}
