//go:build bench

package bench

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/platform/background"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// savingAgents differ only in whether they take savepoints.
const savingAgents = `
agents:
  - {id: saves, harness: claude, sandbox: {image: IMAGE}}
  - {id: never, harness: claude, savepoint_seconds: 0, sandbox: {image: IMAGE}}
`

// pacedSteps returns a prompt of n steps that each change a file, for a model that takes a second a call.
func pacedSteps(n int) string {
	return "@pace 1s\n" + strings.Repeat("@run echo // more >>src0/fmt/print.go\n", n)
}

// awaitAndCountSavepoints also returns how many savepoints the run was seen to have on its way.
func (in *installation) awaitAndCountSavepoints(run *apiv1.Run) (*apiv1.Run, int) {
	ended, cancel := context.WithCancel(in.t.Context())
	defer cancel()
	counted := make(chan int, 1)
	go func() {
		seen := map[string]bool{}
		for background.Sleep(ended, 1500*time.Millisecond) {
			// A look that fails can only lower the count.
			now, _ := in.Runs.GetRun(ended, &apiv1.GetRunRequest{RunId: run.GetId()})
			if savepoint := now.GetSavepoint(); savepoint != nil {
				seen[savepoint.GetId()] = true
			}
		}
		counted <- len(seen)
	}()
	completed := in.await(run)
	cancel()
	return completed, <-counted
}

// pacedTurn returns the measurement of a warm turn of so many steps. It fails the
// test unless every step has run, and the number of savepoints is within these bounds.
func (s *session) pacedTurn(steps, fewest, most int) func() float64 {
	return func() float64 {
		s.awaitFreeze()
		var run *apiv1.Run
		var savepoints int
		ms := s.measure(true, func(prompt string) *apiv1.Run {
			run, savepoints = s.awaitAndCountSavepoints(s.submit(&apiv1.CreateRunRequest{Message: prompt}))
			return run
		}, pacedSteps(steps))
		warnings := run.GetMetadata().GetWarnings()
		if savepoints < fewest || savepoints > most || len(run.GetToolCalls()) != steps || len(warnings) > 0 {
			s.t.Fatalf("agent %s took %d savepoints in %d steps, with the warnings %q; want %d to %d in %d steps",
				s.agent, savepoints, len(run.GetToolCalls()), warnings, fewest, most, steps)
		}
		if savepoints > 0 {
			s.t.Logf("%d savepoints in %.0f ms", savepoints, ms)
		}
		return ms
	}
}

func TestSavepoints(t *testing.T) {
	// One savepoint in 10 s makes five or six in a turn of just over a minute.
	const steps, fewestSavepoints = 60, 5
	const baseline = "`savepoint_seconds: 0`"
	tr, in := goSource(t, 1), install(t, savingAgents)
	saves, never := in.session("saves"), in.session("never")
	tr.firstCheckpoint(saves)
	tr.firstCheckpoint(never)

	short := interleave(20, saves.pacedTurn(1, 0, 0), never.pacedTurn(1, 0, 0))
	// The short turns have warmed both sessions up.
	long := alternate(3, saves.pacedTurn(steps, fewestSavepoints, steps), never.pacedTurn(steps, 0, 0))
	report(t, row{
		work: fmt.Sprintf("Turn of %d steps in Go's `src` with savepoints, a second a model call", steps), got: long[0],
		baseline: baseline, base: long[1], unit: "ms", target: atMost(1.03),
	})
	report(t, row{work: "The same with one step", got: short[0], baseline: baseline, base: short[1], unit: "ms", target: withinNoise()})
}
