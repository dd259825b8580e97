//go:build failpoints

package gateway_test

import (
	"context"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestAPanicFailsOnlyItsRequest(t *testing.T) {
	g := start(t, "")
	// Other tests commit meanwhile, so only a marked request panics.
	defer failpoint.Arm(failpoint.Commit, func(ctx context.Context, _ string) error {
		if len(metadata.ValueFromIncomingContext(ctx, "doomed")) > 0 {
			panic("a bug")
		}
		return nil
	})()
	sessions := apiv1.NewSessionServiceClient(g.conn)
	req := &apiv1.CreateSessionRequest{Session: &apiv1.Session{Id: "s"}}
	_, err := sessions.CreateSession(metadata.AppendToOutgoingContext(g.ctx, "doomed", "yes"), req)
	equal(t, "the request that panicked", status.Code(err), codes.Internal)
	equal(t, "the same request again", must(sessions.CreateSession(g.ctx, req)).GetId(), "s")
}
