package modelcalls

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// until waits for a condition on the turn's state, which it reads under the lock.
func until(t *Turn, condition func() bool) {
	for {
		t.mu.Lock()
		met := condition()
		t.mu.Unlock()
		if met {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

type held struct {
	step    int64
	release func()
	err     error
}

// hold returns once Hold is waiting, or has caught a call.
func (r *rig) hold(ctx context.Context, after int64) <-chan held {
	done := make(chan held, 1)
	go func() {
		step, release, err := r.turn.Hold(ctx, after)
		done <- held{step, release, err}
	}()
	until(r.turn, func() bool { return len(r.turn.holds) == 1 })
	return done
}

func TestWaitingHoldCatchesTheQuickestCall(t *testing.T) {
	answered := make(chan struct{}, 1)
	r := newRig(t, patient(0), stream(whole, func() { answered <- struct{}{} }))
	for step := int64(1); step <= 100; step++ {
		holding := r.hold(t.Context(), step-1)
		done := r.inBackground(messages)
		h := <-holding
		// The request goes to the model during the hold.
		<-answered
		if h.step != step || len(done) > 0 || !r.turn.InFlight() {
			t.Fatalf("call %d: the hold is %+v, with %d answers given", step, h, len(done))
		}
		h.release()
		h.release()
		r.wantAnswer(<-done, whole)
	}
}

func TestHoldStopsEveryAnswerAndIsNoSilence(t *testing.T) {
	t.Parallel()
	caught := make(chan struct{})
	spec := patient(0)
	spec.ModelSilenceSeconds = 1
	r := newRig(t, spec, stream(start, text, caught, text, text, stop), status(200, "7"))
	rest := r.begin(messages, start+text)
	h := <-r.hold(t.Context(), 0)
	close(caught)
	count := r.inBackground("/v1/messages/count_tokens")
	read := make(chan string, 1)
	go func() {
		got, _ := io.ReadAll(rest)
		read <- string(got)
	}()
	time.Sleep(1500 * time.Millisecond)
	if len(read)+len(count) > 0 {
		t.Error("an answer was given during the hold")
	}
	h.release()
	r.wantAnswer(<-count, "7")
	if got := <-read; got != text+text+stop {
		t.Errorf("after the hold came %q", got)
	}
}

func TestHoldPassesOverCallsThatDoNotSuit(t *testing.T) {
	const functionCall = "data: {\"type\":\"response.output_item.added\",\"item\":{\"type\":\"function_call\"}}\n\n"
	for given, after := range map[string]int64{start + toolUse: 0, functionCall: 0, whole: 0, start + text: 1} {
		r := newRig(t, patient(0), stream(given, never), stream(whole))
		r.begin(messages, given)
		holding := r.hold(t.Context(), after)
		r.inBackground(messages)
		if h := <-holding; h.step != 2 {
			t.Errorf("after %q the hold is %+v", given, h)
		}
	}
}

func TestHoldFailsWhenItsContextOrTheTurnEnds(t *testing.T) {
	r := newRig(t, patient(0), stream(whole))
	ctx, cancel := context.WithCancel(t.Context())
	holding := r.hold(ctx, 0)
	cancel()
	if h := <-holding; !errors.Is(h.err, context.Canceled) {
		t.Errorf("got %+v", h)
	}
	r.wantAnswer(r.call(messages), whole)
	holding = r.hold(t.Context(), 1)
	r.turn.End()
	if h := <-holding; !errors.Is(h.err, errEnded) {
		t.Errorf("got %+v", h)
	}
}

func TestEndAbandonsCallsAndWaitsForEmit(t *testing.T) {
	r := newRig(t, patient(0), stream(start, text, never), status(500, ""))
	entered := make(chan struct{})
	var emitted atomic.Bool
	var turn *Turn
	turn = r.calls.Begin(patient(60), func(*apiv1.RunEvent) {
		close(entered)
		<-turn.ctx.Done()
		emitted.Store(true)
	})
	streaming := r.begin(messages, start+text)
	failing := r.inBackground(messages)
	<-entered
	turn.End()
	if !emitted.Load() {
		t.Error("End returned during a call of emit")
	}
	if _, err := io.ReadAll(streaming); err == nil || (<-failing).err == nil {
		t.Error("a call outlived its turn")
	}
}
