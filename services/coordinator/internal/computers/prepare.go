package computers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

const (
	// warmTimeout is how long a shortcut is worth waiting for.
	warmTimeout = 5 * time.Second
	// coldTries is how many computers an execution may lose before its first turn.
	coldTries = 4
	// dyingNodePause, times the number of the try, lets a node that is going down be gone before the next.
	dyingNodePause = 2 * time.Second
)

// Request describes the computer that an execution needs.
type Request struct {
	Lease runs.Lease
	// Execution gives the session, its recovery point and its current computer.
	Execution *runs.Execution
	// Agent gives the sandbox's settings, and says whether a warm computer may be used.
	Agent *configv1.AgentSpec
	// Harnesses lists the agents that may have a turn on the computer.
	Harnesses []*configv1.AgentSpec
	// UsesRepositories says that the guest must know secrets, sources and setups.
	UsesRepositories bool
	Tracker          *progress.Tracker
	Log              *slog.Logger
}

// MustWait reports whether Prepare failed only because no node has room now.
func MustWait(err error) bool {
	_, mustWait := errors.AsType[*runs.NoPlace](err)
	return mustWait
}

// Prepare returns a computer that holds the session's recovery point, and on which no turn has begun.
func (s *Supplier) Prepare(ctx context.Context, r Request) (*Computer, error) {
	sandbox, err := proto.MarshalOptions{Deterministic: true}.Marshal(r.Agent.GetSandbox())
	if err != nil {
		return nil, err
	}
	settings := sha256.Sum256(sandbox)
	if computer := s.findWarm(ctx, r, settings[:]); computer != nil {
		return computer, nil
	}
	withoutConversations := false
	for try := 1; ; try++ {
		row, err := s.place(ctx, r, settings[:])
		if err != nil {
			return nil, err
		}
		computer, err := s.createAndRestore(ctx, r, row, withoutConversations)
		if failure.Is(err, failure.NativeStateMissing) && !withoutConversations && r.mayStartAfresh() {
			// The guest will miss the conversation, start another, and say so.
			withoutConversations = true
			continue
		}
		// Nothing has run yet, so a lost computer or a broken transfer costs only time.
		_, final := failure.From(err)
		mayBeDying := r.mayFollowLoss() && failure.Is(err, failure.ComputerFailed)
		mayPass := !final || mayBeDying || failure.Is(err, failure.ComputerLost)
		if err == nil || ctx.Err() != nil || !mayPass {
			return computer, err
		}
		if try >= coldTries {
			return nil, failure.New(failure.ProviderUnavailable,
				"no computer could be made ready in %d tries (%s): check the engine, and the logs of sandboxd and checkpointd", try, rpc.Describe(err))
		}
		r.Log.Warn("a new computer was lost before its first turn", "computer", row.Name, "error", rpc.Describe(err))
		if mayBeDying && !background.Sleep(ctx, time.Duration(try)*dyingNodePause) {
			return nil, err
		}
	}
}

// mayFollowLoss reports whether the run has been resumed or retried, as it is after losing a computer. If
// the next one fails to start, the likely cause is a node that is going down, and still counts as live.
func (r Request) mayFollowLoss() bool {
	return r.Execution.Resumption.GetResumes() > 0 || r.Execution.Attempt > 1
}

// mayStartAfresh reports whether every agent would rather lose its conversation than fail.
func (r Request) mayStartAfresh() bool {
	return len(r.Harnesses) > 0 && !slices.ContainsFunc(r.Harnesses, (*configv1.AgentSpec).GetRequireNativeResume)
}

// findWarm returns the session's computer if it was made from the same settings,
// and its guest says that it holds exactly the recovery point. Otherwise it returns nil.
func (s *Supplier) findWarm(ctx context.Context, r Request, settings []byte) *Computer {
	row := r.Execution.Computer
	if row == nil || !row.Warm || r.Agent.GetWarmComputerSeconds() == 0 || !bytes.Equal(row.Settings, settings) {
		return nil
	}
	defer r.Tracker.Clock(&r.Tracker.Timing.ComputerMs)()
	ctx, cancel := context.WithTimeout(ctx, warmTimeout)
	defer cancel()
	computer := s.connect(r.Lease, *row, s.Nodes.To(row.Node, row.Name))
	state, err := computer.guest.GetState(ctx, &guestv1.GetStateRequest{Fence: computer.Fence()})
	if err != nil || len(r.Execution.Root) == 0 || !bytes.Equal(state.GetRoot(), r.Execution.Root) {
		return nil
	}
	computer.warm = true
	return computer
}

