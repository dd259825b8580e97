package api

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/previews"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/visits"
)

const (
	maxTerminalSide  = 1000
	maxTerminalWrite = 32 << 10
	terminalNotice   = "This shell has a copy of the session's files. Changes are not saved."
)

func terminalSize(columns, rows int32) (*guestv1.TerminalSize, error) {
	if min(columns, rows) < 1 || max(columns, rows) > maxTerminalSide {
		return nil, failure.New(failure.InvalidArgument, "columns and rows must both be from 1 to %d", maxTerminalSide)
	}
	return &guestv1.TerminalSize{Columns: columns, Rows: rows}, nil
}

func (s previewService) CreateTerminal(ctx context.Context, req *apiv1.CreateTerminalRequest) (*apiv1.Terminal, error) {
	session, err := s.sessionFor(ctx, req.GetSessionId(), auth.Exec)
	if err != nil {
		return nil, err
	}
	sandbox, submission, err := s.Submitter.SandboxOf(ctx, auth.From(ctx), session, req.GetFactoryInput())
	if err != nil {
		return nil, err
	}
	size, err := terminalSize(cmp.Or(req.GetColumns(), 80), cmp.Or(req.GetRows(), 24))
	if err := cmp.Or(err, previews.Check(sandbox, "")); err != nil {
		return nil, err
	}
	_, target, err := s.findPin(ctx, session, req)
	if err != nil {
		return nil, err
	}
	started, err := s.Visits.Store.Start(ctx, previews.Spec{Session: session.UID, Size: size, Pin: target, Submission: submission})
	if err != nil {
		return nil, err
	}
	return &apiv1.Terminal{Id: started.UID.String(), SessionId: session.GetId(), CheckpointId: previews.Text(target), Notice: terminalNotice}, nil
}

func (s previewService) WatchTerminal(req *apiv1.WatchTerminalRequest, stream apiv1.PreviewService_WatchTerminalServer) error {
	ctx := stream.Context()
	found, err := s.find(ctx, req.GetSessionId(), req.GetTerminalId(), true, auth.Exec)
	if err != nil {
		return err
	}
	admission.From(ctx).Idle()
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	waitingFor := ""
	return s.Visits.Follow(ctx, found.UID, req.GetOffset(), func(f visits.Found, piece *guestv1.ReadOutputResponse) error {
		switch {
		case len(piece.GetData()) > 0 || piece != nil && piece.ExitCode != nil:
			return stream.Send(&apiv1.TerminalOutput{Data: piece.GetData(), NextOffset: piece.GetNextOffset(), ExitCode: piece.ExitCode})
		case f.Shown.GetFailure() != nil:
			return failure.FromProto(f.Shown.GetFailure())
		case f.Shown.GetWaitingFor() != "" && f.Shown.GetWaitingFor() != waitingFor:
			waitingFor = f.Shown.GetWaitingFor()
			return stream.Send(&apiv1.TerminalOutput{NextOffset: req.GetOffset(), WaitingFor: waitingFor})
		}
		return nil
	})
}

func (s previewService) WriteTerminal(ctx context.Context, req *apiv1.WriteTerminalRequest) (*emptypb.Empty, error) {
	found, err := s.find(ctx, req.GetSessionId(), req.GetTerminalId(), true, auth.Exec)
	if err != nil {
		return nil, err
	}
	if len(req.GetData()) > maxTerminalWrite {
		return nil, failure.Invalid("data", "is over %d KiB: write it in pieces", maxTerminalWrite>>10)
	}
	input := &guestv1.WriteInputRequest{Data: req.GetData(), Offset: req.Offset}
	if req.GetColumns() != 0 || req.GetRows() != 0 {
		input.Size, err = terminalSize(req.GetColumns(), req.GetRows())
		if err != nil {
			return nil, err
		}
	}
	// What is left of the request is small enough for the call's slot.
	admission.From(ctx).Idle()
	found, err = s.Visits.Await(ctx, found.UID, visits.Found.IsReadyOrFailed)
	if err != nil {
		return nil, err
	}
	if !found.IsReady() {
		return nil, failure.FromProto(found.Shown.GetFailure())
	}
	input.Fence = found.Fence()
	_, err = found.Program.WriteInput(ctx, input)
	return &emptypb.Empty{}, err
}

func (s previewService) DeleteTerminal(ctx context.Context, req *apiv1.DeleteTerminalRequest) (*emptypb.Empty, error) {
	found, err := s.find(ctx, req.GetSessionId(), req.GetTerminalId(), true, auth.Exec)
	if err != nil {
		return nil, err
	}
	return s.delete(ctx, found)
}
