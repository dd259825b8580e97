package execution

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/coordinator/internal/workflow"
)

const (
	interrupted = "interrupted"
	// killedExitCode is what a shell reports for a command that SIGKILL has ended.
	killedExitCode = 137
)

// steps takes a workflow's turns.
//
// The commit that announces a turn also records the result of the one before, its
// savepoint, and the events between them. Every holder walks the workflow from its
// start. For the turns that an earlier holder finished it reads the recorded result,
// so it comes to the live turn with the same values. The turns that a savepoint holds
// as finished are announced in the same way, but not started. After the last step one
// more turn is announced, which never starts either: it records the last result.
type steps struct {
	x      *execution
	plan   plan
	site   *site
	origin *origin
	// turnNumber is the number of the last turn that the walk has come to.
	turnNumber int32
	// pending is what the next announcement will record.
	pending runs.Progress
	// unsaved is the turn that has just ended, if this holder followed it.
	unsaved *follower
	// reachedAgent is set once an agent's turn has been announced, which then takes all messages.
	reachedAgent bool
	done         work
}

func (x *execution) runWorkflow(ctx context.Context, p plan, at *site) (work, error) {
	s := &steps{x: x, plan: p, site: at, origin: x.newOrigin()}
	// The record before the first turn is the workflow itself.
	s.pending.Ended = &storedv1.Turn{Workflow: p.workflow}
	if x.begun() {
		start, err := x.recordedTurn(ctx, 0)
		if err != nil {
			return s.done, err
		}
		s.pending.Ended = start
	}
	message := cmp.Or(x.claimed.Submission.GetResume().GetInput(), x.claimed.Submission.GetMessage())
	result, err := workflow.Walk(p.workflow, message, x.source().Caller(),
		func(event *apiv1.RunEvent) { s.pending.Events = append(s.pending.Events, event) },
		func(step workflow.Turn) (*storedv1.Turn, error) { return s.take(ctx, step) })
	switch {
	case errors.Is(err, runs.ErrInterrupted):
		s.stopBeforeStep()
		result.StopReason = interrupted
		err = nil
	case err == nil:
		// The run's own checkpoint follows at once.
		s.unsaved = nil
	case !failure.Is(err, failure.StepFailed):
		return s.done, err
	}
	if err == nil {
		if err := s.warnOfUngivenMessages(ctx); err != nil {
			return s.done, err
		}
	}
	// A step whose expression has failed still leaves the earlier steps to be recorded.
	if err := s.advance(ctx, runs.Progress{Next: runs.Turn{Agent: p.agent}}); err != nil {
		return s.done, err
	}
	s.done.report = runs.Report{Content: result.Output, LastMessage: result.Output, StructuredOutput: result.StructuredOutput, StopReason: result.StopReason}
	return s.done, err
}

// warnOfUngivenMessages is for a workflow that completes. If it goes on from a savepoint, it may
// have been interrupted before its agent's step, or have had none left, and so have told nobody.
func (s *steps) warnOfUngivenMessages(ctx context.Context) error {
	if s.reachedAgent {
		return nil
	}
	if s.origin.message != "" {
		s.warn("", "no agent's step ran, so nobody got the message with which the run was resumed: submit it as a new run")
	}
	if !s.x.claimed.Steered {
		return nil
	}
	return persist(ctx, func() error {
		waiting, err := s.x.Holder.GetSteering(ctx, s.x.lease, s.origin.position.GetMessages())
		if len(waiting.Messages) > 0 {
			s.warn("", "no agent's step ran, so the messages that were sent since the savepoint are not in the conversation: submit them as a new run")
		}
		return err
	})
}

// stopBeforeStep takes back the start of the step that an interrupt has forestalled.
func (s *steps) stopBeforeStep() {
	s.unsaved = nil
	s.pending.Ended.Interrupted = true
	for len(s.pending.Events) > 0 && s.pending.Events[len(s.pending.Events)-1].GetStepStarted() != nil {
		s.pending.Events = s.pending.Events[:len(s.pending.Events)-1]
	}
}

// take returns the result of the workflow's next turn.
func (s *steps) take(ctx context.Context, step workflow.Turn) (record *storedv1.Turn, err error) {
	if s.pending.Ended.GetInterrupted() || s.pending.Ended.GetStep().GetStopReason() == interrupted {
		return nil, runs.ErrInterrupted
	}
	var command *storedv1.StartedCommand
	if step.Command != nil {
		command = &storedv1.StartedCommand{StepId: step.Step.GetId(), Iteration: step.Iteration}
	}
	switch {
	case s.origin.finished(s.turnNumber + 1):
		record, err = s.passFinished(ctx, step)
	case command != nil && s.origin.takeStartedCommand(command):
		record, err = s.passStartedCommand(ctx, step)
	default:
		record, err = s.run(ctx, step, command)
	}
	if err != nil {
		return nil, err
	}
	s.pending.Ended = record
	return record, nil
}

