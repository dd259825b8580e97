package execution

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// maxOpenTools bounds what a guest can make the coordinator remember.
const maxOpenTools = 256

var (
	capturedBytes = telemetry.CheckpointBytes.WithLabelValues(string(telemetry.Capture))
	restoredBytes = telemetry.CheckpointBytes.WithLabelValues(string(telemetry.Restore))
)

// observed is what an execution keeps for its telemetry.
type observed struct {
	// leftQueue records the run's wait, once it is clear that the run need not wait again.
	leftQueue func()
	tools     toolCalls
}

// Each observe method begins a step, and returns the context for it and the
// function that ends it. That takes pointers, so that it can be deferred.

// observeExecution joins the trace that the run was submitted in, for as long as this holder has it.
func (x *execution) observeExecution(ctx context.Context) (context.Context, func(*error)) {
	submitted, claimed := telemetry.Resume(ctx, x.Submission.GetTraceContext()), time.Now()
	fresh := x.Turn == 0
	// A turn that goes on after an approval has changed hands too, but by design.
	adopted := !fresh && len(x.Decisions) == 0
	if adopted {
		telemetry.Adoptions.Inc()
	}
	ctx, span := telemetry.Start(submitted, "execution", trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(
		telemetry.RunID.String(x.lease.Run.String()), attribute.String("turnstead.session.id", x.SessionID),
		attribute.String("turnstead.execution.id", x.ID.String()), attribute.Bool("turnstead.adopted", adopted),
	))
	x.log = telemetry.Log(ctx, x.log)
	if !trace.SpanContextFromContext(submitted).IsValid() {
		submitted = ctx
	}
	x.observed.leftQueue = sync.OnceFunc(func() {
		if fresh {
			telemetry.Queue.Took(x.Age)
			_, wait := telemetry.Start(submitted, string(telemetry.Queue), trace.WithTimestamp(claimed.Add(-x.Age)))
			wait.End(trace.WithTimestamp(claimed))
		}
	})
	return ctx, func(err *error) { endSpan(ctx, span, *err) }
}

// observePhase is for the phases that have nothing more to tell than their time.
func (x *execution) observePhase(ctx context.Context, phase telemetry.Phase) (context.Context, func(*error)) {
	began := time.Now()
	ctx, span := telemetry.Start(ctx, string(phase))
	return ctx, func(err *error) {
		phase.Took(time.Since(began))
		endSpan(ctx, span, *err)
	}
}

// observeComputer's span holds the restore, but as in the run's timing its time does not.
func (x *execution) observeComputer(ctx context.Context) (context.Context, func(warm *bool, err *error)) {
	before := x.report.Timing.GetComputerMs()
	ctx, span := telemetry.Start(ctx, string(telemetry.Computer))
	return ctx, func(warm *bool, err *error) {
		if !mustWait(*err) {
			x.observed.leftQueue()
		}
		if *err == nil {
			start := "cold"
			if *warm {
				start = "warm"
			}
			telemetry.Computers.WithLabelValues(start).Inc()
			telemetry.Computer.Took(time.Duration((x.report.Timing.GetComputerMs() - before) * float64(time.Millisecond)))
			span.SetAttributes(attribute.String("turnstead.computer.name", x.Computer.Name),
				attribute.String("turnstead.computer.provider", x.Computer.Provider), attribute.Bool("turnstead.computer.warm", *warm))
		}
		endSpan(ctx, span, *err)
	}
}

