//go:build integration

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const statusPaused = apiv1.RunStatus_RUN_STATUS_PAUSED

var askFirst = map[string]string{"claude": "claude: {permission_mode: default}", "codex": "codex: {approval_mode: untrusted}"}

func (r *replica) decide(run *apiv1.Run, approved bool) {
	r.t.Helper()
	decision := &apiv1.Decision{ToolCallId: run.GetAwaitingApproval()[0].GetId(), Approved: approved}
	must(r.Runs.ContinueRun(r.t.Context(), &apiv1.ContinueRunRequest{RunId: run.GetId(), Decisions: []*apiv1.Decision{decision}}))(r.t)
}

// exec runs a command to its end, and returns what it printed.
func (r *replica) exec(session, script string) string {
	r.t.Helper()
	req := r.request(session)
	req.Command = &apiv1.Command{Script: script}
	return strings.TrimSpace(r.await(must(r.Submit(r.t.Context(), req))(r.t), statusCompleted).GetContent())
}

func TestApprovalsOutliveEveryService(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, "queue: {max_concurrency: 1}\n"+agent(harness, askFirst[harness])).start()
		run := r.await(r.submit("s", "@run echo approved >> log", "@run echo denied >> log", "@say done"), statusPaused)
		contains(t, "the call", run.GetAwaitingApproval()[0].GetArguments(), "echo approved")
		behind := r.submit("s", "behind")
		equal(t, "the only slot is free", r.exec("other", "echo free"), "free")

		r.stop()
		r = r.start()
		equal(t, "waiting on", must(r.Runs.GetRun(t.Context(), &apiv1.GetRunRequest{RunId: behind.GetId()}))(t).GetWaitingOn(), run.GetId())
		r.decide(run, true)
		run = r.await(run, statusPaused)
		contains(t, "the second call", run.GetAwaitingApproval()[0].GetArguments(), "echo denied")
		equal(t, "deny", r.cli("deny", run.GetId(), "--note", "not that").result().code, 0)
		run = r.await(run, statusCompleted)
		equal(t, "attempt", run.GetAttempt(), 1)
		equal(t, "the denied call failed", run.GetToolCalls()[1].GetIsError(), true)
		r.await(behind, statusCompleted)

		run = r.await(r.submit("s", "@run echo cancelled >> log"), statusPaused)
		run = must(r.Runs.CancelRun(t.Context(), &apiv1.CancelRunRequest{RunId: run.GetId()}))(t)
		equal(t, "stage", run.GetCancellationStage(), apiv1.CancellationStage_CANCELLATION_STAGE_PAUSED)

		r.stop()
		r.cfg.Agents[0].ApprovalTimeoutSeconds = new(0.1)
		r = r.start()
		run = r.submit("s", "@run echo forgotten >> log", "@say done")
		events := r.events(run)
		equal(t, "a forgotten call is denied, and the run goes on", events[len(events)-1].GetCompleted().GetContent(), "done")
		equal(t, "what ran", r.exec("s", "cat log"), "approved")
	})
}

func TestAttachmentsReachARetryAndLaterComputers(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, "queue: {max_attempts: 2, retry_delay_seconds: 0}\n"+agent(harness, "warm_computer_seconds: 0")).start()
		large := writeFile(t, "large.bin", strings.Repeat("\x00\xff", 10<<20-8))
		got := r.cli("run", "--session", "s", "--detach", "--file", writeFile(t, "a b.txt", "one\n"), "--file", writeFile(t, "a b.txt", "two\n"), "--file", large,
			"@hold first\n@run cat .agno/uploads/*/*.txt").result()
		r.arrival("first")
		r.removeComputer()
		r.model.Release("first")
		run := r.await(&apiv1.Run{Id: strings.TrimSpace(got.stdout)}, statusCompleted)
		equal(t, "attempt", run.GetAttempt(), 2)
		contains(t, "what the retry read", run.GetContent(), "one", "two")
		contains(t, "the prompt", string(r.model.Requests()[0].Body), "/workspace/.agno/uploads/"+run.GetId()+"/a b-2.txt")
		contains(t, "on a later computer", r.exec("s", "sha256sum .agno/uploads/"+run.GetId()+"/large.bin"), run.GetAttachments()[2].GetSha256())
	})
}

func TestCommandRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "queue: {max_attempts: 3, retry_delay_seconds: 0}\n"+agent("claude", "command_secrets: [TOKEN]"))
	w.env["TOKEN"] = "ghp_private0123456789"
	r := w.start()
	first := r.complete("s", "first")

	got := r.cli("exec", "--session", "s", "--", `printf 'out\0\xff'; echo err >&2; echo saved > file; exit 3`).result()
	equal(t, "a failing command", got, result{"out\x00\xff", "err\n", 3})
	equal(t, "arguments", r.cli("exec", "--session", "s", "--", "printf", "%s|", "a b", "it's", "$HOME", "").result().stdout, "a b|it's|$HOME||")

	got = r.cli("exec", "--session", "s", "--secret", "TOKEN", "--", `echo "${#TOKEN} $TOKEN"`).result()
	contains(t, "a secret's length", got.stdout, "21 ")
	equal(t, "the secret was shown", strings.Contains(got.stdout, w.env["TOKEN"]), false)
	output, second := r.shell("s", "echo [$TOKEN]")
	equal(t, "the secret, to the agent", output, "[]")
	r.sameHistory(first, second)

	equal(t, "a timeout", r.cli("exec", "--session", "s", "--timeout", "200ms", "--", "echo lost > file; sleep 600").result().code, 124)
	runs := must(r.Runs.ListRuns(t.Context(), &apiv1.ListRunsRequest{SessionId: "s"}))(t).GetRuns()
	equal(t, "attempts of a command", runs[0].GetAttempt(), 1)
	equal(t, "file", r.exec("s", "cat file"), "saved")
	equal(t, "an unlisted secret", r.cli("exec", "--session", "s", "--secret", "OTHER", "--", "true").result().code, 125)
}

func TestLimitsCompleteOrFailARun(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "max_tokens_per_run: 1000")).start()
		const spend = "@usage 900 200\n@run echo %s >> log\n@say never"
		run := r.complete("s", fmt.Sprintf(spend, "kept"))
		equal(t, "stop reason", run.GetStopReason(), "max_tokens")

		r.stop()
		r.cfg.Agents[0].OnLimit = "fail"
		r = r.start()
		r.fail("limit_reached", "s", fmt.Sprintf(spend, "dropped"))
		equal(t, "log", r.exec("s", "cat log"), "kept")
	})
}

func TestLostConversationMayStartAfresh(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "require_native_resume: false", "warm_computer_seconds: 0")).start()
		r.exec("s", "echo kept > file")
		before := r.packs()
		r.complete("s", "forgotten")
		// The first object of that turn's pack is a piece of its transcript.
		pack := slices.DeleteFunc(r.packs(), func(path string) bool { return slices.Contains(before, path) })[0]
		stored := must(os.ReadFile(pack))(t)
		stored[20] ^= 1
		check(t, os.WriteFile(pack, stored, 0o600))

		output, afresh := r.shell("s", "cat file")
		equal(t, "file", output, "kept")
		contains(t, "warnings", strings.Join(afresh.GetMetadata().GetWarnings(), "\n"), "afresh")
		r.sameHistory(afresh, r.complete("s", "remembered"))
	})
}

func TestEventsThatPostgresRefuses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude"))
	conn := must(pgx.Connect(t.Context(), w.cfg.GetDatabaseUrl()))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	must(conn.Exec(t.Context(), "ALTER TABLE turnstead.events ADD CHECK (position('poison'::bytea IN payload) = 0)"))(t)
	const prompt = "@run echo poison > file\n@say done"

	r := w.start()
	r.fail("persistence_failed", "s", prompt)
	r.stop()
	w.cfg.Agents[0].StrictPersistence = new(false)
	r = w.start()
	run := r.complete("s", prompt)
	equal(t, "content", run.GetContent(), "done")
	contains(t, "warnings", strings.Join(run.GetMetadata().GetWarnings(), "\n"), "dropped")
	events := r.events(run)
	equal(t, "events", len(events), int(run.GetEventCount()))
	equal(t, "the text was kept", slices.ContainsFunc(events, func(e *apiv1.RunEvent) bool { return e.GetText() != nil }), true)
	equal(t, "the checkpoint", r.exec("s", "wc -c < file"), "7")
}
