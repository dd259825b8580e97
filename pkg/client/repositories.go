package client

import (
	"context"
	"crypto/rand"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// PutSecret stores a secret, or replaces it. It outlasts a gateway's restart, since a repeat changes nothing.
func (c *Client) PutSecret(ctx context.Context, req *apiv1.PutSecretRequest) (*apiv1.Secret, error) {
	return callPatiently(ctx, c, c.Secrets.PutSecret, req)
}

// PushBranch queues a run that pushes a session's work, and returns at once. Wait for
// that run: its Pushed has the commit and the pull request. Like Submit, it cannot queue a second by retrying.
func (c *Client) PushBranch(ctx context.Context, req *apiv1.PushBranchRequest) (*apiv1.Run, error) {
	if req.GetIdempotencyKey() == "" {
		req = proto.CloneOf(req)
		req.IdempotencyKey = rand.Text()
	}
	return callPatiently(ctx, c, c.Runs.PushBranch, req)
}
