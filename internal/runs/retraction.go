package runs

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// maxRetractedBytes is as much as any other event with text may hold.
const maxRetractedBytes = 64 << 10

// retractFrom takes back the text of the live execution's events from this index on, and
// closes the tool calls that will get no result. It returns the content that is left.
func (r *lockedRun) retractFrom(ctx context.Context, index int32) (string, error) {
	summary := newSummary()
	lost := &lostWork{from: index}
	err := r.eachEvent(ctx, func(event *apiv1.RunEvent) {
		summary.add(event)
		lost.add(event)
	})
	if err != nil {
		return "", err
	}
	for _, event := range lost.corrections() {
		summary.add(event)
		if err := r.emit(ctx, event); err != nil {
			return "", err
		}
	}
	return storable(string(summary.content)), nil
}

// lostWork finds what an execution's events say that its savepoint does not bear out.
type lostWork struct {
	from int32
	// passages has the text from that index on, with an entry for each stretch of one speaker's.
	passages []*passage
	// openCalls has the events that started tool calls which have not completed.
	openCalls []*apiv1.RunEvent
}

type passage struct {
	// first is its first event, which says who spoke.
	first *apiv1.RunEvent
	text  []byte
}

func sameSpeaker(a, b *apiv1.RunEvent) bool {
	return a.GetTurn() == b.GetTurn() && a.GetAgentId() == b.GetAgentId() && a.GetDepth() == b.GetDepth()
}

func (l *lostWork) add(event *apiv1.RunEvent) {
	switch {
	case event.GetToolStarted() != nil && len(l.openCalls) < maxToolCalls:
		l.openCalls = append(l.openCalls, event)
	case event.GetToolCompleted() != nil:
		l.openCalls = slices.DeleteFunc(l.openCalls, func(started *apiv1.RunEvent) bool {
			return sameSpeaker(started, event) && started.GetToolStarted().GetId() == event.GetToolCompleted().GetId()
		})
	case event.GetIndex() < l.from:
	case event.GetText() != nil:
		if len(l.passages) == 0 || !sameSpeaker(l.passages[len(l.passages)-1].first, event) {
			l.passages = append(l.passages, &passage{first: event})
		}
		last := l.passages[len(l.passages)-1]
		last.text = append(last.text, event.GetText().GetText()...)
	case event.GetTextRetracted() != nil:
		l.shorten(event)
	}
}

// shorten applies a retraction that is among the events already.
func (l *lostWork) shorten(retraction *apiv1.RunEvent) {
	left := len(retraction.GetTextRetracted().GetText())
	for _, p := range slices.Backward(l.passages) {
		if sameSpeaker(p.first, retraction) {
			cut := min(left, len(p.text))
			p.text = p.text[:len(p.text)-cut]
			left -= cut
		}
	}
}

// corrections returns the events to append. Text is retracted from its end.
func (l *lostWork) corrections() (events []*apiv1.RunEvent) {
	for _, p := range l.passages {
		for text := strings.ToValidUTF8(string(p.text), ""); text != ""; {
			piece := truncate.Bytes(text, maxRetractedBytes)
			text = text[len(piece):]
			retraction := fromSpeakerOf(p.first)
			retraction.Kind = &apiv1.RunEvent_TextRetracted{TextRetracted: &apiv1.Text{Text: piece}}
			events = append(events, retraction)
		}
	}
	slices.Reverse(events)
	for _, started := range l.openCalls {
		call := proto.CloneOf(started.GetToolStarted())
		call.Result = "The computer was lost before this tool gave a result."
		call.IsError = true
		completion := fromSpeakerOf(started)
		completion.Kind = &apiv1.RunEvent_ToolCompleted{ToolCompleted: call}
		events = append(events, completion)
	}
	return events
}

func fromSpeakerOf(event *apiv1.RunEvent) *apiv1.RunEvent {
	return &apiv1.RunEvent{AgentId: event.GetAgentId(), Turn: event.GetTurn(), StepId: event.GetStepId(), Depth: event.GetDepth()}
}
