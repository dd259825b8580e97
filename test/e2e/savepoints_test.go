//go:build integration

package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// often makes a savepoint follow every step of a test's short turns.
const often = "savepoint_seconds: 0.05"

func (r *replica) get(run *apiv1.Run) *apiv1.Run {
	r.t.Helper()
	return must(r.Runs.GetRun(r.t.Context(), &apiv1.GetRunRequest{RunId: run.GetId()}))(r.t)
}

// fileOf reads a file of a run's checkpoint or savepoint.
func (r *replica) fileOf(run *apiv1.Run, path string) (string, error) {
	var content strings.Builder
	err := r.ReadFile(r.t.Context(), &apiv1.ReadFileRequest{SessionId: run.GetSessionId(), RunId: run.GetId(), Path: path}, &content)
	return content.String(), err
}

// saved waits until the run's savepoint holds a file with this content.
func (r *replica) saved(run *apiv1.Run, path, want string) {
	r.t.Helper()
	pgtest.Eventually(r.t, fmt.Sprintf("the savepoint has %q in %s", want, path), func() bool {
		got, err := r.fileOf(run, path)
		return err == nil && got == want
	})
}

// reach follows a run up to its first event that matches.
func (r *replica) reach(run *apiv1.Run, matches func(*apiv1.RunEvent) bool) {
	r.t.Helper()
	for event, err := range r.Watch(r.t.Context(), run.GetId(), 0) {
		check(r.t, err)
		if matches(event) {
			return
		}
	}
	r.t.Fatalf("the run ended first: %v", r.get(run))
}

// reachTool follows a run until a tool call that contains text has started.
func (r *replica) reachTool(run *apiv1.Run, text string) {
	r.t.Helper()
	r.reach(run, func(e *apiv1.RunEvent) bool { return strings.Contains(e.GetToolStarted().GetArguments(), text) })
}

func (r *replica) cancel(run *apiv1.Run) *apiv1.Run {
	r.t.Helper()
	return must(r.Runs.CancelRun(r.t.Context(), &apiv1.CancelRunRequest{RunId: run.GetId()}))(r.t)
}

func refused(t *testing.T, err error, reason failure.Reason, wanted ...string) {
	t.Helper()
	cause, ok := failure.From(err)
	if !ok || cause.Reason != reason {
		t.Fatalf("got %v, want %s", err, reason)
	}
	contains(t, "the refusal", cause.Message, wanted...)
}

func noWarnings(t *testing.T, run *apiv1.Run) {
	t.Helper()
	equal(t, "warnings", strings.Join(run.GetMetadata().GetWarnings(), "\n"), "")
}

func TestSavepointOfARunningTurn(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, often)).start()
		_, first := r.shell("s", "echo old > file")
		const server = "mkfifo pipe; setsid sh -c 'read line < pipe; echo $line > heard' </dev/null &>/dev/null & echo new > file; sleep 0.2"
		run := r.submit("s", "@run "+server, "@hold middle", "@run echo alive > pipe; until [ -s heard ]; do sleep 0.01; done; rm pipe; cat heard")
		r.saved(run, "file", "new\n")

		savepoint := r.get(run).GetSavepoint()
		if savepoint.GetId() == "" || savepoint.GetCreateTime() == nil {
			t.Fatalf("the run shows the savepoint %v", savepoint)
		}
		listed := must(r.Runs.ListRuns(t.Context(), &apiv1.ListRunsRequest{SessionId: "s"}))(t).GetRuns()
		equal(t, "the listed savepoint", listed[0].GetSavepoint().GetId(), savepoint.GetId())
		var diff strings.Builder
		check(t, r.Diff(t.Context(), &apiv1.DiffWorkspaceRequest{SessionId: "s", Comparison: &apiv1.Comparison{RunId: run.GetId()}}, &diff))
		contains(t, "the live diff", diff.String(), "-old", "+new")
		check(t, r.Export(t.Context(), &apiv1.ExportWorkspaceRequest{SessionId: "s", RunId: run.GetId()}, io.Discard))
		equal(t, "checkpoints in the history", len(must(r.Workspaces.ListCheckpoints(t.Context(), &apiv1.ListCheckpointsRequest{SessionId: "s"}))(t).GetCheckpoints()), 1)

		// A fork has the files and the conversation so far.
		must(r.Workspaces.ForkSession(t.Context(), &apiv1.ForkSessionRequest{SessionId: "s", RunId: run.GetId(), NewSessionId: "fork"}))(t)
		output, forked := r.shell("fork", "ls; cat file")
		equal(t, "the fork's workspace", output, "file\nnew")
		r.sameHistory(first, run, forked)

		// The savepoint has neither killed the background job nor removed its FIFO.
		r.model.Release("middle")
		run = r.await(run, statusCompleted)
		equal(t, "content", run.GetContent(), "alive")
		equal(t, "a completed run's savepoint", run.GetSavepoint(), nil)
		equal(t, "changed files", len(run.GetChangedFiles().GetFiles()), 2)
		noWarnings(t, run)
		_, next := r.shell("s", "true")
		equal(t, "the next turn is warm", resumed(next), true)
	})
}

