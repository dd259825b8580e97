package runs_test

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestIdempotencyKey(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_queue_depth: 2")
	dbs := r.replicas()
	keyed := func(session, user string) runs.Submission {
		s := submission(session, user)
		s.IdempotencyKey = "key"
		return s
	}
	// Keys belong to users. Bob leaves the session's id to the server.
	for user, session := range map[string]string{"ann": "s", "bob": ""} {
		runs := make([]*apiv1.Run, 50)
		must(t, race(len(runs), func(i int) (err error) {
			runs[i], err = dbs[i%2].Enqueue(t.Context(), keyed(session, user))
			return err
		})...)
		named, err := r.db.Enqueue(t.Context(), keyed(runs[0].GetSessionId(), user))
		must(t, err)
		for _, run := range runs {
			equal(t, "run and session", run.GetId()+run.GetSessionId(), named.GetId()+named.GetSessionId())
		}
	}
	for _, c := range []struct {
		differs string
		change  func(*runs.Submission)
	}{
		{"agent", func(s *runs.Submission) { s.AgentID = "other" }},
		{"session", func(s *runs.Submission) { s.SessionID = "other" }},
		{"session", func(s *runs.Submission) { s.SessionID = "" }},
		{"input", func(s *runs.Submission) { s.Body.Message = "other" }},
		{"input", func(s *runs.Submission) { s.Body.Metadata, _ = structpb.NewStruct(map[string]any{"a": 1}) }},
	} {
		s := keyed("s", "ann")
		c.change(&s)
		_, err := r.db.Enqueue(t.Context(), s)
		refused(t, err, failure.IdempotencyConflict, "different "+c.differs)
	}
	equal(t, "runs and sessions", [2]int{r.count("runs"), r.count("sessions")}, [2]int{2, 2})
}

func TestAnotherUsersSessionIsNotFound(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.enqueueAs("owned", "ann")
	r.enqueueAs("unowned", "")
	for _, s := range []runs.Submission{submission("owned", "bob"), submission("owned", ""), submission("unowned", "ann")} {
		_, err := r.db.Enqueue(t.Context(), s)
		refused(t, err, failure.SessionNotFound, s.SessionID)
	}
	equal(t, "tickets", r.count("tickets"), 2)
}

func TestQueueLimitsAreExactUnderRaces(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_queue_depth: 12, max_queued_per_user: 5")
	dbs := r.replicas()
	flood := func(user, key string) (admitted int) {
		for _, err := range race(30, func(i int) error { _, err := dbs[i%2].Enqueue(t.Context(), submission("", user)); return err }) {
			if err == nil {
				admitted++
				continue
			}
			refused(t, err, failure.QueueFull, key)
			full, _ := failure.From(err)
			equal(t, "retry after", full.RetryAfter, time.Second)
		}
		return admitted
	}
	equal(t, "admitted for one user", flood("ann", "max_queued_per_user"), 5)
	equal(t, "admitted for the next", flood("bob", "max_queued_per_user"), 5)
	equal(t, "admitted with no user", flood("", "max_queue_depth"), 2)
	equal(t, "sessions", r.count("sessions"), 12)
	r.claim(3)
	equal(t, "admitted once three have started", flood("", "max_queue_depth"), 3)
}

func TestOneTenantCannotStarveAnother(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_running_per_user: 2")
	dbs := r.replicas()
	for range 30 {
		r.enqueueAs("", "ann")
	}
	bob := r.enqueueAs("", "bob")
	for range 10 {
		var got [6][]runs.Lease
		must(t, race(len(got), func(i int) (err error) { got[i], err = dbs[i%2].Claim(t.Context(), "test", 3); return err })...)
		equal(t, "Ann's running runs", r.count("tickets WHERE user_id = 'ann' AND status = 'running'"), 2)
		equal(t, "Bob's run", r.get(bob).GetStatus(), running)
		for _, lease := range slices.Concat(got[:]...) {
			if lease.Run != bob {
				must(t, r.db.Cancel(t.Context(), lease.Run))
			}
		}
	}
	r.claim(2)
	r.expireLeases()
	equal(t, "adoptions at the limit", len(r.claim(9)), 3)
}

func TestABacklogCannotStarveAnotherSession(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	run := r.start("busy")
	r.enqueue("busy")
	other := r.enqueue("other")
	run.Publish("")
	equal(t, "claimed run", r.Claim().Lease.Run, other)
}
