package api

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc/metadata"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

const (
	maxNoteBytes = 4096
	// maxResultBytes is as much as an event has of a tool's result or arguments.
	maxResultBytes = 64 << 10
)

type runService struct {
	apiv1.UnimplementedRunServiceServer
	*Backend
}

func (s runService) CreateRun(ctx context.Context, req *apiv1.CreateRunRequest) (*apiv1.Run, error) {
	return submitWithin(ctx, maxConfigBytes, req.GetIdempotencyKey(), func() (*apiv1.Run, error) { return s.Submitter.Submit(ctx, auth.From(ctx), req) })
}

func (s runService) PushBranch(ctx context.Context, req *apiv1.PushBranchRequest) (*apiv1.Run, error) {
	return submitWithin(ctx, maxConfigBytes, req.GetIdempotencyKey(), func() (*apiv1.Run, error) { return s.Submitter.PushBranch(ctx, auth.From(ctx), req) })
}

// findRun finds a run that the caller may see, and on whose component it may take the actions.
func (b *Backend) findRun(ctx context.Context, text string, actions ...auth.Action) (uuid.UUID, error) {
	id, _, err := b.findRunState(ctx, text, actions...)
	return id, err
}

func (b *Backend) findRunState(ctx context.Context, text string, actions ...auth.Action) (id uuid.UUID, state store.RunState, err error) {
	id, err = parseRunID(text)
	if err != nil {
		return id, state, err
	}
	state, err = store.GetRunState(ctx, b.DB, id)
	if err != nil {
		return id, state, err
	}
	if !auth.From(ctx).Sees(state.UserID) {
		return id, state, runs.RunNotFound(id)
	}
	return id, state, auth.From(ctx).RequireOn(state.ComponentType, state.AgentID, actions...)
}

func parseRunID(text string) (uuid.UUID, error) {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return id, runs.RunNotFound(text)
	}
	return id, nil
}

func (s runService) GetRun(ctx context.Context, req *apiv1.GetRunRequest) (*apiv1.Run, error) {
	id, err := s.findRun(ctx, req.GetRunId(), auth.Read, auth.Run)
	if err != nil {
		return nil, err
	}
	return runs.NewReader(s.DB).Under(s.Config.GetQueue()).GetRun(ctx, id)
}

func (s runService) ListRuns(ctx context.Context, req *apiv1.ListRunsRequest) (*apiv1.ListRunsResponse, error) {
	if err := validate.ComponentType(&req.ComponentType); err != nil {
		return nil, err
	}
	// The scopes for one type of component list only that type's runs.
	if caller := auth.From(ctx); !caller.Can(auth.SessionsRead, req.GetSessionId()) {
		req.ComponentType = cmp.Or(req.GetComponentType(), component.AgentType)
		if err := caller.RequireOn(req.GetComponentType(), req.GetAgentId(), auth.Read, auth.Run); err != nil {
			return nil, err
		}
	}
	var uid *uuid.UUID
	if req.GetSessionId() != "" {
		session, err := s.findSession(ctx, req.GetSessionId())
		if err != nil {
			return nil, err
		}
		if req.GetAgentId() != "" && session.GetAgentId() != "" && session.GetAgentId() != req.GetAgentId() {
			return nil, runs.WrongAgent(session.GetId(), session.GetAgentId())
		}
		uid = &session.UID
	}
	page, err := store.ListRuns(ctx, s.DB, req, uid, visibleOwner(ctx))
	if err != nil {
		return nil, err
	}
	return page, runs.NewReader(s.DB).Under(s.Config.GetQueue()).AddWaits(ctx, page.GetRuns()...)
}

func (s runService) WatchRun(req *apiv1.WatchRunRequest, stream apiv1.RunService_WatchRunServer) error {
	id, state, err := s.findRunState(stream.Context(), req.GetRunId(), auth.Run)
	if err != nil {
		return err
	}
	if req.GetStartIndex() < 0 {
		return failure.Invalid("start_index", "must not be negative")
	}
	admission.From(stream.Context()).Idle()
	// Headers tell the caller that the watch is accepted, which may be long before the first event.
	if err := stream.SendHeader(metadata.MD{}); err != nil {
		return err
	}
	return s.Tailer.Watch(stream.Context(), runs.Position{Run: id, Index: req.GetStartIndex()}, func(event *apiv1.RunEvent) error {
		event.SessionId = state.SessionID
		return stream.Send(event)
	})
}

func (s runService) WaitRun(ctx context.Context, req *apiv1.WaitRunRequest) (*apiv1.Run, error) {
	id, err := s.findRun(ctx, req.GetRunId(), auth.Run)
	if err != nil {
		return nil, err
	}
	// With a timeout of zero the call is only a read, which an HTTP route may make while it still needs its own request.
	if req.GetTimeout() == nil || req.GetTimeout().AsDuration() > 0 {
		admission.From(ctx).Idle()
	}
	waitCtx := ctx
	if req.GetTimeout() != nil {
		var cancel context.CancelFunc
		waitCtx, cancel = context.WithTimeout(ctx, req.GetTimeout().AsDuration())
		defer cancel()
	}
	if err := s.Tailer.Wait(waitCtx, id); err != nil && waitCtx.Err() == nil {
		return nil, err
	}
	return s.readRunBack(ctx, id)
}

func (s runService) CancelRun(ctx context.Context, req *apiv1.CancelRunRequest) (*apiv1.Run, error) {
	id, err := s.findRun(ctx, req.GetRunId(), auth.Run)
	if err != nil {
		return nil, err
	}
	if _, err := callPeer(ctx, s.Queue.Cancel, &queuev1.CancelRequest{RunId: id.String()}); err != nil {
		return nil, err
	}
	return s.readRunBack(ctx, id)
}

func (s runService) ContinueRun(ctx context.Context, req *apiv1.ContinueRunRequest) (*apiv1.Run, error) {
	id, err := s.findRun(ctx, req.GetRunId(), auth.Run)
	if err != nil {
		return nil, err
	}
	if len(req.GetDecisions()) == 0 {
		return nil, failure.Invalid("decisions", "is empty: approve or deny a tool call of the run's awaiting_approval")
	}
	for _, decision := range req.GetDecisions() {
		if err := checkDecision(decision); err != nil {
			return nil, err
		}
	}
	// This call is not repeated: a second one would be refused, though the first was taken.
	if _, err := s.Queue.Continue(ctx, &queuev1.ContinueRequest{RunId: id.String(), Decisions: req.GetDecisions()}); err != nil {
		return nil, err
	}
	return s.readRunBack(ctx, id)
}

func checkDecision(decision *apiv1.Decision) error {
	var arguments map[string]json.RawMessage
	switch {
	case len(decision.GetNote()) > maxNoteBytes:
		return failure.Invalid("note", "is too long: use at most %d bytes", maxNoteBytes)
	case max(len(decision.GetResult()), len(decision.GetArguments())) > maxResultBytes:
		return failure.New(failure.TooLarge, "a decision's result or arguments are over %d KiB: send a summary, or a part. The call still waits", maxResultBytes>>10)
	case decision.GetArguments() != "" && (json.Unmarshal([]byte(decision.GetArguments()), &arguments) != nil || arguments == nil):
		return failure.Invalid("arguments", "must be a JSON object, as text")
	}
	return nil
}
