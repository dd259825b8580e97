package harness

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/caller"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/chart"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/delegation"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/jsonclip"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const separator = "\n\n"

// Output turns what a harness says into events that are valid UTF-8 and within
// their bounds. Its text events, less retractions, always join to its content.
type Output struct {
	emit    func(*apiv1.RunEvent)
	content []byte
	// starts has the offset in content of each message, before its separator.
	starts []int
	// full is set while content is cut short, and warned once that has been said.
	full, warned bool
	running      []*apiv1.ToolCall
	usage        *apiv1.Usage
	// lastStep is the length that content had when the latest tool was called, or else at the start.
	lastStep int
}

// NewOutput returns an Output that gives each event to emit, which may block.
func NewOutput(emit func(*apiv1.RunEvent)) *Output {
	return &Output{emit: emit, usage: &apiv1.Usage{}}
}

// Continue has the content go on from text that has been emitted before. It must be called first.
func (o *Output) Continue(earlier string) {
	o.content = []byte(earlier)
	o.lastStep = len(earlier)
}

// Answered reports whether anything has been said since the latest tool was called.
func (o *Output) Answered() bool {
	return o.full || len(bytes.TrimSpace(o.content[o.lastStep:])) > 0
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// pieces splits text into parts that fit an event.
func pieces(text string) (parts []*apiv1.Text) {
	for text != "" {
		part := truncate.Bytes(text, layout.MaxField)
		parts = append(parts, &apiv1.Text{Text: part})
		text = text[len(part):]
	}
	return parts
}

// BeginMessage starts a message, and returns its number for Retract.
func (o *Output) BeginMessage() int {
	o.starts = append(o.starts, len(o.content))
	return len(o.starts) - 1
}

// Text adds to the latest message.
func (o *Output) Text(delta string) {
	if delta == "" || o.full {
		return
	}
	delta = valid(delta)
	if len(o.content) > 0 && len(o.content) == o.starts[len(o.starts)-1] {
		delta = separator + delta
	}
	kept := truncate.Bytes(delta, layout.MaxContent-len(o.content))
	o.content = append(o.content, kept...)
	for _, piece := range pieces(kept) {
		o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Text{Text: piece}})
	}
	o.full = len(kept) < len(delta)
	if o.full && !o.warned {
		o.warned = true
		o.Warn("the answer was cut at 1 MiB; the conversation holds all of it")
	}
}

// EndMessage gives the whole text of the latest message, and corrects its
// deltas if they differ.
func (o *Output) EndMessage(text string) {
	latest := len(o.starts) - 1
	if rest, ok := strings.CutPrefix(valid(text), o.message(latest)); ok {
		o.Text(rest)
		return
	}
	o.Retract(latest)
	o.BeginMessage()
	o.Text(text)
}

// message returns the content from the start of a message.
func (o *Output) message(number int) string {
	text := o.content[o.starts[number]:]
	if o.starts[number] > 0 {
		text = bytes.TrimPrefix(text, []byte(separator))
	}
	return string(text)
}

// Retract takes back a message and all that follow it.
func (o *Output) Retract(number int) {
	start := o.starts[number]
	for _, piece := range slices.Backward(pieces(string(o.content[start:]))) {
		o.full = false
		o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_TextRetracted{TextRetracted: piece}})
	}
	o.content = o.content[:start]
	o.starts = o.starts[:number]
	o.lastStep = min(o.lastStep, start)
}

// Reasoning reports a piece of the model's thinking.
func (o *Output) Reasoning(delta string) {
	for _, piece := range pieces(valid(delta)) {
		o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Reasoning{Reasoning: piece}})
	}
}

// Warn reports something that the user should know, and that ends nothing.
func (o *Output) Warn(text string) {
	o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Warning{Warning: &apiv1.Text{Text: truncate.Bytes(valid(text), layout.MaxNote)}}})
}

// ToolStarted reports a call. Its arguments must be valid JSON.
func (o *Output) ToolStarted(id, name string, arguments []byte) {
	call := newCall(id, name, arguments)
	o.running = append(o.running, call)
	o.lastStep = len(o.content)
	o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolStarted{ToolStarted: call}})
}

