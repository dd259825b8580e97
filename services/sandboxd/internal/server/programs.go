package server

import (
	"context"
	"time"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/duplex"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

const (
	// connectionBytes is a window for each direction, and the buffers between them.
	connectionBytes = 3 * duplex.Window
	// connectionWait is how long a connection waits for its memory.
	connectionWait = 10 * time.Second
)

// Programs implements ProgramService, by passing each call to the computer that its fence names and checking the answer.
type Programs struct {
	guestv1.UnimplementedProgramServiceServer
	Links *links.Links
	// Memory is for the connections to previews' servers.
	Memory *memory.Budget
}

// callProgram bounds the answer, which never has more than a piece of output and a note.
func callProgram[Request fenced, Response any](ctx context.Context, l *links.Links, req Request,
	call func(guestv1.ProgramServiceClient, context.Context, Request, ...grpc.CallOption) (*Response, error),
) (response *Response, err error) {
	err = l.CallProgram(ctx, req.GetFence().GetComputer(), func(ctx context.Context, guest guestv1.ProgramServiceClient) (err error) {
		response, err = call(guest, ctx, req, grpc.MaxCallRecvMsgSize(layout.MaxOutput+layout.MaxNote))
		return err
	})
	return response, err
}

func cleanState(state *guestv1.ProgramState, err error) (*guestv1.ProgramState, error) {
	if err != nil {
		return nil, err
	}
	state.Problem = untrusted.Note(state.GetProblem())
	return state, nil
}

func (p *Programs) StartProgram(ctx context.Context, req *guestv1.StartProgramRequest) (*guestv1.ProgramState, error) {
	return cleanState(callProgram(ctx, p.Links, req, guestv1.ProgramServiceClient.StartProgram))
}

func (p *Programs) AwaitProgram(ctx context.Context, req *guestv1.AwaitProgramRequest) (*guestv1.ProgramState, error) {
	return cleanState(callProgram(ctx, p.Links, req, guestv1.ProgramServiceClient.AwaitProgram))
}

func (p *Programs) ReadOutput(ctx context.Context, req *guestv1.ReadOutputRequest) (*guestv1.ReadOutputResponse, error) {
	return callProgram(ctx, p.Links, req, guestv1.ProgramServiceClient.ReadOutput)
}

func (p *Programs) WriteInput(ctx context.Context, req *guestv1.WriteInputRequest) (*guestv1.WriteInputResponse, error) {
	return callProgram(ctx, p.Links, req, guestv1.ProgramServiceClient.WriteInput)
}

func (p *Programs) Connect(stream guestv1.ProgramService_ConnectServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	computer := first.GetFence().GetComputer()
	waiting, cancel := context.WithTimeout(stream.Context(), connectionWait)
	defer cancel()
	share, err := p.Memory.Take(waiting, computer, connectionBytes)
	if err != nil {
		return failure.New(failure.Overloaded, "sandboxd has no memory free for more connections to previews: close some, or raise memory.sandboxd_bytes")
	}
	defer share.Release()
	return p.Links.CallProgram(stream.Context(), computer, func(ctx context.Context, guest guestv1.ProgramServiceClient) error {
		server, err := duplex.Dial(ctx, guest, first.GetFence())
		if err != nil {
			return err
		}
		defer server.Close()
		defer context.AfterFunc(ctx, func() { _ = server.Close() })()
		client, err := duplex.Accept(stream)
		if err == nil {
			duplex.Join(client, server)
		}
		// The connection's end is its only outcome. The caller's errors say nothing about the link.
		return nil
	})
}
