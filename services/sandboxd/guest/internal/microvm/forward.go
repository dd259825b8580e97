package microvm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/invocation"
)

// reusableLife is the share of its lifetime within which a microVM takes another
// run. With the defaults, what is left is as long as a run may last.
const reusableLife = 0.5

// forward makes a call to the supervisor, and emits the messages of its answer.
func (s *Server) forward(ctx context.Context, in *guestv1.Invocation, emit func([]byte)) error {
	switch method := in.GetMethod(); {
	case method == guestv1.GuestService_StartTurn_FullMethodName:
		return unary(ctx, in, &guestv1.StartTurnRequest{}, s.startTurn, emit)
	case method == guestv1.GuestService_GetState_FullMethodName:
		return unary(ctx, in, &guestv1.GetStateRequest{}, s.getState, emit)
	case !strings.HasPrefix(method, "/"+guestv1.GuestService_ServiceDesc.ServiceName+"/"):
		return status.Error(codes.Unimplemented, "not a method of the guest")
	}
	stream, err := s.supervisor.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, in.GetMethod(),
		grpc.ForceCodec(verbatim{}), grpc.MaxCallRecvMsgSize(invocation.MaxMessage))
	if err != nil {
		return err
	}
	// A failed send shows in the receive that follows it.
	_ = stream.SendMsg(in.GetRequest())
	for {
		var message []byte
		if err := stream.RecvMsg(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		emit(message)
	}
}

func unary[Request, Response proto.Message](ctx context.Context, in *guestv1.Invocation, req Request,
	handle func(context.Context, Request) (Response, error), emit func([]byte),
) error {
	if proto.Unmarshal(in.GetRequest(), req) != nil {
		return errUnreadable
	}
	response, err := handle(ctx, req)
	if err != nil {
		return err
	}
	message, err := proto.Marshal(response)
	if err == nil {
		emit(message)
	}
	return err
}

// startTurn keeps the model's key from the supervisor, which shares the workload's user.
func (s *Server) startTurn(ctx context.Context, req *guestv1.StartTurnRequest) (*guestv1.StartTurnResponse, error) {
	return &guestv1.StartTurnResponse{}, s.turns.begin(req, takeModels(req), func() error {
		// Whether the turn has started must be known here, even if the caller leaves.
		_, err := guestv1.NewGuestServiceClient(s.supervisor).StartTurn(context.WithoutCancel(ctx), req)
		return err
	})
}

// getState names no root once the microVM is too old, which makes the next run cold.
func (s *Server) getState(ctx context.Context, req *guestv1.GetStateRequest) (*guestv1.GetStateResponse, error) {
	state, err := guestv1.NewGuestServiceClient(s.supervisor).GetState(ctx, req)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.lifeUsed() >= reusableLife {
		state.Root = nil
	}
	return state, err
}

// verbatim passes messages as the bytes that they are.
type verbatim struct{}

func (verbatim) Name() string { return "proto" }

func (verbatim) Marshal(v any) ([]byte, error) { return v.([]byte), nil }

func (verbatim) Unmarshal(data []byte, v any) error {
	*v.(*[]byte) = bytes.Clone(data)
	return nil
}