func newCall(id, name string, arguments []byte) *apiv1.ToolCall {
	switch name {
	case chart.QualifiedTool:
		name = chart.Tool
	case delegation.QualifiedTool:
		name = delegation.Tool
	}
	name = strings.TrimPrefix(name, caller.Prefix)
	call := &apiv1.ToolCall{Id: truncate.Bytes(valid(id), layout.MaxName), Name: truncate.Bytes(valid(name), layout.MaxName)}
	call.Arguments, call.Truncated = fitArguments(arguments)
	return call
}

// fitArguments returns a JSON object that fits an event. It shortens the
// longest strings first, so that a path beside a large content survives.
func fitArguments(arguments []byte) (object string, cut bool) {
	if !bytes.HasPrefix(arguments, []byte("{")) {
		return "{}", false
	}
	if !utf8.Valid(arguments) {
		arguments = []byte(valid(string(arguments)))
	}
	if len(arguments) <= layout.MaxField {
		return string(arguments), false
	}
	for limit := layout.MaxField - 4096; limit >= 64; limit /= 2 {
		clipped := jsonclip.Clip(arguments, jsonclip.Limits{String: limit, Total: layout.MaxField})
		if clipped != nil && len(clipped) <= layout.MaxField {
			return string(clipped), true
		}
	}
	if clipped := jsonclip.Clip(arguments, jsonclip.Limits{String: 256, Total: layout.MaxField/2 - 1}); clipped != nil {
		return string(clipped), true
	}
	return "{}", true
}

// ToolCompleted reports the result of a call that has started.
func (o *Output) ToolCompleted(id, result string, isError bool) {
	id = truncate.Bytes(valid(id), layout.MaxName)
	at := slices.IndexFunc(o.running, func(call *apiv1.ToolCall) bool { return call.GetId() == id })
	if at < 0 {
		return
	}
	call := proto.CloneOf(o.running[at])
	o.running = slices.Delete(o.running, at, at+1)
	result = valid(result)
	call.Result = strings.Clone(truncate.Bytes(result, layout.MaxField))
	call.IsError = isError
	call.Truncated = call.Truncated || len(call.Result) < len(result)
	o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolCompleted{ToolCompleted: call}})
}

// Usage reports the turn's total so far, if that has changed.
func (o *Output) Usage(total *apiv1.Usage) {
	if !proto.Equal(total, o.usage) {
		o.usage = total
		o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: total}})
	}
}

// LargerUsage returns the larger of each count. It joins two reports of the same work, either of which may be behind.
func LargerUsage(a, b *apiv1.Usage) *apiv1.Usage {
	larger := &apiv1.Usage{
		InputTokens: max(a.GetInputTokens(), b.GetInputTokens()), OutputTokens: max(a.GetOutputTokens(), b.GetOutputTokens()),
		CacheReadTokens: max(a.GetCacheReadTokens(), b.GetCacheReadTokens()), CacheWriteTokens: max(a.GetCacheWriteTokens(), b.GetCacheWriteTokens()),
		ReasoningTokens: max(a.GetReasoningTokens(), b.GetReasoningTokens()), CostUsd: max(a.GetCostUsd(), b.GetCostUsd()),
	}
	for model, part := range a.GetByModel() {
		larger.AddToModel(model, LargerUsage(part, b.GetByModel()[model]))
	}
	for model, part := range b.GetByModel() {
		if a.GetByModel()[model] == nil {
			larger.AddToModel(model, part)
		}
	}
	return larger
}

// Finish closes the calls that never got a result, and returns what was said.
func (o *Output) Finish() *guestv1.TurnResult {
	for len(o.running) > 0 {
		o.ToolCompleted(o.running[0].GetId(), "The turn ended before this tool gave a result.", true)
	}
	return &guestv1.TurnResult{Content: string(o.content), LastMessage: o.LastMessage(), Usage: o.usage}
}

// LastMessage is the latest message that is not empty.
func (o *Output) LastMessage() (text string) {
	for number := len(o.starts) - 1; number >= 0 && text == ""; number-- {
		text = o.message(number)
	}
	return text
}
