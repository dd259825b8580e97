package turns

import (
	"maps"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// usageSum passes on the events of a turn's exchanges. Each exchange reports only its
// own usage, so a usage event is replaced with one that has the sum of them all.
type usageSum struct {
	emit func(*apiv1.RunEvent)

	// mu is held while a total is emitted, so that totals never fall.
	mu      sync.Mutex
	parts   []*exchangeUsage
	emitted *apiv1.Usage
}

// exchangeUsage has two counts of one exchange. Either can be behind the other, so the larger is taken.
type exchangeUsage struct {
	// ofHarness is the harness's latest total, and ofAnswers the sum of what the model's answers have said.
	ofHarness, ofAnswers *apiv1.Usage
}

// emitterFor begins the count of one exchange, whose model calls are among calls. It
// returns where the exchange sends its events. member is empty for the turn's own agent.
func (u *usageSum) emitterFor(member string, calls *modelcalls.Turn) func(*apiv1.RunEvent) {
	part := u.newPart()
	calls.OnUsage(member, func(answer *apiv1.Usage, askedForTool bool) { u.addAnswer(part, answer, askedForTool) })
	return func(event *apiv1.RunEvent) {
		if usage := event.GetUsage(); usage != nil {
			u.setHarnessTotal(part, usage)
			return
		}
		event.AgentId = member
		u.emit(event)
	}
}

func (u *usageSum) newPart() *exchangeUsage {
	u.mu.Lock()
	defer u.mu.Unlock()
	part := &exchangeUsage{ofAnswers: &apiv1.Usage{}}
	u.parts = append(u.parts, part)
	return part
}

// addAnswer emits the total only if a tool is next. After any other answer, the harness's own report follows at once.
func (u *usageSum) addAnswer(part *exchangeUsage, answer *apiv1.Usage, askedForTool bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	part.ofAnswers.Add(answer)
	if askedForTool {
		u.emitIfChanged()
	}
}

func (u *usageSum) setHarnessTotal(part *exchangeUsage, total *apiv1.Usage) {
	u.mu.Lock()
	defer u.mu.Unlock()
	part.ofHarness = total
	u.emitIfChanged()
}

func (u *usageSum) emitIfChanged() {
	total := u.sum()
	if !proto.Equal(total, u.emitted) {
		u.emitted = total
		u.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: total}})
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
		total.Add(part.joined())
	}
	total.Models = total.Models[:min(len(total.Models), layout.MaxModels)]
	for i, model := range slices.Sorted(maps.Keys(total.GetByModel())) {
		if i >= layout.MaxModels {
			delete(total.ByModel, model)
		}
	}
	return total
}

// joined gives everything to the model that has answered, if there is just one. That
// also covers the calls which the harness's own account by model does not have yet.
func (e *exchangeUsage) joined() *apiv1.Usage {
	usage := harness.LargerUsage(e.ofHarness, e.ofAnswers)
	usage.Models = e.ofAnswers.GetModels()
	if len(usage.GetModels()) == 1 {
		usage.ByModel = nil
		usage.AddToModel(usage.GetModels()[0], usage)
	}
	return usage
}
