package runs

// A run goes on from a savepoint in one of two ways. A user may resume a run that
// has ended, which makes a new run that shares the savepoint. Or an execution that
// loses its computer resumes by itself, under the same id. Either way the binding
// gets a Resumption before the first turn on the new computer, and from it every
// holder of the execution learns where to go on.

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// resumable returns the savepoint of the run that a submission resumes, or says why it cannot be resumed.
func (tx *txn) resumable(ctx context.Context, resume *storedv1.Resume, session uuid.UUID) (*savepoint, error) {
	id, err := uuid.Parse(resume.GetRunId())
	if err != nil {
		return nil, RunNotFound(resume.GetRunId())
	}
	run, err := tx.lockRun(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case run.binding.SessionUID != session:
		return nil, RunNotFound(id)
	case run.Status == completed:
		return nil, failure.New(failure.InvalidState, "run %s has completed, so its work is in the session: send the session a new message", id)
	case run.EndedAt == nil:
		return nil, failure.New(failure.InvalidState, "run %s is %s: only a failed or cancelled run can be resumed", id, run.Status)
	}
	saved, err := run.savepointToResume(ctx)
	if err != nil {
		return nil, err
	}
	head, err := tx.q.TicketHead(ctx, session)
	if postgres.NoRows(err) {
		return saved, nil
	}
	if err != nil {
		return nil, err
	}
	return nil, failure.New(failure.SessionBusy, "run %s of this session has not ended: cancel it, or %s", head.RunID, forkAdvice(id))
}

// savepointToResume returns the run's savepoint, if the session's recovery point is still its parent.
func (r *lockedRun) savepointToResume(ctx context.Context) (*savepoint, error) {
	saved, err := r.savepoint(ctx)
	switch {
	case err != nil:
		return nil, err
	case saved == nil:
		return nil, failure.New(failure.CheckpointNotFound,
			"run %s has no savepoint, since it ended before its first or that has expired: submit its message as a new run", r.ID)
	case !SameID(saved.parent, r.binding.CheckpointID):
		return nil, failure.New(failure.InvalidState, "the session has moved on since the savepoint of run %s: %s", r.ID, forkAdvice(r.ID))
	}
	return saved, nil
}

func forkAdvice(run uuid.UUID) string {
	return "go on from the savepoint in a new session with `turnstead fork SESSION --run " + run.String() + "`"
}

// shareSavepoint gives a new run the savepoint of the run that it resumes, and the messages that this lacks.
func (tx *txn) shareSavepoint(ctx context.Context, saved *savepoint, id uuid.UUID) error {
	position := proto.CloneOf(saved.position)
	position.Messages = 0
	position.ResumeMessageGiven = false
	earlier, err := tx.submissionOf(ctx, saved.RunID)
	if err != nil {
		return err
	}
	position.EarlierResumeMessages = UngivenResumeMessages(saved.position, earlier.GetResume())
	stored, err := proto.Marshal(position)
	if err != nil {
		return err
	}
	if err := tx.q.SavepointShare(ctx, sql.SavepointShareParams{RunID: id, FromRunID: saved.RunID, Position: stored}); err != nil {
		return err
	}
	lacking, err := tx.q.MessageList(ctx, sql.MessageListParams{RunID: saved.RunID, After: saved.position.GetMessages(), AtMost: maxMessages})
	if err != nil || len(lacking) == 0 {
		return err
	}
	run, err := tx.lockRun(ctx, id)
	if err != nil {
		return err
	}
	for _, message := range lacking {
		if err := run.addMessage(ctx, uuid.NewString(), string(message)); err != nil {
			return err
		}
	}
	return nil
}

// UngivenResumeMessages returns the message with which a run was resumed, after those of
// earlier resumes, as far as no agent has had them at a savepoint. Either argument may be nil.
func UngivenResumeMessages(at *storedv1.Position, resume *storedv1.Resume) string {
	if at.GetResumeMessageGiven() {
		return ""
	}
	return paragraphs.Join(at.GetEarlierResumeMessages(), resume.GetMessage())
}

