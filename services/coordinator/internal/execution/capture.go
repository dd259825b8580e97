package execution

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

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

var capturedBytes = telemetry.CheckpointBytes.WithLabelValues(string(telemetry.Capture))

// capturer makes checkpoints of a computer whose turns have ended.
type capturer struct {
	x        *execution
	computer *computers.Computer
	agent    *configv1.AgentSpec
	// promptedAgents lists the agents whose conversations a checkpoint must hold.
	promptedAgents []string
}

// captured is a checkpoint that checkpointd has verified and stored, and what the guest said of it.
type captured struct {
	checkpoint runs.Checkpoint
	warnings   []string
}

// storeError marks an error as checkpointd's rather than the computer's.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// capture sends what the recovery point lacks, or everything if full is set.
func (c capturer) capture(ctx context.Context, full bool) (result captured, err error) {
	defer c.x.tracker.Clock(&c.x.tracker.Timing.CaptureMs)()
	err = progress.Phase(ctx, telemetry.Capture, func(ctx context.Context) (err error) {
		result, err = c.transferPatiently(ctx, full)
		cause, final := failure.From(err)
		_, fromStore := errors.AsType[storeError](err)
		builtOnParent := !full && c.x.claimed.Checkpoint != nil
		// The computer still holds everything, so damage to the parent need not cost the turn.
		if final && fromStore && builtOnParent && cause.Reason != failure.CheckpointTooLarge {
			c.x.log.Warn("capturing in full, since the store cannot build on the last checkpoint", "reason", cause.Reason)
			result, err = c.transferPatiently(ctx, true)
		}
		return err
	})
	return result, err
}

// transferPatiently repeats the transfer while the computer can be reached and there is hope for the store.
func (c capturer) transferPatiently(ctx context.Context, full bool) (result captured, err error) {
	err = rpc.Retry(ctx, storePatience, func() (err error) {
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
	put, err := c.x.Checkpoints.Put(ctx)
	if err != nil {
		return result, storeError{err}
	}
	// A Send that fails tells its cause through CloseAndRecv.
	sendErr := put.Send(&checkpointdv1.PutRequest{Header: c.header(full)})
	stream, err := c.computer.Guest().Capture(ctx, &guestv1.CaptureRequest{Fence: c.computer.Fence(), ParentRoot: c.x.claimed.Root, Full: full})
	if err != nil {
		return result, err
	}
	for sendErr == nil {
		piece, err := stream.Recv()
		if err != nil {
			return result, fmt.Errorf("capture: %w", err)
		}
		if len(piece.GetData()) > 0 {
			capturedBytes.Add(float64(len(piece.GetData())))
			c.x.tracker.Progressed()
		}
		sendErr = put.Send(&checkpointdv1.PutRequest{Data: piece.GetData(), Root: piece.GetRoot()})
		if len(piece.GetRoot()) > 0 {
			result.warnings = piece.GetWarnings()
			break
		}
	}
	stored, err := put.CloseAndRecv()
	if err != nil {
		return result, storeError{err}
	}
	result.checkpoint, err = c.checkpointOf(stored)
	return result, err
}

func (c capturer) header(full bool) *checkpointdv1.PutHeader {
	sandbox := c.agent.GetSandbox()
	header := &checkpointdv1.PutHeader{
		SessionUid: c.x.lease.Session.String(), RunId: c.x.lease.Run.String(), Full: full,
		WorkspaceBytes: sandbox.GetWorkspaceBytes(), RuntimeBytes: sandbox.GetRuntimeBytes(),
	}
	if parent := c.x.claimed.Checkpoint; parent != nil {
		header.ParentId = parent.String()
	}
	return header
}

// checkpointOf refuses a checkpoint that lacks the conversation of an agent that was prompted.
func (c capturer) checkpointOf(stored *checkpointdv1.PutResponse) (runs.Checkpoint, error) {
	id, err := uuid.Parse(stored.GetCheckpointId())
	if err != nil {
		return runs.Checkpoint{}, failure.New(failure.CheckpointFailed, "checkpointd gave an invalid checkpoint id: run one release of every service")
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
		WarmSeconds: float64(c.agent.GetWarmComputerSeconds()),
	}, nil
}
