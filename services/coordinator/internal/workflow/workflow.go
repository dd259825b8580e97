// Package workflow decides a workflow's course. That depends only on the
// definition, the run's input and the results of its turns, so a coordinator
// that adopts a run comes to the same step by walking it again.
package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/expression"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/repositories"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// MaxIterations is the stop reason of a loop that reached its bound.
	MaxIterations = "max_iterations"
	// shownCharacters is how much of an output its events repeat.
	shownCharacters = 16 << 10
)

// Turn is one iteration of a step. It has a prompt, a command or a push.
type Turn struct {
	Step      *configv1.Step
	Iteration int32
	Prompt    string
	Command   *apiv1.Command
	Push      *apiv1.Push
}

// Result is that of the last step that ran.
type Result struct{ Output, StructuredOutput, StopReason string }

type walk struct {
	scope   *expression.Scope
	values  expression.Values
	message string
	emit    func(*apiv1.RunEvent)
	take    func(Turn) (*storedv1.Turn, error)

	turns int32
	last  *storedv1.Turn
	// bounded holds the loops that last ended at their bound.
	bounded map[string]bool
}

// Walk has take do each turn, and gives emit the events between them. It
// returns take's error, or step_failed if an expression has no value or a command has failed that must not.
func Walk(w *configv1.Workflow, message string, caller component.Caller, emit func(*apiv1.RunEvent), take func(Turn) (*storedv1.Turn, error)) (Result, error) {
	scope, values, err := component.WorkflowScope(w, message, caller)
	if err != nil {
		return Result{}, failure.New(failure.StepFailed, "the workflow's expressions cannot be read (%v): run one release of every service", err)
	}
	k := &walk{scope: scope, values: values, message: message, emit: emit, take: take, bounded: map[string]bool{}}
	err = k.steps(w.GetSteps(), 0)
	result := Result{k.last.GetStep().GetOutput(), k.last.GetStructuredOutput(), k.last.GetStep().GetStopReason()}
	if len(k.bounded) > 0 {
		result.StopReason = MaxIterations
	}
	return result, err
}

