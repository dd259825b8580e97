package turns

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
)

// round takes a turn from a prompt to settled files. A turn has one, and one more
// whenever a message has come too late for the round before.
type round struct {
	// previous is the result of the round before, or nil.
	previous *guestv1.TurnResult
	// late has the messages that make up the prompt of a later round.
	late  []harness.Message
	calls *modelcalls.Turn
	// earlierSteps counts the model calls of the rounds before.
	earlierSteps int64

	// mu guards the rest, which savepoints and watchers read while the round goes on.
	mu sync.Mutex
	// sizes are those of the conversations at its start.
	sizes files.Sizes
	// own is the exchange with the turn's agent. members has the latest with each member.
	own     *exchange
	members map[string]*exchange
	// conversations has the ids that the turn's exchanges have left, by agent.
	conversations map[string]string
}

// beginRound readies a turn's next round. The caller holds the turn's mu.
func (r *Runner) beginRound(t *Turn, previous *guestv1.TurnResult) *round {
	next := &round{
		previous: previous, calls: r.opts.Calls.Begin(t.req.GetAgent(), t.log.Append),
		members: map[string]*exchange{}, conversations: map[string]string{},
	}
	if before := t.round; before != nil {
		next.late = t.steering.Untaken()
		next.earlierSteps = before.steps()
		maps.Copy(next.conversations, before.conversations)
	}
	t.log.EndStep()
	t.round = next
	return next
}

// steps counts the model calls that the turn has begun.
func (rd *round) steps() int64 { return rd.earlierSteps + rd.calls.Steps() }

// waitsOnPurpose reports whether a harness waits for its model, or sleeps.
func (rd *round) waitsOnPurpose() bool {
	return rd.calls.InFlight() || slices.ContainsFunc(rd.exchanges(), func(x *exchange) bool { return x.turn.Trail.Asleep() })
}

// exchanges returns the members' latest, and then the agent's own if it has begun.
func (rd *round) exchanges() []*exchange {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	all := slices.Collect(maps.Values(rd.members))
	if rd.own != nil {
		all = append(all, rd.own)
	}
	return all
}

func (rd *round) ownExchange() *exchange {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	return rd.own
}

func (rd *round) setOwn(x *exchange) {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	rd.own = x
}

func (rd *round) setMember(x *exchange) {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	rd.members[x.agentID] = x
}

func (rd *round) setSizes(sizes files.Sizes) {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	rd.sizes = sizes
}

// bystanders returns the sizes that the conversations with no exchange in this round must still have.
func (rd *round) bystanders() files.Sizes {
	exchanges := rd.exchanges()
	rd.mu.Lock()
	defer rd.mu.Unlock()
	sizes := maps.Clone(rd.sizes)
	for _, x := range exchanges {
		delete(sizes, x.agentID)
	}
	return sizes
}

// conversationOf returns the conversation that an agent goes on with. named is the one that the coordinator knows of.
func (rd *round) conversationOf(agent, named string) string {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	return cmp.Or(rd.conversations[agent], named)
}

// record notes that an exchange has ended well, so that the next capture names its conversation.
func (rd *round) record(conversations *files.Conversations, x *exchange) {
	conversations.RecordTurn(x.agentID, x.outcome.ConversationID)
	rd.mu.Lock()
	defer rd.mu.Unlock()
	rd.conversations[x.agentID] = x.outcome.ConversationID
}

// takenMessages returns the messages that a transcript, as it was read, holds.
func (rd *round) takenMessages(written harness.Written) []harness.Message {
	if !written.Prompted {
		return nil
	}
	return slices.Concat(rd.late, written.Messages)
}
