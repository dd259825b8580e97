package computers

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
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
	// Setup is the hidden session of a cached setup that has the same files as the Execution's checkpoint, or nil.
	Setup *uuid.UUID
	// MayFillSetup says that this checkpoint is the setup's own, so a node that has no disk of it can be given one.
	MayFillSetup bool
	Tracker      *progress.Tracker
	Log          *slog.Logger
}

// Prepare returns a computer that holds the session's recovery point, and on which no turn has begun.
// It may fail with a *runs.NoPlace.
func (s *Supplier) Prepare(ctx context.Context, r Request) (*Computer, error) {
	wanted, err := runs.WantedFor(s.Config.GetNamespace(), r.Execution.SessionID, r.Agent.GetSandbox())
	if err != nil {
		return nil, err
	}
	if computer := s.findWarm(ctx, r, wanted.Settings); computer != nil {
		return computer, nil
	}
	if wanted.Disk != nil && wanted.Disk.ParkedSeconds > 0 {
		wanted.Disk.Setup = r.Setup
		wanted.Disk.MayFillSetup = r.MayFillSetup
	}
	withoutConversations := false
	for try := 1; ; {
		row, err := s.place(ctx, r, wanted)
		if err != nil {
			return nil, err
		}
		if row.Disk != nil && row.Disk.IsSetups {
			s.fillSetupDisk(ctx, r, row)
			wanted.Disk.MayFillSetup = false
			continue
		}
		computer, _, err := s.createAndRestore(ctx, r, row, withoutConversations)
		if failure.Is(err, failure.NativeStateMissing) && !withoutConversations && r.mayStartAfresh() {
			// The guest will miss the conversation, start another, and say so.
			withoutConversations = true
			continue
		}
		if ctx.Err() == nil && startOf(row) != Cold && mayBeShortcutsFault(err) {
			r.Log.Warn("a spare or a parked disk cannot be used, so the run gets a new computer", "computer", row.Name, "error", rpc.Describe(err))
			wanted.Afresh = true
			if row.Disk != nil {
				wanted.Disk.Spoilt = cmp.Or(row.Disk.Base, row.Disk.Name)
			}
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
		try++
		// The last tries go the long way, in case a shortcut is what keeps failing.
		wanted.Afresh = wanted.Afresh || try > coldTries/2
	}
}

// mayBeShortcutsFault reports whether a new computer with an empty disk could do better. If not, it meets the same failure, and reports it.
func mayBeShortcutsFault(err error) bool {
	cause, final := failure.From(err)
	return final && !slices.Contains([]failure.Reason{failure.ModelKeyMissing, failure.SecretMissing, failure.ImageMissing, failure.LeaseLost}, cause.Reason)
}

// fillSetupDisk restores a cached setup onto the disk that the node keeps for it. The session then
// needs another computer, as it does after a failure here, whose cause that one will meet and report.
func (s *Supplier) fillSetupDisk(ctx context.Context, r Request, row runs.Computer) {
	_, stamp, err := s.createAndRestore(ctx, r, row, false)
	if err == nil && len(stamp) > 0 {
		_, err = s.Holder.LeaveDiskToSetup(ctx, r.Lease, *r.Setup, *r.Execution.Checkpoint, stamp)
	}
	if err != nil && ctx.Err() == nil {
		r.Log.Warn("the node keeps no disk of the cached setup, which costs only time", "error", rpc.Describe(err))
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
	computer.start = Warm
	return computer
}

// place records the session's next computer on a node.
func (s *Supplier) place(ctx context.Context, r Request, wanted runs.Wanted) (runs.Computer, error) {
	defer r.Tracker.Clock(&r.Tracker.Timing.ComputerMs)()
	return Place(ctx, func() (*runs.Computer, error) { return s.Holder.PlaceComputer(ctx, r.Lease, wanted) })
}

// Place repeats a placement until it has an outcome. It waits for Postgres, but not for room, so it may fail with a *runs.NoPlace.
func Place(ctx context.Context, try func() (*runs.Computer, error)) (runs.Computer, error) {
	var placed *runs.Computer
	var noRoom error
	err := rpc.Retry(ctx, rpc.Forever, func() (err error) {
		placed, err = try()
		if runs.IsNoPlace(err) {
			noRoom = err
			return nil
		}
		return err
	})
	if err != nil || noRoom != nil {
		return runs.Computer{}, cmp.Or(err, noRoom)
	}
	return *placed, nil
}

// createAndRestore makes the computer that has been placed, and gives it the recovery point. It returns the guest's stamp of that too.
func (s *Supplier) createAndRestore(ctx context.Context, r Request, row runs.Computer, withoutConversations bool) (computer *Computer, stamp []byte, err error) {
	if r.Execution.Checkpoint == nil {
		computer, err = s.create(ctx, r, row)
		return computer, nil, err
	}
	request := &checkpointdv1.GetRequest{CheckpointId: r.Execution.Checkpoint.String(), WithoutConversations: withoutConversations}
	var held *guestv1.HeldFiles
	if row.Disk != nil && row.Disk.Held != nil {
		request.HeldId = row.Disk.Held.String()
		held = &guestv1.HeldFiles{Stamp: row.Disk.Stamp}
	}
	d := beginDownload(ctx, s.Checkpoints, request)
	defer d.close()
	computer, err = s.create(ctx, r, row)
	if err != nil {
		return nil, nil, err
	}
	stamp, err = restore(ctx, r, computer, d, held)
	if err != nil {
		return nil, nil, err
	}
	return computer, stamp, nil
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
	if err := CheckStorage(r.Agent.GetSandbox(), created); err != nil {
		return nil, err
	}
	row.Incarnation = created.GetIncarnation()
	computer := s.connect(r.Lease, row, route)
	computer.imageID = created.GetImageId()
	computer.start = startOf(row)
	return computer, nil
}

// CheckStorage refuses a computer whose workspace is not where its sandbox asks.
func CheckStorage(sandbox *configv1.Sandbox, created *sandboxdv1.CreateComputerResponse) error {
	if providers.OnDisk(sandbox) && !created.GetOnDisk() {
		return failure.New(failure.GuestIncompatible,
			"the image's guest or its sandboxd is too old for a workspace on disk; run `turnstead image build` with this version of turnstead")
	}
	return nil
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
