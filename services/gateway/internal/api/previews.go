package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/visits"
)

// previewService has its terminals in terminals.go.
type previewService struct {
	apiv1.UnimplementedPreviewServiceServer
	*Backend
}

// sessionFor returns a session that the caller may read, and on whose component it may take the actions.
func (s previewService) sessionFor(ctx context.Context, id string, actions ...auth.Action) (store.Session, error) {
	caller := auth.From(ctx)
	session, err := s.findSession(ctx, id, auth.SessionsRead)
	switch {
	case err != nil:
		return session, err
	case len(actions) > 0 && !caller.WorksIn(id):
		return session, runs.SessionNotFound(id)
	}
	return session, caller.RequireOn(session.GetComponentType(), session.GetAgentId(), actions...)
}

// find returns one of a session's previews, or one of its terminals.
func (s previewService) find(ctx context.Context, sessionID, id string, isTerminal bool, actions ...auth.Action) (visits.Found, error) {
	session, err := s.sessionFor(ctx, sessionID, actions...)
	if err != nil {
		return visits.Found{}, err
	}
	uid, err := uuid.Parse(strings.TrimSpace(id))
	if err != nil {
		return visits.Found{}, previews.ErrNotFound
	}
	found, err := s.Visits.Peek(ctx, uid)
	if err == nil && (found.Session != session.UID || found.IsTerminal() != isTerminal) {
		err = previews.ErrNotFound
	}
	return found, err
}

type checkpointNamer interface {
	GetCheckpointId() string
	GetRunId() string
}

// findPin returns the id that a request names, if any, and the checkpoint that it now stands for. With none, that is the session's newest.
func (s previewService) findPin(ctx context.Context, session store.Session, req checkpointNamer) (pin, target *uuid.UUID, err error) {
	if req.GetCheckpointId() != "" && req.GetRunId() != "" {
		return nil, nil, failure.Invalid("run_id", "cannot go with checkpoint_id: set one of the two")
	}
	if named := cmp.Or(req.GetCheckpointId(), req.GetRunId()); named != "" {
		id, err := uuid.Parse(strings.TrimSpace(named))
		if err != nil {
			return nil, nil, failure.New(failure.InvalidArgument, "checkpoint_id or run_id must be a whole UUID, as `turnstead log` lists them")
		}
		pin = &id
	}
	target, err = s.Visits.Store.FindTarget(ctx, session.UID, pin)
	if err == nil && pin != nil && target == nil {
		err = failure.New(failure.CheckpointNotFound,
			"this session has no checkpoint of %s: a run has one once it has completed or taken a savepoint, and `turnstead log` lists those of completed runs", pin)
	}
	return pin, target, err
}

func (s previewService) StartPreview(ctx context.Context, req *apiv1.StartPreviewRequest) (*apiv1.Preview, error) {
	caller := auth.From(ctx)
	session, err := s.sessionFor(ctx, req.GetSessionId(), auth.Run)
	if err != nil {
		return nil, err
	}
	sandbox, submission, err := s.Submitter.SandboxOf(ctx, caller, session, req.GetFactoryInput())
	if err != nil {
		return nil, err
	}
	name := strings.ToLower(strings.TrimSpace(req.GetName()))
	if names := previews.Names(sandbox); name == "" && len(names) == 1 {
		name = names[0]
	}
	if err := previews.Check(sandbox, name); err != nil {
		return nil, err
	}
	if name == "" {
		return nil, previews.Unnamed(sandbox)
	}
	pin, _, err := s.findPin(ctx, session, req)
	if err := cmp.Or(err, s.Origins.Check(edge.Host(ctx))); err != nil {
		return nil, err
	}
	started, err := s.Visits.Store.Start(ctx, previews.Spec{Session: session.UID, Name: name, Pin: pin, Submission: submission})
	if err != nil {
		return nil, err
	}
	expires := time.Now().Add(config.Seconds(s.Config.GetPreviews().GetUrlSeconds()))
	if !caller.Expires.IsZero() && caller.Expires.Before(expires) {
		expires = caller.Expires
	}
	shown := started.Proto()
	shown.Url = visits.URL(s.Origins.Of(started.UID, edge.Host(ctx)), s.Auth.IssuePass(auth.URLPass, started.UID, expires))
	shown.UrlExpireTime = timestamppb.New(expires)
	return shown, nil
}

func (s previewService) GetPreview(ctx context.Context, req *apiv1.GetPreviewRequest) (*apiv1.Preview, error) {
	found, err := s.find(ctx, req.GetSessionId(), req.GetPreviewId(), false)
	return found.Shown, err
}

func (s previewService) ListPreviews(ctx context.Context, req *apiv1.ListPreviewsRequest) (*apiv1.ListPreviewsResponse, error) {
	session, err := s.sessionFor(ctx, req.GetSessionId())
	if err != nil {
		return nil, err
	}
	all, err := s.Visits.Store.List(ctx, session.UID)
	if err != nil {
		return nil, err
	}
	list := &apiv1.ListPreviewsResponse{}
	for _, p := range all {
		list.Previews = append(list.Previews, p.Proto())
	}
	// A session whose sandbox cannot be resolved can start none, and StartPreview says why.
	sandbox, _, err := s.Submitter.SandboxOf(ctx, auth.From(ctx), session, nil)
	if _, isFinal := failure.From(err); err != nil && !isFinal {
		return nil, err
	}
	list.Names = previews.Names(sandbox)
	return list, nil
}

func (s previewService) DeletePreview(ctx context.Context, req *apiv1.DeletePreviewRequest) (*emptypb.Empty, error) {
	found, err := s.find(ctx, req.GetSessionId(), req.GetPreviewId(), false, auth.Run)
	if err != nil {
		return nil, err
	}
	return s.delete(ctx, found)
}

func (s previewService) delete(ctx context.Context, found visits.Found) (*emptypb.Empty, error) {
	defer s.Visits.Forget(found.UID)
	return &emptypb.Empty{}, s.Visits.Store.Delete(ctx, found.UID)
}

func (s previewService) WatchPreviewLog(req *apiv1.WatchPreviewLogRequest, stream apiv1.PreviewService_WatchPreviewLogServer) error {
	ctx := stream.Context()
	found, err := s.find(ctx, req.GetSessionId(), req.GetPreviewId(), false)
	if err != nil {
		return err
	}
	admission.From(ctx).Idle()
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	// A piece may end within a character, and a command may print bytes that are none.
	text := transform.NewWriter(logWriter{stream}, unicode.UTF8.NewDecoder())
	if req.GetFollow() {
		return s.Visits.Follow(ctx, found.UID, 0, func(f visits.Found, piece *guestv1.ReadOutputResponse) error {
			if !f.HasProgram() && f.Shown.GetFailure() != nil {
				return failure.FromProto(f.Shown.GetFailure())
			}
			_, err := text.Write(piece.GetData())
			return err
		})
	}
	for offset := int64(0); found.HasProgram(); {
		piece, err := callPeer(ctx, found.Program.ReadOutput, &guestv1.ReadOutputRequest{Fence: found.Fence(), Offset: offset})
		if err != nil {
			return err
		}
		if _, err := text.Write(piece.GetData()); err != nil {
			return err
		}
		if len(piece.GetData()) == 0 {
			break
		}
		offset = piece.GetNextOffset()
	}
	return text.Close()
}

type logWriter struct {
	stream apiv1.PreviewService_WatchPreviewLogServer
}

func (w logWriter) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	return len(text), w.stream.Send(&apiv1.PreviewLog{Text: string(text)})
}
