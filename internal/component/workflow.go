package component

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/component/expression"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	defaultIterations = 3
	maxIterations     = 100
	maxSteps          = 100
	maxLoopDepth      = 3
	// maxTurns bounds the steps that a workflow can come to, with every loop at its bound.
	maxTurns = 1000

	exactlyOneKind = "set exactly one of agent, command, push and loop"

	// MaxArgumentBytes is within the kernel's limit on one argument. It bounds a script and each of its arguments.
	MaxArgumentBytes = 100 * yamlproto.KiB
	// MaxArguments keeps all of them within the kernel's limit on their sum.
	MaxArguments = 16
)

var (
	stepID = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
	// commandKeys are those that only a command has.
	commandKeys = []string{"args", "stdin", "timeout_seconds", "secrets", "fail_on_error"}
)

// CheckArguments says what is wrong with a command's arguments. Its errors go on from the name of the field.
func CheckArguments(args []string) error {
	if len(args) > MaxArguments {
		return fmt.Errorf("has too many entries: use at most %d", MaxArguments)
	}
	for _, arg := range args {
		if len(arg) > MaxArgumentBytes || strings.ContainsRune(arg, 0) {
			return fmt.Errorf("has an entry that is over %s or holds a NUL character: pass that as stdin", yamlproto.FormatBytes(MaxArgumentBytes))
		}
	}
	return nil
}

// StepValues is what expressions see of a step.
type StepValues struct {
	Ran                bool
	Output, StopReason string
	// ExitCode is nil unless a command ran.
	ExitCode   *int32
	Iterations int32
	// Data is the structured output.
	Data any
}

// Set puts a step under a prefix: `previous`, or `steps.` and its id.
func (s StepValues) Set(values expression.Values, prefix string) {
	code := int64(-1)
	if s.ExitCode != nil {
		code = int64(*s.ExitCode)
	}
	if s.Data == nil {
		s.Data = map[string]any{}
	}
	for name, value := range map[string]any{
		"ran": s.Ran, "output": s.Output, "exit_code": code, "data": s.Data, "stop_reason": s.StopReason, "iterations": int64(s.Iterations),
	} {
		values[prefix+"."+name] = value
	}
}

// WorkflowScope returns the variables of a workflow's expressions, with the values that they start from.
func WorkflowScope(w *configv1.Workflow, message string, caller Caller) (*expression.Scope, expression.Values, error) {
	values := expression.Values{"user_id": caller.UserID}
	names := "message, user_id, iteration"
	if w.GetFactory() != nil {
		values = caller.values()
		names += ", claims, input"
	}
	values["message"] = message
	values["iteration"] = int64(0)
	StepValues{}.Set(values, "previous")
	for _, step := range AllSteps(w.GetSteps()) {
		StepValues{}.Set(values, "steps."+step.GetId())
	}
	scope, err := expression.NewScope(values, "use "+names+
		", or `previous` or `steps.<id>` with one of .output, .exit_code, .data, .ran, .stop_reason and .iterations")
	return scope, values, err
}

func applyStepDefaults(w *configv1.Workflow) {
	for i, step := range AllSteps(w.Steps) {
		yamlproto.SetDefault(&step.Id, fmt.Sprintf("step_%d", i+1))
		if step.Loop != nil {
			yamlproto.SetDefault(&step.Loop.MaxIterations, defaultIterations)
		}
	}
}

// stepChecker walks one workflow.
type stepChecker struct {
	*checker
	workflow *configv1.Workflow
	scope    *expression.Scope
	seen     map[string]bool
}

func (r *checker) checkWorkflow(w *configv1.Workflow, path string) {
	if len(AllSteps(w.Steps)) > maxSteps {
		r.refuse(path+".steps", "too many: write at most %d", maxSteps)
		return
	}
	r.checkStoredSecrets(w.Secrets, nil, path+".secrets")
	scope, _, err := WorkflowScope(w, "", Caller{})
	if err != nil {
		r.refuse(path+".steps", "%v", err)
		return
	}
	walk := stepChecker{checker: r, workflow: w, scope: scope, seen: map[string]bool{}}
	if turns := walk.steps(w.Steps, path+".steps", 0); turns > maxTurns {
		r.Complain(path+".steps", "could come to %d steps in one run: lower max_iterations, so that there are at most %d", turns, maxTurns)
	}
}

