//go:build integration

package e2e

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/agentcore"
)

// waits returns an ended run's `waiting` events.
func (r *replica) waits(run *apiv1.Run) (waits []*apiv1.RunEvent) {
	r.t.Helper()
	for _, event := range r.events(run) {
		if event.GetWaiting() != nil {
			waits = append(waits, event)
		}
	}
	return waits
}

// firstEvent follows a run until it has an event that matches.
func (r *replica) firstEvent(run *apiv1.Run, matches func(*apiv1.RunEvent) bool) *apiv1.RunEvent {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	for event, err := range r.Watch(ctx, run.GetId(), 0) {
		check(r.t, err)
		if matches(event) {
			return event
		}
	}
	r.t.Fatalf("the run has ended without the event: %v", r.events(run))
	return nil
}

func isWaiting(event *apiv1.RunEvent) bool { return event.GetWaiting() != nil }

func says(text string) func(*apiv1.RunEvent) bool {
	return func(event *apiv1.RunEvent) bool { return strings.Contains(event.GetText().GetText(), text) }
}

// onlyOneModel checks that no failure has made the harness turn to another model.
func (w *world) onlyOneModel() {
	w.t.Helper()
	requests := w.model.Requests()
	for _, request := range requests {
		equal(w.t, "model", request.Model(), requests[0].Model())
	}
}

func TestVendorFaultsAreOutwaited(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "model_silence_seconds: 2")).start()
		for _, test := range []struct {
			fault, cause string
			waits        int
		}{
			// Four failures are more than either harness would take.
			{"@busy 2\n@overload 2", "scripted failure 5", 4},
			{"@status 429 1 1", "HTTP 429: scripted failure 429", 1},
			{"@cut 1", "broke off", 1},
			{"@silent 1", "model_silence_seconds (2s)", 1},
			{"@wait 3s comments", "", 0},
		} {
			run := r.complete("s", "@run echo once >> log; cat log; rm log", test.fault)
			equal(t, "content after "+test.fault, run.GetContent(), "once")
			waits := r.waits(run)
			equal(t, "waits after "+test.fault, len(waits), test.waits)
			for _, event := range waits {
				contains(t, "cause", event.GetWaiting().GetCause(), test.cause)
			}
		}
		r.onlyOneModel()
	})
}

func TestFaultsAfterSomeTextAreOutwaited(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		for gate, fault := range map[string]string{"overload": "@overload 2\n@cut 2", "cut": "@cut 1"} {
			run := r.submit("s", "@say Said once.", "@hold "+gate, fault, "@say And whole.")
			r.firstEvent(run, says("S"))
			r.model.Release(gate)
			run = r.await(run, statusCompleted)
			equal(t, "content after "+gate, run.GetContent(), "Said once.\nAnd whole.")
			r.firstEvent(run, func(e *apiv1.RunEvent) bool { return e.GetTextRetracted() != nil })
		}

		// A harness keeps the parts of an answer that it has got whole, and must still go on.
		run := r.submit("s", "@say Whole.", "@think Pondering.", "@hold block", "@overload 1", "@say The end.")
		r.firstEvent(run, func(e *apiv1.RunEvent) bool { return e.GetReasoning() != nil })
		r.model.Release("block")
		run = r.await(run, statusCompleted)
		contains(t, "content after a whole block", run.GetContent(), "The end.")

		run = r.submit("s", "@along echo once >> log", "@hold tool", "@overload 1", "@run true", "@run cat log")
		r.firstEvent(run, func(e *apiv1.RunEvent) bool { return e.GetToolCompleted() != nil })
		r.model.Release("tool")
		equal(t, "a tool that ran before the fault", r.await(run, statusCompleted).GetContent(), "once")
		r.onlyOneModel()
	})
}

