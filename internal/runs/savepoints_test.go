package runs_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var errLost = failure.New(failure.ComputerLost, "the computer has gone")

// savepointAt returns a new savepoint that holds the work of the turn's first seq events.
func savepointAt(run *runstest.Run, seq int64) runs.Savepoint {
	return runs.Savepoint{ID: run.Capture().ID, Position: &storedv1.Position{Turn: run.Turn, Prompted: true}, Seq: seq}
}

// save gives a run a savepoint of all its events so far, and returns its id.
func (r *rig) save(run *runstest.Run) string {
	r.t.Helper()
	savepoint := savepointAt(run, run.TurnSeq)
	must(r.t, r.db.KeepSavepoint(r.t.Context(), run.Lease, savepoint))
	return savepoint.ID.String()
}

func resumption(of uuid.UUID) runs.Submission {
	s := submission("s", "")
	s.Body.Resume = &storedv1.Resume{RunId: of.String()}
	return s
}

func TestEveryEndButCompletionKeepsTheNewestSavepoint(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	for name, end := range map[string]func(*runstest.Run){
		"failed":    func(run *runstest.Run) { run.Fail(failure.ModelError, "down") },
		"cancelled": func(run *runstest.Run) { must(t, r.db.Cancel(t.Context(), run.Lease.Run)) },
		"completed": func(run *runstest.Run) { run.Publish("done") },
	} {
		run := r.start(name)
		r.save(run)
		want := r.save(run)
		end(run)
		if name == "completed" {
			want = ""
		}
		equal(t, name, r.get(run.Lease.Run).GetSavepoint().GetId(), want)
	}
	equal(t, "savepoints", r.count("savepoints"), 2)
}

func TestAHolderWithoutItsLeaseKeepsNoSavepoint(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	run := r.start("s")
	kept := r.save(run)
	late := savepointAt(run, 0)
	r.expireLeases()
	refused(t, r.db.KeepSavepoint(t.Context(), run.Lease, late), failure.LeaseLost, "")
	refused(t, r.db.ResumeOrFail(t.Context(), run.Lease, errLost, 1, runs.Report{}), failure.LeaseLost, "")
	equal(t, "savepoint", r.get(run.Lease.Run).GetSavepoint().GetId(), kept)
	equal(t, "what the adopter builds on", r.Claim().Checkpoint.String(), kept)
}

func TestASavepointCountsOnlyTheEventsThatItHolds(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	run := r.start("s").Append(runstest.Text("a"))
	id := run.Lease.Run
	must(t, r.db.Send(ctx, id, "1", "early"))
	run.Append(runstest.Text("b"))
	must(t, r.db.Send(ctx, id, "2", "late"))
	run.Append(runstest.Text("c"))
	equal(t, "log", r.log(id), "started a message_sent b message_sent c")

	if err := r.db.KeepSavepoint(ctx, run.Lease, savepointAt(run, 4)); err == nil {
		t.Fatal("a savepoint was kept before its events were stored")
	}
	must(t, r.db.KeepSavepoint(ctx, run.Lease, savepointAt(run, 1)))
	must(t, r.db.ResumeOrFail(ctx, run.Lease, errLost, 1, runs.Report{}))
	equal(t, "the text that is left", r.Claim().Resumption.GetContent(), "a")
}

// streamedText applies text and retractions as a client does.
func streamedText(t rapid.TB, events []*apiv1.RunEvent) (text string) {
	for _, event := range events {
		var found bool
		text, found = strings.CutSuffix(text+event.GetText().GetText(), event.GetTextRetracted().GetText())
		if !found {
			t.Fatalf("event %d retracts what is not the end of the text", event.GetIndex())
		}
	}
	return text
}

