package guest

import (
	"context"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/turns"
)

// StartTurn starts a turn, unless it has been started before.
func (g *guest) StartTurn(_ context.Context, req *guestv1.StartTurnRequest) (*guestv1.StartTurnResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.fence.admit(req.GetFence()); err != nil {
		return nil, err
	}
	repeat, err := g.turns.Check(req)
	if err != nil {
		return nil, err
	}
	if repeat {
		return &guestv1.StartTurnResponse{}, nil
	}
	if err := g.checkUsable(); err != nil {
		return nil, err
	}
	g.stopCapture()
	g.files.ForgetRoot()
	g.turns.Start(req)
	return &guestv1.StartTurnResponse{}, nil
}

// WatchTurn streams a turn's events and its result, for as long as the caller holds the lease.
func (g *guest) WatchTurn(req *guestv1.WatchTurnRequest, stream guestv1.GuestService_WatchTurnServer) error {
	var watched *turns.Turn
	var ctx context.Context
	var cancel context.CancelFunc
	err := g.withTurn(req.GetFence(), req.GetKey(), func(turn *turns.Turn) error {
		watched = turn
		ctx, cancel = g.fence.duringEpoch(stream.Context())
		return nil
	})
	if err != nil {
		return err
	}
	defer cancel()
	return explainEnd(ctx, watched.Watch(ctx, req, stream.Send))
}

// AckTurn lets the guest forget events that have been stored.
func (g *guest) AckTurn(_ context.Context, req *guestv1.AckTurnRequest) (*guestv1.AckTurnResponse, error) {
	return &guestv1.AckTurnResponse{}, g.withTurn(req.GetFence(), req.GetKey(), func(turn *turns.Turn) error {
		return turn.Ack(req.GetSeq())
	})
}

// Decide delivers decisions on tool calls that await approval.
func (g *guest) Decide(_ context.Context, req *guestv1.DecideRequest) (*guestv1.DecideResponse, error) {
	return &guestv1.DecideResponse{}, g.withTurn(req.GetFence(), req.GetKey(), func(turn *turns.Turn) error {
		turn.Decide(req.GetDecisions())
		return nil
	})
}

// Steer delivers messages or an interrupt. A turn that it opens again changes the files, as a new one would.
func (g *guest) Steer(_ context.Context, req *guestv1.SteerRequest) (*guestv1.SteerResponse, error) {
	return &guestv1.SteerResponse{}, g.withTurn(req.GetFence(), req.GetKey(), func(turn *turns.Turn) error {
		return g.turns.Steer(turn, req, func() {
			g.stopCapture()
			g.files.ForgetRoot()
		})
	})
}

// withTurn admits a call about the latest turn, and runs act under mu. So act must not block.
func (g *guest) withTurn(call *guestv1.Fence, key *guestv1.TurnKey, act func(*turns.Turn) error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.fence.admit(call); err != nil {
		return err
	}
	turn, err := g.turns.Find(key)
	if err != nil {
		return err
	}
	return act(turn)
}

// turnRunning reports whether a turn has started and has no result yet.
func (g *guest) turnRunning() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.turns == nil {
		return false
	}
	turn := g.turns.Latest()
	return turn != nil && turn.Result() == nil
}