func TestLastingFaultFailsTheRunWithTheVendorsWords(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "model_retry_seconds: 0.1")).start()
		for _, test := range []struct {
			fault, says string
			calls       int
		}{
			{"@busy", "scripted failure 5", 2},
			{"@overload", "scripted failure 5", 2},
			{"@say half\n@wait 200ms\n@cut", "broke off", 2},
			{"@status 429 0 60", "a wait of 1m0s (HTTP 429: scripted failure 429)", 1},
		} {
			before := len(r.model.Requests())
			failure := r.fail("model_error", "s", test.fault).GetFailure()
			contains(t, test.fault, failure.GetMessage(), test.says, "model_retry_seconds (100ms)")
			equal(t, test.fault+" is retryable", failure.GetRetryable(), true)
			equal(t, "model calls for "+test.fault, len(r.model.Requests())-before, test.calls)
		}
		r.onlyOneModel()
	})
}

func TestWaitSaysWhyAndCanBeCancelled(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		run := r.submit("s", "@status 429 0 500")
		wait := r.firstEvent(run, isWaiting).GetWaiting()
		if wait.GetStatus() != 429 || wait.GetWaitSeconds() < 500 || wait.GetRemainingSeconds() != 600 {
			t.Errorf("the wait is %v", wait)
		}
		must(r.Runs.CancelRun(t.Context(), &apiv1.CancelRunRequest{RunId: run.GetId()}))(t)
		r.await(run, statusCancelled)
		pgtest.Eventually(t, "the computer is gone", func() bool { return len(r.containers()) == 0 })
		equal(t, "model calls", len(r.model.Requests()), 1)
	})
}

func TestWrongBaseURLShowsAtOnce(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(nil)
	closed.Close()
	w := newWorld(t, agent("claude"))
	w.cfg.GetModels()["anthropic"].BaseUrl = closed.URL
	r := w.start()
	wait := r.firstEvent(r.submit("s", "hello"), isWaiting).GetWaiting()
	equal(t, "cause", wait.GetCause(), "cannot reach models.anthropic.base_url: connection refused")
	equal(t, "status", wait.GetStatus(), 0)
}

func TestModelCallOutlastsRestartsOfSandboxd(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		run := r.submit("s", "@say Said once.", "@hold end")
		r.firstEvent(run, says("S"))
		// This is more often than the harness itself would try.
		const restarts = 3
		for range restarts {
			must(r.model.Next(t.Context(), nil))(t)
			r.stop()
			r = r.start()
		}
		r.model.Release("end")
		run = r.await(run, statusCompleted)
		equal(t, "content", run.GetContent(), "Said once.")
		equal(t, "attempt", run.GetAttempt(), 1)
		equal(t, "waits", len(r.waits(run)), restarts)
	})
}

func TestSubagentOutwaitsItsVendor(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "claude: {tools: [Bash, Agent]}")).start()
	run := r.complete("s", `@tool Agent {"description": "d", "subagent_type": "general-purpose", "prompt": "@run echo from below\n@busy 3"}`)
	contains(t, "content", run.GetContent(), "from below")
	equal(t, "waits", len(r.waits(run)), 3)
	r.onlyOneModel()
}

func TestMemberWaitsByItsOwnSettings(t *testing.T) {
	t.Parallel()
	r := newWorld(t, `
teams:
  - id: crew
    sandbox: {image: IMAGE}
    leader: lead
    members: [patient]
    agents: [{id: lead, harness: claude, model_retry_seconds: 0}, {id: patient, harness: codex}]
`).start()
	run := r.await(r.submitTo("crew", "s", delegate("patient", "@busy 2", "@say served")), statusCompleted)
	equal(t, "answers", fmt.Sprint(answers(run)), "[served]")
	waits := r.waits(run)
	equal(t, "waits", len(waits), 2)
	for _, event := range waits {
		equal(t, "who waits", event.GetAgentId(), "patient")
	}
	failed := r.await(r.submitTo("crew", "s", "@busy 1"), statusFailed)
	contains(t, "the leader's failure", failed.GetFailure().GetMessage(), "HTTP 529", "model_retry_seconds is 0")
}

func TestVendorIsOutwaitedOnAgentCore(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, onAgentCore)).withAgentCore(agentcore.Options{}).start()
		run := r.submit("s", "@say Said once.", "@hold gate", "@overload 1", "@cut 2")
		r.firstEvent(run, says("S"))
		r.model.Release("gate")
		run = r.await(run, statusCompleted)
		equal(t, "content", run.GetContent(), "Said once.")
		equal(t, "waits", len(r.waits(run)), 3)
	})
}
