package modelcalls

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// defaultSilence applies if the setting is 0, as it is from a coordinator that does not know it.
	defaultSilence = 300 * time.Second
	firstBackoff   = 500 * time.Millisecond
	maxBackoff     = 30 * time.Second
	// outageGap without any call ends an outage. A harness's own repeat comes much sooner.
	outageGap = time.Minute
)

// agent has one agent's settings, and its outage: the faults since a call last succeeded.
// All of its calls share one budget, so a harness that repeats a call gains no more time.
type agent struct {
	// member is empty for the turn's own agent.
	member          string
	budget, silence time.Duration

	mu sync.Mutex
	// faults is 0 while there is no outage, and start is the time of the first.
	faults int
	start  time.Time
	// repeats has a decision for each call that was broken off, and has not been made again.
	repeats []decision
	// calls counts those in flight, and lastEnd is when the latest ended.
	calls   int
	lastEnd time.Time
	// refused is the first since a call last succeeded. Later ones are those of the
	// harness's own repairs, such as a try with another model.
	refused *Refusal
}

// decision says what follows a fault. The zero value is to try at once.
type decision struct {
	// giveUp, if set, is why the call has failed for good.
	giveUp string
	at     time.Time
	event  *apiv1.ModelWait
}

func newAgent(member string, spec *configv1.AgentSpec) *agent {
	return &agent{
		member:  member,
		budget:  seconds(spec.GetModelRetrySeconds()),
		silence: cmp.Or(seconds(spec.GetModelSilenceSeconds()), defaultSilence),
	}
}

// beginCall returns what a new call must do first. Nothing marks a harness's repeat,
// so the call that follows a break is taken for it.
func (a *agent) beginCall(now time.Time) (first decision, inOutage bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.calls == 0 && now.Sub(a.lastEnd) > outageGap {
		a.faults = 0
		a.repeats = nil
	}
	a.calls++
	if len(a.repeats) == 0 {
		return decision{}, a.faults > 0
	}
	first = a.repeats[0]
	a.repeats = a.repeats[1:]
	return first, true
}

func (a *agent) endCall(now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls--
	a.lastEnd = now
}

func (a *agent) expectRepeat(next decision) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.repeats = append(a.repeats, next)
}

func (a *agent) noteSuccess() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.faults = 0
	a.refused = nil
}

func (a *agent) noteRefusal(refused *Refusal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refused = cmp.Or(a.refused, refused)
}

func (a *agent) refusal() *Refusal {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refused
}

// noteFault begins or continues the outage, and decides whether to try again.
func (a *agent) noteFault(f *fault, now time.Time) decision {
	if f.final {
		return decision{giveUp: fmt.Sprintf("the model call failed, and repeating it would not help (%s)", f.cause)}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.faults == 0 {
		a.start = now
	}
	backoff := min(firstBackoff<<min(a.faults, 8), maxBackoff)
	a.faults++

	left := a.budget - now.Sub(a.start)
	switch {
	case a.budget == 0:
		return decision{giveUp: fmt.Sprintf("the model call failed (%s), and model_retry_seconds is 0", f.cause)}
	case left <= 0:
		return decision{giveUp: fmt.Sprintf("the model call still failed (%s) after model_retry_seconds (%v)", f.cause, a.budget)}
	case f.retryAfter > left:
		return decision{giveUp: fmt.Sprintf("the model's API asked for a wait of %v (%s), which is beyond model_retry_seconds (%v)", f.retryAfter, f.cause, a.budget)}
	}
	// The jitter keeps the runs that met one outage from all coming back at once.
	wait := min(max(f.retryAfter, backoff/2)+rand.N(backoff/2), left)
	return decision{at: now.Add(wait), event: &apiv1.ModelWait{
		Cause:            f.cause,
		Status:           int32(f.status),
		WaitSeconds:      wait.Round(time.Millisecond).Seconds(),
		RemainingSeconds: left.Round(time.Millisecond).Seconds(),
	}}
}
