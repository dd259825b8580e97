package execution

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/coordinator/internal/workflow"
)

// shellOf stands for the agent where there is none. With no harness, it gets no model calls relayed.
func shellOf(c component.Component) *configv1.AgentSpec {
	return &configv1.AgentSpec{Id: c.GetId(), Sandbox: c.GetSandbox(), WarmComputerSeconds: new(c.GetWarmComputerSeconds()), StrictPersistence: new(true)}
}

// steps takes a workflow's turns. Every holder walks the workflow from its
// start, and reads the results of the turns that have been committed.
type steps struct {
	*execution
	workflow *configv1.Workflow
	// reached is the last turn that the walk has come to.
	reached int32
	// pending is committed before the next turn starts.
	pending runs.Progress
}

func (x *execution) runWorkflow(ctx context.Context) (err error) {
	s := &steps{execution: x}
	if err := s.open(ctx); err != nil {
		return err
	}
	result, err := workflow.Walk(s.workflow, x.Submission.GetMessage(), x.source().Caller(),
		func(event *apiv1.RunEvent) { s.pending.Events = append(s.pending.Events, event) },
		func(turn workflow.Turn) (*storedv1.Turn, error) { return s.turn(ctx, turn) })
	if err != nil && !failure.Is(err, failure.StepFailed) {
		return err
	}
	if err := cmp.Or(s.advance(ctx, shellOf(s.workflow), false), err); err != nil {
		return err
	}
	x.report.Content, x.report.LastMessage, x.report.StructuredOutput = result.Output, result.Output, result.StructuredOutput
	x.report.StopReason, x.report.ExitCode = result.StopReason, nil
	return nil
}

// open readies the computer, unless the workflow has begun. It then stays as it began, whatever is edited or deleted.
func (s *steps) open(ctx context.Context) error {
	if s.Turn > 0 {
		first, err := s.recorded(ctx, 0)
		s.workflow = first.GetWorkflow()
		return err
	}
	c, err := s.resolve(ctx)
	if err != nil {
		return err
	}
	s.workflow, s.Agent = c.(*configv1.Workflow), shellOf(c)
	s.pending.Ended = &storedv1.Turn{Workflow: s.workflow}
	s.pending.Next.Resumed, err = s.getComputer(ctx, s.workflow.GetAgents())
	return err
}

func (s *steps) recorded(ctx context.Context, number int32) (turn *storedv1.Turn, err error) {
	err = s.persist(ctx, func() (err error) {
		turn, err = s.Runs.GetTurn(ctx, s.lease, number)
		return err
	})
	return turn, err
}

// advance commits what is pending and announces the next turn, unless an earlier holder has.
func (s *steps) advance(ctx context.Context, agent *configv1.AgentSpec, command bool) error {
	progress := s.pending
	if s.reached, s.pending = s.reached+1, (runs.Progress{}); s.reached <= s.Turn {
		return nil
	}
	s.Turn, s.TurnSeq, s.Agent, s.Decisions, s.report.Usage = s.reached, 0, agent, nil, nil
	progress.Next.Number, progress.Next.Agent, progress.Next.Incarnation, progress.Command = s.Turn, agent, s.Computer.Incarnation, command
	return s.persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Begin, s.SessionID); err != nil {
			return err
		}
		return s.Runs.Advance(ctx, s.lease, progress)
	})
}

func (s *steps) turn(ctx context.Context, turn workflow.Turn) (*storedv1.Turn, error) {
	agent, step := shellOf(s.workflow), turn.Step
	agent.CommandSecrets = turn.Command.GetSecrets()
	if at := slices.IndexFunc(s.workflow.GetAgents(), func(a *configv1.AgentSpec) bool { return a.GetId() == step.GetAgent() }); at >= 0 {
		agent = s.workflow.GetAgents()[at]
	}
	if err := s.advance(ctx, agent, turn.Command != nil); err != nil {
		return nil, err
	}
	if s.reached < s.Turn {
		return s.replay(ctx, turn)
	}

	// Each agent is told of the attachments once.
	attach := s.reached == 1 || turn.Command == nil && !slices.Contains(s.spoken, agent.GetId())
	s.task = task{Prompt: turn.Prompt, Command: turn.Command, step: step.GetId(), attach: attach}
	rest, err := s.take(ctx)
	if err == nil {
		err = s.store(ctx, rest)
	}
	if cause, ok := failure.From(err); ok && !errors.Is(err, runs.ErrLeaseLost) {
		return nil, &failure.Error{Reason: cause.Reason, Retryable: cause.Retryable, Message: "step " + step.GetId() + ": " + cause.Message}
	} else if err != nil {
		return nil, err
	}
	r := &s.report
	s.pending.Ended = &storedv1.Turn{StructuredOutput: r.StructuredOutput, Step: &apiv1.StepResult{
		StepId: step.GetId(), Iteration: turn.Iteration, Output: cmp.Or(r.StructuredOutput, r.LastMessage, r.Content),
		ExitCode: r.ExitCode, StopReason: r.StopReason, Usage: r.Usage,
	}}
	return s.pending.Ended, nil
}

func (s *steps) replay(ctx context.Context, turn workflow.Turn) (*storedv1.Turn, error) {
	record, err := s.recorded(ctx, s.reached)
	if err == nil && (record.GetStep().GetStepId() != turn.Step.GetId() || record.GetStep().GetIteration() != turn.Iteration) {
		err = failure.New(failure.ComponentInvalid, "the workflow's conditions came out differently for its new coordinator: make none depend on the order of a map's keys")
	}
	if turn.Command == nil {
		s.spoken = append(s.spoken, turn.Step.GetAgent())
	}
	return record, err
}
