package execution

import (
	"context"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

// storePatience is how long a finished turn waits for checkpointd or its store to come back.
const storePatience = 5 * time.Minute

// capturer makes checkpoints of a computer whose turns have ended.
type capturer struct {
	x        *execution
	computer *computers.Computer
	agent    *configv1.AgentSpec
	base     base
	// promptedAgents lists the agents whose conversations a checkpoint must hold.
	promptedAgents []string
	// isImport says that the checkpoint is no run's work, so its changed files are not listed.
	isImport bool
}

// captured is a checkpoint that checkpointd has verified and stored, and what the guest said of it.
type captured struct {
	checkpoint runs.Checkpoint
	warnings   []string
	// partial says that it lacks ignored files which the computer has.
	partial bool
}

// capture sends what the base lacks, or everything if full is set.
func (c capturer) capture(ctx context.Context, full bool) (result captured, err error) {
	defer c.x.tracker.Clock(&c.x.tracker.Timing.CaptureMs)()
	err = progress.Phase(ctx, telemetry.Capture, func(ctx context.Context) (err error) {
		result, err = c.transferPatiently(ctx, full)
		// The computer still holds everything, so damage to the base need not cost the turn.
		if cannotBuildOn(err) && !full && len(c.base.root) > 0 {
			c.x.log.Warn("capturing in full, since the store cannot build on the last checkpoint", "error", rpc.Describe(err))
			result, err = c.transferPatiently(ctx, true)
		}
		return err
	})
	return result, err
}

// transferPatiently repeats the transfer while the computer can be reached and there is hope for the store.
func (c capturer) transferPatiently(ctx context.Context, full bool) (result captured, err error) {
	err = c.x.Holder.Retry(ctx, storePatience, func() (err error) {
		if err := failpoint.Reach(ctx, failpoint.Capture, c.x.claimed.SessionID); err != nil {
			return err
		}
		result, err = c.transfer(ctx, full)
		if _, final := failure.From(err); err == nil || final {
			return err
		}
		lost := c.computer.Call(ctx, func(guest guestv1.GuestServiceClient) error {
			_, err := guest.GetState(ctx, &guestv1.GetStateRequest{Fence: c.computer.Fence()})
			return err
		})
		if lost != nil {
			return explain(lost)
		}
		return err
	})
	if _, final := failure.From(err); err != nil && !final {
		err = failure.New(failure.CheckpointFailed, "the checkpoint could not be stored (%s): check checkpointd and its store", rpc.Describe(err))
	}
	return result, err
}

// transfer pipes one capture stream from the guest to checkpointd.
func (c capturer) transfer(ctx context.Context, full bool) (result captured, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	builtOn := c.base
	if full {
		builtOn = base{}
	}
	header := c.x.putHeader(c.agent, builtOn)
	header.Full = full
	header.Savepoint = c.isImport
	request := &guestv1.CaptureRequest{Fence: c.computer.Fence(), ParentRoot: builtOn.root, Full: full, Limits: c.x.checkpointLimits()}
	stream, err := c.computer.Guest().Capture(ctx, request)
	if err != nil {
		return result, err
	}
	stored, last, err := c.x.upload(ctx, header, stream, c.x.tracker.Progressed)
	result.warnings = last.GetWarnings()
	if err != nil {
		return result, err
	}
	result.checkpoint, err = c.checkpointOf(stored)
	// The computer holds files that the checkpoint lacks, so a warm turn would differ from a cold one.
	result.partial = last.GetPartial()
	if result.partial {
		result.checkpoint.WarmSeconds = 0
	} else if c.agent.GetSandbox().GetParkedSeconds() > 0 {
		result.checkpoint.Stamp = last.GetStamp()
	}
	return result, err
}

// checkpointOf refuses a checkpoint that lacks the conversation of an agent that was prompted.
func (c capturer) checkpointOf(stored *checkpointdv1.PutResponse) (runs.Checkpoint, error) {
	id, err := checkpointID(stored)
	if err != nil {
		return runs.Checkpoint{}, err
	}
	conversations := stored.GetConversationIds()
	for _, agent := range c.promptedAgents {
		if conversations[agent] == "" {
			return runs.Checkpoint{}, failure.New(failure.NativeStateMissing, "the computer saved no conversation for this turn: submit the run again")
		}
	}
	return runs.Checkpoint{
		ID: id, Root: stored.GetRoot(), SizeBytes: stored.GetSizeBytes(), ChangedFiles: stored.GetChangedFiles(),
		Conversations: conversations, ConversationID: conversations[c.agent.GetId()],
		WarmSeconds: c.warmSeconds(),
	}, nil
}

// warmSeconds caps what a tenant has asked for. The operator's own components get what they say.
func (c capturer) warmSeconds() float64 {
	asked := float64(c.agent.GetWarmComputerSeconds())
	most := c.x.Config.GetComponentQuota().GetMaxWarmSeconds()
	if most == 0 || c.x.claimed.Submission.GetScope().GetStored() == nil {
		return asked
	}
	return min(asked, most)
}
