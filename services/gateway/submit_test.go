package gateway_test

import (
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
)

func TestARunCanBeSubmittedForAnOwnerWithoutARequest(t *testing.T) {
	g := start(t, withJWT)
	submitter := &submit.Submitter{Config: g.cfg, DB: g.db, Queue: queuev1.NewQueueServiceClient(g.queue)}
	owner := &auth.Principal{Subject: "alice", Isolated: true, Scopes: []string{"agents:coder:run"}}

	run := must(submitter.Submit(t.Context(), owner, &apiv1.CreateRunRequest{AgentId: "coder", UserId: "bob", Message: "hi"}))
	g.user("alice", "agents:read", "agents:run").call("GET /v1/runs/"+run.GetId(), "").is(200, "user_id=alice", "message=hi")

	_, err := submitter.Submit(t.Context(), owner, &apiv1.CreateRunRequest{AgentId: "other", Message: "hi"})
	equal(t, "an agent outside the owner's scopes is refused", failure.Is(err, failure.PermissionDenied), true)
	_, err = submitter.Submit(t.Context(), owner, &apiv1.CreateRunRequest{AgentId: "coder", Message: "hi", IdempotencyKey: strings.Repeat("k", 513)})
	equal(t, "a key that the API would refuse is refused", failure.Is(err, failure.InvalidArgument), true)
}
