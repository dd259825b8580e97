package agentos

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
)

const maxTails = 32

// socketTail is the goroutine that sends one run's events to a socket.
type socketTail struct {
	stop context.CancelFunc
	done chan struct{}
	// ending is set once the last frame is being sent. The tail then no longer counts toward maxTails.
	ending atomic.Bool
}

func (k *socket) checkRoom(run string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	others := 0
	for id, t := range k.tails {
		if id != run && !t.ending.Load() {
			others++
		}
	}
	if others >= maxTails {
		return fmt.Errorf("this socket already follows %d runs: wait for one to end, or open another socket", maxTails)
	}
	return nil
}

// follow starts a run's tail, once any earlier tail of that run has sent its last frame.
// A tail that panics ends with an error frame, and the socket's other tails go on.
// It takes over the place of the frame that asked for it, so it cannot be refused once its run has begun.
func (k *socket) follow(asking context.Context, run string, pump func(context.Context, sender)) {
	account := admission.From(asking).HandOver()
	ctx, stop := context.WithCancel(admission.With(k.calls, account))
	t := &socketTail{stop: stop, done: make(chan struct{})}
	k.mu.Lock()
	earlier := k.tails[run]
	k.tails[run] = t
	k.mu.Unlock()
	if earlier != nil {
		earlier.stop()
		<-earlier.done
	}
	k.work.Go(func() {
		defer close(t.done)
		defer account.Close()
		defer stop()
		defer func() {
			k.mu.Lock()
			defer k.mu.Unlock()
			if k.tails[run] == t {
				delete(k.tails, run)
			}
		}()
		send := func(f frame) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			// A client that has seen a run end may at once start another in its place.
			t.ending.Store(f.last)
			return k.send(ctx, f)
		}
		err := panics.Catch(func() error {
			pump(ctx, send)
			return nil
		})
		if err != nil {
			_ = k.sendError(ctx, run, err)
		}
	})
}