// A model that answers at once leaves no time by itself, so its answer is held back.
func TestSavepointsWithAnInstantModel(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, often)).start()
		run := r.submit("s", "@run sleep 0.3; echo one > file", "@run echo two > file; sleep 100")
		r.reachTool(run, "sleep 100")
		r.saved(run, "file", "one\n")
		run = r.cancel(run)
		equal(t, "the cancelled run's file", must(r.fileOf(run, "file"))(t), "one\n")
	})
}

func TestShortTurnsAndZeroTakeNoSavepoint(t *testing.T) {
	t.Parallel()
	r := newWorld(t, "agents: [{id: coder, harness: claude, savepoint_seconds: 1h, sandbox: {image: IMAGE}}, {id: never, harness: claude, savepoint_seconds: 0, sandbox: {image: IMAGE}}]").start()
	run := r.submit("s", "@run touch file", "@hold short")
	r.arrival("short")
	equal(t, "a short run's savepoint", r.cancel(run).GetSavepoint(), nil)
	_, err := r.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: run.GetId()})
	refused(t, err, failure.CheckpointNotFound, "no savepoint")

	failed := r.await(r.submitTo("never", "t", "@run touch file", "@status 400"), statusFailed)
	equal(t, "the savepoint with 0", failed.GetSavepoint(), nil)
	equal(t, "the failure names resume", strings.Contains(failed.GetFailure().GetMessage(), "resume"), false)
}

func TestApproverSeesTheWorkSoFar(t *testing.T) {
	for harness, settings := range map[string]string{"claude": "claude: {permission_mode: default}", "codex": "codex: {approval_mode: untrusted}"} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			r := newWorld(t, agent(harness, settings, "max_resumes: 1")).start()
			approve := func(run *apiv1.Run) {
				t.Helper()
				decisions := []*apiv1.Decision{{ToolCallId: run.GetAwaitingApproval()[0].GetId(), Approved: true}}
				must(r.Runs.ContinueRun(t.Context(), &apiv1.ContinueRunRequest{RunId: run.GetId(), Decisions: decisions}))(t)
			}
			run := r.await(r.submit("s", "@run echo one | tee -a log", "@run echo two | tee -a log", "@say done"), statusPaused)
			approve(run)
			run = r.await(run, statusPaused)
			equal(t, "the paused run's file", must(r.fileOf(run, "log"))(t), "one\n")

			// The computer is lost while the run waits, so the model is asked again, and asks again.
			r.removeComputer()
			approve(run)
			approve(r.await(run, statusPaused))
			run = r.await(run, statusCompleted)
			equal(t, "the file", must(r.fileOf(run, "log"))(t), "one\ntwo\n")
			noWarnings(t, run)
		})
	}
}

func TestStoppedRunsSaveTheirWork(t *testing.T) {
	for reason, queue := range map[string]string{"timeout": "{timeout_seconds: 8}", "stalled": "{lease_seconds: 3, stall_timeout_seconds: 8}"} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			r := newWorld(t, "queue: "+queue+"\n"+agent("claude", "savepoint_seconds: 1h")).start()
			run := r.fail(reason, "s", "@run echo work > file; sleep 100")
			contains(t, "the failure", run.GetFailure().GetMessage(), "`turnstead resume "+run.GetId()+"`")
			equal(t, "the file", must(r.fileOf(run, "file"))(t), "work\n")
		})
	}
}

