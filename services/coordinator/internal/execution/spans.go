package execution

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

// startExecutionSpan joins the trace that the run was submitted in, for as long
// as this holder has it. recordQueueWait adds the wait before the claim to that trace.
func startExecutionSpan(ctx context.Context, lease runs.Lease, claimed *runs.Execution) (_ context.Context, _ trace.Span, recordQueueWait func()) {
	claimedAt := time.Now()
	// A turn that goes on after an approval has changed hands too, but by design.
	adopted := claimed.Turn > 0 && len(claimed.Decisions) == 0
	if adopted {
		telemetry.Adoptions.Inc()
	}
	submitted := telemetry.Resume(ctx, claimed.Submission.GetTraceContext())
	ctx, span := telemetry.Start(submitted, "execution", trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(
		telemetry.RunID.String(lease.Run.String()), attribute.String("turnstead.session.id", claimed.SessionID),
		attribute.String("turnstead.execution.id", claimed.ID.String()), attribute.Bool("turnstead.adopted", adopted),
	))
	if !trace.SpanContextFromContext(submitted).IsValid() {
		submitted = ctx
	}
	return ctx, span, func() {
		if !cameFromQueue(claimed) {
			return
		}
		telemetry.Queue.Took(claimed.Age)
		_, wait := telemetry.Start(submitted, string(telemetry.Queue), trace.WithTimestamp(claimedAt.Add(-claimed.Age)))
		wait.End(trace.WithTimestamp(claimedAt))
	}
}

// startTurnSpan follows the GenAI conventions, without their attributes for content.
func startTurnSpan(ctx context.Context, sessionID string, t turn) (_ context.Context, end func(*guestv1.TurnResult, error)) {
	began := time.Now()
	name := cmp.Or(t.stage, "command")
	if t.push != nil {
		name = "push"
	}
	attributes := []attribute.KeyValue{attribute.Int("turnstead.turn", int(t.number))}
	if t.command == nil {
		agentName := cmp.Or(t.agent.GetName(), t.agent.GetId())
		name = "invoke_agent " + agentName
		attributes = append(attributes, attribute.String("gen_ai.operation.name", "invoke_agent"),
			attribute.String("gen_ai.agent.id", t.agent.GetId()), attribute.String("gen_ai.agent.name", agentName),
			attribute.String("gen_ai.provider.name", t.agent.GetModelProvider()), attribute.String("gen_ai.conversation.id", sessionID),
			attribute.String("turnstead.harness", t.agent.GetHarness()))
		if model := component.Model(t.agent); model != "" {
			attributes = append(attributes, attribute.String("gen_ai.request.model", model))
		}
	}
	ctx, span := telemetry.Start(ctx, name, trace.WithAttributes(attributes...))
	return ctx, func(result *guestv1.TurnResult, err error) {
		telemetry.Turn.Took(time.Since(began))
		// The conventions count cached tokens as input, and the API does not.
		if u := result.GetUsage(); u != nil {
			span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", u.GetInputTokens()+u.GetCacheReadTokens()+u.GetCacheWriteTokens()),
				attribute.Int64("gen_ai.usage.output_tokens", u.GetOutputTokens()),
				attribute.Int64("gen_ai.usage.cache_read.input_tokens", u.GetCacheReadTokens()),
				attribute.Int64("gen_ai.usage.cache_creation.input_tokens", u.GetCacheWriteTokens()),
				attribute.Float64("turnstead.cost_usd", u.GetCostUsd()))
		}
		if failed := result.GetFailure(); failed != nil {
			telemetry.Fail(span, failed.GetReason())
		}
		endSpan(ctx, span, err)
	}
}

// endSpan does not count a pause, or a wait for a computer, as an error.
func endSpan(ctx context.Context, span trace.Span, err error) {
	_, paused := errors.AsType[*awaitingApproval](err)
	switch {
	case runs.IsNoPlace(err):
		// The try is repeated every second, so its span is left open, which keeps it from being exported.
	case paused:
		span.AddEvent("paused")
		span.End()
	default:
		progress.EndSpan(ctx, span, err)
	}
}
