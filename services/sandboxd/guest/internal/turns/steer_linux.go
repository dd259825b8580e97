package turns

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// interruptGrace is how long an interrupted harness or command has to stop, before all is killed.
	interruptGrace = 5 * time.Second
	// startPoll is how often an interrupt looks whether the harness has taken up its prompt.
	startPoll = 50 * time.Millisecond
)

// Steer gives a turn messages, or interrupts it. If the turn has ended well and must go on
// for a message, Steer calls reopening, and then starts another round. It does not block.
func (r *Runner) Steer(t *Turn, req *guestv1.SteerRequest, reopening func()) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.steering.Add(req.GetFirstNumber(), req.GetMessages()) {
		return failure.Invalid("first_number", "is %d, but earlier messages are missing", req.GetFirstNumber())
	}
	if req.GetInterrupt() {
		t.approvals.Close()
		t.steering.Interrupt()
	}
	if result := t.log.Result(); result != nil && t.mustGoOn(result) {
		reopening()
		t.log.Reopen()
		go r.run(t, r.beginRound(t, result))
	}
	return nil
}

// mustGoOn reports whether a round's result leaves a message that another round must take.
func (t *Turn) mustGoOn(result *guestv1.TurnResult) bool {
	return result.GetFailure() == nil && t.req.GetCommand() == nil && len(t.steering.Untaken()) > 0
}

// finishRound ends the turn with a round's result, or returns the round that must follow.
func (r *Runner) finishRound(t *Turn, result *guestv1.TurnResult) (next *round) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.mustGoOn(result) {
		return r.beginRound(t, result)
	}
	t.log.Finish(result)
	return nil
}

// enforcer kills the workload of a round that does not stop when it is interrupted.
type enforcer struct {
	// killed is set before the workload is.
	killed atomic.Bool
	cancel context.CancelFunc
	done   sync.WaitGroup
}

// enforceInterrupt returns an enforcer that must be stopped. The grace begins once the harness
// has taken up its prompt, since before that there is no conversation to complete with.
func (r *Runner) enforceInterrupt(t *Turn, own *exchange) *enforcer {
	ctx, cancel := context.WithCancel(context.Background())
	e := &enforcer{cancel: cancel}
	e.done.Go(func() {
		defer panics.Log()
		select {
		case <-t.steering.Interrupted():
		case <-ctx.Done():
			return
		}
		for !own.turn.Trail.Started() && background.Sleep(ctx, startPoll) {
		}
		// A member that was still starting is met by a later kill.
		for wait := interruptGrace; background.Sleep(ctx, wait); wait = time.Second {
			e.killed.Store(true)
			_ = r.opts.Processes.Settle(nil)
		}
	})
	return e
}

func (e *enforcer) stop() {
	e.cancel()
	e.done.Wait()
}