func TestCommandIsSavedButNotResumed(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "max_resumes: 2")).start()
	command := func(script string, seconds float64) *apiv1.Run {
		return must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: "s", Command: &apiv1.Command{Script: script, TimeoutSeconds: seconds}}))(t)
	}
	lost := command("echo begun; sleep 100", 0)
	r.reach(lost, func(e *apiv1.RunEvent) bool { return e.GetOutput() != nil })
	r.removeComputer()
	equal(t, "reason", r.await(lost, statusFailed).GetFailure().GetReason(), "computer_lost")

	run := r.await(command("echo half > file; sleep 100", 2), statusFailed)
	contains(t, "the failure", run.GetFailure().GetMessage(), "--run "+run.GetId())
	equal(t, "the file", must(r.fileOf(run, "file"))(t), "half\n")
	_, err := r.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: run.GetId()})
	refused(t, err, failure.InvalidState, "fork")

	must(r.Workspaces.RewindSession(t.Context(), &apiv1.RewindSessionRequest{SessionId: "s", RunId: run.GetId()}))(t)
	equal(t, "the file after a rewind to the savepoint", r.await(command("cat file", 0), statusCompleted).GetContent(), "half\n")
}

func TestSavepointRefusesATamperedConversation(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", often)).start()
	r.shell("s", "true")
	run := r.submit("s", "@run echo good > file; sleep 0.2", "@hold good", "@run echo bad > file; sed -i s/done/DONE/ "+transcripts+"; sleep 0.2", "@hold bad")
	r.saved(run, "file", "good\n")
	r.model.Release("good")
	r.reach(run, func(e *apiv1.RunEvent) bool { return strings.Contains(e.GetWarning().GetText(), "a savepoint failed") })
	r.model.Release("bad")
	run = r.await(run, statusFailed)
	equal(t, "reason", run.GetFailure().GetReason(), "native_state_missing")
	equal(t, "the file in the savepoint that is kept", must(r.fileOf(run, "file"))(t), "good\n")
}

// storeBytes passes over the packs that the collector removes meanwhile.
func (w *world) storeBytes() (total int64) {
	for _, pack := range must(filepath.Glob(filepath.Join(w.store, "packs/*/*.pack")))(w.t) {
		if info, err := os.Stat(pack); err == nil {
			total += info.Size()
		}
	}
	return total
}

func (r *replica) verify(session string) (damaged []*apiv1.DamagedCheckpoint, checked int64) {
	r.t.Helper()
	stream := must(r.Store.VerifyCheckpoints(r.t.Context(), &apiv1.VerifyCheckpointsRequest{SessionId: session}))(r.t)
	for {
		report, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return damaged, checked
		}
		check(r.t, err)
		damaged = append(damaged, report.GetDamagedCheckpoints()...)
		checked = report.GetProgress().GetCheckpoints()
	}
}

func TestSavepointsAreCollectedVerifiedAndExpire(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude", often))
	w.cfg.Checkpoints.CollectIntervalSeconds = 0.1
	w.cfg.Checkpoints.GraceSeconds = new(0.0)
	w.cfg.Checkpoints.UploadTimeoutSeconds = 5
	r := w.start()
	const megabyte = 1 << 20
	var script []string
	for step := range 8 {
		script = append(script, fmt.Sprintf("@run head -c %d /dev/urandom > big; echo %d > step; sleep 0.2", megabyte, step))
	}
	run := r.submit("s", append(script, "@hold end")...)
	r.saved(run, "step", "7\n")
	onlyTheLast := func() bool { return r.storeBytes() < 2*megabyte }
	pgtest.Eventually(t, "the store holds only what the running turn's savepoint needs", onlyTheLast)
	noWarnings(t, r.cancel(run))
	damaged, checked := r.verify("s")
	equal(t, "verified", fmt.Sprint(len(damaged), checked), "0 1")
	equal(t, "the saved file's size", len(must(r.fileOf(run, "big"))(t)), megabyte)

	r.stop()
	largest := r.packs()[len(r.packs())-1]
	content := must(os.ReadFile(largest))(t)
	content[100] ^= 1
	check(t, os.WriteFile(largest, content, 0o600))
	r = w.start()
	damaged, _ = r.verify("s")
	equal(t, "damaged checkpoints", len(damaged), 1)
	contains(t, "the problem", damaged[0].GetProblem(), "savepoint of run "+run.GetId())

	r.stop()
	w.cfg.Checkpoints.SavepointTtlSeconds = new(0.1)
	r = w.start()
	pgtest.Eventually(t, "the savepoint has expired", func() bool { return r.get(run).GetSavepoint() == nil && r.storeBytes() == 0 })

	r.stop()
	w.cfg.Checkpoints.SavepointTtlSeconds = new(0.0)
	r = w.start()
	r.fail("model_error", "t", "@run touch file", "@status 400")
	equal(t, "the failed run has left packs", r.storeBytes() > 0, true)
	must(r.Sessions.DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: "t"}))(t)
	pgtest.Eventually(t, "they have gone with the session", func() bool { return r.storeBytes() == 0 })
}
