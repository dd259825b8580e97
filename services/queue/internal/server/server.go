// Package server implements the queue's gRPC API.
package server

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/trace"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

type server struct {
	queuev1.UnimplementedQueueServiceServer
	queue *runs.Queue
	hints *postgres.Hints
	poll  time.Duration
	log   *slog.Logger
}

// New returns a server whose claims look for work at each poll interval, and whenever they are woken.
func New(db *postgres.DB, settings *configv1.Queue, log *slog.Logger) queuev1.QueueServiceServer {
	return &server{queue: runs.NewQueue(db, settings), hints: db.Hints, poll: config.Seconds(settings.GetPollIntervalSeconds()), log: log}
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
	run, err := s.queue.Enqueue(ctx, runs.Submission{
		RunID: id, SessionID: req.GetSessionId(), AgentID: req.GetAgentId(), UserID: req.GetUserId(),
		IdempotencyKey: req.GetIdempotencyKey(), Body: req.GetSubmission(), AttachmentData: req.GetAttachmentData(),
	})
	if err == nil {
		trace.SpanFromContext(ctx).SetAttributes(telemetry.RunID.String(run.GetId()))
		telemetry.Log(ctx, s.log).Debug("run accepted", "run", run.GetId())
	}
	return run, err
}

func (s *server) EnqueueResume(ctx context.Context, req *queuev1.EnqueueRequest) (*apiv1.Run, error) {
	return s.Enqueue(ctx, req)
}

func (s *server) Interrupt(ctx context.Context, req *queuev1.InterruptRequest) (*queuev1.InterruptResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.InterruptResponse{}, s.queue.Interrupt(ctx, id)
}

func (s *server) Send(ctx context.Context, req *queuev1.SendRequest) (*queuev1.SendResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.SendResponse{}, s.queue.Send(ctx, id, req.GetKey(), req.GetMessage())
}

func (s *server) Cancel(ctx context.Context, req *queuev1.CancelRequest) (*queuev1.CancelResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.CancelResponse{}, s.queue.Cancel(ctx, id)
}

func (s *server) Continue(ctx context.Context, req *queuev1.ContinueRequest) (*queuev1.ContinueResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.ContinueResponse{}, s.queue.Continue(ctx, id, req.GetDecisions())
}

func (s *server) Requeue(ctx context.Context, req *queuev1.RequeueRequest) (*queuev1.RequeueResponse, error) {
	id, err := parseID("run_id", req.GetRunId())
	if err != nil {
		return nil, err
	}
	return &queuev1.RequeueResponse{}, s.queue.Requeue(ctx, id, req.GetClearCancellation(), req.GetForce())
}

func (s *server) DeleteSession(ctx context.Context, req *queuev1.DeleteSessionRequest) (*queuev1.DeleteSessionResponse, error) {
	uid, err := parseID("session_uid", req.GetSessionUid())
	if err != nil {
		return nil, err
	}
	return &queuev1.DeleteSessionResponse{}, s.queue.DeleteSession(ctx, uid)
}
