package config

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/component/expression"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	defaultIterations = 3
	maxIterations     = 100
	maxSteps          = 100
	maxLoopDepth      = 3
	// maxTurns bounds the steps that a workflow can come to, with every loop at its bound.
	maxTurns = 1000

	// MaxArgumentBytes is within the kernel's limit on one argument. It bounds a script and each of its arguments.
	MaxArgumentBytes = 100 * KiB
	// MaxArguments keeps all of them within the kernel's limit on their sum.
	MaxArguments = 16
)

var (
	stepID = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
	// commandKeys are those that only a command has.
	commandKeys = []string{"args", "stdin", "timeout_seconds", "secrets"}
)

// CheckArguments says what is wrong with a command's arguments. Its errors go on from the name of the field.
func CheckArguments(args []string) error {
	if len(args) > MaxArguments {
		return fmt.Errorf("has too many entries: use at most %d", MaxArguments)
	}
	for _, arg := range args {
		if len(arg) > MaxArgumentBytes || strings.ContainsRune(arg, 0) {
			return fmt.Errorf("has an entry that is over %s or holds a NUL character: pass that as stdin", FormatBytes(MaxArgumentBytes))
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
	values, names := expression.Values{"user_id": caller.UserID}, "message, user_id, iteration"
	if w.GetFactory() != nil {
		values, names = caller.values(), names+", claims, input"
	}
	values["message"], values["iteration"] = message, int64(0)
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
		setDefault(&step.Id, fmt.Sprintf("step_%d", i+1))
		if step.Loop != nil {
			setDefault(&step.Loop.MaxIterations, defaultIterations)
		}
	}
}

// stepChecker walks one workflow.
type stepChecker struct {
	*reader
	cfg      *configv1.Config
	workflow *configv1.Workflow
	scope    *expression.Scope
	seen     map[string]bool
}

func (r *reader) validateWorkflow(cfg *configv1.Config, w *configv1.Workflow, path string) {
	if len(AllSteps(w.Steps)) > maxSteps {
		r.complain(path+".steps", "too many: write at most %d", maxSteps)
		return
	}
	scope, _, err := WorkflowScope(w, "", Caller{})
	if err != nil {
		r.complain(path+".steps", "%v", err)
		return
	}
	if turns := (stepChecker{r, cfg, w, scope, map[string]bool{}}).steps(w.Steps, path+".steps", 0); turns > maxTurns {
		r.complain(path+".steps", "could come to %d steps in one run: lower max_iterations, so that there are at most %d", turns, maxTurns)
	}
}

// steps returns how many times a step can be reached.
func (c stepChecker) steps(steps []*configv1.Step, path string, depth int) (turns int) {
	if len(steps) == 0 {
		c.complain(path, "missing: add a step, such as `- agent: coder`")
	}
	for i, step := range steps {
		at := fmt.Sprintf("%s[%d]", path, i)
		if !stepID.MatchString(step.Id) || c.seen[step.Id] {
			c.complain(at+".id", "cannot use %q: expressions name it, so write letters, digits and underscores, and an id that no other step has", step.Id)
		}
		c.seen[step.Id] = true
		c.condition(step.If, at+".if")
		switch turns++; {
		case step.Agent != "" && step.Command == "" && step.Loop == nil:
			c.validateReference(c.cfg, c.workflow, step.Agent, at+".agent")
			c.template(step.Prompt, at+".prompt")
			c.refuse(at, "an agent", commandKeys...)
		case step.Agent == "" && step.Command != "" && step.Loop == nil:
			c.command(step, at)
			c.refuse(at, "a command", "prompt")
		case step.Agent == "" && step.Command == "" && step.Loop != nil:
			turns += c.loop(step.Loop, at+".loop", depth+1)
			c.refuse(at, "a loop", append([]string{"prompt"}, commandKeys...)...)
		default:
			c.complain(at, "set exactly one of agent, command and loop")
		}
	}
	return turns
}

func (c stepChecker) loop(loop *configv1.Loop, path string, depth int) int {
	if depth > maxLoopDepth {
		c.complain(path, "nested too deeply: use at most %d levels of loops", maxLoopDepth)
		return 0
	}
	if loop.MaxIterations > maxIterations {
		c.complain(path+".max_iterations", "too many: write at most %d", maxIterations)
	}
	c.condition(loop.Until, path+".until")
	return int(min(loop.MaxIterations, maxIterations)) * c.steps(loop.Steps, path+".steps", depth)
}

func (c stepChecker) command(step *configv1.Step, path string) {
	if strings.Contains(step.Command, "${{") {
		c.complain(path+".command", "nothing is substituted into a script, where it could become shell text: "+
			`put the expression under args and read "$1", or under stdin`)
	} else if len(step.Command) > MaxArgumentBytes {
		c.complain(path+".command", "is over %s: keep it in the workspace, and run that file", FormatBytes(MaxArgumentBytes))
	}
	if err := CheckArguments(step.Args); err != nil {
		c.complain(path+".args", "%v", err)
	}
	for i, arg := range step.Args {
		c.template(arg, fmt.Sprintf("%s.args[%d]", path, i))
	}
	c.template(step.Stdin, path+".stdin")
	if c.stored {
		c.forbid(path+".secrets", "name the server's variables")
	} else {
		c.validateSecrets(c.cfg, step.Secrets, path+".secrets")
	}
}

func (c stepChecker) refuse(path, what string, keys ...string) {
	for _, key := range keys {
		if c.written(path + "." + key) {
			c.complain(path+"."+key, "does not apply to %s: remove it", what)
		}
	}
}

func (c stepChecker) condition(source, path string) {
	if source == "" {
		return
	}
	if _, err := c.scope.Condition(source); err != nil {
		c.complain(path, "%v", err)
	}
}

func (c stepChecker) template(text, path string) {
	if _, err := c.scope.Template(text); err != nil {
		c.complain(path, "%v", err)
	}
}
