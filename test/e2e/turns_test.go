//go:build integration

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/launch"
)

func TestEventsTellTheTurnAndHoldNoKey(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "warm_computer_seconds: 0")).start()
	const dump = `@run (env; cat /proc/*/environ /proc/*/cmdline) > dump 2>/dev/null; tr '\0' '\n' < dump`
	run := r.complete("s", "@usage 100 20", "@think pondering", "@say Looking.", dump, "@say Done.")
	equal(t, "content", run.GetContent(), "Looking.\n\nDone.")
	equal(t, "last message", run.GetLastMessage(), "Done.")
	equal(t, "input tokens", run.GetUsage().GetInputTokens(), 200)
	equal(t, "has a cost", run.GetUsage().GetCostUsd() > 0, true)
	contains(t, "the dump", run.GetToolCalls()[0].GetResult(), "ANTHROPIC_BASE_URL=")

	var kinds []string
	var text, reasoning string
	for _, event := range r.events(run) {
		m := event.ProtoReflect()
		if event.GetUsage() == nil {
			kinds = append(kinds, string(m.WhichOneof(m.Descriptor().Oneofs().Get(0)).Name()))
		}
		text, reasoning = text+event.GetText().GetText(), reasoning+event.GetReasoning().GetText()
		equal(t, "event holds the key", strings.Contains(event.String(), launch.Key), false)
		equal(t, "event's agent and turn", fmt.Sprint(event.GetAgentId(), event.GetTurn()), "coder1")
	}
	equal(t, "kinds", strings.Join(slices.Compact(kinds), " "), "started reasoning text tool_started tool_completed text completed")
	equal(t, "text", text, run.GetContent())
	equal(t, "reasoning", reasoning, "pondering")

	// A cold turn has all of the checkpoint to search. Its pattern is not itself the key.
	pattern := "[" + launch.Key[:1] + "]" + launch.Key[1:]
	output, _ := r.shell("s", "test -s dump && grep -rls '"+pattern+"' /workspace /runtime /tmp /home; echo searched $?")
	contains(t, "search of the checkpoint", output, "searched")
	equal(t, "files with the key", strings.Contains(output, "/"), false)
}

func TestWarmComputerIsOnlyKeptWhileItFits(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "sandbox: {image: IMAGE, environment: {COLOUR: red}}")).start()
	r.complete("s", "first")
	pgtest.Eventually(t, "the computer is frozen", func() bool { return r.computer().State == container.StatePaused })
	output, run := r.shell("s", "echo $COLOUR")
	equal(t, "warm turn", fmt.Sprintln(output, resumed(run)), "red true\n")

	r.stop()
	r.cfg.Agents[0].Sandbox.Environment["COLOUR"], r.cfg.Agents[0].WarmComputerSeconds = "blue", new(int32(1))
	r = r.start()
	output, run = r.shell("s", "echo  $COLOUR")
	equal(t, "turn with new settings", fmt.Sprintln(output, resumed(run)), "blue false\n")
	pgtest.Eventually(t, "the computer's time is up", func() bool { return len(r.containers()) == 0 })
}

// Two replicas share the engine, so either may freeze while the other starts a turn.
func TestRunsAroundTheMomentOfFreezingNeverStall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "queue: {stall_timeout_seconds: 60}\n"+agent("claude"))
	replicas := []*replica{w.start(), w.start()}
	replicas[0].complete("s", "first")
	for i := range 10 {
		time.Sleep(time.Second + time.Duration(i-3)*8*time.Millisecond) // the gap is the input
		equal(t, "resumed", resumed(replicas[i%2].complete("s", fmt.Sprint("run ", i))), true)
	}
}

func TestRunsOfOneSessionKeepTheirOrder(t *testing.T) {
	t.Parallel()
	const submitters, each = 8, 25
	w := newWorld(t, agent("claude"))
	replicas := []*replica{w.start(), w.start()}
	runs := make([]*apiv1.Run, submitters*each)
	var group sync.WaitGroup
	for s := range submitters {
		group.Go(func() {
			var last int32
			for i := range each {
				r := replicas[(s+i)%2]
				run, err := r.Submit(t.Context(), r.request("s", fmt.Sprintf("submitter %d run %d", s, i)))
				if err != nil || run.GetSessionSeq() <= last {
					t.Errorf("after seq %d: %v, %v", last, run, err)
					return
				}
				last = run.GetSessionSeq()
				runs[last-1] = run
			}
		})
	}
	group.Wait()
	for i := range runs {
		runs[i] = replicas[i%2].await(runs[i], statusCompleted)
		if i > 0 && runs[i].GetStartTime().AsTime().Before(runs[i-1].GetEndTime().AsTime()) {
			t.Fatalf("run %d started before run %d ended", i+1, i)
		}
	}
	// The model's own record: one call for each run, and each with all that came before.
	requests := w.model.Requests()
	equal(t, "model calls", len(requests), len(runs))
	for i, request := range requests {
		equal(t, "prompt", request.Prompt(), runs[i].GetMessage())
	}
	w.sameHistory(runs...)
}

func TestTimeoutAndStallEndARun(t *testing.T) {
	t.Parallel()
	for reason, setting := range map[string]string{"timeout": "timeout_seconds", "stalled": "stall_timeout_seconds"} {
		r := newWorld(t, "queue: {"+setting+": 2}\n"+agent("claude")).start()
		// A wait for the model is no stall, so it is a tool that hangs.
		run := r.fail(reason, "s", "@run sleep 600")
		contains(t, "remedy", run.GetFailure().GetMessage(), "queue."+setting)
		pgtest.Eventually(t, "its container is gone", func() bool { return len(r.containers()) == 0 })
	}
}

func TestSessionsShareTheSlots(t *testing.T) {
	t.Parallel()
	r := newWorld(t, "queue: {max_concurrency: 2, poll_interval_seconds: 1h}\n"+agent("claude")).start()
	a, behind, b := r.submit("a", "@hold a"), r.submit("a", "behind a"), r.submit("b", "@hold b")
	r.arrival("a")
	r.arrival("b")
	c := r.submit("c", "no slot")
	for run, waitingOn := range map[*apiv1.Run]string{behind: a.GetId(), c: ""} {
		run = must(r.Runs.GetRun(t.Context(), &apiv1.GetRunRequest{RunId: run.GetId()}))(t)
		equal(t, run.GetMessage(), fmt.Sprintln(run.GetStatus(), run.GetAttempt(), run.GetWaitingOn()), fmt.Sprintln("RUN_STATUS_PENDING 0", waitingOn))
	}
	r.model.Release("b")
	r.await(b, statusCompleted)
	r.await(c, statusCompleted)
	r.model.Release("a")
	r.await(behind, statusCompleted)
}
