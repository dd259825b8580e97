package runs

import (
	"cmp"
	"context"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs/internal/sql"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var errNotPublishable = failure.New(failure.CheckpointFailed, "the checkpoint was collected or overtaken before it could be published: submit the run again")

// Report is what a holder knows of its execution beyond the stored events.
type Report struct {
	// The current turn's result, if it has one.
	Content, LastMessage         string
	StopReason, StructuredOutput string
	ExitCode                     *int32
	Pushed                       *apiv1.Pushed
	Usage                        *apiv1.Usage
	Warnings                     []string
	Timing                       *apiv1.Timing
	// Messages is how many of the run's sent messages the turn has taken. It is nil if the turn cannot take any.
	Messages *int32
}

// Checkpoint is a verified checkpoint that awaits publishing.
type Checkpoint struct {
	ID            uuid.UUID
	Root          []byte
	SizeBytes     int64
	Conversations map[string]string
	// ConversationID is that of the run's agent, or of its team's leader.
	ConversationID string
	ChangedFiles   *apiv1.FileChanges
	// WarmSeconds is how long to keep the computer that it came from.
	WarmSeconds float64
	// Stamp is set if that computer has a disk, which holds exactly this checkpoint's workspace.
	Stamp []byte
}

// Publish completes a run: its row, its checkpoint, the recovery point, its
// ticket and its last event change together or not at all. A cancel ends the
// lease, so a cancelled run fails here with ErrLeaseLost, as does a repeat.
// It fails with ErrMessagesWaiting if the turn must go on first.
func (h *Holder) Publish(ctx context.Context, lease Lease, checkpoint Checkpoint, submission *storedv1.Submission, report Report) error {
	began := time.Now()
	return h.fenced(ctx, "publish", lease, func(run *lockedRun) error {
		if err := run.checkMessagesTaken(report.Messages); err != nil {
			return err
		}
		published, err := run.tx.sessions().MarkPublished(ctx, lease.Session, checkpoint.ID, run.binding.CheckpointID)
		if err != nil {
			return err
		}
		if !published {
			return errNotPublishable
		}
		outcome, err := run.conclude(ctx, report, &checkpoint)
		if err != nil {
			return err
		}
		outcome.Content = storable(report.Content)
		outcome.LastMessage = storable(report.LastMessage)
		outcome.StopReason = report.StopReason
		outcome.StructuredOutput = report.StructuredOutput
		outcome.ExitCode = report.ExitCode
		outcome.ChangedFiles = checkpoint.ChangedFiles
		run.tx.AfterCommit(func() { telemetry.CheckpointSize.Observe(float64(checkpoint.SizeBytes)) })
		outcome.Sandbox.ConversationId = checkpoint.ConversationID
		outcome.Sandbox.Checkpoint = &apiv1.CheckpointRef{
			Id: checkpoint.ID.String(), Sha256: hex.EncodeToString(checkpoint.Root), SizeBytes: checkpoint.SizeBytes,
		}
		if outcome.Timing != nil {
			outcome.Timing.PublishMs = Milliseconds(time.Since(began))
		}
		return run.end(ctx, completed, outcome, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Completed{Completed: &apiv1.RunCompleted{
			Content: outcome.GetContent(), Usage: outcome.GetUsage(), Metadata: metadataOf(submission, outcome),
			StopReason: report.StopReason, StructuredOutput: report.StructuredOutput, ExitCode: report.ExitCode, ChangedFiles: checkpoint.ChangedFiles,
			Steps: outcome.GetSteps(), Pushed: outcome.GetPushed(),
		}}})
	})
}

// Milliseconds converts a duration for apiv1.Timing.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Fail ends an execution with no state published. The run is tried again if
// the failure is retryable and attempts remain.
func (h *Holder) Fail(ctx context.Context, lease Lease, cause *failure.Error, report Report) error {
	return h.fenced(ctx, "fail", lease, func(run *lockedRun) error { return run.fail(ctx, cause, report) })
}

func (r *lockedRun) fail(ctx context.Context, cause *failure.Error, report Report) error {
	outcome, err := r.conclude(ctx, report, nil)
	if err != nil {
		return err
	}
	outcome.Failure = cause.Proto()
	r.tx.AfterCommit(func() { telemetry.CountFailure(cause.Reason) })
	// Another attempt would start over, which whoever interrupted the run did not ask for.
	if !cause.Retryable || r.Attempt >= *r.MaxAttempts || r.interrupted() {
		return r.endFailed(ctx, outcome)
	}
	stored, err := proto.Marshal(outcome)
	if err != nil {
		return err
	}
	// The delay is random, up to a ceiling that doubles with each attempt, so that runs which failed together do not return together.
	ceiling := r.tx.settings.GetRetryDelaySeconds() * min(math.Pow(2, float64(r.Attempt-1)), 10)
	err = r.tx.q.RunPostpone(ctx, sql.RunPostponeParams{ID: r.ID, Attempt: r.Attempt, Outcome: stored, DelaySeconds: rand.Float64() * ceiling})
	if err != nil {
		return err
	}
	r.tx.Hint(postgres.TicketReady)
	return r.emit(ctx, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Requeued{Requeued: &apiv1.RunRequeued{Failure: outcome.GetFailure()}}})
}

