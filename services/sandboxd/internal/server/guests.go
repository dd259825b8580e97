package server

import (
	"cmp"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/keyring"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// Guests implements GuestService, except Enrol, by passing each call to the
// computer that its fence names and checking the answer.
type Guests struct {
	guestv1.UnimplementedGuestServiceServer
	Links   *links.Links
	Keyring *keyring.Keyring
}

type fenced interface{ GetFence() *guestv1.Fence }

// method is a method expression of the guest's client.
type method[Request, Result any] func(guestv1.GuestServiceClient, context.Context, Request, ...grpc.CallOption) (Result, error)

func unary[Request fenced, Response any](ctx context.Context, l *links.Links, req Request, call method[Request, *Response]) (response *Response, err error) {
	err = l.Call(ctx, req.GetFence().GetComputer(), func(ctx context.Context, guest guestv1.GuestServiceClient) (err error) {
		response, err = call(guest, ctx, req)
		return err
	})
	return response, err
}

// pipe copies a stream up to the message that check calls the last.
func pipe[Request fenced, Response any](to grpc.ServerStreamingServer[Response], l *links.Links, req Request,
	call method[Request, grpc.ServerStreamingClient[Response]], check func(*Response) (last bool, err error),
) error {
	// The caller's errors say nothing about the link, so they bypass Call.
	var sendErr error
	err := l.Call(to.Context(), req.GetFence().GetComputer(), func(ctx context.Context, guest guestv1.GuestServiceClient) error {
		from, err := call(guest, ctx, req)
		if err != nil {
			return err
		}
		for {
			m, err := from.Recv()
			if errors.Is(err, io.EOF) {
				return untrusted.Violation("a stream without its last message")
			} else if err != nil {
				return err
			}
			last, err := check(m)
			if err != nil {
				return err
			}
			sendErr = to.Send(m)
			if last || sendErr != nil {
				return nil
			}
		}
	})
	return cmp.Or(err, sendErr)
}

func (g *Guests) GetState(ctx context.Context, req *guestv1.GetStateRequest) (*guestv1.GetStateResponse, error) {
	state, err := unary(ctx, g.Links, req, guestv1.GuestServiceClient.GetState)
	return state, cmp.Or(err, untrusted.Root(state.GetRoot()))
}

func (g *Guests) Restore(ctx context.Context, req *guestv1.RestoreRequest) (*guestv1.RestoreResponse, error) {
	restored, err := unary(ctx, g.Links, req, guestv1.GuestServiceClient.Restore)
	return restored, cmp.Or(err, untrusted.Stamp(restored.GetStamp()))
}

func (g *Guests) StartTurn(ctx context.Context, req *guestv1.StartTurnRequest) (*guestv1.StartTurnResponse, error) {
	secrets, err := g.Keyring.CommandSecrets(req.GetAgent(), req.GetCommand().GetSecrets())
	if err != nil {
		return nil, err
	}
	req.Secrets = secrets
	if req.GetCommand() == nil {
		if err := g.addModels(ctx, req); err != nil {
			return nil, err
		}
	}
	return unary(ctx, g.Links, req, guestv1.GuestServiceClient.StartTurn)
}

func (g *Guests) AckTurn(ctx context.Context, req *guestv1.AckTurnRequest) (*guestv1.AckTurnResponse, error) {
	return unary(ctx, g.Links, req, guestv1.GuestServiceClient.AckTurn)
}

func (g *Guests) Decide(ctx context.Context, req *guestv1.DecideRequest) (*guestv1.DecideResponse, error) {
	return unary(ctx, g.Links, req, guestv1.GuestServiceClient.Decide)
}

func (g *Guests) Steer(ctx context.Context, req *guestv1.SteerRequest) (*guestv1.SteerResponse, error) {
	return unary(ctx, g.Links, req, guestv1.GuestServiceClient.Steer)
}

func (g *Guests) WatchTurn(req *guestv1.WatchTurnRequest, to guestv1.GuestService_WatchTurnServer) error {
	// A coordinator that asks for heartbeats knows `waiting` events too.
	req.AcceptsWaiting = req.GetHeartbeatSeconds() > 0
	after := req.GetAfterSeq()
	return pipe(to, g.Links, req, guestv1.GuestServiceClient.WatchTurn, func(m *guestv1.WatchTurnResponse) (bool, error) {
		err := untrusted.Batch(m, after)
		after += int64(len(m.GetEvents()))
		return m.GetResult() != nil, err
	})
}

func (g *Guests) Capture(req *guestv1.CaptureRequest, to guestv1.GuestService_CaptureServer) error {
	return pipe(to, g.Links, req, guestv1.GuestServiceClient.Capture, func(m *guestv1.CaptureResponse) (bool, error) {
		return len(m.GetRoot()) > 0, untrusted.Capture(m)
	})
}

func (g *Guests) Savepoint(req *guestv1.SavepointRequest, to guestv1.GuestService_SavepointServer) error {
	return pipe(to, g.Links, req, guestv1.GuestServiceClient.Savepoint, func(m *guestv1.CaptureResponse) (bool, error) {
		return len(m.GetRoot()) > 0 || m.GetSkipped(), untrusted.Capture(m)
	})
}
