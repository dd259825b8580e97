package harnesses_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

func TestDescriptorsAreComplete(t *testing.T) {
	for _, h := range harnesses.All {
		if h.Title == "" || h.Framework == "" || h.Version == "" || h.API == nil || h.ApplyDefaults == nil || h.Check == nil {
			t.Fatalf("the descriptor of %s lacks a field: %+v", h.Name, h)
		}
		if !slices.Contains(h.Programs, h.Name) {
			t.Errorf("%s has no program of its own name, which the image and the doctor look for", h.Name)
		}
		if !harnesses.IsReserved(h.API.KeyVariable) {
			t.Errorf("a sandbox's environment could set %s, the key of %s", h.API.KeyVariable, h.Name)
		}
		for _, arch := range harnesses.Architectures {
			pinned := h.Packages[arch]
			if !strings.HasPrefix(pinned.Version, h.Version) || !strings.HasPrefix(pinned.Integrity, "sha512-") {
				t.Errorf("%s has no pinned package of %s for %s: %+v", h.Name, h.Version, arch, pinned)
			}
		}
	}
}

func TestEachHarnessHasOneSectionOfAnAgent(t *testing.T) {
	agent := new(configv1.AgentSpec).ProtoReflect()
	var sections []string
	for i := range agent.Descriptor().Fields().Len() {
		field := agent.Descriptor().Fields().Get(i)
		if field.Message() == nil || field.IsList() || field.IsMap() {
			continue
		}
		if _, ok := agent.Get(field).Message().Interface().(harnesses.Settings); ok {
			sections = append(sections, string(field.Name()))
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(sections)), slices.Sorted(slices.Values(harnesses.Names()))) {
		t.Fatalf("AgentSpec has settings for %v, and there are descriptors for %v", sections, harnesses.Names())
	}
}

func TestSettingsOfAnyHarness(t *testing.T) {
	if model := harnesses.SettingsOf(nil).GetModel(); model != "" {
		t.Errorf("no agent has the model %q", model)
	}
	for _, h := range harnesses.All {
		agent := &configv1.AgentSpec{Harness: h.Name}
		h.ApplyDefaults(agent)
		if !h.HasSettings(agent) {
			t.Errorf("the defaults of %s add no settings", h.Name)
		}
		h.SetModel(agent, "chosen")
		if model := harnesses.SettingsOf(agent).GetModel(); model != "chosen" {
			t.Errorf("the model of %s is %q", h.Name, model)
		}
	}
}
