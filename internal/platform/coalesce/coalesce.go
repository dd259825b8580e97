// Package coalesce lets concurrent callers share one query or transaction.
package coalesce

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// Rounds answers requests in batches, which it calls rounds.
//
// The first request starts a round at once, so a lone caller waits for nobody.
// Requests that arrive during a round are served together in the next one. The
// busier the process is, the larger its rounds become, and no timer is needed.
// One goroutine serves the rounds, and ends when no request is waiting.
type Rounds[Request, Answer any] struct {
	// Serve returns an answer for each request, in their order. Its calls never overlap.
	// If it fails or panics, every caller of that round gets an error.
	Serve func(context.Context, []Request) ([]Answer, error)
	// Size is the most requests in a round.
	Size int
	// Timeout keeps one round from holding up all that follow.
	Timeout time.Duration

	mu      sync.Mutex
	waiting []*call[Request, Answer]
	busy    bool
}

type call[Request, Answer any] struct {
	request   Request
	abandoned <-chan struct{}
	done      chan struct{}
	answer    Answer
	err       error
}

// Do returns the answer from a round that begins after the call. If ctx ends
// first, the request is dropped, unless its round has begun.
func (r *Rounds[Request, Answer]) Do(ctx context.Context, request Request) (answer Answer, err error) {
	c := &call[Request, Answer]{request: request, abandoned: ctx.Done(), done: make(chan struct{})}
	r.mu.Lock()
	r.waiting = append(r.waiting, c)
	if !r.busy {
		r.busy = true
		go r.drain()
	}
	r.mu.Unlock()
	select {
	case <-c.done:
		return c.answer, c.err
	case <-ctx.Done():
		return answer, ctx.Err()
	}
}

func (r *Rounds[Request, Answer]) drain() {
	for {
		round := r.next()
		if len(round) == 0 {
			return
		}
		err := panics.Catch(func() error { return r.serve(round) })
		for _, c := range round {
			c.err = err
			close(c.done)
		}
	}
}

func (r *Rounds[Request, Answer]) serve(round []*call[Request, Answer]) error {
	requests := make([]Request, len(round))
	for i, c := range round {
		requests[i] = c.request
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.Timeout)
	defer cancel()
	answers, err := r.Serve(ctx, requests)
	if err != nil {
		return err
	}
	for i, c := range round {
		c.answer = answers[i]
	}
	return nil
}

// next takes the calls of the next round. If there are none, the next call of Do starts a new goroutine.
func (r *Rounds[Request, Answer]) next() []*call[Request, Answer] {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = slices.DeleteFunc(r.waiting, func(c *call[Request, Answer]) bool {
		select {
		case <-c.abandoned:
			return true
		default:
			return false
		}
	})
	round := slices.Clone(r.waiting[:min(len(r.waiting), r.Size)])
	r.waiting = slices.Delete(r.waiting, 0, len(round))
	r.busy = len(round) > 0
	return round
}
