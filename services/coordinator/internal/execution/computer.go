package execution

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/setupcache"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

// getComputer returns the one that the execution began on, or else readies one that holds the recovery point.
func (x *execution) getComputer(ctx context.Context, p plan) (*computers.Computer, error) {
	if x.begun() {
		x.log.Info("adopting a running turn", "session", x.claimed.SessionID)
		computer, err := x.Computers.Adopt(x.lease, x.claimed.Computer)
		return computer, p.offerResume(err)
	}
	return x.newComputer(ctx, p, x.claimed, nil)
}

// newComputer readies the execution's first computer, which holds the checkpoint of from. cached is nil unless that is a cached setup's.
func (x *execution) newComputer(ctx context.Context, p plan, from *runs.Execution, cached *setupcache.Entry) (*computers.Computer, error) {
	ctx, span := telemetry.Start(ctx, string(telemetry.Computer))
	request := x.computerRequest(p, from)
	if cached != nil {
		request.Setup = &cached.ID
		request.MayFillSetup = true
	}
	computer, err := x.Computers.Prepare(ctx, request)
	if !runs.IsNoPlace(err) {
		x.recordQueueWait()
	}
	if err == nil {
		x.tracker.Timing.Start = string(computer.Start())
		telemetry.Computers.WithLabelValues(string(computer.Start())).Inc()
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

func (x *execution) computerRequest(p plan, from *runs.Execution) computers.Request {
	return computers.Request{
		Lease: x.lease, Execution: from, Agent: p.agent, Harnesses: x.harnesses(p), Tracker: x.tracker, Log: x.log,
		UsesRepositories: len(p.secrets) > 0 || p.agent.GetSetup() != nil || len(from.Preparation.GetSources()) > 0 || len(p.agent.GetSandbox().GetGitHosts()) > 0,
	}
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
