// Package progress follows how one execution is getting on: where its time goes,
// and whether it has stalled or is out of time.
package progress

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Tracker belongs to one execution.
type Tracker struct {
	// Timing is what the run will report.
	Timing *apiv1.Timing

	limit time.Duration
	timer *time.Timer
	// deadline is nil if there is none.
	deadline *time.Timer
	cancel   context.CancelCauseFunc
}

// Watch returns a context that ends, with the reason `stalled` as its cause, once
// so many seconds pass without progress. 0 sets no limit. The tracker must be stopped.
func Watch(ctx context.Context, stallSeconds float64) (context.Context, *Tracker) {
	t := &Tracker{Timing: &apiv1.Timing{}, limit: config.Seconds(stallSeconds)}
	if t.limit == 0 {
		t.limit = rpc.Forever
	}
	ctx, t.cancel = context.WithCancelCause(ctx)
	t.timer = time.AfterFunc(t.limit, func() {
		t.cancel(failure.New(failure.Stalled,
			"the run showed no progress for %g seconds: if its tools need longer, raise queue.stall_timeout_seconds", stallSeconds))
	})
	return ctx, t
}

// FailAt also ends the context at a deadline, with this cause. The zero time sets none.
func (t *Tracker) FailAt(deadline time.Time, cause error) {
	if !deadline.IsZero() {
		t.deadline = time.AfterFunc(time.Until(deadline), func() { t.cancel(cause) })
	}
}

// Heartbeat is how often work that has no events must show itself, so as not to count as stalled.
func (t *Tracker) Heartbeat() time.Duration { return min(t.limit/4, time.Minute) }

// Stop ends the context that Watch returned.
func (t *Tracker) Stop() {
	if t.deadline != nil {
		t.deadline.Stop()
	}
	t.timer.Stop()
	t.cancel(nil)
}

// Progressed starts the wait for a stall afresh.
func (t *Tracker) Progressed() { t.timer.Reset(t.limit) }

// Clock adds the time until stop is called to one field of Timing. That counts as progress.
func (t *Tracker) Clock(total *float64) (stop func()) {
	began := time.Now()
	return func() {
		*total += runs.Milliseconds(time.Since(began))
		t.Progressed()
	}
}

// Phase runs fn under the phase's span, and records its time in the phase's metric.
func Phase(ctx context.Context, phase telemetry.Phase, fn func(context.Context) error) error {
	began := time.Now()
	ctx, span := telemetry.Start(ctx, string(phase))
	err := fn(ctx)
	phase.Took(time.Since(began))
	EndSpan(ctx, span, err)
	return err
}

// EndSpan ends a span of an execution. A cancel or a change of holder is not counted as an error.
func EndSpan(ctx context.Context, span trace.Span, err error) {
	switch {
	case err != nil && (failure.Is(context.Cause(ctx), failure.Stalled) || failure.Is(context.Cause(ctx), failure.Timeout)):
		telemetry.End(span, context.Cause(ctx))
	case err != nil && (ctx.Err() != nil || errors.Is(err, runs.ErrLeaseLost)):
		span.AddEvent("lease ended")
		span.End()
	default:
		telemetry.End(span, err)
	}
}
