package client

import (
	"context"
	"crypto/rand"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Interrupt has a running or paused run stop, and complete with its work so far.
// It returns before the run has ended: call Wait for that.
func (c *Client) Interrupt(ctx context.Context, runID string) (*apiv1.Run, error) {
	return callPatiently(ctx, c, c.Runs.InterruptRun, &apiv1.InterruptRunRequest{RunId: runID})
}

// Send adds a message to a run, which its model gets at its next step. It gives
// the request an idempotency key if it has none, so that its retries cannot add a second.
// A run that can no longer take the message refuses it with the reason "invalid_state".
func (c *Client) Send(ctx context.Context, req *apiv1.SendMessageRequest) (*apiv1.Run, error) {
	if req.GetIdempotencyKey() == "" {
		req = proto.CloneOf(req)
		req.IdempotencyKey = rand.Text()
	}
	return callPatiently(ctx, c, c.Runs.SendMessage, req)
}

// Resume queues a new run that goes on from the savepoint of a failed or cancelled
// one, and returns the new run. Like Submit, it cannot queue a second by retrying.
func (c *Client) Resume(ctx context.Context, req *apiv1.ResumeRunRequest) (*apiv1.Run, error) {
	if req.GetIdempotencyKey() == "" {
		req = proto.CloneOf(req)
		req.IdempotencyKey = rand.Text()
	}
	return callPatiently(ctx, c, c.Runs.ResumeRun, req)
}
