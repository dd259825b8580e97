package turns

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/memory"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

// noProcesses stands for a workload. The real one signals every process, so it runs only in a sandbox.
type noProcesses struct {
	Processes
	onSettle func()
}

func (p noProcesses) Settle([]int) error {
	p.onSettle()
	return nil
}

func (noProcesses) EndLeftovers(time.Duration) ([]workload.Leftover, error) { return nil, nil }

// scriptedHarness has a turn that does what run does.
type scriptedHarness struct {
	harness.Harness
	run func(harness.Turn) error
}

func (h scriptedHarness) Run(turn harness.Turn, _ *harness.Output) (harness.Outcome, error) {
	return harness.Outcome{}, h.run(turn)
}

func (scriptedHarness) Processes() []int { return nil }

// newRunner returns a Runner whose only harness, "scripted", calls run.
func newRunner(t *testing.T, onSettle func(), run func(harness.Turn) error) *Runner {
	workspace, runtime := t.TempDir(), t.TempDir()
	saved, err := files.Open(files.Options{Workspace: workspace, Runtime: runtime, Trimmer: memory.NewTrimmer()})
	if err != nil {
		t.Fatal(err)
	}
	return NewRunner(Options{
		Workspace: workspace, Runtime: runtime, Files: saved,
		Processes:    noProcesses{onSettle: onSettle},
		Drivers:      map[string]harness.Driver{"scripted": func(harness.Place) harness.Harness { return scriptedHarness{run: run} }},
		Calls:        modelcalls.New(""),
		Tools:        NewTools(""),
		TakeWarnings: func() []string { return nil },
	})
}

func TestMemberIsBlamedForTheEndOfItsLeader(t *testing.T) {
	killed := make(chan struct{})
	noteKill := sync.OnceFunc(func() { close(killed) })
	// This workload takes longer to end than the leader takes to notice.
	slowToDie := func() {
		noteKill()
		time.Sleep(3 * killPause)
	}
	r := newRunner(t, slowToDie, func(harness.Turn) error { return errors.New("it died") })
	member := &configv1.AgentSpec{Id: "m", Harness: "scripted"}
	req := &guestv1.StartTurnRequest{Agent: &configv1.AgentSpec{Members: []*configv1.AgentSpec{member}}}
	turn := newTurn(req, harness.NewSteering(0))
	round := r.beginRound(turn, nil)
	round.setOwn(&exchange{})
	members := r.startTeam(turn, round, func() bool { return false })
	go members.delegate(t.Context(), member, "task")
	<-killed
	if err := members.stop(true); err == nil || !strings.Contains(err.Error(), "member m: ") {
		t.Errorf("the team's failure is %v", err)
	}
}

func TestPanicFailsItsTurn(t *testing.T) {
	const delegateCall = `{"id": 1, "method": "tools/call", "params": {"name": "delegate_task_to_member", "arguments": {"member_id": "m", "task": "work"}}}`
	agent := &configv1.AgentSpec{Id: "a", Harness: "scripted"}
	leader := &configv1.AgentSpec{Id: "leader", Harness: "scripted", Members: []*configv1.AgentSpec{{Id: "m", Harness: "scripted"}}}
	for name, req := range map[string]*guestv1.StartTurnRequest{
		"in a driver":          {Agent: agent},
		"in a member's driver": {Agent: leader},
		// noProcesses has no StartCommand, so a command meets a nil pointer.
		"in a command": {Agent: agent, Command: &apiv1.Command{Script: "true"}},
	} {
		t.Run(name, func(t *testing.T) {
			var r *Runner
			stopped := false
			r = newRunner(t, func() { stopped = true }, func(turn harness.Turn) error {
				if turn.TeamURL != "" {
					call := httptest.NewRequestWithContext(t.Context(), http.MethodPost, turn.TeamURL, strings.NewReader(delegateCall))
					r.opts.Tools.Handler().ServeHTTP(httptest.NewRecorder(), call)
					return errors.New("the leader was killed")
				}
				turn.Approvals.Ask(harness.Question{Request: "request", ID: "call", Tool: "Bash", Answer: func(*apiv1.Decision) {}})
				panic("a bug")
			})
			r.Start(req)
			var last *guestv1.WatchTurnResponse
			err := r.Latest().Watch(t.Context(), nil, func(batch *guestv1.WatchTurnResponse) error {
				last = batch
				return nil
			})
			if err != nil || last.GetResult().GetFailure().GetReason() != string(failure.InternalError) {
				t.Fatalf("the turn ended with %v, %v", last, err)
			}
			if !stopped || len(last.GetAwaitingApproval()) > 0 {
				t.Errorf("the workload was stopped: %v; calls that still wait: %v", stopped, last.GetAwaitingApproval())
			}
			// This would hang if the turn had kept the lock.
			opts := files.CaptureOptions{StopWorkload: r.KillWorkload}
			if _, err := r.opts.Files.Capture(t.Context(), opts, func([]byte) error { return nil }); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestPanicInOneReaderEndsBoth(t *testing.T) {
	pipe := func() (from, to *os.File) {
		from, to, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = to.Close() })
		return from, to
	}
	stdout, toStdout := pipe()
	stderr, _ := pipe()
	out := &commandOutput{emit: func(*apiv1.RunEvent) { panic("a bug") }}
	drained := out.startReading(&workload.Command{Stdout: stdout, Stderr: stderr}, nil)
	if _, err := toStdout.WriteString("output"); err != nil {
		t.Fatal(err)
	}
	<-drained
	if !failure.Is(out.err, failure.InternalError) {
		t.Errorf("got %v", out.err)
	}
}
