package client

import (
	"context"
	"crypto/rand"
	"iter"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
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
	return follow(ctx, c, (*apiv1.RunEvent).GetIndex, func(ctx context.Context, last *int32) (grpc.ServerStreamingClient[apiv1.RunEvent], error) {
		next := first
		if last != nil {
			next = *last + 1
		}
		return c.Runs.WatchRun(ctx, &apiv1.WatchRunRequest{RunId: runID, StartIndex: next})
	})
}

// Cancel ends a run, and returns it.
func (c *Client) Cancel(ctx context.Context, runID string) (*apiv1.Run, error) {
	return callPatiently(ctx, c, c.Runs.CancelRun, &apiv1.CancelRunRequest{RunId: runID})
}
