package docs

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/test/markdown"
)

type mapping = map[string]any

// otherFiles maps the label of a YAML block that is not a config to the file whose keys it overrides.
var otherFiles = map[string]string{"compose": "docker-compose.yml", "helm": "deploy/helm/turnstead/values.yaml"}

// TestConfigExamplesLoad loads every YAML block of every page. A block is a config, a part of one, or
// the keys of an agent. Any other must say what it is, as in "```yaml compose".
func TestConfigExamplesLoad(t *testing.T) {
	loaded := 0
	for _, file := range sourceFiles(t) {
		if !isMarkdown(file) {
			continue
		}
		for _, block := range readPage(t, file).Blocks {
			var example mapping
			err := yaml.Unmarshal([]byte(block.Text), &example)
			switch {
			case block.Language != "yaml":
				err = checkNotAConfig(block, example)
			case err != nil:
			case len(block.Labels) > 0:
				err = checkOverride(block.Labels[0], example)
			default:
				loaded++
				err = load(t, complete(example))
			}
			if err != nil {
				t.Errorf("%s: %v\n%s", file, err, block.Text)
			}
		}
	}
	if loaded == 0 {
		t.Error("no page has an example, so they must have been missed")
	}
}

// checkNotAConfig finds an example that would be passed over because of its fence.
func checkNotAConfig(block markdown.Block, example mapping) error {
	misspelled := slices.Contains([]string{"yaml", "yml"}, strings.ToLower(block.Language))
	if misspelled || block.Language != "json" && len(example) > 0 && hasOnlyConfigKeys(example) {
		return fmt.Errorf("this block is marked %q: mark it yaml, so that it is loaded", block.Language)
	}
	return nil
}

func hasOnlyConfigKeys(example mapping) bool {
	fields := new(configv1.Config).ProtoReflect().Descriptor().Fields()
	for key := range example {
		if fields.ByTextName(key) == nil {
			return false
		}
	}
	return true
}

// checkOverride requires that the first two levels of an example's keys are in the file that it overrides.
func checkOverride(label string, example mapping) error {
	file, ok := otherFiles[label]
	if !ok {
		return fmt.Errorf("the label %q is not one of %v", label, slices.Sorted(maps.Keys(otherFiles)))
	}
	var original mapping
	content, err := os.ReadFile(filepath.Join(root, file))
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(content, &original); err != nil {
		return err
	}
	for section, value := range example {
		known, _ := original[section].(mapping)
		keys, _ := value.(mapping)
		for key := range keys {
			if _, ok := known[key]; !ok {
				return fmt.Errorf("%s has no %s.%s", file, section, key)
			}
		}
	}
	return nil
}

// complete makes a whole config of an example, by adding only the agents that it takes for granted.
func complete(example mapping) mapping {
	if !hasOnlyConfigKeys(example) {
		agent := mapping{"id": "example", "harness": "claude"}
		if example["codex"] != nil {
			agent["harness"] = "codex"
		}
		maps.Copy(agent, example)
		return mapping{"agents": []any{agent}}
	}
	if example["agents"] == nil {
		agents := []any{mapping{"id": "example", "harness": "claude"}}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(agentsOfSteps(example)))) {
			agents = append(agents, mapping{"id": id, "harness": "claude"})
		}
		example["agents"] = agents
	}
	return example
}

// agentsOfSteps returns the value of each key `agent`, at any depth.
func agentsOfSteps(value any) (ids []string) {
	children, _ := value.([]any)
	if keys, ok := value.(mapping); ok {
		children = slices.Collect(maps.Values(keys))
		if id, ok := keys["agent"].(string); ok {
			ids = append(ids, id)
		}
	}
	for _, child := range children {
		ids = append(ids, agentsOfSteps(child)...)
	}
	return ids
}

// load fails on a warning too, since an example is copied as it is.
func load(t *testing.T, example mapping) error {
	text, err := yaml.Marshal(example)
	if err != nil {
		return err
	}
	path := filepath.Join(t.TempDir(), "example.yaml")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return err
	}
	_, warnings, err := config.Read(path)
	if err == nil && len(warnings) > 0 {
		return fmt.Errorf("it loads with warnings: %v", warnings)
	}
	return err
}
