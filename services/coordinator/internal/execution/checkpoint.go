package execution

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
)

// storePatience is how long a finished turn waits for checkpointd or its store to come back.
const storePatience = 5 * time.Minute

// checkpoint captures the finished turn and has it verified and stored.
func (x *execution) checkpoint(ctx context.Context, full bool) (_ runs.Checkpoint, err error) {
	ctx, end := x.observePhase(ctx, telemetry.Capture)
	defer end(&err)
	defer x.clock(&x.report.Timing.CaptureMs)()
	stored, err := x.capture(ctx, full)
	// The computer still holds everything, so damage to the parent need not cost the turn.
	if cause, final := failure.From(err); final && !full && x.Checkpoint != nil && errors.As(err, new(storeError)) && cause.Reason != failure.CheckpointTooLarge {
		x.log.Warn("capturing in full, since the store cannot build on the last checkpoint", "reason", cause.Reason)
		stored, err = x.capture(ctx, true)
	}
	if err != nil {
		return runs.Checkpoint{}, err
	}
	id, err := uuid.Parse(stored.GetCheckpointId())
	if err != nil {
		return runs.Checkpoint{}, failure.New(failure.CheckpointFailed, "checkpointd gave an invalid checkpoint id: run one release of every service")
	}
	if slices.ContainsFunc(x.spoken, func(agent string) bool { return stored.GetConversationIds()[agent] == "" }) {
		return runs.Checkpoint{}, failure.New(failure.NativeStateMissing, "the computer saved no conversation for this turn: submit the run again")
	}
	return runs.Checkpoint{
		ID: id, Root: stored.GetRoot(), SizeBytes: stored.GetSizeBytes(), Conversations: stored.GetConversationIds(),
		ConversationID: stored.GetConversationIds()[x.Agent.GetId()], ChangedFiles: stored.GetChangedFiles(), WarmSeconds: float64(x.Agent.GetWarmComputerSeconds()),
	}, nil
}

// storeError marks an error as checkpointd's rather than the computer's.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// capture repeats the transfer while the computer can be reached and there is hope for the store.
func (x *execution) capture(ctx context.Context, full bool) (stored *checkpointdv1.PutResponse, err error) {
	err = rpc.Retry(ctx, storePatience, func() (err error) {
		if err := failpoint.Reach(ctx, failpoint.Capture, x.SessionID); err != nil {
			return err
		}
		stored, err = x.transfer(ctx, x.route, full)
		if _, final := failure.From(err); err == nil || final {
			return err
		}
		if lost := x.callGuest(ctx, func(ctx context.Context, guest guestv1.GuestServiceClient) error {
			_, err := guest.GetState(ctx, &guestv1.GetStateRequest{Fence: x.fence()})
			return err
		}); lost != nil {
			return explain(lost)
		}
		return err
	})
	if _, final := failure.From(err); err != nil && !final {
		err = failure.New(failure.CheckpointFailed, "the checkpoint could not be stored (%s): check checkpointd and its store", describe(err))
	}
	return stored, err
}

// transfer pipes one capture stream from the guest to checkpointd.
func (x *execution) transfer(ctx context.Context, sandboxd grpc.ClientConnInterface, full bool) (*checkpointdv1.PutResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	put, err := x.Checkpoints.Put(ctx)
	if err != nil {
		return nil, storeError{err}
	}
	header := &checkpointdv1.PutHeader{
		SessionUid: x.lease.Session.String(), RunId: x.lease.Run.String(), Full: full,
		WorkspaceBytes: x.Agent.GetSandbox().GetWorkspaceBytes(), RuntimeBytes: x.Agent.GetSandbox().GetRuntimeBytes(),
	}
	if x.Checkpoint != nil {
		header.ParentId = x.Checkpoint.String()
	}
	// A failed Send tells its cause through CloseAndRecv.
	sendErr := put.Send(&checkpointdv1.PutRequest{Header: header})
	capture, err := guestv1.NewGuestServiceClient(sandboxd).Capture(ctx, &guestv1.CaptureRequest{Fence: x.fence(), ParentRoot: x.Root, Full: full})
	if err != nil {
		return nil, err
	}
	for sendErr == nil {
		piece, err := capture.Recv()
		if err != nil {
			return nil, fmt.Errorf("capture: %w", err)
		}
		if len(piece.GetData()) > 0 {
			capturedBytes.Add(float64(len(piece.GetData())))
			x.progressed()
		}
		sendErr = put.Send(&checkpointdv1.PutRequest{Data: piece.GetData(), Root: piece.GetRoot()})
		if len(piece.GetRoot()) > 0 {
			x.report.Warnings = piece.GetWarnings()
			break
		}
	}
	stored, err := put.CloseAndRecv()
	if err != nil {
		return nil, storeError{err}
	}
	return stored, nil
}
