package execution

import (
	"context"
	"errors"
	"log/slog"

	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/setupcache"
	"github.com/turnstead/turnstead/services/coordinator/internal/appender"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

// Driver holds what all of a coordinator's executions share.
type Driver struct {
	Config      *configv1.Config
	Holder      *runs.Holder
	Resolver    resolver.Resolver
	Computers   *computers.Supplier
	Checkpoints checkpointdv1.CheckpointServiceClient
	SetupCache  setupcache.Cache
	// Secrets is where their rows are read. A coordinator has no key for their values.
	Secrets  postgres.Conn
	Appender *appender.Appender
	// Attachments is the memory for those that are on their way from Postgres to a computer.
	Attachments *memory.Budget
	Hints       *postgres.Hints
	Log         *slog.Logger
}

// Drive takes a lease's execution to its end. If ctx ends first it writes
// nothing more, and leaves the turn running for the next holder.
func (d *Driver) Drive(ctx context.Context, lease runs.Lease) {
	// A panic in a phase fails the run. One that comes while that is recorded leaves the lease to expire.
	defer panics.Log()
	watched, tracker := progress.Watch(ctx, d.Config.GetQueue().GetStallTimeoutSeconds())
	defer tracker.Stop()
	log := d.Log.With("run", lease.Run)

	steered, unsubscribe := d.Hints.Subscribe(postgres.RunSteered(lease.Run))
	defer unsubscribe()

	var report runs.Report
	claimed, err := d.readClaimed(watched, lease)
	if err == nil {
		tracker.FailAt(claimed.Deadline, runs.TimedOut(d.Config.GetQueue()))
		if cameFromQueue(claimed) {
			tracker.Timing.QueueMs = runs.Milliseconds(claimed.Age)
		}
		traced, span, recordQueueWait := startExecutionSpan(watched, lease, claimed)
		log = telemetry.Log(traced, log)
		x := &execution{Driver: d, lease: lease, claimed: claimed, tracker: tracker, log: log, steered: steered, recordQueueWait: recordQueueWait}
		report, err = x.run(traced, ctx)
		endSpan(traced, span, err)
	}
	if err == nil {
		log.Info("run completed", "session", claimed.SessionID)
		return
	}
	if watched.Err() != nil {
		err = context.Cause(watched)
	}
	report.Timing = tracker.Timing
	log.Debug("lease given up", "cause", d.giveUp(ctx, log, lease, err, report))
}

// cameFromQueue reports whether no turn of the execution has begun, on any computer.
func cameFromQueue(claimed *runs.Execution) bool {
	return claimed.Turn == 0 && claimed.Resumption.GetResumes() == 0
}

// readClaimed reads the execution. That of a run which resumes another first takes up its savepoint.
func (d *Driver) readClaimed(ctx context.Context, lease runs.Lease) (claimed *runs.Execution, err error) {
	defer panics.Recover(&err)
	err = persist(ctx, func() (err error) {
		claimed, err = d.Holder.GetExecution(ctx, lease)
		if err == nil && claimed.Submission.GetResume() != nil && claimed.Resumption == nil && claimed.Turn == 0 {
			err = d.Holder.TakeUpSavepoint(ctx, lease)
			if err == nil {
				claimed, err = d.Holder.GetExecution(ctx, lease)
			}
		}
		if err != nil {
			return err
		}
		return failpoint.Reach(ctx, failpoint.Claimed, claimed.SessionID)
	})
	return claimed, err
}

// giveUp records why an execution did not complete: it is paused, must wait for
// a computer, has lost its computer, or has failed. It returns an error if it could record nothing.
func (d *Driver) giveUp(ctx context.Context, log *slog.Logger, lease runs.Lease, why error, report runs.Report) error {
	pause, paused := errors.AsType[*awaitingApproval](why)
	noPlace, mustWait := errors.AsType[*runs.NoPlace](why)
	switch {
	case ctx.Err() != nil || errors.Is(why, runs.ErrLeaseLost):
		return why
	case paused:
		return persist(ctx, func() error { return d.Holder.Pause(ctx, lease, pause.calls, pause.denyAfterSeconds) })
	case mustWait:
		return persist(ctx, func() error { return d.Holder.Postpone(ctx, lease, noPlace) })
	}
	cause := explain(why)
	if lost, ok := errors.AsType[*lostComputer](why); ok {
		log.Warn("execution lost its computer", "reason", cause.Reason)
		return persist(ctx, func() error { return d.Holder.ResumeOrFail(ctx, lease, cause, lost.maxResumes, report) })
	}
	err := persist(ctx, func() error { return d.Holder.Fail(ctx, lease, cause, report) })
	if err == nil {
		log.Warn("execution failed", "reason", cause.Reason)
	}
	return err
}

// explain turns whatever ended an execution into a failure with one of the reasons that runs have.
func explain(err error) *failure.Error {
	cause, ok := failure.From(err)
	switch {
	case !ok:
		return failure.New(failure.ComputerLost, "the computer could not be reached (%s): submit the run again, and it starts from the last checkpoint", rpc.Describe(err))
	case !cause.Reason.EndsRuns():
		return failure.New(failure.ComputerFailed, "%s", cause.Message)
	}
	return cause
}

// persist repeats a transaction until Postgres answers. A repeat of one that
// had committed finds that under the session's lock.
func persist(ctx context.Context, fn func() error) error {
	return rpc.Retry(ctx, rpc.Forever, fn)
}