func TestAResumeRetractsExactlyWhatTheSavepointLacks(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	// Two of the longest text are more than one retraction can hold.
	texts := rapid.SampledFrom([]string{"a", "é", "\n\n", strings.Repeat("✓", 20_000)})
	rapid.Check(t, func(t *rapid.T) {
		run := r.start(uuid.NewString())
		id := run.Lease.Run
		saved := ""
		for range rapid.IntRange(1, 2).Draw(t, "losses") {
			said := saved
			for range rapid.IntRange(0, 6).Draw(t, "steps") {
				text := texts.Draw(t, "text")
				run.Append(runstest.Text(text))
				if rapid.Bool().Draw(t, "the vendor failed") {
					run.Append(&apiv1.RunEvent{Kind: &apiv1.RunEvent_TextRetracted{TextRetracted: &apiv1.Text{Text: text}}})
					continue
				}
				said += text
				if rapid.Bool().Draw(t, "saved") {
					r.save(run)
					saved = said
				}
			}
			must(r.t, r.db.ResumeOrFail(ctx, run.Lease, errLost, 2, runs.Report{}))
			run = r.Claim().Begin()
			if got := streamedText(t, r.events(id)); got != saved || run.Resumption.GetContent() != saved {
				t.Fatalf("a client has %d bytes and the run %d, but %d were saved", len(got), len(run.Resumption.GetContent()), len(saved))
			}
		}
		must(r.t, r.db.Cancel(ctx, id))
	})
}

func TestOfTwoResumesAtOnceOneIsAccepted(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	dbs := r.replicas()
	run := r.start("s")
	savepoint := r.save(run)
	run.Fail(failure.ModelError, "down")
	for range rounds {
		must(t, race(2, func(i int) error {
			_, err := dbs[i].Enqueue(ctx, resumption(run.Lease.Run))
			return ignoring(err, failure.SessionBusy)
		})...)
		equal(t, "pending runs", r.count("runs WHERE status = 'pending'"), 1)
		winner := value[uuid.UUID](r, "SELECT id FROM turnstead.runs WHERE status = 'pending'")
		equal(t, "its savepoint", r.get(winner).GetSavepoint().GetId(), savepoint)
		must(t, r.db.Cancel(ctx, winner))
	}
}

func TestARequeuedResumeFailsIfTheSessionHasMovedOn(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	first := r.start("s")
	r.save(first)
	first.Fail(failure.ModelError, "down")
	second := resumption(first.Lease.Run)
	_, err := r.db.Enqueue(ctx, second)
	must(t, err)
	r.Claim().Fail(failure.ModelError, "down")
	r.start("s").Publish("something else")

	must(t, r.db.Requeue(ctx, second.RunID, false, true))
	refused(t, r.db.TakeUpSavepoint(ctx, r.Claim().Lease), failure.NotResumable, "turnstead fork")
}

func TestSendRacingAPublishIsRefusedOrHoldsItUp(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	other := r.replicas()[1]
	for range rounds {
		run := r.start("s")
		id, checkpoint := run.Lease.Run, run.Capture()
		publish := func(taken int32) error {
			return r.db.Publish(ctx, run.Lease, checkpoint, run.Submission, runs.Report{Messages: &taken})
		}
		errs := race(2, func(i int) error {
			if i == 0 {
				return other.Send(ctx, id, "key", "one more thing")
			}
			return publish(0)
		})
		if errs[0] != nil {
			refused(t, errs[0], failure.InvalidState, "too late")
			must(t, errs[1])
			equal(t, "log", r.log(id), "started completed")
			continue
		}
		refused(t, errs[1], failure.InvalidState, "has not taken")
		must(t, publish(1))
		equal(t, "log", r.log(id), "started message_sent completed")
	}
}

func TestAHolderHasTimeToSaveARunThatTimedOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	id := r.start("s").Lease.Run
	for _, test := range []struct {
		overdue string
		want    apiv1.RunStatus
	}{{"1s", running}, {"1min", failed}} {
		r.exec("UPDATE turnstead.bindings SET deadline = now() - $1::interval", test.overdue)
		must(t, r.db.Expire(t.Context()))
		equal(t, "the status after "+test.overdue, r.get(id).GetStatus(), test.want)
	}
	equal(t, "reason", r.get(id).GetFailure().GetReason(), string(failure.Timeout))
}
