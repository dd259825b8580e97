package execution

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.opentelemetry.io/otel/trace"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

// save captures the computer and publishes the run. It returns the report that it published, or tried to.
func (x *execution) save(ctx context.Context, p plan, at *site, done work) (runs.Report, error) {
	c := capturer{x: x, computer: at.computer, agent: p.agent, base: at.saver.base, promptedAgents: done.promptedAgents}

	// The last events are stored while the checkpoint is, since neither needs the other.
	flushed := make(chan error, 1)
	go func() { flushed <- panics.Catch(func() error { return done.flush(ctx) }) }()
	saved, err := c.capture(ctx, false)
	err = errors.Join(<-flushed, err)
	report := done.reportWith(saved.warnings)
	if err != nil {
		return report, err
	}
	err = x.publish(ctx, saved.checkpoint, report)
	if !failure.Is(err, failure.CheckpointFailed) {
		return report, err
	}

	// A pack has been found damaged since the capture. The computer still holds everything.
	saved, err = c.capture(ctx, true)
	if err != nil {
		return report, err
	}
	report = done.reportWith(saved.warnings)
	return report, x.publish(ctx, saved.checkpoint, report)
}

// saveUnfinished takes a savepoint of a turn that is paused or has failed, if the computer still answers.
func (x *execution) saveUnfinished(ctx, held context.Context, done work, why error) {
	if ctx.Err() != nil {
		why = context.Cause(ctx)
	}
	_, paused := errors.AsType[*awaitingApproval](why)
	gone := !paused && isLoss(explain(why))
	f := done.lastTurn()
	if f == nil || f.closed || gone || held.Err() != nil || failure.Is(why, failure.LeaseLost) {
		return
	}
	if f.turn.compact || f.turn.push != nil {
		// A compaction or a push that has failed has no work to keep.
		return
	}
	f.site.saver.saveNow(trace.ContextWithSpan(held, trace.SpanFromContext(ctx)), f)
}

func (w work) flush(ctx context.Context) error {
	for _, f := range w.turns {
		if err := f.events.flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

// reportWith returns the report with a capture's warnings, and one for any events that were dropped.
func (w work) reportWith(warnings []string) runs.Report {
	report := w.report
	report.Warnings = slices.Clone(warnings)
	dropped := 0
	for _, f := range w.turns {
		dropped += f.events.dropped
	}
	if dropped > 0 {
		report.Warnings = append(report.Warnings, fmt.Sprintf("%d progress events could not be stored and were dropped, since strict_persistence is off", dropped))
	}
	return report
}

func (x *execution) publish(ctx context.Context, checkpoint runs.Checkpoint, report runs.Report) error {
	report.Timing = x.tracker.Timing
	return progress.Phase(ctx, telemetry.Publish, func(ctx context.Context) error {
		return persist(ctx, func() error {
			if err := failpoint.Reach(ctx, failpoint.Publish, x.claimed.SessionID); err != nil {
				return err
			}
			return x.Holder.Publish(ctx, x.lease, checkpoint, x.claimed.Submission, report)
		})
	})
}
