package api

import (
	"context"
	"fmt"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
)

type checkpointStore struct {
	apiv1.UnimplementedStoreServiceServer
	*Backend
}

func (s checkpointStore) VerifyCheckpoints(req *apiv1.VerifyCheckpointsRequest, stream apiv1.StoreService_VerifyCheckpointsServer) error {
	inner := &checkpointdv1.VerifyCheckpointsRequest{}
	if id := req.GetSessionId(); id != "" {
		session, err := s.findSession(stream.Context(), id, auth.Admin)
		if err != nil {
			return err
		}
		inner.SessionUid = session.UID.String()
	}
	return relay(stream, inner, s.Store.VerifyCheckpoints)
}

func (s sessions) DeleteUserSessions(ctx context.Context, req *apiv1.DeleteUserSessionsRequest) (*apiv1.DeleteUserSessionsResponse, error) {
	caller := auth.From(ctx)
	user := req.GetUserId()
	if err := caller.Require("", auth.SessionsDelete); err != nil {
		return nil, err
	}
	if user == "" {
		return nil, failure.Invalid("user_id", "must name the user whose sessions are to be deleted")
	}
	if !caller.Sees(user) {
		return nil, failure.New(failure.PermissionDenied, "the token allows deleting only its own user's sessions: use an admin's")
	}
	// The user's cached setups hold their files too, but do not count as sessions.
	if _, err := s.setupCache().Clear(ctx, user, nil); err != nil {
		return nil, fmt.Errorf("clear a user's cached setups: %w", err)
	}
	response := &apiv1.DeleteUserSessionsResponse{}
	for {
		uids, err := runs.NewReader(s.DB).SessionsOfUser(ctx, user)
		if err != nil {
			return nil, fmt.Errorf("list a user's sessions: %w", err)
		} else if len(uids) == 0 {
			return response, nil
		}
		for _, uid := range uids {
			if _, err := callPeer(ctx, s.Queue.DeleteSession, &queuev1.DeleteSessionRequest{SessionUid: uid.String()}); err != nil {
				return nil, err
			}
			response.Deleted++
		}
	}
}
