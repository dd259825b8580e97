package submit

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/attachments"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// Resume submits a run that goes on from the savepoint of an earlier one.
//
// The new run asks for what the earlier one did, in the same session and for the
// same user. But it is resolved and authorised afresh, so it gets the component's
// current settings, and no right that this caller lacks. Whether the earlier run
// can be resumed is for the queue to say, which holds the session's lock.
func (s *Submitter) Resume(ctx context.Context, caller *auth.Principal, req *apiv1.ResumeRunRequest) (*apiv1.Run, error) {
	if err := validate.Fields(req); err != nil {
		return nil, err
	}
	earlier, err := s.findResumable(ctx, caller, req.GetRunId())
	if err != nil {
		return nil, err
	}
	componentOwner := cmp.Or(earlier.Body.GetScope().GetStored().GetUserId(), earlier.UserID)
	named := Name{Type: runs.ComponentType(earlier.Body), ID: earlier.AgentID, UserID: componentOwner}
	target, err := s.Find(ctx, caller, named, auth.Run)
	if err != nil {
		return nil, err
	}
	resume := newResume(earlier, req.GetMessage())
	again := &apiv1.CreateRunRequest{
		AgentId:        earlier.AgentID,
		Message:        cmp.Or(resume.GetMessage(), resume.GetInput()),
		Version:        earlier.Body.GetVersion(),
		FactoryInput:   earlier.Body.GetFactoryInput(),
		OutputSchema:   earlier.Body.GetOutputSchema(),
		Metadata:       earlier.Body.GetMetadata(),
		Priority:       min(earlier.Body.GetPriority(), highestPriority(caller)),
		IdempotencyKey: req.GetIdempotencyKey(),
		Model:          earlier.Body.GetModel(),
		PermissionMode: earlier.Body.GetPermissionMode(),
	}
	submission, _, err := s.newSubmission(ctx, caller, target, again, earlier.UserID)
	if err != nil {
		return nil, err
	}
	submission.Resume = resume
	return enqueue(ctx, s.Queue.EnqueueResume, &queuev1.EnqueueRequest{
		AgentId: earlier.AgentID, SessionId: earlier.SessionID, UserId: earlier.UserID,
		IdempotencyKey: req.GetIdempotencyKey(), Submission: submission,
	})
}

// findResumable returns the submission of a run that the caller may steer, and that is no command.
func (s *Submitter) findResumable(ctx context.Context, caller *auth.Principal, runID string) (runs.Submission, error) {
	id, err := uuid.Parse(strings.TrimSpace(runID))
	if err != nil {
		return runs.Submission{}, runs.RunNotFound(runID)
	}
	earlier, err := store.GetSubmission(ctx, s.DB, id)
	if err != nil {
		return runs.Submission{}, err
	}
	if !caller.Sees(earlier.UserID) || !caller.WorksIn(earlier.SessionID) {
		return runs.Submission{}, runs.RunNotFound(id)
	}
	if err := caller.RequireOn(runs.ComponentType(earlier.Body), earlier.AgentID, auth.Run); err != nil {
		return runs.Submission{}, err
	}
	if earlier.Body.GetPush() != nil {
		return runs.Submission{}, failure.New(failure.InvalidState, "run %s is a push, which has no savepoint: repeat the push, which makes no second commit", id)
	}
	if earlier.Body.GetCommand() != nil {
		return runs.Submission{}, failure.New(failure.InvalidState,
			"run %s is a command, and a command is never run again: if it has a savepoint, see its work with `turnstead diff SESSION --run %[1]s`, or keep it with `turnstead fork SESSION --run %[1]s`", id)
	}
	return earlier, nil
}

// newResume describes the run that is resumed. If that run had itself resumed
// another, the input and the attachments are still those of the first.
func newResume(earlier runs.Submission, message string) *storedv1.Resume {
	resume := &storedv1.Resume{RunId: earlier.RunID.String()}
	if strings.TrimSpace(message) != "" {
		resume.Message = message
	}
	if first := earlier.Body.GetResume(); first != nil {
		resume.Input = first.GetInput()
		resume.AttachmentPaths = first.GetAttachmentPaths()
		return resume
	}
	resume.Input = earlier.Body.GetMessage()
	for _, attachment := range earlier.Body.GetAttachments() {
		resume.AttachmentPaths = append(resume.AttachmentPaths, attachments.Path(resume.GetRunId(), attachment.GetName()))
	}
	return resume
}
