//go:build failpoints

package coordinator_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var kinds = []kind{
	{
		name: "agent", component: "coder", componentType: "agent",
		turns: []string{"coder: go"}, content: "did coder: go", outputTokens: 7,
		log: "started texts(coder@0) last_text completed",
	},
	{
		name: "command", component: "coder", componentType: "agent", command: true,
		turns: []string{"$ go"}, content: "did $ go",
		log: "started texts(coder@0) last_text completed",
	},
	{
		name: "team", component: "crew", componentType: "team",
		turns: []string{"lead: go"}, content: "did lead: go", outputTokens: 7,
		log: "started texts(writer@1) last_text completed",
	},
	{
		name: "workflow", component: "ship", componentType: "workflow",
		turns:   []string{"author: go", "$ make test", "author: report that it did $ make test"},
		content: "did author: report that it did $ make test", outputTokens: 14,
		log: "started step_started texts(author@0) last_text step_output step_completed step_completed " +
			"step_started texts(ship@0) last_text step_output step_completed " +
			"step_started texts(author@0) last_text step_output step_completed completed",
	},
	{
		name: "paused", component: "careful", componentType: "agent",
		turns: []string{"careful: go"}, content: "did careful: go", outputTokens: 7,
		log: "started texts(careful@0) paused continued last_text completed",
	},
	{
		name: "late message", component: "late", componentType: "agent",
		turns: []string{"late: go", "message: also this"}, content: "did late: go", outputTokens: 7,
		log: "started texts(late@0) message_sent last_text completed",
	},
	{
		name: "lost computer", component: "fragile", componentType: "workflow",
		turns:   []string{"$ make", "doomed: after it did $ make", "doomed: after it did $ make again"},
		content: "did doomed: after it did $ make again", outputTokens: 7,
		log: "started step_started texts(fragile@0) last_text step_output step_completed step_started texts(doomed@0) " +
			"retractions resumed step_started texts(doomed@0) last_text step_output step_completed completed",
	},
	{
		name: "interrupted", component: "halted", componentType: "workflow",
		turns: []string{"hasty: go"}, content: "did hasty: go", outputTokens: 7,
		log: "started step_started texts(hasty@0) last_text step_output step_completed completed",
	},
}

// TestAdoption takes the run from its coordinator at every point of every kind
// of run, in both ways that this can happen. The run must come out as if nothing had.
func TestAdoption(t *testing.T) {
	t.Parallel()
	ways := map[string]func(*testing.T, *rig, kind, string){"restart": adoptAfterRestart, "stall": adoptAfterStall}
	for _, k := range kinds {
		for way, adopt := range ways {
			t.Run(k.name+"/"+way, func(t *testing.T) {
				t.Parallel()
				r := newRig(t)
				for _, point := range r.pointsOf(t, k) {
					if !t.Run(point, func(t *testing.T) { adopt(t, r, k, point) }) {
						// The later points share the session, which is now in doubt.
						return
					}
				}
			})
		}
	}
}

// pointsOf gives the session a recovery point, and lists all that an undisturbed run then reaches.
func (r *rig) pointsOf(t *testing.T, k kind) []string {
	defer r.startCoordinator(t).stop()
	r.await(t, r.submit(t, k), nil)
	undisturbed := &trap{}
	r.trap.Store(undisturbed)
	id := r.submit(t, k)
	r.await(t, id, nil)
	r.expectCompleted(t, k, id)
	for _, point := range coordinatorPoints {
		if !slices.Contains(undisturbed.seen, string(point)+" 1") {
			t.Fatalf("the run never reached %s, only %q", point, undisturbed.seen)
		}
	}
	return undisturbed.seen
}

// adoptAfterRestart shuts the coordinator down at the point, so that it hands its lease back.
func adoptAfterRestart(t *testing.T, r *rig, k kind, point string) {
	first := r.startCoordinator(t)
	reached := make(chan struct{})
	r.trap.Store(&trap{at: point, act: func(ctx context.Context) error {
		first.shutDown()
		<-ctx.Done()
		close(reached)
		return ctx.Err()
	}})
	id := r.submit(t, k)
	expectUnfinished(t, r.await(t, id, reached))
	first.stop()

	r.startCoordinator(t)
	r.await(t, id, nil)
	r.expectCompleted(t, k, id)
}

// adoptAfterStall holds the coordinator at the point until another has finished the
// run. It then goes on, not knowing that its lease has expired, and must change nothing.
func adoptAfterStall(t *testing.T, r *rig, k kind, point string) {
	r.startCoordinator(t)
	reached, woken := make(chan struct{}), make(chan struct{})
	defer closeOnce(woken)
	r.trap.Store(&trap{at: point, act: func(context.Context) error {
		close(reached)
		<-woken
		return nil
	}})
	id := r.submit(t, k)
	expectUnfinished(t, r.await(t, id, reached))
	r.expireLease(t)

	second := r.startCoordinator(t)
	r.await(t, id, nil)
	second.stop()
	close(woken)
	// The first coordinator has one slot, so it takes the next run only when it has let go of this one.
	next := r.submit(t, k)
	r.await(t, next, nil)
	r.expectCompleted(t, k, id)
	r.expectCompleted(t, k, next)
}

