package runs_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const rounds = 60

// ignoring drops the one error that the loser of a race may get.
func ignoring(err error, reason failure.Reason) error {
	if failure.Is(err, reason) {
		return nil
	}
	return err
}

func TestCancelRacingAClaim(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	dbs := r.replicas()
	for range rounds {
		id := r.enqueue("s")
		var leases []runs.Lease
		must(t, race(3, func(i int) (err error) {
			if i > 0 {
				return dbs[i%2].Cancel(ctx, id)
			}
			leases, err = r.db.Claim(ctx, "test", 1)
			return err
		})...)
		stage := apiv1.CancellationStage_CANCELLATION_STAGE_PENDING
		if len(leases) > 0 {
			stage = apiv1.CancellationStage_CANCELLATION_STAGE_EXECUTING
		}
		got := r.get(id)
		equal(t, "stage", got.GetCancellationStage(), stage)
		equal(t, "message", got.GetMessage(), "hello")
		equal(t, "log", r.log(id), "cancelled")
		equal(t, "live bindings", r.count("bindings WHERE phase <> 'idle' OR holder IS NOT NULL"), 0)
	}
}

func TestCancelRacingAPublish(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	other := r.replicas()[1]
	for range rounds {
		run := r.start("s")
		id, checkpoint := run.Lease.Run, run.Capture()
		errs := race(2, func(i int) error {
			if i == 0 {
				return other.Cancel(ctx, id)
			}
			return r.db.Publish(ctx, run.Lease, checkpoint, run.Submission, runs.Report{})
		})
		must(t, errs[0], ignoring(errs[1], failure.LeaseLost))
		status, log, recovery, stage := completed, "started completed", &checkpoint.ID, apiv1.CancellationStage_CANCELLATION_STAGE_UNSPECIFIED
		if errs[1] != nil {
			status, log, recovery, stage = cancelled, "started cancelled", run.Checkpoint, apiv1.CancellationStage_CANCELLATION_STAGE_EXECUTING
		}
		got := r.get(id)
		equal(t, "status", got.GetStatus(), status)
		equal(t, "stage", got.GetCancellationStage(), stage)
		equal(t, "message", got.GetMessage(), "hello")
		equal(t, "log", r.log(id), log)
		equal(t, "recovery point", value[*uuid.UUID](r, "SELECT checkpoint_id FROM turnstead.bindings"), recovery)
	}
}

func TestDeleteRacingEverything(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	r.addNode("node", 1)
	other := r.replicas()[1]
	for round := range rounds {
		run := r.start("s").Append(usage(1, 0))
		_, err := r.place(run.Lease)
		must(t, err)
		next, checkpoint := r.enqueue("s"), run.Capture()
		r.enqueue("s")
		calls := []func() error{
			func() error { return other.DeleteSession(ctx, run.Lease.Session) },
			func() error { return ignoring(other.Cancel(ctx, next), failure.RunNotFound) },
			func() error { _, err := r.db.Claim(ctx, "test", 1); return err },
			func() error { _, _, err := r.db.Renew(ctx, []runs.Lease{run.Lease}); return err },
			func() error { _, err := r.db.SweepWarm(ctx, true); return err },
			func() error {
				return ignoring(r.db.Publish(ctx, run.Lease, checkpoint, run.Submission, runs.Report{}), failure.LeaseLost)
			},
		}
		if round%2 == 0 {
			// The claim now has a ticket to race for.
			run.Publish("")
		}
		must(t, race(len(calls), func(i int) error { return calls[(i+round/2)%len(calls)]() })...)
		for _, rows := range []string{"sessions", "tickets", "events", "computers WHERE retired_at IS NULL"} {
			equal(t, rows, r.count(rows), 0)
		}
		equal(t, "usage rows", r.count("usage"), round+1)
	}
}
