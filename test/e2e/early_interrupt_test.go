//go:build integration

package e2e

import (
	"fmt"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// On a new computer the interrupt is waiting before the harness has started, so it meets the turn's first moment.
func TestInterruptBeforeTheHarnessStartsKeepsThePrompt(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		var prompts []string
		for turn := range 4 {
			if turn > 0 {
				r.removeComputer()
			}
			prompts = append(prompts, fmt.Sprintf("@hold turn-%d", turn))
			run := r.submit("s", prompts[turn])
			r.reach(run, func(e *apiv1.RunEvent) bool { return e.GetStarted() != nil })
			r.interrupt(run)
		}
		r.remembered("coder", "s", 1, prompts...)
	})
}

// Codex compacts a full conversation before it adds the new prompt.
func TestInterruptDuringCodexsCompactionKeepsThePrompt(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("codex")).start()
	r.model.Prepare("CONTEXT CHECKPOINT COMPACTION\n@hold compacting")
	r.complete("s", "@usage 5000000 5", "@say full")
	run := r.submit("s", "@say never answered")
	r.arrival("compacting")
	r.interrupt(run)
	r.model.Release("compacting")
	r.remembered("coder", "s", 1, "never answered")
}