func expectUnfinished(t *testing.T, run *apiv1.Run) {
	t.Helper()
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_RUNNING {
		t.Fatalf("the run is %s, so there is nothing to adopt: %v", run.GetStatus(), run.GetFailure())
	}
}

func (r *rig) expectCompleted(t *testing.T, k kind, id uuid.UUID) {
	t.Helper()
	run, err := r.db.GetRun(t.Context(), id)
	must(t, err)
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetAttempt() != 1 {
		t.Fatalf("attempt %d is %s: %v", run.GetAttempt(), run.GetStatus(), run.GetFailure())
	}
	if run.GetContent() != k.content || run.GetUsage().GetOutputTokens() != k.outputTokens {
		t.Errorf("got %q for %d tokens, want %q for %d", run.GetContent(), run.GetUsage().GetOutputTokens(), k.content, k.outputTokens)
	}
	if turns := r.node.turnsOf(id.String()); !slices.Equal(turns, k.turns) {
		t.Errorf("the computers started %q, want %q", turns, k.turns)
	}
	if log := r.log(t, id); log != k.log {
		t.Errorf("the events are\n%s, want\n%s", log, k.log)
	}
	var published int
	must(t, r.db.QueryRow(t.Context(), "SELECT count(*) FROM turnstead.checkpoints WHERE run_id = $1 AND published_at IS NOT NULL", id).Scan(&published))
	if published != 1 {
		t.Errorf("the run published %d checkpoints", published)
	}
}

func TestAResumeOutlastsANodeThatIsGoingDown(t *testing.T) {
	t.Parallel()
	fragile := kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == "lost computer" })]
	r := newRig(t)
	creations := slices.DeleteFunc(r.pointsOf(t, fragile), func(point string) bool { return !strings.HasPrefix(point, "created") })
	r.startCoordinator(t)
	r.trap.Store(&trap{at: creations[1], act: refuseToStart})
	id := r.submit(t, fragile)
	r.await(t, id, nil)
	r.expectCompleted(t, fragile, id)
}

func TestARetryOutlastsANodeThatIsGoingDown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.cfg.Queue.MaxAttempts = 2
	r.cfg.Queue.RetryDelaySeconds = new(0.0)
	r.startCoordinator(t)
	// The first attempt loses its computer, and the first computer of the second does not start.
	dying := &trap{at: "created 2", act: refuseToStart}
	r.trap.Store(dying)
	run := r.await(t, r.submit(t, kind{component: "doomed", componentType: "agent"}), nil)
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetAttempt() != 2 {
		t.Fatalf("attempt %d is %s: %v", run.GetAttempt(), run.GetStatus(), run.GetFailure())
	}
	if !slices.Contains(dying.seen, "created 3") {
		t.Errorf("no third computer was made: %q", dying.seen)
	}
}

// refuseToStart answers as an engine does that is shutting down.
func refuseToStart(context.Context) error {
	return failure.New(failure.ComputerFailed, "the engine is stopping")
}

func TestAPanicEndsOnlyItsOwnRun(t *testing.T) {
	t.Parallel()
	workflow := kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == "workflow" })]
	r := newRig(t)
	points := r.pointsOf(t, workflow)
	r.startCoordinator(t)
	for _, point := range points {
		// A guest's panic is an error of its call, which for a savepoint is only a warning.
		if strings.HasPrefix(point, "mid-savepoint") {
			continue
		}
		r.trap.Store(&trap{at: point, act: func(context.Context) error { panic("a bug") }})
		run := r.await(t, r.submit(t, workflow), nil)
		if got := run.GetFailure(); got.GetReason() != string(failure.InternalError) {
			t.Errorf("after a panic at %s the run is %s: %v", point, run.GetStatus(), got)
		}
	}
	id := r.submit(t, workflow)
	r.await(t, id, nil)
	r.expectCompleted(t, workflow, id)
}

// The events of many runs share a goroutine. This test is not parallel, since it reaches every append in the process.
func TestAPanicWhileStoringEventsEndsOnlyItsOwnRun(t *testing.T) {
	agent := kinds[0]
	r := newRig(t)
	r.pointsOf(t, agent)
	r.startCoordinator(t)
	disarm := failpoint.Arm(failpoint.Commit, func(_ context.Context, transaction string) error {
		if transaction == "append" {
			panic("a bug")
		}
		return nil
	})
	run := r.await(t, r.submit(t, agent), nil)
	disarm()
	if run.GetFailure().GetReason() != string(failure.InternalError) {
		t.Errorf("the run is %s: %v", run.GetStatus(), run.GetFailure())
	}
	id := r.submit(t, agent)
	r.await(t, id, nil)
	r.expectCompleted(t, agent, id)
}
