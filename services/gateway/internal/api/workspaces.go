package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// workspaces decides who may use which session, and leaves the work to checkpointd.
type workspaces struct {
	apiv1.UnimplementedWorkspaceServiceServer
	*Backend
}

func (w workspaces) sessionUID(ctx context.Context, id string, scope auth.Scope) (string, error) {
	session, err := w.findSession(ctx, id, scope)
	return session.UID.String(), err
}

// comparedUIDs returns a comparison's session, and the one that it starts from if it names another. The caller must be able to read both.
func (w workspaces) comparedUIDs(ctx context.Context, id string, c *apiv1.Comparison) (uid, fromUID string, err error) {
	uid, err = w.sessionUID(ctx, id, auth.SessionsRead)
	other := c.GetFromSessionId()
	switch {
	case err != nil || other == "":
		return uid, "", err
	case auth.From(ctx).Confined != nil && other != id:
		return "", "", runs.SessionNotFound(other)
	}
	fromUID, err = w.sessionUID(ctx, other, auth.SessionsRead)
	return uid, fromUID, err
}

// relay passes on a stream of checkpointd's. It is asked for again only if none of it has come.
func relay[Request, Response any](
	out grpc.ServerStreamingServer[Response], req Request,
	call func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Response], error),
) error {
	account := admission.From(out.Context())
	account.Idle()
	if err := account.StartTransfer(out.Context()); err != nil {
		return err
	}
	var in grpc.ServerStreamingClient[Response]
	// receive returns nil at the end of the stream.
	receive := func() (*Response, error) {
		message, err := in.Recv()
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		return message, err
	}
	var message *Response
	err := rpc.Retry(out.Context(), peerPatience, func() (err error) {
		in, err = call(out.Context(), req)
		if err != nil {
			return err
		}
		message, err = receive()
		return err
	})
	for err == nil && message != nil {
		if err := out.Send(message); err != nil {
			return err
		}
		message, err = receive()
	}
	return err
}

func (w workspaces) ListCheckpoints(ctx context.Context, req *apiv1.ListCheckpointsRequest) (*apiv1.ListCheckpointsResponse, error) {
	uid, err := w.sessionUID(ctx, req.GetSessionId(), auth.SessionsRead)
	if err != nil {
		return nil, err
	}
	return listAtPeer(ctx, w.Workspaces.ListCheckpoints, &checkpointdv1.ListCheckpointsRequest{SessionUid: uid, Request: req})
}

func (w workspaces) ListFiles(ctx context.Context, req *apiv1.ListFilesRequest) (*apiv1.ListFilesResponse, error) {
	uid, err := w.sessionUID(ctx, req.GetSessionId(), auth.SessionsRead)
	if err != nil {
		return nil, err
	}
	return listAtPeer(ctx, w.Workspaces.ListFiles, &checkpointdv1.ListFilesRequest{SessionUid: uid, Request: req})
}

func (w workspaces) ExportWorkspace(req *apiv1.ExportWorkspaceRequest, stream apiv1.WorkspaceService_ExportWorkspaceServer) error {
	uid, err := w.sessionUID(stream.Context(), req.GetSessionId(), auth.SessionsRead)
	if err != nil {
		return err
	}
	return relay(stream, &checkpointdv1.ExportWorkspaceRequest{SessionUid: uid, Request: req}, w.Workspaces.ExportWorkspace)
}

func (w workspaces) ReadFile(req *apiv1.ReadFileRequest, stream apiv1.WorkspaceService_ReadFileServer) error {
	uid, err := w.sessionUID(stream.Context(), req.GetSessionId(), auth.SessionsRead)
	if err != nil {
		return err
	}
	return relay(stream, &checkpointdv1.ReadFileRequest{SessionUid: uid, Request: req}, w.Workspaces.ReadFile)
}

func (w workspaces) DiffWorkspace(req *apiv1.DiffWorkspaceRequest, stream apiv1.WorkspaceService_DiffWorkspaceServer) error {
	uid, fromUID, err := w.comparedUIDs(stream.Context(), req.GetSessionId(), req.GetComparison())
	if err != nil {
		return err
	}
	return relay(stream, &checkpointdv1.DiffWorkspaceRequest{SessionUid: uid, FromSessionUid: fromUID, Request: req}, w.Workspaces.DiffWorkspace)
}

func (w workspaces) ListChanges(req *apiv1.ListChangesRequest, stream apiv1.WorkspaceService_ListChangesServer) error {
	uid, fromUID, err := w.comparedUIDs(stream.Context(), req.GetSessionId(), req.GetComparison())
	if err != nil {
		return err
	}
	return relay(stream, &checkpointdv1.ListChangesRequest{SessionUid: uid, FromSessionUid: fromUID, Request: req}, w.Workspaces.ListChanges)
}