// TakeUpSavepoint has an execution of a run that resumes another start from the run's savepoint. A repeat changes nothing.
func (h *Holder) TakeUpSavepoint(ctx context.Context, lease Lease) error {
	return h.fenced(ctx, "take up savepoint", lease, func(run *lockedRun) error {
		if resumption, err := decodeResumption(run.binding); err != nil || resumption != nil {
			return err
		}
		// An operator may have requeued the run long after it was accepted.
		saved, err := run.savepointToResume(ctx)
		if refusal, refused := failure.From(err); refused {
			return failure.New(failure.NotResumable, "%s", refusal.Message)
		}
		if err != nil {
			return err
		}
		err = run.tx.q.SavepointTakeUp(ctx, sql.SavepointTakeUpParams{RunID: run.ID, ExecutionID: run.binding.ExecutionID, EventCount: run.binding.FirstEvent})
		if err != nil {
			return err
		}
		return run.setResumption(ctx, &storedv1.Resumption{Position: saved.position})
	})
}

// ResumeOrFail is Fail for an execution that has lost its computer. If it has resumed less
// than maxResumes times, and would repeat no command, it goes back to its savepoint
// instead. It is then offered for adoption, and its next holder gets it a new computer.
func (h *Holder) ResumeOrFail(ctx context.Context, lease Lease, cause *failure.Error, maxResumes int32, report Report) error {
	return h.fenced(ctx, "resume", lease, func(run *lockedRun) error {
		previous, err := decodeResumption(run.binding)
		if err != nil {
			return err
		}
		if previous.GetResumes() >= maxResumes || run.isLiveExecution(run.binding.UnsavedCommand) {
			return run.fail(ctx, cause, report)
		}
		return run.resume(ctx, cause, previous.GetResumes()+1)
	})
}

func (r *lockedRun) resume(ctx context.Context, cause *failure.Error, resumes int32) error {
	saved, err := r.ownSavepoint(ctx)
	if err != nil {
		return err
	}
	resumption := &storedv1.Resumption{Resumes: resumes}
	kept := r.binding.FirstEvent
	if saved != nil {
		resumption.Position = saved.position
		kept = saved.EventCount
	}
	// A savepoint that the execution has only started from covers none of its events.
	if kept > r.binding.FirstEvent {
		resumption.AnnouncedTurn = saved.position.GetTurn()
	}
	resumption.Content, err = r.retractFrom(ctx, kept)
	if err != nil {
		return err
	}
	resumed := &apiv1.RunResumed{Failure: cause.Proto(), Savepoint: saved.proto(), Resumes: resumes}
	if err := r.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Resumed{Resumed: resumed}}); err != nil {
		return err
	}
	if _, err := r.tx.sessions().RetireComputer(ctx, r.binding.SessionUID); err != nil {
		return err
	}
	if err := r.setResumption(ctx, resumption); err != nil {
		return err
	}
	r.tx.AfterCommit(telemetry.Resumes.Inc)
	return r.offerForAdoption(ctx, *r.Adoptions)
}

func (r *lockedRun) setResumption(ctx context.Context, resumption *storedv1.Resumption) error {
	resumption.ExecutionId = r.binding.ExecutionID.String()
	stored, err := proto.Marshal(resumption)
	if err != nil {
		return err
	}
	return r.tx.q.BindingResume(ctx, sql.BindingResumeParams{SessionUID: r.binding.SessionUID, Resumption: stored})
}

// decodeResumption returns nil unless the binding's live execution has one.
func decodeResumption(binding *sql.TurnsteadBinding) (*storedv1.Resumption, error) {
	resumption := &storedv1.Resumption{}
	err := proto.Unmarshal(binding.Resumption, resumption)
	if err != nil || binding.ExecutionID == nil || resumption.GetExecutionId() != binding.ExecutionID.String() {
		return nil, err
	}
	return resumption, nil
}
