package modelcalls

import (
	"context"
	"errors"
	"sync"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var errEnded = errors.New("the turn has ended")

// progress says how far an answer has come. It never falls.
type progress int

const (
	// opening has only what a vendor sends before the model has said anything.
	opening progress = iota
	talking
	askedForTool
	ended
)

// Turn follows the model calls of one turn. Its methods may be called concurrently.
type Turn struct {
	calls *Calls
	// agents has the turn's own agent under "", and each member under its id.
	agents map[string]*agent
	ctx    context.Context
	cancel context.CancelFunc

	// emitMu is held during each call of emit or of a listener, so that End can wait for it.
	emitMu         sync.Mutex
	emit           func(*apiv1.RunEvent)
	usageListeners map[string]UsageListener

	mu    sync.Mutex
	steps int64
	// inFlight has, by its number, what the harness has been given of each call.
	inFlight map[int64]progress
	// holds has those that wait for a call, and those that have caught one.
	holds map[*hold]bool
}

// hold is one call of Hold.
type hold struct {
	after int64
	// step is 0 until caught is closed.
	step             int64
	caught, released chan struct{}
}

// Begin applies the settings of an agent and its members to the calls that arrive
// from now on. Each wait for a vendor is reported to emit, which may block.
func (c *Calls) Begin(spec *configv1.AgentSpec, emit func(*apiv1.RunEvent)) *Turn {
	t := &Turn{
		calls:          c,
		agents:         map[string]*agent{"": newAgent("", spec)},
		emit:           emit,
		usageListeners: map[string]UsageListener{},
		inFlight:       map[int64]progress{},
		holds:          map[*hold]bool{},
	}
	for _, member := range spec.GetMembers() {
		t.agents[member.GetId()] = newAgent(member.GetId(), member)
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	c.turn.Store(t)
	return t
}

// End abandons the calls in flight. It waits for a call of emit that has begun,
// and there is none after it. It may be repeated.
func (t *Turn) End() {
	t.calls.turn.CompareAndSwap(t, nil)
	t.cancel()
	t.emitMu.Lock()
	defer t.emitMu.Unlock()
	t.emit = func(*apiv1.RunEvent) {}
}

func (t *Turn) report(member string, wait *apiv1.ModelWait) {
	t.emitMu.Lock()
	defer t.emitMu.Unlock()
	t.emit(&apiv1.RunEvent{AgentId: member, Kind: &apiv1.RunEvent_Waiting{Waiting: wait}})
}

// Steps returns how many model calls have begun, which is also the number of the
// latest. A call that the hop repeats counts once.
func (t *Turn) Steps() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.steps
}

// InFlight reports whether a model call is under way, or waiting to be repeated.
func (t *Turn) InFlight() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, given := range t.inFlight {
		if given != ended {
			return true
		}
	}
	return false
}

// Refusal returns the first refusal that an agent has had since a call of its own
// last succeeded, or nil. member is empty for the turn's own agent.
func (t *Turn) Refusal(member string) *Refusal { return t.agents[member].refusal() }

// Hold waits for a model call with a number above after, whose answer, as far as the
// harness has been given it, has neither asked for a tool nor ended. It returns that
// number. From then until release, nothing more of any answer is given to a harness.
// Requests still go to the model, and the time does not count as its silence.
//
// A call that arrives while Hold waits is always caught. Hold fails when ctx or the
// turn ends. release may be called more than once.
func (t *Turn) Hold(ctx context.Context, after int64) (step int64, release func(), err error) {
	h := &hold{after: after, caught: make(chan struct{}), released: make(chan struct{})}
	release = sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.holds, h)
		close(h.released)
	})
	t.mu.Lock()
	t.holds[h] = true
	t.catch(h)
	t.mu.Unlock()

	select {
	case <-h.caught:
	case <-ctx.Done():
	case <-t.ctx.Done():
	}
	err = ctx.Err()
	if t.ctx.Err() != nil {
		err = errEnded
	}
	if err != nil {
		release()
		return 0, nil, err
	}
	return h.step, release, nil
}

// catch gives a waiting hold the latest call that suits it, if there is one. The caller holds mu.
func (t *Turn) catch(h *hold) {
	if h.step != 0 {
		return
	}
	for step, given := range t.inFlight {
		if step > h.after && given < askedForTool {
			h.step = max(h.step, step)
		}
	}
	if h.step != 0 {
		close(h.caught)
	}
}

// beginStep numbers a call. Waiting holds catch it here, before the model can answer.
func (t *Turn) beginStep() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps++
	t.inFlight[t.steps] = opening
	for h := range t.holds {
		t.catch(h)
	}
	return t.steps
}

func (t *Turn) endStep(step int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.inFlight, step)
}

// admit waits until no hold has caught a call, and then counts the answer of a step
// as given up to this point. The step is 0 for a request that is no model call.
func (t *Turn) admit(ctx context.Context, step int64, reached progress) error {
	for t.ctx.Err() == nil {
		released := t.tryAdmit(step, reached)
		if released == nil {
			return nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return errEnded
}

// tryAdmit returns nil, or the channel of a hold that must be released first.
func (t *Turn) tryAdmit(step int64, reached progress) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	for h := range t.holds {
		if h.step != 0 {
			return h.released
		}
	}
	if step != 0 {
		t.inFlight[step] = reached
	}
	return nil
}
