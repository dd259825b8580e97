package runs

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// A run's row keeps this much of its events, so that any client can read it in one message.
const (
	maxContentBytes = 1 << 20
	maxToolBytes    = 1 << 20
	maxToolCalls    = 2000
	maxWarnings     = 20
	// A step keeps only its first characters once all together have this much.
	maxStepBytes      = 256 << 10
	minStepCharacters = 50
)

// summary condenses an execution's events into what its run keeps after they have expired.
type summary struct {
	content []byte
	// usage is by turn. What came before the last resume is under turn 0.
	usage     map[int32]*apiv1.Usage
	tools     []*apiv1.ToolCall
	toolByID  map[toolKey]*apiv1.ToolCall
	toolBytes int
	warnings  []string
	steps     []*apiv1.StepResult
	// stepEvents has the index of each step's event.
	stepEvents []int32
	stepBytes  int
	// pushed is that of the last step that has pushed.
	pushed *apiv1.Pushed
}

type toolKey struct {
	turn      int32
	agent, id string
}

func newSummary() *summary {
	return &summary{usage: map[int32]*apiv1.Usage{}, toolByID: map[toolKey]*apiv1.ToolCall{}}
}

// summarise reads the live execution's events.
func (r *lockedRun) summarise(ctx context.Context) (*summary, error) {
	s := newSummary()
	return s, r.eachEvent(ctx, s.add)
}

// eachEvent visits the live execution's events in order.
func (r *lockedRun) eachEvent(ctx context.Context, visit func(*apiv1.RunEvent)) error {
	for next := r.binding.FirstEvent; next < r.EventCount; {
		events, err := r.tx.reader().ReadEvents(ctx, r.ID, next)
		if err != nil || len(events) == 0 {
			return err
		}
		for _, event := range events {
			visit(event)
		}
		next += int32(len(events))
	}
	return nil
}

func (s *summary) add(event *apiv1.RunEvent) {
	if event.GetDepth() > 0 && (event.GetText() != nil || event.GetTextRetracted() != nil) {
		return
	}
	switch kind := event.GetKind().(type) {
	case *apiv1.RunEvent_StepStarted:
		s.content = s.content[:0]
	case *apiv1.RunEvent_StepCompleted:
		s.step(event.GetTurn(), kind.StepCompleted)
		s.stepEvents = append(s.stepEvents, event.GetIndex())
	case *apiv1.RunEvent_Resumed:
		s.resumeAt(kind.Resumed.GetSavepoint().GetEventCount())
	case *apiv1.RunEvent_Text:
		s.addContent(kind.Text.GetText())
	case *apiv1.RunEvent_Output:
		s.addContent(string(kind.Output.GetData()))
	case *apiv1.RunEvent_TextRetracted:
		s.content = bytes.TrimSuffix(s.content, []byte(kind.TextRetracted.GetText()))
	case *apiv1.RunEvent_ToolStarted:
		if call := s.tool(event, kind.ToolStarted); call != nil {
			call.Truncated = call.GetTruncated() || kind.ToolStarted.GetTruncated()
		}
	case *apiv1.RunEvent_ToolCompleted:
		if call := s.tool(event, kind.ToolCompleted); call != nil {
			result, fits := s.keepToolText(kind.ToolCompleted.GetResult(), "")
			call.Result = result
			call.IsError = kind.ToolCompleted.GetIsError()
			call.Truncated = call.GetTruncated() || kind.ToolCompleted.GetTruncated() || !fits
		}
	case *apiv1.RunEvent_Usage:
		s.usage[event.GetTurn()] = kind.Usage
	case *apiv1.RunEvent_Warning:
		s.warn(kind.Warning.GetText())
	case *apiv1.RunEvent_Started, *apiv1.RunEvent_Reasoning, *apiv1.RunEvent_Requeued, *apiv1.RunEvent_Completed,
		*apiv1.RunEvent_Failed, *apiv1.RunEvent_Cancelled, *apiv1.RunEvent_Paused, *apiv1.RunEvent_Continued,
		*apiv1.RunEvent_StepOutput, *apiv1.RunEvent_MemberStarted, *apiv1.RunEvent_MemberCompleted,
		*apiv1.RunEvent_Waiting, *apiv1.RunEvent_MessageSent, *apiv1.RunEvent_Preparing:
		// A run's row keeps nothing of these, or takes it from the holder's report.
	}
}

// resumeAt forgets the steps from this event on, which will be taken again. What they used has still been spent.
func (s *summary) resumeAt(index int32) {
	kept, _ := slices.BinarySearch(s.stepEvents, index)
	s.steps = s.steps[:kept]
	s.stepEvents = s.stepEvents[:kept]
	if spent := s.totalUsage(); spent != nil {
		s.usage = map[int32]*apiv1.Usage{0: spent}
	}
}

func (s *summary) step(turn int32, step *apiv1.StepResult) {
	if step.GetUsage() != nil {
		s.usage[turn] = step.GetUsage()
	}
	s.stepBytes += len(step.GetOutput())
	if s.stepBytes > maxStepBytes {
		start := strings.Clone(truncate.Characters(step.GetOutput(), minStepCharacters))
		step.Truncated = step.GetTruncated() || start != step.GetOutput()
		step.Output = start
	}
	s.steps = append(s.steps, step)
	s.pushed = cmp.Or(step.GetPushed(), s.pushed)
}

func (s *summary) addContent(text string) {
	if len(s.content) < maxContentBytes {
		s.content = append(s.content, text...)
	}
}

// tool returns the record of a call, or nil once there are too many.
func (s *summary) tool(from *apiv1.RunEvent, event *apiv1.ToolCall) *apiv1.ToolCall {
	key := toolKey{from.GetTurn(), from.GetAgentId(), event.GetId()}
	call := s.toolByID[key]
	if call == nil && len(s.tools) < maxToolCalls {
		arguments, fits := s.keepToolText(event.GetArguments(), "{}")
		call = &apiv1.ToolCall{Id: truncate.Characters(event.GetId(), 128), Name: truncate.Characters(event.GetName(), 128), Arguments: arguments, Truncated: !fits}
		s.tools = append(s.tools, call)
		s.toolByID[key] = call
	}
	return call
}

// keepToolText returns text while the budget for tool calls lasts, and otherwise the stand-in.
func (s *summary) keepToolText(text, otherwise string) (kept string, fits bool) {
	if s.toolBytes+len(text) > maxToolBytes {
		return otherwise, false
	}
	s.toolBytes += len(text)
	return text, true
}

func (s *summary) warn(text string) {
	if len(s.warnings) < maxWarnings {
		s.warnings = append(s.warnings, truncate.Characters(text, 2000))
	}
}

func (s *summary) outcome() *storedv1.Outcome {
	return &storedv1.Outcome{Content: storable(string(s.content)), ToolCalls: s.tools, Warnings: s.warnings, Steps: s.steps, Usage: s.totalUsage(), Pushed: s.pushed}
}

// totalUsage is nil if none has been reported.
func (s *summary) totalUsage() *apiv1.Usage {
	if len(s.usage) == 0 {
		return nil
	}
	total := &apiv1.Usage{}
	for _, usage := range s.usage {
		total.Add(usage)
	}
	return total
}

// storable turns any bytes, such as a command's output, into text of a size that a run's row can hold.
func storable(content string) string {
	return strings.ToValidUTF8(content[:min(len(content), maxContentBytes)], "")
}
