//go:build integration

package e2e

import (
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

// reachOutputTokens follows a run until its usage has this many. A tool that
// never ends must not keep them back, so the wait is bounded.
func (r *replica) reachOutputTokens(run *apiv1.Run, want int64) {
	r.t.Helper()
	r.firstEvent(run, func(e *apiv1.RunEvent) bool { return e.GetUsage().GetOutputTokens() >= want })
}

func sameTokens(t *testing.T, what string, usage *apiv1.Usage, input, output int64) {
	t.Helper()
	equal(t, what+": input tokens", usage.GetInputTokens(), input)
	equal(t, what+": output tokens", usage.GetOutputTokens(), output)
}

func TestRunThatEndsDuringAToolHasItsLastCall(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		// Codex's shell tool gives a result after 30 s, and its report of the tokens would then follow.
		longTool := map[string]string{"claude": "@run sleep 600", "codex": `@tool clock__sleep {"duration_ms": 600000}`}[harness]
		begin := func() *apiv1.Run {
			run := r.submit("s", "@usage 100 20", "@run true", "@usage 1000 300", longTool)
			r.reachOutputTokens(run, 320)
			return run
		}
		cancelled := r.cancel(begin())
		sameTokens(t, "cancelled", cancelled.GetUsage(), 1100, 320)
		equal(t, "model calls before the cancel", len(r.model.Requests()), 2)

		run := begin()
		r.removeComputer()
		sameTokens(t, "failed", r.await(run, statusFailed).GetUsage(), 1100, 320)

		// The harness's own report of the same calls adds nothing, on a cold computer or a warm one.
		for _, computer := range []string{"cold", "warm"} {
			run = r.complete("s", "@usage 100 20", "@run true", "@run true")
			sameTokens(t, "completed "+computer, run.GetUsage(), 300, 60)
		}
	})
}

func TestTeamThatEndsDuringAMembersToolHasEveryCall(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile+"teams: [{id: crew, leader: lead, members: [writer], agents: [{id: lead, harness: codex}, {id: writer, harness: codex}]}]").start()
	run := r.submitTo("crew", "s", delegate("writer", "@usage 100 20", "@say done"), delegate("writer", "@usage 1000 300", "@run sleep 600", "@hold never"))
	const output = 2*model.DefaultOutputTokens + 320
	r.reachOutputTokens(run, output)
	sameTokens(t, "cancelled", r.cancel(run).GetUsage(), 2*model.DefaultInputTokens+1100, output)
	equal(t, "model calls", len(r.model.Requests()), 4)
}
