package client

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"iter"
	mathrand "math/rand/v2"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	firstPause = 50 * time.Millisecond
	maxPause   = 2 * time.Second
	// longPoll is shorter than the idle limits of common proxies.
	longPoll = 25 * time.Second
)

// Submit queues a run. It gives the request an idempotency key if it has
// none, so that its retries cannot queue a second.
func (c *Client) Submit(ctx context.Context, req *apiv1.CreateRunRequest) (*apiv1.Run, error) {
	if req.GetIdempotencyKey() == "" {
		req = proto.CloneOf(req)
		req.IdempotencyKey = rand.Text()
	}
	return callPatiently(ctx, c, c.Runs.CreateRun, req)
}

// callPatiently makes a call that is safe to repeat, until it is answered or the client's patience ends.
func callPatiently[Request, Answer any](ctx context.Context, c *Client, call func(context.Context, Request, ...grpc.CallOption) (Answer, error), req Request) (Answer, error) {
	retry := c.retrier()
	for {
		answer, err := call(ctx, req)
		if !retry.waitToRepeat(ctx, err) {
			return answer, err
		}
	}
}

// Wait returns the run once it has ended or is paused. A run that failed or was cancelled is no error: check its status.
func (c *Client) Wait(ctx context.Context, runID string) (*apiv1.Run, error) {
	retry := c.retrier()
	for {
		run, err := c.Runs.WaitRun(ctx, &apiv1.WaitRunRequest{RunId: runID, Timeout: durationpb.New(longPoll)})
		if err == nil && run.GetEndTime() == nil && run.GetStatus() != apiv1.RunStatus_RUN_STATUS_PAUSED {
			retry = c.retrier()
		} else if !retry.waitToRepeat(ctx, err) {
			return run, err
		}
	}
}

// Run is Submit and then Wait.
func (c *Client) Run(ctx context.Context, req *apiv1.CreateRunRequest) (*apiv1.Run, error) {
	run, err := c.Submit(ctx, req)
	if err != nil {
		return nil, err
	}
	return c.Wait(ctx, run.GetId())
}

// Watch yields a run's events from index first, each once and in order, until
// the run has ended. It reconnects by itself; an error is the last thing yielded.
func (c *Client) Watch(ctx context.Context, runID string, first int32) iter.Seq2[*apiv1.RunEvent, error] {
	return func(yield func(*apiv1.RunEvent, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		next := first
		retry := c.retrier()
		for {
			opened := time.Now()
			stream, err := c.Runs.WatchRun(ctx, &apiv1.WatchRunRequest{RunId: runID, StartIndex: next})
			connected := err == nil
			for err == nil {
				var event *apiv1.RunEvent
				event, err = stream.Recv()
				if err != nil {
					break
				}
				next = event.GetIndex() + 1
				retry = c.retrier()
				if !yield(event, nil) {
					return
				}
			}
			if errors.Is(err, io.EOF) {
				return
			}
			// A stream that stayed open for long was healthy even if it had no events, so its end starts a new series of retries.
			if connected && time.Since(opened) > longPoll {
				retry = c.retrier()
			}
			if !retry.waitToRepeat(ctx, err) {
				yield(nil, err)
				return
			}
		}
	}
}

// retrier paces one series of failed calls.
type retrier struct {
	patience, pause time.Duration
	since           time.Time
}

func (c *Client) retrier() *retrier { return &retrier{patience: c.patience, pause: firstPause} }

// waitToRepeat reports whether a call that ended in err should be made again, and if so waits first.
func (r *retrier) waitToRepeat(ctx context.Context, err error) bool {
	if !isTransient(err) {
		return false
	}
	if r.since.IsZero() {
		r.since = time.Now()
	}
	if time.Since(r.since) >= r.patience {
		return false
	}
	timer := time.NewTimer(r.pause/2 + mathrand.N(r.pause/2))
	defer timer.Stop()
	r.pause = min(2*r.pause, maxPause)
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func isTransient(err error) bool {
	switch s := status.Convert(err); s.Code() {
	case codes.Unavailable:
		return Reason(err) == "" || Reason(err) == "overloaded"
	case codes.Canceled, codes.Internal, codes.Unknown:
		// A call that a proxy or a stopping gateway cut can end in these. So can one on
		// a closed client, or with a request that cannot be encoded, which gRPC marks as its own.
		return Reason(err) == "" && !strings.HasPrefix(s.Message(), "grpc: ")
	}
	return false
}
