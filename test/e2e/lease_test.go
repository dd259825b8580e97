//go:build integration && failpoints

package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

func TestSlowProviderCallKeepsItsLease(t *testing.T) {
	t.Parallel()
	const session = "slow provider"
	r := newWorld(t, "queue: {lease_seconds: 3}\n"+agent("claude")).start()
	released := make(chan struct{})
	defer failpoint.Arm(failpoint.Enrol, func(ctx context.Context, subject string) error {
		if subject == session {
			select {
			case <-released:
			case <-ctx.Done():
			}
		}
		return nil
	})()
	conn := must(pgx.Connect(t.Context(), r.cfg.GetDatabaseUrl()))(t)
	defer func() { _ = conn.Close(t.Context()) }()

	run := r.submit(session, "hello")
	pgtest.Eventually(t, "the call has outlasted a lease", func() bool {
		var waited time.Duration
		check(t, conn.QueryRow(t.Context(), "SELECT coalesce(now() - min(created_at), '0') FROM turnstead.computers").Scan(&waited))
		return waited > 5*time.Second
	})
	close(released)
	equal(t, "epoch", r.await(run, statusCompleted).GetMetadata().GetSandbox().GetEpoch(), 1)
}
