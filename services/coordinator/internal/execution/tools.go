package execution

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// maxOpenTools bounds what a guest can make the coordinator remember.
const maxOpenTools = 256

// toolCalls counts a turn's tool calls, and gives each a span, timed by when its events arrive.
type toolCalls struct {
	// seen is the guest's number for the last event observed. A new stream may repeat some.
	seen int64
	// since stands for the start of a call that began under an earlier holder.
	since time.Time
	open  map[string]trace.Span
}

func newToolCalls(seen int64) *toolCalls {
	return &toolCalls{seen: seen, since: time.Now(), open: map[string]trace.Span{}}
}

// observe takes each message of the turn, whose span is in ctx.
func (t *toolCalls) observe(ctx context.Context, message *guestv1.WatchTurnResponse) {
	for i, event := range message.GetEvents() {
		seq := message.GetFirstSeq() + int64(i)
		if seq <= t.seen {
			continue
		}
		t.seen = seq
		if call := event.GetToolStarted(); call != nil {
			t.start(ctx, call)
		}
		if call := event.GetToolCompleted(); call != nil {
			t.complete(ctx, call)
		}
	}
}

func (t *toolCalls) start(ctx context.Context, call *apiv1.ToolCall) {
	if trace.SpanFromContext(ctx).IsRecording() && t.open[call.GetId()] == nil && len(t.open) < maxOpenTools {
		t.open[call.GetId()] = startToolSpan(ctx, call, time.Now())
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
	delete(t.open, call.GetId())
	if span == nil {
		span = startToolSpan(ctx, call, t.since)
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
	clear(t.open)
}

func startToolSpan(ctx context.Context, call *apiv1.ToolCall, at time.Time) trace.Span {
	_, span := telemetry.Start(ctx, "execute_tool "+call.GetName(), trace.WithTimestamp(at), trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String("gen_ai.tool.name", call.GetName()), attribute.String("gen_ai.tool.call.id", call.GetId()),
	))
	return span
}
