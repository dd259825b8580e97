//go:build integration

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var harnesses = []string{"claude", "codex"}

func eachHarness(t *testing.T, test func(t *testing.T, harness string)) {
	t.Parallel()
	for _, harness := range harnesses {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			test(t, harness)
		})
	}
}

func TestSessionSurvivesItsContainerAndEveryService(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		const session = "team/a b:é"
		_, first := r.shell(session, `printf '#!/bin/sh\necho ran >> log; cat log\n' > tool.sh && chmod +x tool.sh`)
		labels := r.computer().Labels
		equal(t, "session label", labels["turnstead.session"], session)
		equal(t, "generation label", labels["turnstead.generation"], "1")

		r.removeComputer()
		output, second := r.shell(session, "./tool.sh")
		equal(t, "output after the container was removed", output, "ran")
		r.sameHistory(first, second)

		r.stop()
		r = r.start()
		output, third := r.shell(session, "./tool.sh ")
		equal(t, "output after a restart", output, "ran\nran")
		r.sameHistory(first, second, third)

		r.stop()
		r.removeComputer()
		r = r.start()
		output, fourth := r.shell(session, "./tool.sh  ")
		equal(t, "output after both", output, "ran\nran\nran")
		r.sameHistory(first, second, third, fourth)

		for i, run := range []*apiv1.Run{first, second, third, fourth} {
			equal(t, "resumed", resumed(run), i == 2)
			equal(t, "conversation", run.GetMetadata().GetSandbox().GetConversationId(), first.GetMetadata().GetSandbox().GetConversationId())
		}
	})
}

func TestTurnSurvivesRestartOfEveryService(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		run := r.submit("s", "@run echo once >> log", "@hold middle", "@run cat log")
		r.arrival("middle")
		r.stop()
		r.model.Release("middle")
		r = r.start()
		run = r.await(run, statusCompleted)
		equal(t, "attempt", run.GetAttempt(), 1)
		equal(t, "tool calls", len(run.GetToolCalls()), 2)
		equal(t, "the tool's effect", strings.TrimSpace(run.GetToolCalls()[1].GetResult()), "once")
		started := slices.DeleteFunc(r.events(run), func(e *apiv1.RunEvent) bool { return e.GetStarted() == nil })
		equal(t, "started events", len(started), 1)
	})
}

func TestStoppedTurnsLeaveNothingBehind(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "model_retry_seconds: 1")).start()
		_, first := r.shell("s", "echo kept > file")
		stopped := func(run *apiv1.Run, message string) {
			t.Helper()
			equal(t, "message", run.GetMessage(), message)
			equal(t, "recovery run", run.GetMetadata().GetSandbox().GetRecoveryRunId(), first.GetId())
			equal(t, "tool calls before the stop", len(run.GetToolCalls()), 1)
		}
		const spoil = "@run echo spoilt > file; touch stray\n"

		for fault, retryable := range map[string]bool{"@status 401": false, "@status 429": true, "@status 500": true, "@say half\n@cut": true} {
			run := r.fail("model_error", "s", spoil+fault)
			equal(t, fault+" is retryable", run.GetFailure().GetRetryable(), retryable)
			stopped(run, spoil+fault)
		}

		run := r.submit("s", spoil+"@say partial", "@hold cancel")
		for event, err := range r.Watch(t.Context(), run.GetId(), 0) {
			check(t, err)
			if event.GetToolCompleted() != nil {
				break
			}
		}
		must(r.Runs.CancelRun(t.Context(), &apiv1.CancelRunRequest{RunId: run.GetId()}))(t)
		run = r.await(run, statusCancelled)
		equal(t, "stage", run.GetCancellationStage(), apiv1.CancellationStage_CANCELLATION_STAGE_EXECUTING)
		stopped(run, spoil+"@say partial\n@hold cancel")
		pgtest.Eventually(t, "the stopped turns' containers are gone", func() bool { return len(r.containers()) == 0 })

		output, last := r.shell("s", "ls; cat file")
		equal(t, "workspace", output, "file\nkept")
		r.sameHistory(first, last)
	})
}

func TestLostComputerCostsOneAttempt(t *testing.T) {
	t.Parallel()
	r := newWorld(t, "queue: {max_attempts: 2, retry_delay_seconds: 0}\n"+agent("claude")).start()
	run := r.submit("s", "@run echo once >> log", "@hold middle", "@run cat log")
	r.arrival("middle")
	r.removeComputer()
	r.model.Release("middle")
	run = r.await(run, statusCompleted)
	equal(t, "attempt", run.GetAttempt(), 2)
	equal(t, "content", run.GetContent(), "once")
	events := r.events(run)
	retry := events[slices.IndexFunc(events, func(e *apiv1.RunEvent) bool { return e.GetRequeued() != nil })]
	equal(t, "cause of the retry", retry.GetRequeued().GetFailure().GetReason(), "computer_lost")
}

const transcripts = "$(find /runtime/conversations/ -name '*.jsonl')"

func TestDamagedTranscriptIsNeverContinued(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "sandbox: {image: IMAGE, runtime_bytes: 16MiB}")).start()
		good := []*apiv1.Run{r.complete("s", "first")}
		recovers := func() {
			t.Helper()
			good = append(good, r.complete("s", "again"+strings.Repeat("!", len(good))))
			r.sameHistory(good...)
		}
		for _, damage := range []string{"rm " + transcripts, "truncate -s -200 " + transcripts} {
			r.tamper(damage)
			calls := len(r.model.Requests())
			r.fail("native_state_missing", "s", "never sent")
			equal(t, "model calls after "+damage, len(r.model.Requests()), calls)
			recovers()
		}

		// The harnesses report success in both of these.
		r.fail("native_state_missing", "s", "@run truncate -s 100 "+transcripts)
		r.await(r.submit("s", "@run cat /dev/zero > /runtime/filler; true", "@say "+strings.Repeat("unwritten ", 2000)), statusFailed)
		recovers()
	})
}

func TestFlippedStoredByteIsCaught(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "warm_computer_seconds: 0")).start()
	_, first := r.shell("s", "head -c 2000000 /dev/urandom > noise; sha256sum noise > sum")
	pack := r.packs()[0]
	stored := must(os.ReadFile(pack))(t)
	flipped := slices.Clone(stored)
	flipped[len(flipped)/2] ^= 1
	check(t, os.WriteFile(pack, flipped, 0o600))
	calls := len(r.model.Requests())
	r.fail("checkpoint_damaged", "s", "never sent")

	check(t, os.Remove(pack))
	r.fail("native_state_missing", "s", "never sent")
	equal(t, "model calls", len(r.model.Requests()), calls)

	check(t, os.WriteFile(pack, stored, 0o600))
	output, last := r.shell("s", "sha256sum -c sum")
	equal(t, "after the pack was put back", output, "noise: OK")
	r.sameHistory(first, last)
}

func TestWarmComputerRepairsLostPacks(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	_, first := r.shell("s", "echo kept > file")
	check(t, os.Remove(r.packs()[0]))
	second := r.complete("s", "second")
	r.removeComputer()
	output, third := r.shell("s", "cat file")
	equal(t, "file", output, "kept")
	r.sameHistory(first, second, third)
}