func (w workspaces) RewindSession(ctx context.Context, req *apiv1.RewindSessionRequest) (*apiv1.Checkpoint, error) {
	uid, err := w.sessionUID(ctx, req.GetSessionId(), auth.SessionsWrite)
	if err != nil {
		return nil, err
	}
	return w.Workspaces.RewindSession(ctx, &checkpointdv1.RewindSessionRequest{SessionUid: uid, Request: req})
}

func (w workspaces) ImportWorkspace(stream apiv1.WorkspaceService_ImportWorkspaceServer) error {
	// Returning cancels the inner call, so an upload that breaks is never taken for a whole one.
	ctx := stream.Context()
	if err := admission.From(ctx).StartTransfer(ctx); err != nil {
		return err
	}
	req, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		req = &apiv1.ImportWorkspaceRequest{}
	} else if err != nil {
		return err
	}
	next, err := w.admitImport(ctx, req)
	if err != nil {
		return err
	}
	var inner checkpointdv1.WorkspaceService_ImportWorkspaceClient
	err = rpc.Retry(ctx, peerPatience, func() (err error) {
		inner, err = w.Workspaces.ImportWorkspace(ctx)
		return err
	})
	if err != nil {
		return err
	}
	// A failed Send tells its cause through CloseAndRecv.
	for sendInPieces(inner, next) == nil {
		req, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		next = importData(req.GetData())
	}
	response, err := inner.CloseAndRecv()
	if err != nil {
		return err
	}
	return stream.SendAndClose(response)
}

func importData(data []byte) *checkpointdv1.ImportWorkspaceRequest {
	return &checkpointdv1.ImportWorkspaceRequest{Request: &apiv1.ImportWorkspaceRequest{Data: data}}
}

// sendInPieces sends a message of an import, with its data in pieces of the size for which checkpointd keeps room.
func sendInPieces(inner checkpointdv1.WorkspaceService_ImportWorkspaceClient, message *checkpointdv1.ImportWorkspaceRequest) error {
	const pieceBytes = 256 << 10
	data := message.GetRequest().GetData()
	size := min(len(data), pieceBytes)
	message.Request.Data = data[:size]
	if err := inner.Send(message); err != nil {
		return err
	}
	for piece := range slices.Chunk(data[size:], pieceBytes) {
		if err := inner.Send(importData(piece)); err != nil {
			return err
		}
	}
	return nil
}

// admitImport checks the caller's rights, fills in the request's component and user,
// and returns the first message for checkpointd.
func (w workspaces) admitImport(ctx context.Context, req *apiv1.ImportWorkspaceRequest) (*checkpointdv1.ImportWorkspaceRequest, error) {
	caller := auth.From(ctx)
	id := req.GetSessionId()
	req.UserId = cmp.Or(caller.Subject, req.GetUserId())
	if err := cmp.Or(caller.Require(id, auth.SessionsWrite), validate.Owner(id, req.GetUserId())); err != nil {
		return nil, err
	} else if id == "" {
		return nil, failure.Invalid("session_id", "is missing: name the session in the first message")
	}
	first := &checkpointdv1.ImportWorkspaceRequest{Request: req}
	switch session, err := store.GetSession(ctx, w.DB, id); {
	case failure.Is(err, failure.SessionNotFound):
		// The import will create the session.
	case err != nil:
		return nil, err
	case !caller.Sees(session.GetUserId()),
		caller.Subject == "" && req.GetUserId() != "" && req.GetUserId() != session.GetUserId():
		return nil, runs.SessionNotFound(id)
	case req.GetAgentId() != "" && session.GetAgentId() != "" && req.GetAgentId() != session.GetAgentId():
		return nil, runs.WrongAgent(id, session.GetAgentId())
	default:
		first.SessionUid = session.UID.String()
		// The session's own component may be gone, and only sets a limit here.
		if session.GetAgentId() != "" {
			req.AgentId = session.GetAgentId()
			_ = w.setImportLimits(ctx, first, session.GetUserId())
			return first, nil
		}
	}
	if req.GetAgentId() == "" {
		return first, nil
	}
	return first, w.setImportLimits(ctx, first, req.GetUserId())
}

// setImportLimits gives checkpointd the size of the component's sandbox, so that it refuses an archive
// which would not fit. A factory gets no limit, because its sandbox is known only when it runs.
func (w workspaces) setImportLimits(ctx context.Context, first *checkpointdv1.ImportWorkspaceRequest, user string) error {
	caller := auth.From(ctx)
	target, err := w.Submitter.Find(ctx, caller, submit.Name{ID: first.GetRequest().GetAgentId(), UserID: user})
	if err != nil {
		return err
	}
	first.ComponentType = target.Type
	if c, _, err := w.Submitter.Definition(ctx, caller, target, 0); err == nil && c.GetFactory() == nil {
		first.WorkspaceBytes = c.GetSandbox().GetWorkspaceBytes()
		first.RuntimeBytes = c.GetSandbox().GetRuntimeBytes()
		first.WorkspaceEntries = providers.WorkspaceEntries(c.GetSandbox())
	}
	return nil
}
