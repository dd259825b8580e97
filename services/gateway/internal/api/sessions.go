package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

var sessionUpdates = updateRules{editable: []string{"name", "metadata", "state", "summary", "allowed_calls"}, fixed: []string{"agent_id", "user_id"}}

type sessions struct {
	apiv1.UnimplementedSessionServiceServer
	*Backend
}

// findSession finds a session that the caller may see, and checks scopes against it.
func (b *Backend) findSession(ctx context.Context, id string, scopes ...auth.Scope) (store.Session, error) {
	if err := auth.From(ctx).Require(id, scopes...); err != nil {
		return store.Session{}, err
	}
	session, err := store.GetSession(ctx, b.DB, id)
	if err == nil && !auth.From(ctx).Sees(session.GetUserId()) {
		return store.Session{}, runs.SessionNotFound(id)
	}
	return session, err
}

func (s sessions) checkDetails(session *apiv1.Session) error {
	return cmp.Or(validate.Metadata(s.Config, "metadata", session.GetMetadata()), validate.Metadata(s.Config, "state", session.GetState()),
		validate.Metadata(s.Config, "summary", session.GetSummary()))
}

func (s sessions) CreateSession(ctx context.Context, req *apiv1.CreateSessionRequest) (*apiv1.Session, error) {
	caller := auth.From(ctx)
	session := cmp.Or(req.GetSession(), &apiv1.Session{})
	session.Id = cmp.Or(session.GetId(), uuid.NewString())
	session.UserId = cmp.Or(caller.Subject, session.GetUserId())
	err := cmp.Or(caller.Require(session.GetId(), auth.SessionsWrite), validate.Owner(session.GetId(), session.GetUserId()), s.checkDetails(session))
	if err != nil {
		return nil, err
	}
	session.ComponentType = ""
	if session.GetAgentId() != "" {
		target, err := s.Submitter.Find(ctx, caller, submit.Name{ID: session.GetAgentId(), UserID: session.GetUserId()})
		if err != nil {
			return nil, err
		}
		session.ComponentType = target.Type
	}
	created, err := store.CreateSession(ctx, s.DB, session)
	return created.Session, err
}

func (s sessions) GetSession(ctx context.Context, req *apiv1.GetSessionRequest) (*apiv1.Session, error) {
	session, err := s.findSession(ctx, req.GetSessionId(), auth.SessionsRead)
	return session.Session, err
}

func (s sessions) ListSessions(ctx context.Context, req *apiv1.ListSessionsRequest) (*apiv1.ListSessionsResponse, error) {
	if err := cmp.Or(auth.From(ctx).Require("", auth.SessionsRead), validate.ComponentType(&req.ComponentType)); err != nil {
		return nil, err
	}
	return store.ListSessions(ctx, s.DB, req, visibleOwner(ctx))
}

func (s sessions) UpdateSession(ctx context.Context, req *apiv1.UpdateSessionRequest) (*apiv1.Session, error) {
	id := req.GetSession().GetId()
	if err := cmp.Or(auth.From(ctx).Require(id, auth.SessionsWrite), s.checkDetails(req.GetSession())); err != nil {
		return nil, err
	}
	updated, err := store.UpdateSession(ctx, s.DB, id, func(session *apiv1.Session) error {
		if !auth.From(ctx).Sees(session.GetUserId()) {
			return runs.SessionNotFound(id)
		}
		allowed := slices.Clone(session.GetAllowedCalls())
		if err := sessionUpdates.apply(session, req.GetSession(), req.GetUpdateMask()); err != nil {
			return err
		}
		// Only a decision can add one.
		session.AllowedCalls = slices.DeleteFunc(allowed, func(like string) bool { return !slices.Contains(session.GetAllowedCalls(), like) })
		return nil
	})
	return updated.Session, err
}

func (s sessions) DeleteSession(ctx context.Context, req *apiv1.DeleteSessionRequest) (*emptypb.Empty, error) {
	session, err := s.findSession(ctx, req.GetSessionId(), auth.SessionsDelete)
	if err == nil {
		_, err = callPeer(ctx, s.Queue.DeleteSession, &queuev1.DeleteSessionRequest{SessionUid: session.UID.String()})
	}
	return &emptypb.Empty{}, err
}
