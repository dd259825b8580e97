package runs_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// appendOne returns the result of one batch.
func (r *rig) appendOne(lease runs.Lease, firstSeq int64, events ...*apiv1.RunEvent) error {
	results, err := r.db.Append(r.t.Context(), []runs.Batch{{Lease: lease, Turn: 1, FirstSeq: firstSeq, Events: events}})
	return errors.Join(err, results[0])
}

func TestAStaleLeaseCommitsNothing(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	r.addNode("node", 9)
	for name, end := range map[string]func(*runstest.Run){
		"adopted":   func(*runstest.Run) { r.expireLeases(); r.Claim() },
		"cancelled": func(run *runstest.Run) { must(t, r.db.Cancel(ctx, run.Lease.Run)) },
		"completed": func(run *runstest.Run) { run.Publish(""); r.start(run.SessionID) },
		"deleted":   func(run *runstest.Run) { must(t, r.db.DeleteSession(ctx, run.Lease.Session)) },
	} {
		run := r.start(name)
		lease, checkpoint := run.Lease, run.Capture()
		end(run)
		before := r.dump()
		_, placed := r.place(lease)
		_, read := r.db.GetExecution(ctx, lease)
		for call, err := range map[string]error{
			"place": placed, "read": read,
			"begin":    r.db.BeginTurn(ctx, lease, runs.Turn{Number: 2, Agent: &configv1.AgentSpec{}, Incarnation: ""}),
			"append":   r.appendOne(lease, 1, runstest.Text("late")),
			"publish":  r.db.Publish(ctx, lease, checkpoint, run.Submission, runs.Report{}),
			"fail":     r.db.Fail(ctx, lease, failure.New(failure.ModelError, "late"), runs.Report{}),
			"postpone": r.db.Postpone(ctx, lease, &runs.NoPlace{Provider: "docker", Cause: runs.ErrNoRoom}),
			"release":  r.db.Release(ctx, lease),
		} {
			if !errors.Is(err, runs.ErrLeaseLost) {
				t.Errorf("%s: %s gave %v", name, call, err)
			}
		}
		lost, _, err := r.db.Renew(ctx, []runs.Lease{lease})
		must(t, err)
		equal(t, name+": lost leases", lost, []runs.Lease{lease})
		equal(t, name+": rows", r.dump(), before)
		must(t, r.db.DeleteSession(ctx, lease.Session))
	}
}

func TestALockedSessionHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	stuck, free := r.start("stuck").Lease, r.start("free").Lease
	r.exec("UPDATE turnstead.bindings SET lease_expires_at = now()")
	must(t, r.db.Tx(ctx, "stall", func(tx *postgres.Tx) error {
		_, err := tx.Exec(ctx, "SELECT FROM turnstead.sessions s JOIN turnstead.bindings b ON b.session_uid = s.uid WHERE s.id = 'stuck' FOR UPDATE")
		must(t, err)
		lost, skipped, err := r.db.Renew(ctx, []runs.Lease{stuck, free})
		equal(t, "lost", lost, nil)
		equal(t, "skipped", skipped, []runs.Lease{stuck})
		must(t, err)
		events := []*apiv1.RunEvent{runstest.Text("a")}
		results, err := r.db.Append(ctx, []runs.Batch{{Lease: stuck, Turn: 1, FirstSeq: 1, Events: events}, {Lease: free, Turn: 1, FirstSeq: 1, Events: events}})
		equal(t, "results", results, []error{runs.ErrSessionLocked, nil})
		return err
	}))
	equal(t, "renewed", value[[]uuid.UUID](r, "SELECT array_agg(run_id) FROM turnstead.bindings WHERE lease_expires_at > now()"), []uuid.UUID{free.Run})
	equal(t, "log", r.log(free.Run), "started a")
}

func TestAStalledTransactionLetsGoOfItsLocks(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	id := r.enqueue("s")
	r.cfg.Queue.LeaseSeconds = 1
	err := runstest.Open(t, r.cfg).Tx(ctx, "stall", func(tx *postgres.Tx) error {
		_, err := tx.Exec(ctx, "SELECT FROM turnstead.sessions FOR UPDATE")
		must(t, err, r.db.Cancel(ctx, id))
		return nil
	})
	equal(t, "the stalled transaction failed", err != nil, true)
}

func TestAdoptionComesFirstCostsNoAttemptAndIsCapped(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	first := r.start("s").Append(runstest.Text("a"))
	id := first.Lease.Run
	r.enqueue("older")
	must(t, r.db.Release(t.Context(), first.Lease))
	for range 21 {
		run := r.Claim()
		equal(t, "execution", run.ID, first.ID)
		equal(t, "turn and its last event", [2]int64{int64(run.Turn), run.TurnSeq}, [2]int64{1, 1})
		must(t, r.db.BeginTurn(t.Context(), run.Lease, runs.Turn{Number: 1, Agent: run.Agent, Incarnation: "incarnation"}))
		r.expireLeases()
	}
	equal(t, "reason", r.get(id).GetFailure().GetReason(), "too_many_adoptions")
	equal(t, "attempt", r.get(id).GetAttempt(), 1)
	equal(t, "log", r.log(id), "started a failed")
}

func TestTheDeadlineSurvivesAdoptionAndNeedsNoHolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, "timeout_seconds: 1h")
	r.addNode("node", 1)
	run := r.start("s")
	_, err := r.place(run.Lease)
	r.exec("UPDATE turnstead.bindings SET deadline = deadline - interval '59 minutes'")
	must(t, err, r.db.Expire(t.Context()), r.db.Release(t.Context(), run.Lease))
	must(t, r.db.Release(t.Context(), r.Claim().Lease))
	r.exec("UPDATE turnstead.bindings SET deadline = deadline - interval '1 minute'")
	must(t, r.db.Expire(t.Context()))
	equal(t, "reason", r.get(run.Lease.Run).GetFailure().GetReason(), "timeout")
	equal(t, "computers in use", r.count("computers WHERE retired_at IS NULL"), 0)
	equal(t, "leases", len(r.claim(1)), 0)
}