// observeTurn follows the GenAI conventions, without their attributes for content.
func (x *execution) observeTurn(ctx context.Context) (context.Context, func(**guestv1.TurnResult, *error)) {
	began := time.Now()
	name, attributes := "command", []attribute.KeyValue{attribute.Int("turnstead.turn", int(x.Turn))}
	if x.task.Command == nil {
		name = "invoke_agent " + cmp.Or(x.Agent.GetName(), x.Agent.GetId())
		attributes = append(attributes, attribute.String("gen_ai.operation.name", "invoke_agent"),
			attribute.String("gen_ai.agent.id", x.Agent.GetId()), attribute.String("gen_ai.agent.name", cmp.Or(x.Agent.GetName(), x.Agent.GetId())),
			attribute.String("gen_ai.provider.name", x.Agent.GetModelProvider()), attribute.String("gen_ai.conversation.id", x.SessionID),
			attribute.String("turnstead.harness", x.Agent.GetHarness()))
		if model := component.Model(x.Agent); model != "" {
			attributes = append(attributes, attribute.String("gen_ai.request.model", model))
		}
	}
	ctx, span := telemetry.Start(ctx, name, trace.WithAttributes(attributes...))
	x.observed.tools = toolCalls{seen: x.TurnSeq, since: began}
	return ctx, func(result **guestv1.TurnResult, err *error) {
		telemetry.Turn.Took(time.Since(began))
		x.observed.tools.abandon()
		// input_tokens includes cached ones in the conventions, and not in the API.
		if u := (*result).GetUsage(); u != nil {
			span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", u.GetInputTokens()+u.GetCacheReadTokens()+u.GetCacheWriteTokens()),
				attribute.Int64("gen_ai.usage.output_tokens", u.GetOutputTokens()),
				attribute.Int64("gen_ai.usage.cache_read.input_tokens", u.GetCacheReadTokens()),
				attribute.Int64("gen_ai.usage.cache_creation.input_tokens", u.GetCacheWriteTokens()),
				attribute.Float64("turnstead.cost_usd", u.GetCostUsd()))
		}
		if failed := (*result).GetFailure(); failed != nil {
			telemetry.Fail(span, failed.GetReason())
		}
		endSpan(ctx, span, *err)
	}
}

// mustWait reports whether an execution is put off for want of a computer.
func mustWait(err error) bool {
	return errors.Is(err, runs.ErrNoNode) || errors.Is(err, runs.ErrNoRoom)
}

// endSpan does not count a pause, a cancel or a change of holder as an error.
func endSpan(ctx context.Context, span trace.Span, err error) {
	switch {
	case mustWait(err):
		// The try is repeated every second. A span that is not ended is not exported.
	case errors.As(err, new(awaitingApproval)):
		span.AddEvent("paused")
		span.End()
	case err != nil && ctx.Err() != nil && failure.Is(context.Cause(ctx), failure.Stalled):
		telemetry.End(span, context.Cause(ctx))
	case err != nil && (ctx.Err() != nil || errors.Is(err, runs.ErrLeaseLost)):
		span.AddEvent("lease ended")
		span.End()
	default:
		telemetry.End(span, err)
	}
}

// toolCalls times a turn's tool calls by when their events arrive.
type toolCalls struct {
	// seen is the guest's number for the last event observed: a new stream may repeat some.
	seen int64
	// since stands for the start of a call that began under an earlier holder.
	since time.Time
	open  map[string]trace.Span
}

// observe takes each message of the turn, whose span is in ctx.
func (t *toolCalls) observe(ctx context.Context, message *guestv1.WatchTurnResponse) {
	for i, event := range message.GetEvents() {
		seq := message.GetFirstSeq() + int64(i)
		if seq <= t.seen {
			continue
		}
		t.seen = seq
		switch kind := event.GetKind().(type) {
		case *apiv1.RunEvent_ToolStarted:
			if id := kind.ToolStarted.GetId(); trace.SpanFromContext(ctx).IsRecording() && t.open[id] == nil && len(t.open) < maxOpenTools {
				if t.open == nil {
					t.open = map[string]trace.Span{}
				}
				t.open[id] = startTool(ctx, kind.ToolStarted, time.Now())
			}
		case *apiv1.RunEvent_ToolCompleted:
			t.complete(ctx, kind.ToolCompleted)
		}
	}
}

func (t *toolCalls) complete(ctx context.Context, call *apiv1.ToolCall) {
	outcome := "ok"
	if call.GetIsError() {
		outcome = "error"
	}
	telemetry.ToolCalls.WithLabelValues(outcome).Inc()
	if !trace.SpanFromContext(ctx).IsRecording() {
		return
	}
	span := t.open[call.GetId()]
	if delete(t.open, call.GetId()); span == nil {
		span = startTool(ctx, call, t.since)
	}
	if call.GetIsError() {
		telemetry.Fail(span, "tool_error")
	}
	span.End()
}

// abandon ends the spans of calls that outlast this holder's part of the turn.
func (t *toolCalls) abandon() {
	for _, span := range t.open {
		span.AddEvent("unfinished")
		span.End()
	}
	t.open = nil
}

func startTool(ctx context.Context, call *apiv1.ToolCall, at time.Time) trace.Span {
	_, span := telemetry.Start(ctx, "execute_tool "+call.GetName(), trace.WithTimestamp(at), trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String("gen_ai.tool.name", call.GetName()), attribute.String("gen_ai.tool.call.id", call.GetId()),
	))
	return span
}