// passFinished returns a step's result from the savepoint.
func (s *steps) passFinished(ctx context.Context, step workflow.Turn) (record *storedv1.Turn, err error) {
	err = persist(ctx, func() (err error) {
		record, err = s.x.Holder.GetSavedTurn(ctx, s.x.lease, s.turnNumber+1)
		return err
	})
	if err != nil {
		return nil, err
	}
	if !isResultOf(record, step) {
		return nil, failure.New(failure.ComponentInvalid,
			"the workflow has changed, and no longer begins with the steps that the savepoint holds: put it back as it was, or fork the run")
	}
	// What the step used has been counted where it was spent.
	record.Step.Usage = nil
	record.Interrupted = false
	s.notePrompted(step)
	return s.pass(ctx, record)
}

// passStartedCommand gives a result to a command that must not run again, and whose own is lost.
func (s *steps) passStartedCommand(ctx context.Context, step workflow.Turn) (*storedv1.Turn, error) {
	record, err := s.pass(ctx, &storedv1.Turn{Step: &apiv1.StepResult{StepId: step.Step.GetId(), Iteration: step.Iteration, ExitCode: new(int32(killedExitCode))}})
	if err == nil {
		s.warn(step.Step.GetId(), fmt.Sprintf(
			"the command of step %s had started before the run was resumed, so it is not run again, and counts as killed (exit code %d)", step.Step.GetId(), killedExitCode))
	}
	return record, err
}

// pass announces a turn that is not started, since its result is known.
func (s *steps) pass(ctx context.Context, record *storedv1.Turn) (*storedv1.Turn, error) {
	if err := s.advance(ctx, runs.Progress{Next: runs.Turn{Agent: s.plan.agent}}); err != nil {
		return nil, err
	}
	if s.turnNumber < s.x.claimed.Turn {
		// An earlier holder's record also says whether the run was interrupted there.
		return s.x.recordedTurn(ctx, s.turnNumber)
	}
	return record, nil
}

// run takes a step's turn, unless an earlier holder has finished it.
func (s *steps) run(ctx context.Context, step workflow.Turn, command *storedv1.StartedCommand) (*storedv1.Turn, error) {
	t, err := s.turnOf(ctx, step)
	if err != nil {
		// The step before is still recorded and saved, so that a resume need not take it again.
		return nil, errors.Join(s.advance(ctx, runs.Progress{Next: runs.Turn{Agent: s.plan.agent}}), nameStep(step.Step.GetId(), err))
	}
	if err := s.advance(ctx, runs.Progress{Next: runs.Turn{Agent: t.agent}, Starts: true, Command: command, Pushes: t.push != nil}); err != nil {
		return nil, err
	}
	s.reachedAgent = s.reachedAgent || t.command == nil
	t.number = s.turnNumber
	t.step = step.Step.GetId()
	// The first turn stages the attachments, and each agent is told of them once.
	firstPrompt := s.notePrompted(step)
	t.attach = s.turnNumber == 1 || firstPrompt
	t = s.origin.fit(t)
	if command != nil {
		t.position.StartedCommands = append(slices.Clone(t.position.GetStartedCommands()), command)
	}
	if s.turnNumber < s.x.claimed.Turn {
		return s.replay(ctx, step)
	}

	f := s.x.newFollower(s.site, t)
	s.done.turns = append(s.done.turns, f)
	report, err := s.takeAndClose(ctx, f)
	s.done.report = report
	if err != nil {
		return nil, nameStep(t.step, err)
	}
	s.unsaved = f
	return &storedv1.Turn{StructuredOutput: report.StructuredOutput, Step: &apiv1.StepResult{
		StepId: t.step, Iteration: step.Iteration, Output: cmp.Or(report.StructuredOutput, report.LastMessage, report.Content),
		ExitCode: report.ExitCode, StopReason: report.StopReason, Usage: report.Usage, Pushed: report.Pushed,
	}}, nil
}

// turnOf returns what a step has its computer do. A push that is yet to begin is checked first.
func (s *steps) turnOf(ctx context.Context, step workflow.Turn) (turn, error) {
	if step.Push == nil {
		agent := withRemotes(s.agentFor(step), s.x.claimed.Preparation.GetSources())
		return turn{agent: agent, prompt: step.Prompt, command: step.Command}, nil
	}
	t, err := s.x.pushTurn(s.plan, step.Push)
	if err != nil || s.turnNumber < s.x.claimed.Turn {
		return t, err
	}
	return t, s.x.checkPush(ctx, s.plan, t.push)
}

