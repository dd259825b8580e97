package execution

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

// getComputer returns the one that the execution began on, or else readies one that holds the recovery point.
func (x *execution) getComputer(ctx context.Context, p plan) (*computers.Computer, error) {
	if x.begun() {
		x.log.Info("adopting a running turn", "session", x.claimed.SessionID)
		computer, err := x.Computers.Adopt(x.lease, x.claimed.Computer)
		return computer, p.offerResume(err)
	}
	return x.newComputer(ctx, p, x.claimed)
}

// newComputer readies a computer that holds the checkpoint of from.
func (x *execution) newComputer(ctx context.Context, p plan, from *runs.Execution) (*computers.Computer, error) {
	ctx, span := telemetry.Start(ctx, string(telemetry.Computer))
	computer, err := x.Computers.Prepare(ctx, computers.Request{
		Lease: x.lease, Execution: from, Agent: p.agent, Harnesses: x.harnesses(p), Tracker: x.tracker, Log: x.log,
		UsesRepositories: len(p.secrets) > 0 || p.agent.GetSetup() != nil || len(from.Preparation.GetSources()) > 0 || len(p.agent.GetSandbox().GetGitHosts()) > 0,
	})
	if !computers.MustWait(err) {
		x.recordQueueWait()
	}
	if err == nil {
		start := "cold"
		if computer.Warm() {
			start = "warm"
		}
		telemetry.Computers.WithLabelValues(start).Inc()
		// The span holds the restore. As in the run's timing, the metric does not.
		telemetry.Computer.Took(time.Duration(x.tracker.Timing.GetComputerMs() * float64(time.Millisecond)))
		span.SetAttributes(attribute.String("turnstead.computer.name", computer.Name()),
			attribute.String("turnstead.computer.provider", computer.Provider()), attribute.Bool("turnstead.computer.warm", computer.Warm()))
	}
	endSpan(ctx, span, err)
	if err != nil {
		return nil, err
	}
	return computer, x.warnOfSecrets(ctx, p)
}

// harnesses lists the agents that may have a turn in this execution.
func (x *execution) harnesses(p plan) []*configv1.AgentSpec {
	switch {
	case p.workflow != nil:
		return p.workflow.GetAgents()
	case x.claimed.Submission.GetCommand() != nil:
		return nil
	}
	return append([]*configv1.AgentSpec{p.agent}, p.agent.GetMembers()...)
}
