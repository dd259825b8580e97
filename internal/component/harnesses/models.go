package harnesses

import (
	"path"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// versionCharacters are those that follow the family's name in a name such as claude-haiku-4-5@20251001.
const versionCharacters = "0123456789-@."

// codexDefaultModel and claudeAliases hold for the pinned releases, on their vendors' own APIs.
const codexDefaultModel = "gpt-6.3-astra"

var claudeAliases = map[string]string{
	"default": "claude-opus-5-6",
	"opus":    "claude-opus-5-6",
	"sonnet":  "claude-sonnet-5-6",
	"haiku":   "claude-haiku-5-5",
}

// ExpectedModel is what an agent's settings tell of the model that its harness will ask for.
type ExpectedModel struct {
	// Name is empty if they tell nothing.
	Name string
	// Chosen is set if the harness picks the name, so that another release may pick another.
	Chosen bool
	// Family, if set, begins the names of the other versions to which the harness may fall back.
	Family string
	// Mapped is set if a cloud or a trusted workspace may replace even a name that the agent gives.
	Mapped bool
}

// ExpectModel says which model an agent asks for when its sandbox has these variables.
func ExpectModel(agent *configv1.AgentSpec, environment map[string]string) ExpectedModel {
	named := SettingsOf(agent).GetModel()
	switch {
	// A trusted workspace may name the model itself.
	case named == "" && agent.GetTrustWorkspace():
		return ExpectedModel{}
	case agent.GetHarness() == Claude.Name:
		return expectClaudeModel(named, environment)
	case named == "":
		return ExpectedModel{Name: codexDefaultModel, Chosen: true}
	}
	return ExpectedModel{Name: named}
}

func expectClaudeModel(named string, environment map[string]string) ExpectedModel {
	// The suffix asks for a larger window, and is not sent as part of the name.
	named = strings.TrimSuffix(strings.ToLower(named), "[1m]")
	// Aliases are single words, and releases add new ones.
	if strings.ContainsAny(named, versionCharacters+"/") {
		return ExpectedModel{Name: named, Mapped: true}
	}
	for variable := range environment {
		if strings.HasPrefix(variable, "ANTHROPIC_") && strings.HasSuffix(variable, "_MODEL") {
			return ExpectedModel{}
		}
	}
	if named == "" {
		named = "default"
	}
	name := claudeAliases[named]
	return ExpectedModel{Name: name, Chosen: true, Family: strings.TrimRight(name, versionCharacters) + "-", Mapped: true}
}

// ModelAllowed matches a model against allowed_models, in whose patterns only * is special. An empty list allows any.
func ModelAllowed(model string, patterns []string) bool {
	// path.Match stops a star at a slash, so slashes are replaced on both sides.
	literal := strings.NewReplacer("/", "\x00", `\`, `\\`, "[", `\[`, "?", `\?`)
	model = strings.ReplaceAll(strings.ToLower(model), "/", "\x00")
	return len(patterns) == 0 || model != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(literal.Replace(strings.ToLower(strings.TrimSpace(pattern))), model)
		return matched
	})
}

// FamilyAllowed reports whether a pattern matches some version of a family, such as "claude-opus-".
func FamilyAllowed(family string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// The version is cut from the pattern's end. A star within it could also match the rest of the family's name.
		pattern = strings.TrimSpace(pattern)
		stem := strings.TrimRight(pattern, versionCharacters+"*")
		if strings.Contains(pattern[len(stem):], "*") {
			return ModelAllowed(family, []string{stem + "*"})
		}
		return ModelAllowed(family, []string{stem + "-"})
	})
}
