// Package submit turns a request for a run into a run in the queue.
//
// It finds the component that the request names, checks the caller's rights and
// the request's limits, and stamps the run with a scope: the record from which
// any coordinator resolves the same component later. The caller is an argument,
// and is never read from a context, so a run can also be submitted for a user
// who has no request open.
package submit

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// queuePatience lets a submission outlast a restart of the queue.
const queuePatience = 10 * time.Second

// Submitter submits runs. It is safe for concurrent use.
type Submitter struct {
	Config *configv1.Config
	DB     postgres.Conn
	Queue  queuev1.QueueServiceClient
}

// Submit checks a request against the caller's rights, and returns the run once the queue has committed it.
func (s *Submitter) Submit(ctx context.Context, caller *auth.Principal, req *apiv1.CreateRunRequest) (*apiv1.Run, error) {
	return s.SubmitFor(ctx, caller, req, Occasion{})
}

// Occasion says which schedule a run is for.
type Occasion struct {
	ScheduleID string
	// RunID is set if the submission may be repeated at any later time, and must still make one run.
	RunID uuid.UUID
}

// SubmitFor is Submit for a schedule.
func (s *Submitter) SubmitFor(ctx context.Context, caller *auth.Principal, req *apiv1.CreateRunRequest, occasion Occasion) (*apiv1.Run, error) {
	checked, err := s.prepare(ctx, caller, req)
	if err != nil {
		return nil, err
	}
	checked.Submission.ScheduleId = occasion.ScheduleID
	if occasion.RunID != uuid.Nil {
		checked.RunId = occasion.RunID.String()
	}
	return enqueue(ctx, s.Queue.Enqueue, checked)
}

// Check fails if a request would be refused for more than the moment. It submits nothing.
func (s *Submitter) Check(ctx context.Context, caller *auth.Principal, req *apiv1.CreateRunRequest) error {
	if _, err := s.prepare(ctx, caller, req); err != nil && !failure.Is(err, failure.BudgetExceeded) {
		return err
	}
	session, err := store.GetSession(ctx, s.DB, req.GetSessionId())
	switch {
	case failure.Is(err, failure.SessionNotFound):
		return nil
	case err != nil:
		return err
	case session.GetUserId() != cmp.Or(caller.Subject, req.GetUserId()):
		return runs.SessionNotFound(session.GetId())
	case session.GetAgentId() != "" && session.GetAgentId() != req.GetAgentId():
		return runs.WrongAgent(session.GetId(), session.GetAgentId())
	}
	return nil
}

func (s *Submitter) prepare(ctx context.Context, caller *auth.Principal, req *apiv1.CreateRunRequest) (*queuev1.EnqueueRequest, error) {
	if err := validate.Fields(req); err != nil {
		return nil, err
	}
	named := Name{Type: req.GetComponentType(), ID: req.GetAgentId(), UserID: req.GetUserId()}
	target, err := s.Find(ctx, caller, named, auth.Run)
	if err != nil {
		return nil, err
	}
	sessionID := cmp.Or(caller.SessionID, req.GetSessionId())
	userID := cmp.Or(caller.Subject, req.GetUserId())
	submission, attachmentData, err := s.newSubmission(ctx, caller, target, req, userID)
	if err != nil {
		return nil, err
	}
	return &queuev1.EnqueueRequest{
		AgentId: req.GetAgentId(), SessionId: sessionID, UserId: userID,
		IdempotencyKey: req.GetIdempotencyKey(), Submission: submission, AttachmentData: attachmentData,
	}, validate.Owner(sessionID, userID)
}

// enqueueCall is a method of the queue that commits a run.
type enqueueCall func(context.Context, *queuev1.EnqueueRequest, ...grpc.CallOption) (*apiv1.Run, error)

// enqueue gives a run its id unless it has one, and hands it to the queue.
func enqueue(ctx context.Context, call enqueueCall, req *queuev1.EnqueueRequest) (*apiv1.Run, error) {
	// Ids that rise with time keep the indexes on them compact.
	id, err := uuid.NewV7()
	if err != nil {
		return nil, err
	}
	req.RunId = cmp.Or(req.GetRunId(), id.String())
	// The call is safe to repeat, because the queue knows a run by its id.
	var run *apiv1.Run
	err = rpc.Retry(ctx, queuePatience, func() (err error) {
		run, err = call(ctx, req)
		return err
	})
	return run, err
}
