//go:build failpoints

package runs_test

import (
	"context"
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
)

var errInjected = errors.New("injected")

// failing runs call with its transactions failing at point. Its callers are not parallel.
func failing(t *testing.T, point failpoint.Point, call func() error) {
	t.Helper()
	defer failpoint.Arm(point, func(context.Context, string) error { return errInjected })()
	if err := call(); !errors.Is(err, errInjected) {
		t.Fatalf("got %v, want the injected error", err)
	}
}

func TestPublishIsAllOrNothing(t *testing.T) {
	r, ctx := newRig(t, ""), t.Context()
	first := r.start("s")
	overtaken := first.Capture()
	first.Publish("")
	run := r.start("s").Append(usage(1, 0))
	next, checkpoint, foreign := r.enqueue("s"), run.Capture(), r.start("other").Capture()
	publish := func(c runs.Checkpoint) error {
		return r.db.Publish(ctx, run.Lease, c, run.Submission, runs.Report{})
	}

	before := r.dump()
	for _, wrong := range []runs.Checkpoint{overtaken, foreign, {ID: uuid.New()}} {
		refused(t, publish(wrong), failure.CheckpointFailed, "submit the run again")
	}
	failing(t, failpoint.Commit, func() error { return publish(checkpoint) })
	equal(t, "rows", r.dump(), before)

	// After a lost reply, neither a repeat nor giving up changes the outcome.
	failing(t, failpoint.Committed, func() error { return publish(checkpoint) })
	before = r.dump()
	refused(t, publish(checkpoint), failure.LeaseLost, "")
	refused(t, r.db.Fail(ctx, run.Lease, failure.New(failure.CheckpointFailed, "gave up"), runs.Report{}), failure.LeaseLost, "")
	equal(t, "rows", r.dump(), before)
	equal(t, "log", r.log(run.Lease.Run), "started usage completed")
	successor := r.Claim()
	equal(t, "next run", successor.Lease.Run, next)
	equal(t, "recovery point", *successor.Checkpoint, checkpoint.ID)
}

func TestLostRepliesAreHarmless(t *testing.T) {
	r, ctx := newRig(t, "notify: false"), t.Context()
	ready, unsubscribe := r.db.Hints.Subscribe(postgres.TicketReady)
	defer unsubscribe()
	s := submission("", "")
	enqueue := func() error { _, err := r.db.Enqueue(ctx, s); return err }
	failing(t, failpoint.Committed, enqueue)
	equal(t, "hints", len(ready), 1)
	must(t, enqueue())
	equal(t, "runs and sessions", [2]int{r.count("runs"), r.count("sessions")}, [2]int{1, 1})

	failing(t, failpoint.Committed, func() error { _, err := r.db.Claim(ctx, "test", 1); return err })
	r.expireLeases()
	run := r.Claim()
	failing(t, failpoint.Committed, func() error {
		return r.db.BeginTurn(ctx, run.Lease, runs.Turn{Number: 1, Incarnation: "incarnation"})
	})
	run.Begin()
	failing(t, failpoint.Committed, func() error { return r.appendOne(run.Lease, 1, runstest.Text("a")) })
	run.Append(runstest.Text("a")).Publish("a")
	equal(t, "log", r.log(s.RunID), "started a completed")
	equal(t, "attempt", r.get(s.RunID).GetAttempt(), 1)
}