func (r *lockedRun) endFailed(ctx context.Context, outcome *storedv1.Outcome) error {
	saved, err := r.savepoint(ctx)
	if err != nil {
		return err
	}
	if saved != nil && SameID(saved.parent, r.binding.CheckpointID) {
		advice, err := r.savepointAdvice(ctx)
		if err != nil {
			return err
		}
		outcome.Failure.Message += advice
	}
	last := &apiv1.RunFailed{Failure: outcome.GetFailure(), Savepoint: saved.proto(), Usage: outcome.GetUsage()}
	return r.end(ctx, failed, outcome, &apiv1.RunEvent{Kind: &apiv1.RunEvent_Failed{Failed: last}})
}

// conclude finishes the live execution, records what it used, and returns its
// outcome so far. published is nil unless it completed.
func (r *lockedRun) conclude(ctx context.Context, report Report, published *Checkpoint) (*storedv1.Outcome, error) {
	summary, err := r.summarise(ctx)
	if err != nil {
		return nil, err
	}
	if report.Usage != nil {
		summary.usage[r.binding.Turn] = report.Usage
	}
	for _, text := range report.Warnings {
		summary.warn(text)
	}
	outcome := summary.outcome()
	outcome.Timing = report.Timing
	outcome.Pushed = cmp.Or(report.Pushed, outcome.GetPushed())
	outcome.Sandbox = &apiv1.SandboxInfo{
		Resumed: r.binding.Resumed, Generation: r.binding.Generation, Epoch: int32(r.binding.Epoch),
		ExecutionId: r.binding.ExecutionID.String(),
	}
	if published == nil && r.binding.CheckpointID != nil {
		recovery, err := r.tx.q.BindingGetRecoveryRun(ctx, *r.binding.CheckpointID)
		if err != nil && !postgres.NoRows(err) {
			return nil, err
		}
		if recovery != nil {
			outcome.Sandbox.RecoveryRunId = recovery.String()
		}
	}
	if err := r.recordUsage(ctx, outcome.GetUsage()); err != nil {
		return nil, err
	}
	return outcome, r.finishExecution(ctx, published)
}

// finishExecution frees the binding. Only a computer whose tree was published is kept.
func (r *lockedRun) finishExecution(ctx context.Context, published *Checkpoint) (err error) {
	finish := sql.BindingFinishParams{SessionUID: r.binding.SessionUID}
	if published != nil {
		finish.CheckpointID = &published.ID
		finish.Conversations, err = proto.Marshal(&storedv1.Conversations{Ids: published.Conversations})
		if err != nil {
			return err
		}
	} else {
		r.tx.Hint(postgres.LeaseEnded(r.ID))
	}
	if published != nil && len(published.Stamp) > 0 {
		err := r.tx.q.DiskStamp(ctx, sql.DiskStampParams{SessionUID: finish.SessionUID, CheckpointID: &published.ID, Stamp: published.Stamp})
		if err != nil {
			return err
		}
	}
	if published != nil && published.WarmSeconds > 0 {
		err = r.tx.q.ComputerKeepWarm(ctx, sql.ComputerKeepWarmParams{
			SessionUID: finish.SessionUID, UserID: r.UserID, WarmSeconds: published.WarmSeconds, MaxPerUser: r.tx.settings.GetMaxRunningPerUser(),
		})
	} else {
		_, err = r.tx.sessions().RetireComputer(ctx, finish.SessionUID)
	}
	if err != nil {
		return err
	}
	if err := r.settleSavepoint(ctx, published != nil); err != nil {
		return err
	}
	r.tx.userMayRunMore()
	return r.tx.q.BindingFinish(ctx, finish)
}

// settleSavepoint drops the savepoint of a run that has completed. For any other, the
// collector must know that nothing will be built on it for now.
func (r *lockedRun) settleSavepoint(ctx context.Context, published bool) error {
	switch {
	case !r.HasSavepoint:
		return nil
	case published:
		return r.tx.q.SavepointDelete(ctx, r.ID)
	}
	return r.tx.q.SessionMarkUntidy(ctx, r.binding.SessionUID)
}

// end gives the run its end state and its last event, and lets the session go on.
func (r *lockedRun) end(ctx context.Context, status string, outcome *storedv1.Outcome, last *apiv1.RunEvent) error {
	stored, err := proto.Marshal(outcome)
	if err != nil {
		return err
	}
	event, err := r.announce(last)
	if err != nil {
		return err
	}
	if err := r.tx.q.RunEnd(ctx, sql.RunEndParams{ID: r.ID, Status: status, Outcome: stored, LastEvent: event}); err != nil {
		return err
	}
	r.tx.AfterCommit(telemetry.RunsEnded.WithLabelValues(status).Inc)
	r.tx.Hint(postgres.RunStopped(r.ID))
	r.tx.Hint(postgres.FilesChanged(r.binding.SessionUID))
	return r.promoteHead(ctx)
}
