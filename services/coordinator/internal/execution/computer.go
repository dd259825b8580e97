package execution

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	// warmTimeout is how long a shortcut is worth waiting for.
	warmTimeout = 5 * time.Second
	// coldTries is how many computers an execution may lose before its first turn.
	coldTries = 4
)

// getComputer readies a computer that holds the recovery point, and says whether it was warm.
// harnesses lists the agents that may have a turn on it.
func (x *execution) getComputer(ctx context.Context, harnesses []*configv1.AgentSpec) (resumed bool, err error) {
	ctx, end := x.observeComputer(ctx)
	defer end(&resumed, &err)
	settings, err := proto.MarshalOptions{Deterministic: true}.Marshal(x.Agent.GetSandbox())
	if err != nil {
		return false, err
	}
	hash := sha256.Sum256(settings)
	if x.isWarm(ctx, hash[:]) {
		return true, nil
	}
	for try, afresh := 1, false; ; try++ {
		if err := x.place(ctx, hash[:]); err != nil {
			return false, err
		}
		err = x.furnish(ctx, harnesses, afresh)
		// The guest will miss the conversation, start another, and say so.
		if failure.Is(err, failure.NativeStateMissing) && !afresh && len(harnesses) > 0 && !slices.ContainsFunc(harnesses, (*configv1.AgentSpec).GetRequireNativeResume) {
			afresh = true
			continue
		}
		// Nothing has run yet, so a lost computer or a broken transfer costs only time.
		cause, final := failure.From(err)
		if err == nil || ctx.Err() != nil || (final && cause.Reason != failure.ComputerLost) {
			return false, err
		}
		if try >= coldTries {
			return false, failure.New(failure.ProviderUnavailable,
				"no computer could be made ready in %d tries (%s): check the engine, and the logs of sandboxd and checkpointd", try, describe(err))
		}
		x.log.Warn("a new computer was lost before its first turn", "computer", x.Computer.Name, "error", describe(err))
	}
}

// furnish makes the computer that has been placed, and gives it the recovery point.
func (x *execution) furnish(ctx context.Context, harnesses []*configv1.AgentSpec, withoutConversations bool) error {
	if x.Checkpoint == nil {
		return x.create(ctx, harnesses)
	}
	d := x.beginDownload(ctx, withoutConversations)
	defer d.close()
	if err := x.create(ctx, harnesses); err != nil {
		return err
	}
	return x.restore(ctx, d)
}

// isWarm asks the session's computer whether it still holds exactly the recovery point.
func (x *execution) isWarm(ctx context.Context, settings []byte) bool {
	if x.Computer == nil || !x.Computer.Warm || x.Agent.GetWarmComputerSeconds() == 0 || !bytes.Equal(x.Computer.Settings, settings) {
		return false
	}
	defer x.clock(&x.report.Timing.ComputerMs)()
	ctx, cancel := context.WithTimeout(ctx, warmTimeout)
	defer cancel()
	x.route = x.Nodes.To(x.Computer.Node, x.Computer.Name)
	state, err := guestv1.NewGuestServiceClient(x.route).GetState(ctx, &guestv1.GetStateRequest{Fence: x.fence()})
	return err == nil && len(x.Root) > 0 && bytes.Equal(state.GetRoot(), x.Root)
}

// place records the next generation.
func (x *execution) place(ctx context.Context, settings []byte) error {
	defer x.clock(&x.report.Timing.ComputerMs)()
	var full error
	err := x.persist(ctx, func() (err error) {
		x.Computer, err = x.Runs.PlaceComputer(ctx, x.lease, x.Config.GetNamespace(), x.SessionID,
			runs.Computer{Provider: x.Agent.GetSandbox().GetProvider(), Location: providers.LocationOf(x.Agent.GetSandbox()), Settings: settings})
		if errors.Is(err, runs.ErrNoNode) || errors.Is(err, runs.ErrNoRoom) {
			full, err = err, nil
		}
		return err
	})
	if err != nil {
		return err
	}
	x.route = x.Nodes.To(x.Computer.Node, x.Computer.Name)
	return full
}

// create makes and enrols the computer. Meanwhile it destroys the session's
// earlier ones, where a cancelled turn may still be running.
func (x *execution) create(ctx context.Context, harnesses []*configv1.AgentSpec) error {
	defer x.clock(&x.report.Timing.ComputerMs)()
	destroyed := make(chan struct{})
	go func() {
		defer close(destroyed)
		ctx, cancel := context.WithTimeout(ctx, warmTimeout)
		defer cancel()
		if err := x.Nodes.DestroyRetired(ctx, &x.lease.Session); err != nil {
			x.log.Debug("an earlier computer will be destroyed later", "error", err)
		}
	}()
	defer func() { <-destroyed }()

	// After a lease, a node that has died no longer counts as live.
	return rpc.Retry(ctx, config.Seconds(x.Config.GetQueue().GetLeaseSeconds()), func() error {
		if err := failpoint.Reach(ctx, failpoint.Create, x.SessionID); err != nil {
			return err
		}
		created, err := sandboxdv1.NewSandboxServiceClient(x.route).CreateComputer(ctx,
			&sandboxdv1.CreateComputerRequest{Computer: x.Computer.Name, Agent: &configv1.AgentSpec{Sandbox: x.Agent.GetSandbox(), Members: harnesses}})
		x.Computer.Incarnation = created.GetIncarnation()
		return err
	})
}
