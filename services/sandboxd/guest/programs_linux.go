package guest

import (
	"context"

	"github.com/turnstead/turnstead/internal/duplex"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// programs implements ProgramService.
type programs struct {
	guestv1.UnimplementedProgramServiceServer
	*guest
}

// admitHolder checks a call of the preview's holder.
func (p programs) admitHolder(call *guestv1.Fence) error {
	if err := p.admitVisitor(call); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fence.admit(call)
}

// admitVisitor checks a call of a gateway, which has no lease.
func (p programs) admitVisitor(call *guestv1.Fence) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.fence.isThis(call):
		return errOtherComputer()
	case p.program == nil:
		return failure.New(failure.InvalidState, "only a throwaway computer runs a server or a shell")
	}
	return nil
}

func (p programs) StartProgram(_ context.Context, req *guestv1.StartProgramRequest) (*guestv1.ProgramState, error) {
	if err := p.admitHolder(req.GetFence()); err != nil {
		return nil, err
	}
	state, err := p.program.Start(req)
	if err != nil {
		return nil, failure.New(failure.ComputerFailed, "the program could not start (%v); check that the image has bash", err)
	}
	return state, nil
}

func (p programs) AwaitProgram(ctx context.Context, req *guestv1.AwaitProgramRequest) (*guestv1.ProgramState, error) {
	if err := p.admitHolder(req.GetFence()); err != nil {
		return nil, err
	}
	return p.program.Await(ctx, req.GetKnownVersion()), nil
}

func (p programs) ReadOutput(ctx context.Context, req *guestv1.ReadOutputRequest) (*guestv1.ReadOutputResponse, error) {
	if err := p.admitVisitor(req.GetFence()); err != nil {
		return nil, err
	}
	return p.program.ReadOutput(ctx, req.GetOffset(), req.GetWait()), nil
}

func (p programs) WriteInput(ctx context.Context, req *guestv1.WriteInputRequest) (*guestv1.WriteInputResponse, error) {
	if err := p.admitVisitor(req.GetFence()); err != nil {
		return nil, err
	}
	return &guestv1.WriteInputResponse{}, explainEnd(ctx, p.program.WriteInput(ctx, req))
}

func (p programs) Connect(stream guestv1.ProgramService_ConnectServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	if err := p.admitVisitor(first.GetFence()); err != nil {
		return err
	}
	server, err := p.program.Dial(stream.Context())
	if err != nil {
		return err
	}
	defer server.Close()
	// Without this, a write to a server that reads nothing would outlast the caller.
	defer context.AfterFunc(stream.Context(), func() { _ = server.Close() })()
	client, err := duplex.Accept(stream)
	if err != nil {
		return err
	}
	duplex.Join(client, server)
	return nil
}
