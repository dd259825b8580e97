package runs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
)

func TestASessionsRunsWaitInOrderAndSpendNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	ids, other := []uuid.UUID{r.enqueue("s"), r.enqueue("s"), r.enqueue("s")}, r.enqueue("other")
	leases := r.claim(10)
	equal(t, "leases", len(leases), 2)
	equal(t, "the other session's run", r.get(other).GetStatus(), running)
	run := r.Hold(leases[slices.IndexFunc(leases, func(l runs.Lease) bool { return l.Run != other })])
	for i, id := range ids {
		equal(t, "claimed run", run.Lease.Run, id)
		equal(t, "further leases", len(r.claim(10)), 0)
		for _, waiting := range ids[i+1:] {
			equal(t, "attempt", r.get(waiting).GetAttempt(), 0)
			equal(t, "waiting_on", r.get(waiting).GetWaitingOn(), id.String())
		}
		run.Begin().Publish("")
		if i+1 < len(ids) {
			equal(t, "the head's waiting_on", r.get(ids[i+1]).GetWaitingOn(), "")
			run = r.Claim()
		}
	}
}

func TestTwoHundredRunsOnOneSessionNeverOverlap(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	dbs := r.replicas()
	submitted := make(chan []error, 1)
	go func() {
		submitted <- race(8, func(i int) (err error) {
			for range 25 {
				_, failed := dbs[i%2].Enqueue(t.Context(), submission("s", ""))
				err = errors.Join(err, failed)
			}
			return err
		})
	}()
	for seq := int32(1); seq <= 200; seq++ {
		var got [2][]runs.Lease
		pgtest.Eventually(t, "a run is claimed", func() bool {
			must(t, race(2, func(i int) (err error) { got[i], err = dbs[i].Claim(t.Context(), "test", 8); return err })...)
			return len(got[0])+len(got[1]) > 0
		})
		leases := append(got[0], got[1]...)
		equal(t, "leases at once", len(leases), 1)
		equal(t, "session_seq", r.get(leases[0].Run).GetSessionSeq(), seq)
		r.Hold(leases[0]).Publish("")
	}
	must(t, <-submitted...)
}

func TestRetryBacksOffWithJitterAndKeepsItsPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts: 12, retry_delay_seconds: 1d")
	run := r.start("s")
	id, behind := run.Lease.Run, r.enqueue("s")
	var longest, shortest float64 = 0, 1
	for attempt := 1; attempt < 12; attempt++ {
		run.Append(usage(1, 0)).Fail(failure.ModelError, "500")
		equal(t, "status", r.get(id).GetStatus(), pending)
		equal(t, "failure before the end", r.get(id).GetFailure(), nil)
		equal(t, "waiting_on", r.get(behind).GetWaitingOn(), id.String())
		wait, _, err := r.db.NextReady(t.Context())
		must(t, err)
		share := wait.Hours() / 24 / float64(min(1<<(attempt-1), 10))
		longest, shortest = max(longest, share), min(shortest, share)
		if wait > time.Minute {
			equal(t, "leases during the delay", len(r.claim(10)), 0)
		}
		r.exec("UPDATE turnstead.tickets SET available_at = now()")
		run = r.Claim().Begin()
		equal(t, "claimed run", run.Lease.Run, id)
	}
	if longest > 1 || longest-shortest < 0.1 {
		t.Errorf("delays were %g to %g of their ceiling, want them spread below 1", shortest, longest)
	}
	run.Fail(failure.ModelError, "500")
	equal(t, "status", r.get(id).GetStatus(), failed)
	equal(t, "log", r.log(id), strings.Repeat("started usage requeued ", 11)+"started failed")
	equal(t, "usage rows", r.count("usage"), 11)

	r.Claim().Fail(failure.ImageMissing, "no image")
	equal(t, "status after a failure that is not retryable", r.get(behind).GetStatus(), failed)
}

func TestPostponeSpendsNoAttemptAndWarnsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	id := r.enqueue("s")
	for range 7 {
		must(t, r.db.Postpone(t.Context(), r.Claim().Lease, &runs.NoPlace{Provider: "docker", Cause: runs.ErrNoRoom}))
		equal(t, "attempt", r.get(id).GetAttempt(), 0)
		r.exec("UPDATE turnstead.tickets SET available_at = now()")
	}
	r.Claim().Begin().Publish("")
	equal(t, "log", r.log(id), "warning started completed")
}

func TestRequeueGoesToTheBack(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	run := r.start("s")
	first, second, third := run.Lease.Run, r.enqueue("s"), r.enqueue("s")
	refused(t, r.db.Requeue(ctx, first, true, true), failure.InvalidState, "is running")
	refused(t, r.db.Requeue(ctx, uuid.New(), true, true), failure.RunNotFound, "check the id")
	run.Fail(failure.ModelError, "500")
	refused(t, r.db.Requeue(ctx, first, false, false), failure.SessionBusy, "force")
	must(t, r.db.Requeue(ctx, first, false, true), r.db.Cancel(ctx, second), r.db.Requeue(ctx, second, false, false))
	equal(t, "status without clear_cancellation", r.get(second).GetStatus(), cancelled)
	must(t, r.db.Requeue(ctx, second, true, false))
	for _, id := range []uuid.UUID{third, first, second} {
		run := r.Claim()
		equal(t, "claimed run", run.Lease.Run, id)
		run.Begin().Publish("")
	}
	equal(t, "log", r.log(first), "started failed requeued started completed")
	equal(t, "attempt", r.get(first).GetAttempt(), 2)
}

func TestRetentionKeepsRunsAndTheirLastEvent(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, "retention_seconds: 1h, event_retention_seconds: 1d"), t.Context()
	old := r.start("old").Append(runstest.Text("a"))
	old.Fail(failure.ModelError, "500")
	live, id := r.start("live").Append(runstest.Text("b")), old.Lease.Run
	age := func(by string) {
		r.exec("UPDATE turnstead.tickets SET ended_at = ended_at - $1::interval", by)
		r.exec("UPDATE turnstead.ended_logs SET ended_at = ended_at - $1::interval", by)
		must(t, r.db.ApplyRetention(ctx))
	}
	age("50 minutes")
	equal(t, "tickets", r.count("tickets"), 2)
	age("20 minutes")
	equal(t, "tickets", r.count("tickets"), 1)
	equal(t, "log", r.log(id), "started a failed")
	refused(t, r.db.Requeue(ctx, id, true, true), failure.InvalidState, "retention_seconds")
	age("1 day")
	equal(t, "log", r.log(id), "failed")
	equal(t, "events", r.count("events WHERE run_id = $1", id), 1)
	equal(t, "content", r.get(id).GetContent(), "a")
	equal(t, "live log", r.log(live.Lease.Run), "started b")
}
