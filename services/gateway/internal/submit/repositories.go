package submit

import (
	"context"

	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/repositories"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// pushLabel stands as the message of a run that pushes. It holds nothing of the
// caller's, since a coordinator that knows no pushes would run it as a script.
const pushLabel = "Push a branch."

// acceptSources returns a request's repositories, checked and in one form.
func acceptSources(req *apiv1.CreateRunRequest, sandbox *configv1.Sandbox) ([]*apiv1.Source, error) {
	sources := req.GetSources()
	if req.GetSource() != nil {
		if len(sources) > 0 {
			return nil, failure.Invalid("source", "cannot go with sources: put all repositories there")
		}
		sources = []*apiv1.Source{req.GetSource()}
	}
	if err := repositories.CheckSources(sources); err != nil {
		return nil, err
	}
	for _, source := range sources {
		if err := repositories.CheckReach(sandbox, source.GetGitUrl()); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// PushBranch submits a run that pushes a session's work. It is the owner's run, and uses the owner's secret.
func (s *Submitter) PushBranch(ctx context.Context, caller *auth.Principal, req *apiv1.PushBranchRequest) (*apiv1.Run, error) {
	if err := caller.Require(req.GetSessionId(), auth.SessionsWrite); err != nil {
		return nil, err
	}
	session, err := store.GetSession(ctx, s.DB, req.GetSessionId())
	switch {
	case err != nil:
		return nil, err
	case !caller.Sees(session.GetUserId()) || !caller.WorksIn(session.GetId()):
		return nil, runs.SessionNotFound(req.GetSessionId())
	case session.GetAgentId() == "":
		return nil, failure.New(failure.InvalidState, "the session has no agent yet, and so no sandbox to push from: run one in it first")
	}
	push := &apiv1.Push{
		Branch: req.GetBranch(), Message: req.GetMessage(), GitUrl: req.GetGitUrl(), Secret: req.GetSecret(), Username: req.GetUsername(), Path: req.GetPath(),
		Force: req.GetForce(), AuthorName: req.GetAuthorName(), AuthorEmail: req.GetAuthorEmail(), PullRequest: req.GetPullRequest(),
	}
	if err := repositories.CheckPush(push); err != nil {
		return nil, err
	}
	if err := validate.Metadata(s.Config, "metadata", req.GetMetadata()); err != nil {
		return nil, err
	}
	target, err := s.Find(ctx, caller, Name{Type: session.GetComponentType(), ID: session.GetAgentId(), UserID: session.GetUserId()}, auth.Run)
	if err != nil {
		return nil, err
	}
	submission := &storedv1.Submission{Message: pushLabel, Command: &apiv1.Command{}, Push: push, Metadata: req.GetMetadata()}
	run := resolver.Run{ComponentID: target.ID, UserID: session.GetUserId(), Submission: submission}
	resolved, err := s.stampScope(ctx, caller, target, &apiv1.CreateRunRequest{FactoryInput: req.GetFactoryInput()}, run)
	if err != nil {
		return nil, err
	}
	// The coordinator completes it again, since only the clone shows which branch a source is at.
	complete, err := repositories.CompletePush(push, session.GetSources())
	if err != nil {
		return nil, err
	}
	if err := repositories.CheckReach(resolved.GetSandbox(), complete.GetGitUrl()); err != nil {
		return nil, err
	}
	return enqueue(ctx, s.Queue.Enqueue, &queuev1.EnqueueRequest{
		AgentId: target.ID, SessionId: session.GetId(), UserId: session.GetUserId(), IdempotencyKey: req.GetIdempotencyKey(), Submission: submission,
	})
}
