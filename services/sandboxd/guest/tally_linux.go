package guest

import (
	"sync"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// tally passes on the events of a turn's harnesses, and makes their usage the turn's total.
type tally struct {
	emit func(*apiv1.RunEvent)

	mu sync.Mutex
	// parts has the latest usage of each exchange.
	parts []*apiv1.Usage
}

// of returns where one exchange sends its events. member is empty for the turn's own agent.
func (t *tally) of(member string) func(*apiv1.RunEvent) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := len(t.parts)
	t.parts = append(t.parts, nil)
	return func(event *apiv1.RunEvent) {
		if event.GetUsage() == nil {
			event.AgentId = member
			t.emit(event)
			return
		}
		// Totals are emitted under the lock, so that they never fall.
		t.mu.Lock()
		defer t.mu.Unlock()
		t.parts[at] = event.GetUsage()
		t.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: t.sum()}})
	}
}

func (t *tally) total() *apiv1.Usage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sum()
}

func (t *tally) sum() *apiv1.Usage {
	total := &apiv1.Usage{}
	for _, part := range t.parts {
		total.Add(part)
	}
	return total
}