// takeAndClose follows a step's turn until it has ended with no message left for it.
func (s *steps) takeAndClose(ctx context.Context, f *follower) (runs.Report, error) {
	report, err := f.take(ctx)
	for {
		if err == nil {
			err = f.events.flush(ctx)
		}
		if err == nil && f.turn.command == nil {
			err = persist(ctx, func() error { return s.x.Holder.CloseTurn(ctx, s.x.lease, report.Messages) })
		}
		if !errors.Is(err, runs.ErrMessagesWaiting) {
			return report, err
		}
		report, err = f.takeLateMessages(ctx)
	}
}

// notePrompted reports whether a step is the first to prompt its agent.
func (s *steps) notePrompted(step workflow.Turn) bool {
	agent := step.Step.GetAgent()
	first := agent != "" && !slices.Contains(s.done.promptedAgents, agent)
	if first {
		s.done.promptedAgents = append(s.done.promptedAgents, agent)
	}
	return first
}

func (s *steps) agentFor(step workflow.Turn) *configv1.AgentSpec {
	for _, agent := range s.plan.workflow.GetAgents() {
		if agent.GetId() == step.Step.GetAgent() {
			return agent
		}
	}
	agent := proto.CloneOf(s.plan.agent)
	agent.CommandSecrets = step.Command.GetSecrets()
	return agent
}

func (s *steps) warn(step, text string) {
	s.pending.Events = append(s.pending.Events, &apiv1.RunEvent{StepId: step, Kind: &apiv1.RunEvent_Warning{Warning: &apiv1.Text{Text: text}}})
}

// advance commits what is pending and announces the next turn, unless an earlier holder has.
// If it fails, the walk is where it was.
func (s *steps) advance(ctx context.Context, commit runs.Progress) error {
	number := s.turnNumber + 1
	if number > s.x.claimed.Turn {
		commit.Ended = s.pending.Ended
		commit.Events = s.unannounced(number)
		commit.Next.Number = number
		commit.Next.Incarnation = s.site.computer.Incarnation()
		commit.Next.Resumed = s.site.computer.Warm()
		if err := s.commit(ctx, commit); err != nil {
			return err
		}
		// The last step's usage is in the run's events now, and must not be counted for the next turn too.
		s.done.report = runs.Report{}
	}
	s.turnNumber = number
	s.pending = runs.Progress{}
	s.unsaved = nil
	if f := s.done.lastTurn(); f != nil {
		f.closed = true
	}
	return nil
}

// unannounced returns the pending events, less those that the execution stored before it lost a computer.
func (s *steps) unannounced(number int32) []*apiv1.RunEvent {
	events := s.pending.Events
	announced := s.x.claimed.Resumption.GetAnnouncedTurn()
	switch {
	case number > announced:
		return events
	case number == announced && len(events) > 0 && events[len(events)-1].GetStepStarted() != nil:
		// The step with which it goes on starts again, since later ones may have started meanwhile.
		return events[len(events)-1:]
	}
	return nil
}

// commit adds a savepoint of the turn that has just ended.
func (s *steps) commit(ctx context.Context, commit runs.Progress) error {
	var saved *taken
	if s.unsaved != nil {
		saved = s.site.saver.takeNow(ctx, s.unsaved)
	}
	if saved != nil {
		commit.Savepoint = saved.at(s.origin.positionBefore(commit.Next.Number))
	}
	err := persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Begin, s.x.claimed.SessionID); err != nil {
			return err
		}
		return s.x.Holder.Advance(ctx, s.x.lease, commit)
	})
	if err == nil && saved != nil {
		s.site.saver.kept(saved)
	}
	return err
}

// replay returns the recorded result of a turn that an earlier holder finished.
func (s *steps) replay(ctx context.Context, step workflow.Turn) (*storedv1.Turn, error) {
	record, err := s.x.recordedTurn(ctx, s.turnNumber)
	if err != nil {
		return nil, err
	}
	if !isResultOf(record, step) {
		return nil, failure.New(failure.ComponentInvalid, "the workflow's conditions came out differently for its new coordinator: make none depend on the order of a map's keys")
	}
	return record, nil
}

func isResultOf(record *storedv1.Turn, step workflow.Turn) bool {
	return record.GetStep().GetStepId() == step.Step.GetId() && record.GetStep().GetIteration() == step.Iteration
}

func (x *execution) recordedTurn(ctx context.Context, number int32) (record *storedv1.Turn, err error) {
	err = persist(ctx, func() (err error) {
		record, err = x.Holder.GetTurn(ctx, x.lease, number)
		return err
	})
	return record, err
}

// nameStep says in a failure's message which step it came from.
func nameStep(step string, err error) error {
	cause, ok := failure.From(err)
	if !ok || errors.Is(err, runs.ErrLeaseLost) {
		return err
	}
	return cause.Within("step " + step)
}
