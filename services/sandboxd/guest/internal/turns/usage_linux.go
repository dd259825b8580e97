package turns

import (
	"sync"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// usageSum passes on the events of a turn's exchanges. Each exchange reports only its
// own usage, so a usage event is replaced with one that has the sum of them all.
type usageSum struct {
	emit func(*apiv1.RunEvent)

	mu sync.Mutex
	// parts has the latest usage of each exchange.
	parts []*apiv1.Usage
}

// emitterFor returns where one exchange sends its events. member is empty for the turn's own agent.
func (u *usageSum) emitterFor(member string) func(*apiv1.RunEvent) {
	u.mu.Lock()
	defer u.mu.Unlock()
	at := len(u.parts)
	u.parts = append(u.parts, nil)
	return func(event *apiv1.RunEvent) {
		if event.GetUsage() == nil {
			event.AgentId = member
			u.emit(event)
			return
		}
		// Totals are emitted under the lock, so that they never fall.
		u.mu.Lock()
		defer u.mu.Unlock()
		u.parts[at] = event.GetUsage()
		u.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: u.sum()}})
	}
}

func (u *usageSum) total() *apiv1.Usage {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.sum()
}

func (u *usageSum) sum() *apiv1.Usage {
	total := &apiv1.Usage{}
	for _, part := range u.parts {
		total.Add(part)
	}
	return total
}
