package runs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// createSessions makes s0, s1 and so on.
func (r *rig) createSessions(n int, user string) {
	r.t.Helper()
	must(r.t, r.db.Tx(r.t.Context(), "create sessions", func(tx *postgres.Tx) error {
		for i := range n {
			if _, err := runs.NewSessions(tx).Create(r.t.Context(), runs.NewSession{ID: fmt.Sprint("s", i), AgentID: "coder", UserID: user}); err != nil {
				return err
			}
		}
		return nil
	}))
}

func TestRacingSubmissionsAreKeptApart(t *testing.T) {
	t.Parallel()
	const sessions, distinct = 20, 100
	r := newRig(t, "")
	r.createSessions(sessions, "ann")
	r.exec("ALTER TABLE turnstead.runs ADD CHECK (position('poison' IN submission) = 0)")
	dbs, ids := r.replicas(), make([]uuid.UUID, distinct)
	for i := range ids {
		ids[i] = uuid.New()
	}
	// Each is sent twice, under the same run id or the same key, beside two that are refused.
	runs := make([]*apiv1.Run, 4*distinct)
	errs := race(len(runs), func(i int) (err error) {
		n := i / 4
		s := submission(fmt.Sprint("s", n%sessions), "ann")
		s.Body.Message = fmt.Sprint(n, strings.Repeat(".", n%3*5000))
		switch {
		case i%4 == 2:
			s.UserID = "bob"
		case i%4 == 3 && n%25 == 0:
			s.Body.Message = "poison"
		case i%4 == 3:
			s.AgentID = "other"
		case n%2 == 0:
			s.RunID = ids[n]
		default:
			s.IdempotencyKey = fmt.Sprint(n)
		}
		runs[i], err = dbs[i/8%2].Enqueue(t.Context(), s)
		return err
	})
	for n := range distinct {
		must(t, errs[4*n], errs[4*n+1])
		refused(t, errs[4*n+2], failure.SessionNotFound, "")
		if n%25 == 0 {
			equal(t, "refused by Postgres", postgres.Refused(errs[4*n+3]), true)
		} else {
			refused(t, errs[4*n+3], failure.SessionNotFound, "")
		}
		stored := r.get(uuid.MustParse(runs[4*n].GetId()))
		equal(t, "stored message", strings.TrimRight(stored.GetMessage(), "."), fmt.Sprint(n))
		for _, run := range runs[4*n : 4*n+2] {
			equal(t, "answer", run.String(), stored.String())
		}
	}
	equal(t, "runs", r.count("runs"), distinct)
	equal(t, "ready tickets", r.count("tickets WHERE ready"), sessions)
	equal(t, "ready heads", r.count("tickets WHERE ready AND session_seq = 1"), sessions)
}

func TestALockedSessionHoldsUpNoOtherSubmission(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.createSessions(2, "")
	blocked := make(chan error, 1)
	must(t, r.db.Tx(t.Context(), "stall", func(tx *postgres.Tx) error {
		_, err := tx.Exec(t.Context(), "SELECT FROM turnstead.sessions WHERE id = 's0' FOR UPDATE")
		go func() { _, err := r.db.Enqueue(t.Context(), submission("s0", "")); blocked <- err }()
		pgtest.Eventually(t, "the submission waits for its session", func() bool {
			return value[bool](r, "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
		})
		r.enqueue("s1")
		return err
	}))
	must(t, <-blocked)
	equal(t, "ready tickets", r.count("tickets WHERE ready"), 2)
}

func TestALimitBeyondTheMarginIsExactToo(t *testing.T) {
	t.Parallel()
	const sessions, limit = 50, 400
	r := newRig(t, fmt.Sprint("max_queue_depth: ", limit))
	r.createSessions(sessions, "")
	dbs := r.replicas()
	_, err := dbs[0].Enqueue(t.Context(), submission("s0", ""))
	must(t, err)
	for range limit/sessions + 1 {
		race(sessions, func(i int) error {
			_, err := dbs[1].Enqueue(t.Context(), submission(fmt.Sprint("s", i), ""))
			return err
		})
	}
	_, err = dbs[0].Enqueue(t.Context(), submission("s0", ""))
	refused(t, err, failure.QueueFull, "max_queue_depth")
	equal(t, "tickets", r.count("tickets"), limit)
}

func TestAnIgnoredErrorCommitsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	err := r.db.Tx(t.Context(), "careless", func(tx *postgres.Tx) error {
		_, err := runs.NewSessions(tx).Create(t.Context(), runs.NewSession{ID: "s"})
		_, _ = tx.Exec(t.Context(), "SELECT 1 / 0")
		return err
	})
	equal(t, "failed", err != nil, true)
	equal(t, "sessions", r.count("sessions"), 0)
}
