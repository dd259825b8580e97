package runs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestEventsAreStoredOnceWithNoGap(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	run := r.start("s")
	a, b, c, d := runstest.Text("a"), runstest.Text("b\x00"), runstest.Text("c"), runstest.Text("d")
	must(t, r.appendOne(run.Lease, 1, a, b), r.appendOne(run.Lease, 1, a, b), r.appendOne(run.Lease, 2, b, nil, c), r.appendOne(run.Lease, 4, c))
	run.Begin().Append(d)
	equal(t, "an earlier turn is refused", errors.Is(r.appendOne(run.Lease, 9, a), runs.ErrLeaseLost), true)
	equal(t, "log", r.log(run.Lease.Run), "started a b\x00 c d")
	equal(t, "turn", r.events(run.Lease.Run)[4].GetTurn(), 2)

	// More than a page, by count and by size.
	run.Append(slices.Repeat([]*apiv1.RunEvent{a}, 1200)...).Append(slices.Repeat([]*apiv1.RunEvent{runstest.Text(strings.Repeat("x", 300_000))}, 2)...)
	must(t, r.db.Cancel(t.Context(), run.Lease.Run))
	equal(t, "events", len(r.events(run.Lease.Run)), 1208)
	equal(t, "partial content", len(r.get(run.Lease.Run).GetContent()), 5+1200+600_000)
}

func TestCappedRunStillReportsItsEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_event_bytes: 1KiB")
	run := r.start("s")
	run.Append(runstest.Text("a"), runstest.Text(strings.Repeat("x", 1024)), runstest.Text("b")).Append(runstest.Text("c")).Publish("all of it")
	got := r.get(run.Lease.Run)
	equal(t, "log", r.log(run.Lease.Run), "started a warning completed")
	equal(t, "content", got.GetContent(), "all of it")
	equal(t, "the warning names the key", strings.Contains(got.GetMetadata().GetWarnings()[0], "queue.max_event_bytes"), true)
}

func TestUsageIsRecordedHoweverARunEnds(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, ""), t.Context()
	for name, end := range map[string]func(*runstest.Run){
		"completed": func(run *runstest.Run) { run.Publish("") },
		"failed":    func(run *runstest.Run) { run.Fail(failure.ModelError, "500") },
		"cancelled": func(run *runstest.Run) { must(t, r.db.Cancel(ctx, run.Lease.Run)) },
		"deleted":   func(run *runstest.Run) { must(t, r.db.DeleteSession(ctx, run.Lease.Session)) },
	} {
		r.enqueueAs(name, name)
		// A turn's last total counts, and turns add up.
		end(r.Claim().Begin().Append(usage(1, 0.25), usage(3, 0.5)).Begin().Append(usage(10, 1)))
		equal(t, name, value[string](r, "SELECT string_agg(concat_ws(' ', component_id, input_tokens, cost_usd), ',') FROM turnstead.usage WHERE user_id = $1", name), "coder 13 1.5")
	}
}
