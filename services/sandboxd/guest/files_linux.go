package guest

import (
	"context"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/turns"
)

// GetState names the checkpoint that the computer holds, if its files equal one.
func (g *guest) GetState(_ context.Context, req *guestv1.GetStateRequest) (*guestv1.GetStateResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.fence.admit(req.GetFence()); err != nil {
		return nil, err
	}
	return &guestv1.GetStateResponse{Root: g.files.Root().Bytes()}, nil
}

// Restore takes one piece of a restore stream. The call with the last piece waits for the outcome.
func (g *guest) Restore(ctx context.Context, req *guestv1.RestoreRequest) (*guestv1.RestoreResponse, error) {
	restore, err := g.admitRestore(req)
	if err != nil {
		return nil, err
	}
	more, err := restore.Add(req.GetOffset(), req.GetData(), req.GetLast())
	if err != nil || more {
		return &guestv1.RestoreResponse{}, err
	}
	stamp, err := restore.Wait(ctx)
	return &guestv1.RestoreResponse{Stamp: stamp}, explainEnd(ctx, err)
}

// admitRestore returns the restore to which a piece belongs, and starts it for the first piece.
func (g *guest) admitRestore(req *guestv1.RestoreRequest) (*files.Restore, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.fence.admit(req.GetFence()); err != nil {
		return nil, err
	}
	root, err := snapshot.HashFromBytes(req.GetRoot())
	switch {
	case err != nil || root.IsZero():
		return nil, failure.Invalid("root", "must be a SHA-256 hash")
	case g.restore != nil && g.restore.Root() == root:
		return g.restore, nil
	case req.GetUpdate() && (g.program == nil || g.restore != nil && !g.restore.Succeeded()):
		return nil, failure.New(failure.InvalidState, "only a throwaway computer that holds a whole checkpoint can be updated")
	case req.GetUpdate():
		g.restore = g.files.StartUpdate(root)
	case g.restore != nil || g.turns.Latest() != nil:
		return nil, failure.New(failure.InvalidState, "only a new computer can be restored")
	case req.GetHeld() != nil:
		g.restore = g.files.StartHeldRestore(root, req.GetHeld().GetStamp())
	default:
		g.restore = g.files.StartRestore(root)
	}
	return g.restore, nil
}

// Capture streams a checkpoint of the files. Its last message has the root.
func (g *guest) Capture(req *guestv1.CaptureRequest, stream guestv1.GuestService_CaptureServer) error {
	parent, err := snapshot.HashFromBytes(req.GetParentRoot())
	if err != nil {
		return failure.Invalid("parent_root", "must be empty or a SHA-256 hash")
	}
	ctx, cancel, err := g.admitCapture(stream.Context(), req.GetFence())
	if err != nil {
		return err
	}
	defer cancel()
	opts := files.CaptureOptions{Parent: parent, Full: req.GetFull(), Limits: files.LimitsOf(req.GetLimits()), StopWorkload: g.turns.KillWorkload}
	captured, err := g.files.Capture(ctx, opts, func(piece []byte) error {
		return stream.Send(&guestv1.CaptureResponse{Data: piece})
	})
	if err != nil {
		return explainEnd(ctx, err)
	}
	return stream.Send(&guestv1.CaptureResponse{Root: captured.Root.Bytes(), Warnings: captured.Warnings, Partial: captured.Partial, Stamp: captured.Stamp})
}

// Savepoint streams a checkpoint of a turn that may not have settled. It cancels any capture that is under way.
func (g *guest) Savepoint(req *guestv1.SavepointRequest, stream guestv1.GuestService_SavepointServer) error {
	parent, err := snapshot.HashFromBytes(req.GetParentRoot())
	if err != nil {
		return failure.Invalid("parent_root", "must be empty or a SHA-256 hash")
	}
	var saved *turns.Turn
	var ctx context.Context
	var cancel context.CancelFunc
	err = g.withTurn(req.GetFence(), req.GetKey(), func(turn *turns.Turn) error {
		saved = turn
		g.stopCapture()
		ctx, cancel = g.fence.duringEpoch(stream.Context())
		g.stopCapture = cancel
		return nil
	})
	if err != nil {
		return err
	}
	defer cancel()
	return explainEnd(ctx, g.turns.Savepoint(ctx, saved, req, parent, stream.Send))
}

// admitCapture returns the context of a new capture, and cancels any that is under way.
func (g *guest) admitCapture(ctx context.Context, call *guestv1.Fence) (context.Context, context.CancelFunc, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.fence.admit(call); err != nil {
		return nil, nil, err
	}
	if err := g.checkUsable(); err != nil {
		return nil, nil, err
	}
	g.stopCapture()
	ctx, g.stopCapture = g.fence.duringEpoch(ctx)
	return ctx, g.stopCapture, nil
}