// steps checks a list of steps, and returns how many one run can reach, with every loop at its bound.
func (c stepChecker) steps(steps []*configv1.Step, path string, depth int) (turns int) {
	if len(steps) == 0 {
		c.Complain(path, "missing: add a step, such as `- agent: coder`")
	}
	for i, step := range steps {
		at := fmt.Sprintf("%s[%d]", path, i)
		if !stepID.MatchString(step.Id) || c.seen[step.Id] {
			c.Complain(at+".id", "cannot use %q: expressions name it, so write letters, digits and underscores, and an id that no other step has", step.Id)
		}
		c.seen[step.Id] = true
		c.condition(step.If, at+".if")
		turns++
		switch {
		case step.Push != nil && step.Agent == "" && step.Command == "" && step.Loop == nil:
			c.push(step.Push, at+".push")
			c.refuseKeys(at, "a push", append([]string{"prompt"}, commandKeys...)...)
		case step.Push != nil:
			c.refuse(at, exactlyOneKind)
		case step.Agent != "" && step.Command == "" && step.Loop == nil:
			c.checkReference(c.workflow, step.Agent, at+".agent")
			c.template(step.Prompt, at+".prompt")
			c.refuseKeys(at, "an agent", commandKeys...)
		case step.Agent == "" && step.Command != "" && step.Loop == nil:
			c.command(step, at)
			c.refuseKeys(at, "a command", "prompt")
		case step.Agent == "" && step.Command == "" && step.Loop != nil:
			turns += c.loop(step.Loop, at+".loop", depth+1)
			c.refuseKeys(at, "a loop", append([]string{"prompt"}, commandKeys...)...)
		default:
			c.refuse(at, exactlyOneKind)
		}
	}
	return turns
}

func (c stepChecker) loop(loop *configv1.Loop, path string, depth int) int {
	if depth > maxLoopDepth {
		c.refuse(path, "nested too deeply: use at most %d levels of loops", maxLoopDepth)
		return 0
	}
	if loop.MaxIterations > maxIterations {
		c.Complain(path+".max_iterations", "too many: write at most %d", maxIterations)
	}
	c.condition(loop.Until, path+".until")
	return int(min(loop.MaxIterations, maxIterations)) * c.steps(loop.Steps, path+".steps", depth)
}

func (c stepChecker) command(step *configv1.Step, path string) {
	if strings.Contains(step.Command, "${{") {
		c.Complain(path+".command", "nothing is substituted into a script, where it could become shell text: "+
			`put the expression under args and read "$1", or under stdin`)
	} else if len(step.Command) > MaxArgumentBytes {
		c.Complain(path+".command", "is over %s: keep it in the workspace, and run that file", yamlproto.FormatBytes(MaxArgumentBytes))
	}
	if err := CheckArguments(step.Args); err != nil {
		c.Complain(path+".args", "%v", err)
	}
	for i, arg := range step.Args {
		c.template(arg, fmt.Sprintf("%s.args[%d]", path, i))
	}
	c.template(step.Stdin, path+".stdin")
	// A stored workflow can name no secrets at all, which checkTenantFields tells its author.
	if !c.stored {
		c.checkSecrets(step.Secrets, path+".secrets")
	}
}

func (c stepChecker) refuseKeys(path, what string, keys ...string) {
	for _, key := range keys {
		if c.Written(path + "." + key) {
			c.refuse(path+"."+key, "does not apply to %s: remove it", what)
		}
	}
}

func (c stepChecker) condition(source, path string) {
	if source == "" {
		return
	}
	if _, err := c.scope.Condition(source); err != nil {
		c.Complain(path, "%v", err)
	}
}

func (c stepChecker) template(text, path string) {
	if _, err := c.scope.Template(text); err != nil {
		c.Complain(path, "%v", err)
	}
}
