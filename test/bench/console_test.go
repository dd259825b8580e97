//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// startBrowser returns a function that makes a measurement: how long a view of the console takes to show an element.
func startBrowser(t *testing.T) func(in *installation, view, selector string) func() float64 {
	node := exec.Command("node", "../browser/stopwatch.js")
	node.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "CHROMIUM=" + must(exec.LookPath("chromium"))}
	node.Stderr = os.Stderr
	questions, answers := must(node.StdinPipe()), must(node.StdoutPipe())
	must(0, node.Start())
	t.Cleanup(func() {
		_ = questions.Close()
		_ = node.Wait()
	})
	return func(in *installation, view, selector string) func() float64 {
		return func() (ms float64) {
			must(fmt.Fprintf(questions, "%s/console/%s\t%s\n", in.servers[stack.Gateway].URL, view, selector))
			must(fmt.Fscanln(answers, &ms))
			return ms
		}
	}
}

func withSessions(t *testing.T, count int) *installation {
	in := install(t, agents)
	for i := range count {
		must(in.Sessions.CreateSession(t.Context(), &apiv1.CreateSessionRequest{Session: &apiv1.Session{AgentId: "claude", Name: fmt.Sprint("Session ", i)}}))
	}
	return in
}

// withEvents makes a session of one run whose steps each say a hundred words and run a command. It ends with a heading.
func (in *installation) withEvents(steps, atLeast int) string {
	s := in.session("claude")
	run := s.turn("@pace 0s 12ms\n" + strings.Repeat("@stream 100\n@run true\n", steps) + "@say ### The end")
	if int(run.GetEventCount()) < atLeast {
		in.t.Fatalf("the run has only %d events", run.GetEventCount())
	}
	in.t.Logf("%d steps made %d events", steps, run.GetEventCount())
	s.retire()
	return "sessions/" + s.id
}

func (in *installation) withChangedFiles(count int) string {
	s := in.session("claude")
	s.command(fmt.Sprintf("for i in $(seq %d); do seq $i $((i + 20)) > file-$i.txt; done", count))
	s.retire()
	return "sessions/" + s.id + "/changes"
}

func TestConsole(t *testing.T) {
	opens := startBrowser(t)
	compare := func(work, baseline string, large, small func() float64) {
		all := interleave(10, large, small)
		report(t, row{work: work, got: all[0], baseline: baseline, base: all[1], unit: "ms", target: atMost(3)})
	}
	const listed, answered, diffed = "tbody tr", ".markdown h3", ".panel .line.added"
	many, few := withSessions(t, 10_000), withSessions(t, 10)
	compare("The console opens a list of 10,000 sessions", "10 sessions", opens(many, "sessions", listed), opens(few, "sessions", listed))
	compare("It opens a session of 20,000 events", "one of 100", opens(few, few.withEvents(200, 20_000), answered), opens(few, few.withEvents(1, 100), answered))
	compare("It opens a diff of 2,000 files", "2 files", opens(few, few.withChangedFiles(2000), diffed), opens(few, few.withChangedFiles(2), diffed))
}
