package api

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

func (w workspaces) ForkSession(ctx context.Context, req *apiv1.ForkSessionRequest) (*apiv1.Session, error) {
	id := cmp.Or(req.GetNewSessionId(), uuid.NewString())
	req.NewSessionId = id
	original, err := w.findSession(ctx, req.GetSessionId(), auth.SessionsRead)
	if err := cmp.Or(auth.From(ctx).Require(id, auth.SessionsWrite), err, validate.Owner(id, "")); err != nil {
		return nil, err
	}
	fork := &checkpointdv1.ForkSessionRequest{SessionUid: original.UID.String(), Request: req}
	if req.GetAgentId() == original.GetAgentId() {
		req.AgentId = ""
	}
	if req.GetAgentId() != "" {
		if err := w.chooseAgent(ctx, fork, original.Session); err != nil {
			return nil, err
		}
	}
	if _, err := w.Workspaces.ForkSession(ctx, fork); err != nil {
		return nil, err
	}
	return readBack(ctx, func() (*apiv1.Session, error) {
		session, err := store.GetSession(ctx, w.DB, id)
		if err == nil && req.GetAgentId() != "" && session.GetAgentId() != req.GetAgentId() {
			return nil, failure.New(failure.InvalidState, "the fork %q has kept its agent, since checkpointd is of an older release: delete it, and fork again after the upgrade", id)
		}
		return session.Session, err
	})
}

// chooseAgent checks the fork's own agent, and decides whether that can go on with the original's conversation.
func (w workspaces) chooseAgent(ctx context.Context, fork *checkpointdv1.ForkSessionRequest, original *apiv1.Session) error {
	caller := auth.From(ctx)
	chosen, err := w.Submitter.Find(ctx, caller, submit.Name{ID: fork.GetRequest().GetAgentId(), UserID: original.GetUserId()}, auth.Run)
	if err != nil {
		return err
	}
	fork.ComponentType = chosen.Type
	if original.GetAgentId() == "" {
		return nil
	}
	earlier, err := w.Submitter.Find(ctx, caller, submit.Name{ID: original.GetAgentId(), UserID: original.GetUserId()})
	if failure.Is(err, failure.AgentNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	before, beforeErr := w.harnessOf(ctx, earlier)
	after, afterErr := w.harnessOf(ctx, chosen)
	fork.KeepsConversation = before != "" && before == after
	return cmp.Or(beforeErr, afterErr)
}

// harnessOf returns "" for a team or a workflow.
func (w workspaces) harnessOf(ctx context.Context, target submit.Target) (string, error) {
	definition, _, err := w.Submitter.Definition(ctx, auth.From(ctx), target, 0)
	agent, _ := definition.(*configv1.AgentSpec)
	return agent.GetHarness(), err
}

// ListForks needs no check of owners, since a fork has its origin's.
func (w workspaces) ListForks(ctx context.Context, req *apiv1.ListForksRequest) (*apiv1.ListForksResponse, error) {
	session, err := w.findSession(ctx, req.GetSessionId(), auth.SessionsRead)
	if err != nil {
		return nil, err
	}
	return store.ListForks(ctx, w.DB, session.UID, func(id string) bool { return auth.From(ctx).Can(auth.SessionsRead, id) })
}
