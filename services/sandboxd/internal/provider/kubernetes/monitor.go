package kubernetes

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
)

const (
	// monitorInterval is how often a policy is tried until it is found to be enforced, and enforcedInterval from then on.
	monitorInterval  = 5 * time.Minute
	enforcedInterval = time.Hour
	// trialTime bounds a trial, beyond the start of its pod.
	trialTime = 2 * time.Minute
)

// Monitor tries the NetworkPolicy until ctx ends, and reports it in the log and in a metric.
// It refuses no run, since the operator may confine the sandboxes in some other way.
func (p *Provider) Monitor(ctx context.Context, agents []*configv1.AgentSpec, log *slog.Logger) {
	m := &monitor{sandboxes: p, trials: p.forTrials(), agents: agents, log: log}
	telemetry.SetPolicyState(telemetry.PolicyUntried)
	background.Every(ctx, log, "try the NetworkPolicy", monitorInterval, nil, m.round)
}

// forTrials returns a provider whose pods sandboxd does not sweep, though they have no rows.
func (p *Provider) forTrials() *Provider {
	secret := []byte(rand.Text())
	return &Provider{
		cluster: p.cluster, namespace: p.namespace, installation: p.installation + "-trials", startTimeout: p.startTimeout,
		secret: func(context.Context, string) ([]byte, error) { return secret, nil },
	}
}

type monitor struct {
	sandboxes, trials *Provider
	agents            []*configv1.AgentSpec
	log               *slog.Logger

	// state and err are the last trial's, and triedAt is zero before the first.
	state   telemetry.PolicyState
	err     error
	triedAt time.Time
	// failures chooses the agent whose sandbox is tried, so that one broken image does not stop all trials.
	failures int
}

func (m *monitor) round(ctx context.Context) error {
	limit := m.trials.startTimeout + trialTime
	if err := m.removeLeftovers(ctx, limit); err != nil {
		return err
	}
	due, err := m.due(ctx)
	if err != nil {
		return err
	}
	if !due {
		// A trial that has failed stays the job's outcome, so that the log does not say that it works again.
		return m.err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	state, err := m.trials.tryPolicy(ctx, m.agents[m.failures%len(m.agents)])
	previous := m.state
	m.state = state
	m.err = err
	m.triedAt = time.Now()
	if err != nil {
		// The metric keeps the last finding, so that a full cluster does not end an alert.
		m.failures++
		return err
	}
	switch {
	case state == telemetry.PolicyNotEnforced:
		m.log.Error(m.trials.policyProblem(state))
	case state == telemetry.PolicyLate:
		m.log.Warn(m.trials.policyProblem(state))
	case previous != state:
		m.log.Info("NetworkPolicy is enforced: a sandbox with `network: none` cannot reach the API server")
	}
	telemetry.SetPolicyState(state)
	return nil
}

// due reports whether to try the policy now. After the first trial it waits for there to be
// sandboxes, since a trial's pod would keep waking a node pool that has scaled to zero.
func (m *monitor) due(ctx context.Context) (bool, error) {
	if m.triedAt.IsZero() {
		return true, nil
	}
	if m.state == telemetry.PolicyEnforced && time.Since(m.triedAt) < enforcedInterval {
		return false, nil
	}
	names, err := m.sandboxes.List(ctx)
	return len(names) > 0, err
}

// removeLeftovers removes the pods that a sandboxd left when it was killed in a trial. Younger ones may be another replica's.
func (m *monitor) removeLeftovers(ctx context.Context, age time.Duration) error {
	pods, err := m.trials.cluster.List(ctx, m.trials.selector())
	if err != nil {
		return err
	}
	for i := range pods {
		if time.Since(pods[i].CreationTimestamp.Time) <= age {
			continue
		}
		if err := m.trials.cluster.Delete(ctx, &pods[i], graceSeconds); err != nil {
			return err
		}
	}
	return nil
}
