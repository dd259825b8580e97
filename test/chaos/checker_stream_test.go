//go:build integration && failpoints

package chaos

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// checkStream: every reader got the same events, numbered without a gap, and no step is told twice.
func (k *checker) checkStream(e *entry) {
	k.require(9, slices.EqualFunc(e.live, e.replay, func(a, b *apiv1.RunEvent) bool { return proto.Equal(a, b) }), "%s was streamed as %v, and replayed as %v", e.name, e.live, e.replay)
	k.require(9, len(e.replay) == int(e.run.GetEventCount()), "%s has %d events, of which %d were read", e.name, e.run.GetEventCount(), len(e.replay))
	told := map[string]bool{}
	for i, event := range e.replay {
		k.require(9, int(event.GetIndex()) == i, "event %d of %s has the index %d", i, e.name, event.GetIndex())
		if found := findingIn(event); found != nil {
			mark := found.marks[len(found.marks)-1]
			k.require(9, !told[mark], "the stream of %s has the step %s twice", e.name, mark)
			told[mark] = true
		}
	}
}

// speaker is the source of a stream's text: a workflow's step, or a team's member. The zero value is any other run's own.
type speaker struct {
	step  string
	depth int32
}

// checkText: a client that joins a run's text, and heeds the retractions, has the run's content.
func (k *checker) checkText(s *story, e *entry) {
	texts := map[speaker]string{}
	// own is the speaker whose text is the run's content. In a workflow that is the latest step.
	var own speaker
	requeued := false
	for _, event := range e.replay {
		from := speaker{step: event.GetStepId(), depth: event.GetDepth()}
		switch {
		case event.GetStarted() != nil:
			clear(texts)
			requeued = false
		case event.GetRequeued() != nil:
			requeued = true
		case event.GetStepStarted() != nil:
			own = from
			texts[from] = ""
		case event.GetTextRetracted() != nil:
			retracted := event.GetTextRetracted().GetText()
			k.require(9, strings.HasSuffix(texts[from], retracted), "%s retracts %q, which is not the end of %q", e.name, retracted, texts[from])
			texts[from] = strings.TrimSuffix(texts[from], retracted)
		case event.GetStepCompleted() != nil && e.resumedFrom == nil:
			// A run that resumes another has the results of steps that it has not streamed.
			output := event.GetStepCompleted().GetOutput()
			k.require(9, strings.HasSuffix(texts[from], output), "step %s of %s gave %q, but its stream has %q", from.step, e.name, output, texts[from])
		default:
			texts[from] += event.GetText().GetText() + string(event.GetOutput().GetData())
		}
	}
	// A run that ends between two attempts has no live execution. An interrupted workflow's content is a step's result, which is checked above.
	if requeued || (s.target.isWorkflow() && !e.task.isCommand && e.interrupted()) {
		return
	}
	k.require(9, texts[own] == e.run.GetContent(), "%s said %q, but its stream has %q", e.name, e.run.GetContent(), texts[own])
}
