package component

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const maxCallerTools = 64

var (
	// callerToolName leaves room for a harness's prefix within the 64 characters that vendors take.
	callerToolName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*$`)
	// takenToolNames are those that events have for Turnstead's own tools.
	takenToolNames = []string{"ask_user", "create_chart", "delegate_task_to_member"}
)

func applyCallerDefaults(agent *configv1.AgentSpec, h *harnesses.Harness) {
	for _, tool := range agent.CallerTools {
		tool.InputSchema = cmp.Or(tool.InputSchema, `{"type":"object"}`)
	}
	for i, mode := range agent.GetChoices().GetPermissionModes() {
		agent.Choices.PermissionModes[i] = h.SpellMode(mode)
	}
}

func (r *checker) checkCallerTools(tools []*configv1.CallerTool, path string) {
	if len(tools) > maxCallerTools {
		r.Complain(path, "too many: write at most %d", maxCallerTools)
	}
	taken := slices.Clone(takenToolNames)
	for i, tool := range tools {
		at := fmt.Sprintf("%s[%d]", path, i)
		switch {
		case !callerToolName.MatchString(tool.Name) || len(tool.Name) > 44:
			r.Complain(at+".name", "cannot use %q: write up to 44 letters and digits, with single dashes or underscores between them", tool.Name)
		case slices.Contains(taken, strings.ReplaceAll(tool.Name, "-", "_")):
			r.Complain(at+".name", "another tool is named %q: choose another name", tool.Name)
		}
		// Codex turns dashes into underscores.
		taken = append(taken, strings.ReplaceAll(tool.Name, "-", "_"))
		if err := CheckOutputSchema(tool.InputSchema); err != nil {
			r.Complain(at+".input_schema", "%v", err)
		}
	}
}

func (r *checker) checkChoices(choices *configv1.Choices, h *harnesses.Harness, path string) {
	for _, mode := range choices.GetPermissionModes() {
		r.OneOf(path+".permission_modes", mode, h.Modes)
	}
	if slices.ContainsFunc(choices.GetModels(), func(pattern string) bool { return strings.TrimSpace(pattern) == "" }) {
		r.Complain(path+".models", "an entry is empty: write a model's name, in which * stands for any text")
	}
}

// modelName has what the vendors and the clouds use, and cannot be taken for an option.
var modelName = regexp.MustCompile(`^\w[\w.:/@\[\]-]{0,255}$`)

// Choose returns a resolved component with the model and the permission mode that a run asks for. Either may be empty.
func Choose(c Component, model, mode string) (Component, error) {
	if model == "" && mode == "" {
		return c, nil
	}
	agent, ok := c.(*configv1.AgentSpec)
	if !ok {
		return nil, failure.New(failure.InvalidArgument, "a workflow's run can choose no model or permission mode: make it a factory, or leave those out")
	}
	h := harnesses.Named(agent.GetHarness())
	agent = proto.CloneOf(agent)
	choices := agent.GetChoices()
	if model != "" && model != Model(agent) {
		if len(choices.GetModels()) == 0 || !harnesses.ModelAllowed(model, choices.GetModels()) || !modelName.MatchString(model) {
			return nil, notOffered("the model", model, "models", choices.GetModels())
		}
		h.SetModel(agent, model)
	}
	mode = h.SpellMode(mode)
	if mode != "" && mode != h.Mode(agent) {
		if !slices.Contains(choices.GetPermissionModes(), mode) {
			return nil, notOffered("the permission mode", mode, "permission_modes", choices.GetPermissionModes())
		}
		h.SetMode(agent, mode)
	}
	return agent, nil
}

func notOffered(what, asked, key string, offered []string) error {
	return failure.New(failure.PermissionDenied, "the agent does not let a run choose %s %.80q: its choices.%s has %s", what, asked, key, cmp.Or(strings.Join(offered, ", "), "none"))
}
