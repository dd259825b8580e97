// Package server implements the queue's gRPC API.
package server

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/trace"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

type server struct {
	queuev1.UnimplementedQueueServiceServer
	db   *postgres.DB
	poll time.Duration
	log  *slog.Logger
}

// New returns a server whose claims look for work every poll, and whenever they are woken.
func New(db *postgres.DB, poll time.Duration, log *slog.Logger) queuev1.QueueServiceServer {
	return &server{db: db, poll: poll, log: log}
}

func parseID(field, id string) (uuid.UUID, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return parsed, failure.Invalid(field, "must be a UUID")
	}
	return parsed, nil
}

func (s *server) Enqueue(ctx context.Context, req *queuev1.EnqueueRequest) (*apiv1.Run, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	if err := failpoint.Reach(ctx, failpoint.Enqueue, req.GetSessionId()); err != nil {
		return nil, err
	}
	run, err := s.db.Enqueue(ctx, postgres.Submission{
		RunID: id, SessionID: req.GetSessionId(), AgentID: req.GetAgentId(), UserID: req.GetUserId(),
		IdempotencyKey: req.GetIdempotencyKey(), Body: req.GetSubmission(), AttachmentData: req.GetAttachmentData(),
	})
	if err == nil {
		trace.SpanFromContext(ctx).SetAttributes(telemetry.RunID.String(run.GetId()))
		if s.log.Enabled(ctx, slog.LevelDebug) {
			telemetry.Log(ctx, s.log).Debug("run accepted", "run", run.GetId())
		}
	}
	return run, err
}

func (s *server) Cancel(ctx context.Context, req *queuev1.CancelRequest) (*queuev1.CancelResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.CancelResponse{}, s.db.Cancel(ctx, id)
}

func (s *server) Continue(ctx context.Context, req *queuev1.ContinueRequest) (*queuev1.ContinueResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.ContinueResponse{}, s.db.Continue(ctx, id, req.GetDecisions())
}

func (s *server) Requeue(ctx context.Context, req *queuev1.RequeueRequest) (*queuev1.RequeueResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.RequeueResponse{}, s.db.Requeue(ctx, id, req.GetClearCancellation(), req.GetForce())
}

func (s *server) DeleteSession(ctx context.Context, req *queuev1.DeleteSessionRequest) (*queuev1.DeleteSessionResponse, error) {
	uid, err := parseID("session_uid", req.GetSessionUid())
	if err != nil {
		return nil, err
	}
	return &queuev1.DeleteSessionResponse{}, s.db.DeleteSession(ctx, uid)
}
