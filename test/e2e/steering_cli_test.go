//go:build integration && linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/ptytest"
)

// shellOnTerminal runs a script with job control, on a terminal of its own. In it, $0 is the turnstead program.
func (r *replica) shellOnTerminal(script string, args ...string) *ptytest.Terminal {
	r.t.Helper()
	term := ptytest.Open(r.t)
	shell := exec.CommandContext(r.t.Context(), "bash", append([]string{"-m", "-c", script, launch.Program(r.t)}, args...)...)
	shell.Env = append(launch.Environment(), "TURNSTEAD_SERVER="+r.url)
	shell.Stdin = term.Device
	shell.Stdout = term.Device
	shell.Stderr = term.Device
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(r.t, shell.Start())
	// The test's end kills the shell, and the kernel then hangs up on its job.
	r.t.Cleanup(func() { _ = shell.Wait() })
	return term
}

func (r *replica) newestRun(session string) *apiv1.Run {
	r.t.Helper()
	return must(r.Runs.ListRuns(r.t.Context(), &apiv1.ListRunsRequest{SessionId: session, PageSize: 1}))(r.t).GetRuns()[0]
}

// awaitSavedFile waits until a run's savepoint has a file.
func (r *replica) awaitSavedFile(run *apiv1.Run, path string) {
	r.t.Helper()
	pgtest.Eventually(r.t, "a savepoint has "+path, func() bool {
		_, err := r.Workspaces.ListFiles(r.t.Context(), &apiv1.ListFilesRequest{SessionId: run.GetSessionId(), RunId: run.GetId(), Path: path})
		return err == nil
	})
}

func TestALineTypedDuringARunReachesTheModel(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	term := r.shellOnTerminal(`"$0" run --session s "$1"; echo "exit $?"`, "@hold typing\n@run true\n@say done")
	r.arrival("typing")
	term.Type("mind the tests\n")
	term.Await("< sent: mind the tests")
	r.model.Release("typing")
	term.Await("exit 0")
	requests := r.model.Requests()
	equal(t, "times that the model has the line", requests[len(requests)-1].Count("mind the tests"), 1)
}

func TestARunLeavesTheTerminalAloneInTheBackground(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	// The job starts in the foreground, and is moved. The shell reads nothing until it has ended, so the line waits all that time.
	script := `"$0" run --session s "$1"; bg; echo moved; wait %1; echo "exit $?"; read -r line; echo "the shell got $line"`
	term := r.shellOnTerminal(script, "@run true\n@hold moving\n@say done")
	term.Await("> Bash")
	r.arrival("moving")
	term.Type("\x1a")
	term.Await("moved")
	term.Type("ls\n")
	r.model.Release("moving")
	term.Await("exit 0")
	term.Await("the shell got ls")
	equal(t, "a line was sent", strings.Contains(term.Screen(), "< sent"), false)
}

func TestWorkSurvivesCtrlCAndIsResumed(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "savepoint_seconds: 0.01")).start()
	local := t.TempDir()
	check(t, os.WriteFile(filepath.Join(local, "notes"), []byte("old\n"), 0o600))
	equal(t, "push", r.cli("push", "s", local, "--agent", "coder").result().code, 0)

	term := r.shellOnTerminal(`trap : INT; "$0" run --session s "$1"; echo "exit $?"`, "@run echo new > notes; touch made\n@hold working\n@say done")
	r.arrival("working")
	run := r.newestRun("s")
	id := run.GetId()
	r.awaitSavedFile(run, "made")
	contains(t, "diff", r.cli("diff", "s", "--run", id).result().stdout, "-old", "+new")
	contains(t, "ls", r.cli("ls", "s", "--at", id).result().stdout, "made")
	equal(t, "cat", r.cli("cat", "s", "notes", "--run", id).result().stdout, "new\n")
	equal(t, "pull", r.cli("pull", "s", local, "--at", id).result().code, 0)
	equal(t, "the pulled file", string(must(os.ReadFile(filepath.Join(local, "notes")))(t)), "new\n")
	equal(t, "lines of log", strings.Count(r.cli("log", "s").result().stdout, "\n"), 2)

	term.Type("\x03")
	term.Await("turnstead resume " + id)
	term.Await("exit 130")
	equal(t, "the session's file", r.cli("cat", "s", "notes").result().stdout, "old\n")
	equal(t, "fork", r.cli("fork", "s", "copy", "--run", id).result().stdout, "copy\n")
	equal(t, "the fork's file", r.cli("cat", "copy", "notes").result().stdout, "new\n")

	got := r.cli("resume", id, "@run cat notes").result()
	equal(t, "exit code of resume", got.code, 0)
	contains(t, "the answer", got.stdout, "new")
	refusal(t, r.cli("resume", id), "turnstead fork")
}

func TestPullTakesTheSavepointOfASessionsFirstRun(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "savepoint_seconds: 0.01")).start()
	run := r.submit("s", "@run echo new > notes", "@hold working")
	r.arrival("working")
	r.awaitSavedFile(run, "notes")
	local := filepath.Join(t.TempDir(), "copy")
	contains(t, "pull", r.cli("pull", "s", local, "--at", run.GetId()).result().stdout, "added", "notes")
	refusal(t, r.cli("pull", "s", local, "--at", "00000000-0000-4000-8000-000000000000"), "no checkpoint")

	got := r.cli("interrupt", run.GetId()).result()
	equal(t, "exit code of interrupt", got.code, 0)
	contains(t, "stderr of interrupt", got.stderr, "its work so far is saved", "files changed: 1")
	equal(t, "the session's file", r.cli("cat", "s", "notes").result().stdout, "new\n")
}
