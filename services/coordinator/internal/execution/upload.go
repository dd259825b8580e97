package execution

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
)

var capturedBytes = telemetry.CheckpointBytes.WithLabelValues(string(telemetry.Capture))

// storeError marks an error as checkpointd's rather than the computer's.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// cannotBuildOn reports whether checkpointd has refused a stream that it might take in full.
func cannotBuildOn(err error) bool {
	cause, final := failure.From(err)
	_, fromStore := errors.AsType[storeError](err)
	return final && fromStore && cause.Reason != failure.CheckpointTooLarge
}

func (x *execution) putHeader(agent *configv1.AgentSpec, builtOn base) *checkpointdv1.PutHeader {
	sandbox := agent.GetSandbox()
	header := &checkpointdv1.PutHeader{
		SessionUid: x.lease.Session.String(), RunId: x.lease.Run.String(),
		WorkspaceBytes: sandbox.GetWorkspaceBytes(), RuntimeBytes: sandbox.GetRuntimeBytes(),
	}
	if parent := x.claimed.RecoveryPoint; parent != nil {
		header.ParentId = parent.String()
	}
	if builtOn.savepoint != nil {
		header.BaseId = builtOn.savepoint.String()
	}
	return header
}

// checkpointLimits tells a guest what checkpointd will accept, so that it can leave out ignored files to fit.
func (x *execution) checkpointLimits() *guestv1.CheckpointLimits {
	limits := config.Limits(x.Config)
	return &guestv1.CheckpointLimits{Bytes: limits.Bytes, Entries: limits.Entries, Depth: int32(limits.Depth), PathBytes: limits.PathBytes}
}

// upload pipes a capture stream from the guest to checkpointd, and returns the guest's last message too.
// The caller ends ctx afterwards, which closes both streams.
func (x *execution) upload(ctx context.Context, header *checkpointdv1.PutHeader, from grpc.ServerStreamingClient[guestv1.CaptureResponse], progressed func(),
) (stored *checkpointdv1.PutResponse, last *guestv1.CaptureResponse, err error) {
	put, err := x.Checkpoints.Put(ctx)
	if err != nil {
		return nil, nil, storeError{err}
	}
	// A Send that fails tells its cause through CloseAndRecv.
	sendErr := put.Send(&checkpointdv1.PutRequest{Header: header})
	for sendErr == nil {
		piece, err := from.Recv()
		if err != nil {
			return nil, nil, fmt.Errorf("capture: %w", err)
		}
		if len(piece.GetData()) > 0 {
			capturedBytes.Add(float64(len(piece.GetData())))
			progressed()
		}
		sendErr = put.Send(&checkpointdv1.PutRequest{Data: piece.GetData(), Root: piece.GetRoot()})
		if len(piece.GetRoot()) > 0 {
			last = piece
			break
		}
	}
	stored, err = put.CloseAndRecv()
	if err != nil {
		return nil, last, storeError{err}
	}
	return stored, last, nil
}

func checkpointID(stored *checkpointdv1.PutResponse) (uuid.UUID, error) {
	id, err := uuid.Parse(stored.GetCheckpointId())
	if err != nil {
		return id, failure.New(failure.CheckpointFailed, "checkpointd gave an invalid checkpoint id: run one release of every service")
	}
	return id, nil
}