func (k *walk) steps(steps []*configv1.Step, iteration int32) error {
	for _, step := range steps {
		k.values["iteration"] = int64(iteration)
		runs, err := k.evaluate(step, "if", cmp.Or(step.GetIf(), "true"))
		switch {
		case err != nil:
		case !runs:
			k.skip(step, iteration)
		case step.GetLoop() != nil:
			err = k.loop(step, iteration)
		default:
			err = k.turn(step, iteration)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skip also forgets what the step gave in an earlier iteration.
func (k *walk) skip(step *configv1.Step, iteration int32) {
	for _, inner := range component.AllSteps([]*configv1.Step{step}) {
		component.StepValues{}.Set(k.values, "steps."+inner.GetId())
		delete(k.bounded, inner.GetId())
	}
	k.completed(step, 0, &apiv1.StepResult{StepId: step.GetId(), Iteration: iteration, Skipped: true})
}

func (k *walk) loop(step *configv1.Step, iteration int32) (err error) {
	k.started(step, iteration)
	loop := step.GetLoop()
	turnsBefore := k.turns
	done := false
	result := &apiv1.StepResult{StepId: step.GetId(), Iteration: iteration}
	for !done && result.Iterations < loop.GetMaxIterations() {
		result.Iterations++
		if err := k.steps(loop.GetSteps(), result.GetIterations()); err != nil {
			return err
		}
		k.values["iteration"] = int64(result.GetIterations())
		done, err = k.evaluate(step, "until", cmp.Or(loop.GetUntil(), "false"))
		if err != nil {
			return err
		}
	}
	delete(k.bounded, step.GetId())
	if !done && loop.GetUntil() != "" {
		result.StopReason = MaxIterations
		k.bounded[step.GetId()] = true
		k.emit(&apiv1.RunEvent{StepId: step.GetId(), Kind: &apiv1.RunEvent_Warning{Warning: &apiv1.Text{Text: fmt.Sprintf(
			"%s: the loop %s stopped at its bound of %d before `%s` was true; its work is kept", MaxIterations, step.GetId(), loop.GetMaxIterations(), loop.GetUntil())}}})
	}
	values := component.StepValues{Ran: true, StopReason: result.GetStopReason(), Iterations: result.GetIterations()}
	if k.turns > turnsBefore {
		values.Output = k.last.GetStep().GetOutput()
		values.ExitCode = k.last.GetStep().ExitCode
	}
	values.Set(k.values, "steps."+step.GetId())
	k.completed(step, 0, result)
	return nil
}

func (k *walk) turn(step *configv1.Step, iteration int32) error {
	turn, err := k.prepare(step)
	if err != nil {
		return err
	}
	turn.Iteration = iteration
	k.started(step, iteration)
	record, err := k.take(turn)
	if err != nil {
		return err
	}
	k.last = record
	k.turns++
	shown := proto.CloneOf(record.GetStep())
	values := component.StepValues{Ran: true, Output: shown.GetOutput(), ExitCode: shown.ExitCode, StopReason: shown.GetStopReason()}
	if json.Unmarshal([]byte(record.GetStructuredOutput()), &values.Data) == nil {
		values.Data = expression.FromJSON(values.Data)
	}
	if pushed := shown.GetPushed(); pushed != nil {
		values.Data = map[string]any{
			"branch": pushed.GetBranch(), "commit": pushed.GetCommit(),
			"pull_request_url": pushed.GetPullRequestUrl(), "pull_request_number": pushed.GetPullRequestNumber(),
		}
	}
	values.Set(k.values, "steps."+step.GetId())
	values.Set(k.values, "previous")

	shown.Output = truncate.Characters(values.Output, shownCharacters)
	shown.Truncated = shown.GetOutput() != values.Output
	k.emit(&apiv1.RunEvent{AgentId: step.GetAgent(), StepId: step.GetId(), Turn: k.turns, Kind: &apiv1.RunEvent_StepOutput{StepOutput: &apiv1.Text{Text: shown.GetOutput()}}})
	k.completed(step, k.turns, shown)
	// A command that was interrupted has not failed, and no step follows it anyway.
	if step.GetFailOnError() && shown.GetExitCode() != 0 && shown.GetStopReason() == "" {
		return failure.New(failure.StepFailed, "step %s: its command ended with exit code %d, and it has fail_on_error: the run's steps have its output", step.GetId(), shown.GetExitCode())
	}
	return nil
}

func (k *walk) prepare(step *configv1.Step) (turn Turn, err error) {
	turn.Step = step
	if step.GetAgent() != "" {
		turn.Prompt = k.defaultPrompt()
		if step.GetPrompt() != "" {
			turn.Prompt, err = k.render(step, "prompt", step.GetPrompt())
		}
		if err == nil && strings.TrimSpace(turn.Prompt) == "" {
			err = failure.New(failure.StepFailed, "step %s: its prompt came out empty: add some text to it, or give the step an `if`", step.GetId())
		}
		return turn, err
	}
	if step.GetPush() != nil {
		turn.Push, err = k.push(step)
		return turn, err
	}
	turn.Command = &apiv1.Command{Script: step.GetCommand(), TimeoutSeconds: step.GetTimeoutSeconds(), Secrets: step.GetSecrets()}
	for _, template := range step.GetArgs() {
		arg, err := k.render(step, "args", template)
		if err != nil {
			return turn, err
		}
		turn.Command.Args = append(turn.Command.Args, arg)
	}
	if err := component.CheckArguments(turn.Command.GetArgs()); err != nil {
		return turn, failure.New(failure.StepFailed, "step %s: args %v", step.GetId(), err)
	}
	turn.Command.Stdin, err = k.render(step, "stdin", step.GetStdin())
	return turn, err
}

// push returns a step's push, with its expressions filled in and checked.
func (k *walk) push(step *configv1.Step) (_ *apiv1.Push, err error) {
	push := proto.CloneOf(step.GetPush())
	for key, text := range component.PushTemplates(push) {
		*text, err = k.render(step, "push."+key, *text)
		if err != nil {
			return nil, err
		}
	}
	if err := repositories.CheckPush(push); err != nil {
		return nil, failure.New(failure.StepFailed, "step %s: the push's %v", step.GetId(), err)
	}
	return push, nil
}

// defaultPrompt is the run's message, and then what the previous step gave.
func (k *walk) defaultPrompt() string {
	previous := k.last.GetStep()
	if previous == nil {
		return k.message
	}
	how := ""
	if previous.ExitCode != nil {
		how = fmt.Sprintf(", which ended with exit code %d", previous.GetExitCode())
	}
	return fmt.Sprintf("%s\n\nThe output of the previous step, %s%s:\n\n%s", k.message, previous.GetStepId(), how, previous.GetOutput())
}

func (k *walk) evaluate(step *configv1.Step, key, source string) (holds bool, err error) {
	condition, err := k.scope.Condition(source)
	if err == nil {
		holds, err = condition.Holds(k.values)
	}
	return holds, explain(step, key, err)
}

func (k *walk) render(step *configv1.Step, key, source string) (text string, err error) {
	template, err := k.scope.Template(source)
	if err == nil {
		text, err = template.Render(k.values)
	}
	// An expression can cut a text in the middle of a character.
	return strings.ToValidUTF8(text, "\uFFFD"), explain(step, key, err)
}

func explain(step *configv1.Step, key string, err error) error {
	if err == nil {
		return nil
	}
	return failure.New(failure.StepFailed, "step %s: an expression in its `%s` has no value (%v): correct it, or test with has() for what may be missing", step.GetId(), key, err)
}

func (k *walk) started(step *configv1.Step, iteration int32) {
	k.emit(&apiv1.RunEvent{AgentId: step.GetAgent(), StepId: step.GetId(), Kind: &apiv1.RunEvent_StepStarted{StepStarted: &apiv1.StepStarted{Iteration: iteration}}})
}

// completed leaves the turn 0 for a step that had none.
func (k *walk) completed(step *configv1.Step, turn int32, result *apiv1.StepResult) {
	k.emit(&apiv1.RunEvent{AgentId: step.GetAgent(), StepId: step.GetId(), Turn: turn, Kind: &apiv1.RunEvent_StepCompleted{StepCompleted: result}})
}
