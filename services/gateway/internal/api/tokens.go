package api

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

const (
	defaultTokenLife = 15 * time.Minute
	maxTokenLife     = 24 * time.Hour
)

func (s sessions) CreateSessionToken(ctx context.Context, req *apiv1.CreateSessionTokenRequest) (*apiv1.SessionToken, error) {
	caller := auth.From(ctx)
	session, err := s.findSession(ctx, req.GetSessionId(), auth.SessionsRead)
	life := defaultTokenLife
	if req.GetTtl() != nil {
		life = req.GetTtl().AsDuration()
	}
	switch {
	case err != nil:
		return nil, err
	case !caller.WorksIn(session.GetId()):
		return nil, runs.SessionNotFound(session.GetId())
	case session.GetAgentId() == "":
		return nil, failure.New(failure.InvalidState, "the session has no agent yet, and a browser may not choose one: create the session with an agent_id")
	case life < time.Second || life > maxTokenLife:
		return nil, failure.Invalid("ttl", "must be from 1s to %.0fs", maxTokenLife.Seconds())
	}
	// Even to watch a run needs this scope.
	if err := caller.RequireOn(session.GetComponentType(), session.GetAgentId(), auth.Run); err != nil {
		return nil, err
	}
	expires := time.Now().Add(life).Truncate(time.Second)
	if !caller.Expires.IsZero() && caller.Expires.Before(expires) {
		expires = caller.Expires
	}
	to := auth.Confinement{SessionID: session.GetId(), SessionUID: session.UID, ReadOnly: req.GetReadOnly()}
	token, err := s.Auth.SessionToken(caller, session.GetUserId(), to, expires)
	return &apiv1.SessionToken{Token: token, ExpireTime: timestamppb.New(expires)}, err
}

// confine holds the request of a session's token to that session. Every request passes
// here before its method sees it, so that no method has to know of such tokens.
func (b *Backend) confine(ctx context.Context, req proto.Message) error {
	confined := auth.From(ctx).Confined
	if confined == nil {
		return nil
	}
	session, err := store.GetSession(ctx, b.DB, confined.SessionID)
	if err != nil {
		return err
	}
	if session.UID != confined.SessionUID {
		return runs.SessionNotFound(confined.SessionID)
	}
	message := req.ProtoReflect()
	if field := message.Descriptor().Fields().ByName("session_id"); field != nil {
		if named := message.Get(field).String(); named != "" && named != session.GetId() {
			return runs.SessionNotFound(named)
		}
		message.Set(field, protoreflect.ValueOfString(session.GetId()))
	} else if ofRun, ok := req.(interface{ GetRunId() string }); ok {
		id, state, err := b.findRunState(ctx, ofRun.GetRunId())
		if err == nil && state.SessionID != session.GetId() {
			err = runs.RunNotFound(id)
		}
		return err
	}
	if create, ok := req.(*apiv1.CreateRunRequest); ok {
		return confineRun(create, session.Session)
	}
	return nil
}

func confineRun(req *apiv1.CreateRunRequest, session *apiv1.Session) error {
	switch {
	case req.GetAgentId() != "" && req.GetAgentId() != session.GetAgentId():
		return runs.WrongAgent(session.GetId(), session.GetAgentId())
	case req.GetSource() != nil || len(req.GetSources()) > 0:
		return failure.New(failure.PermissionDenied, "a session's token cannot name a source, since that uses the owner's secrets: submit the first run from your back end")
	}
	req.AgentId = session.GetAgentId()
	req.UserId = session.GetUserId()
	return nil
}