// place records the session's next computer on a node. It waits for Postgres, but not for room.
func (s *Supplier) place(ctx context.Context, r Request, settings []byte) (runs.Computer, error) {
	defer r.Tracker.Clock(&r.Tracker.Timing.ComputerMs)()
	sandbox := r.Agent.GetSandbox()
	wanted := runs.Computer{Provider: sandbox.GetProvider(), Location: providers.LocationOf(sandbox), Settings: settings}
	var placed *runs.Computer
	var noRoom error
	err := rpc.Retry(ctx, rpc.Forever, func() (err error) {
		placed, err = s.Holder.PlaceComputer(ctx, r.Lease, s.Config.GetNamespace(), r.Execution.SessionID, wanted)
		if MustWait(err) {
			noRoom = err
			return nil
		}
		return err
	})
	if err != nil {
		return runs.Computer{}, err
	}
	return *placed, noRoom
}

// createAndRestore makes the computer that has been placed, and gives it the recovery point.
func (s *Supplier) createAndRestore(ctx context.Context, r Request, row runs.Computer, withoutConversations bool) (*Computer, error) {
	if r.Execution.Checkpoint == nil {
		return s.create(ctx, r, row)
	}
	d := beginDownload(ctx, s.Checkpoints, *r.Execution.Checkpoint, withoutConversations)
	defer d.close()
	computer, err := s.create(ctx, r, row)
	if err != nil {
		return nil, err
	}
	if err := restore(ctx, r, computer, d); err != nil {
		return nil, err
	}
	return computer, nil
}

// create makes and enrols the computer. It does not return before it has tried to
// destroy the session's earlier ones, where a cancelled turn may still be running.
func (s *Supplier) create(ctx context.Context, r Request, row runs.Computer) (*Computer, error) {
	defer r.Tracker.Clock(&r.Tracker.Timing.ComputerMs)()
	var destroying sync.WaitGroup
	destroying.Go(func() { s.destroyEarlier(ctx, r) })
	defer destroying.Wait()

	route := s.Nodes.To(row.Node, row.Name)
	created, err := s.callCreate(ctx, r, route, row.Name)
	if err != nil {
		return nil, err
	}
	if r.UsesRepositories && !created.GetKnowsRepositories() {
		return nil, failure.New(failure.GuestIncompatible,
			"the image's guest or its sandboxd is too old for secrets, git_hosts, a source or a setup; run `turnstead image build` with this version of turnstead")
	}
	row.Incarnation = created.GetIncarnation()
	computer := s.connect(r.Lease, row, route)
	computer.imageID = created.GetImageId()
	return computer, nil
}

func (s *Supplier) callCreate(ctx context.Context, r Request, route *nodes.Route, name string) (created *sandboxdv1.CreateComputerResponse, err error) {
	request := &sandboxdv1.CreateComputerRequest{Computer: name, Agent: &configv1.AgentSpec{Sandbox: r.Agent.GetSandbox(), Members: r.Harnesses, Setup: r.Agent.GetSetup()}}
	// After a lease, a node that has died no longer counts as live, and the next try is placed elsewhere.
	err = s.Holder.Retry(ctx, config.Seconds(s.Config.GetQueue().GetLeaseSeconds()), func() (err error) {
		if err := failpoint.Reach(ctx, failpoint.Create, r.Execution.SessionID); err != nil {
			return err
		}
		created, err = sandboxdv1.NewSandboxServiceClient(route).CreateComputer(ctx, request)
		return err
	})
	return created, err
}

func (s *Supplier) destroyEarlier(ctx context.Context, r Request) {
	defer panics.Log()
	ctx, cancel := context.WithTimeout(ctx, warmTimeout)
	defer cancel()
	if err := s.Nodes.DestroyRetired(ctx, &r.Lease.Session); err != nil {
		r.Log.Debug("an earlier computer will be destroyed later", "error", err)
	}
}
