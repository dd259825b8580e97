package execution

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
	"github.com/turnstead/turnstead/services/coordinator/internal/workflow"
)

// steps takes a workflow's turns.
//
// The commit that announces a turn also records the result of the one before, and
// the events between them. Every holder walks the workflow from its start. For the
// turns that an earlier holder finished it reads the recorded result, so it comes
// to the live turn with the same values. After the last step one more turn is
// announced, which never starts: it records the last result.
type steps struct {
	x        *execution
	plan     plan
	computer *computers.Computer
	// turnNumber is the number of the last turn that the walk has come to.
	turnNumber int32
	// pending is what the next announcement will record.
	pending runs.Progress
	done    work
}

func (x *execution) runWorkflow(ctx context.Context, p plan, computer *computers.Computer) (work, error) {
	s := &steps{x: x, plan: p, computer: computer}
	// The record before the first turn is the workflow itself.
	s.pending.Ended = &storedv1.Turn{Workflow: p.workflow}
	result, walkErr := workflow.Walk(p.workflow, x.claimed.Submission.GetMessage(), x.source().Caller(),
		func(event *apiv1.RunEvent) { s.pending.Events = append(s.pending.Events, event) },
		func(step workflow.Turn) (*storedv1.Turn, error) { return s.take(ctx, step) })
	// A step whose expression fails still leaves the earlier steps to be recorded.
	if walkErr != nil && !failure.Is(walkErr, failure.StepFailed) {
		return s.done, walkErr
	}
	if err := s.advance(ctx, p.agent, false); err != nil {
		return s.done, err
	}
	s.done.report = runs.Report{Content: result.Output, LastMessage: result.Output, StructuredOutput: result.StructuredOutput, StopReason: result.StopReason}
	return s.done, walkErr
}

// take returns the result of the workflow's next turn.
func (s *steps) take(ctx context.Context, step workflow.Turn) (*storedv1.Turn, error) {
	agent := s.agentFor(step)
	isPrompt := step.Command == nil
	if err := s.advance(ctx, agent, !isPrompt); err != nil {
		return nil, err
	}
	firstPrompt := isPrompt && !slices.Contains(s.done.promptedAgents, agent.GetId())
	if firstPrompt {
		s.done.promptedAgents = append(s.done.promptedAgents, agent.GetId())
	}
	if s.turnNumber < s.x.claimed.Turn {
		return s.replay(ctx, step)
	}

	// The first turn stages the attachments, and each agent is told of them once.
	t := turn{number: s.turnNumber, agent: agent, prompt: step.Prompt, command: step.Command, step: step.Step.GetId(), attach: s.turnNumber == 1 || firstPrompt}
	report, events, err := s.x.takeTurn(ctx, s.computer, t)
	s.done.report = report
	s.done.events = append(s.done.events, events)
	if err == nil {
		err = events.flush(ctx)
	}
	if err != nil {
		return nil, nameStep(t.step, err)
	}
	s.pending.Ended = &storedv1.Turn{StructuredOutput: report.StructuredOutput, Step: &apiv1.StepResult{
		StepId: t.step, Iteration: step.Iteration, Output: cmp.Or(report.StructuredOutput, report.LastMessage, report.Content),
		ExitCode: report.ExitCode, StopReason: report.StopReason, Usage: report.Usage,
	}}
	return s.pending.Ended, nil
}

func (s *steps) agentFor(step workflow.Turn) *configv1.AgentSpec {
	for _, agent := range s.plan.workflow.GetAgents() {
		if agent.GetId() == step.Step.GetAgent() {
			return agent
		}
	}
	agent := standIn(s.plan.workflow)
	agent.CommandSecrets = step.Command.GetSecrets()
	return agent
}

// advance commits what is pending and announces the next turn, unless an earlier holder has.
func (s *steps) advance(ctx context.Context, agent *configv1.AgentSpec, isCommand bool) error {
	commit := s.pending
	s.pending = runs.Progress{}
	s.turnNumber++
	if s.turnNumber <= s.x.claimed.Turn {
		return nil
	}
	commit.Next = runs.Turn{Number: s.turnNumber, Agent: agent, Incarnation: s.computer.Incarnation(), Resumed: s.computer.Warm()}
	commit.Command = isCommand
	err := persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Begin, s.x.claimed.SessionID); err != nil {
			return err
		}
		return s.x.Holder.Advance(ctx, s.x.lease, commit)
	})
	if err == nil {
		// The last step's usage is in the run's events now, and must not be counted for the next turn too.
		s.done.report = runs.Report{}
	}
	return err
}

// replay returns the recorded result of a turn that an earlier holder finished.
func (s *steps) replay(ctx context.Context, step workflow.Turn) (*storedv1.Turn, error) {
	record, err := s.x.recordedTurn(ctx, s.turnNumber)
	if err != nil {
		return nil, err
	}
	if record.GetStep().GetStepId() != step.Step.GetId() || record.GetStep().GetIteration() != step.Iteration {
		return nil, failure.New(failure.ComponentInvalid, "the workflow's conditions came out differently for its new coordinator: make none depend on the order of a map's keys")
	}
	return record, nil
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
	return &failure.Error{Reason: cause.Reason, Retryable: cause.Retryable, Message: "step " + step + ": " + cause.Message}
}
