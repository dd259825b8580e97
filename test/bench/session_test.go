//go:build bench

package bench

import (
	"crypto/rand"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/dockertest"
)

// agents has each harness under its own name, with default settings, and Claude Code with its workspace on disk.
const agents = `
agents:
  - {id: claude, harness: claude, sandbox: {image: IMAGE}}
  - {id: codex, harness: codex, sandbox: {image: IMAGE}}
  - {id: disk, harness: claude, sandbox: {image: IMAGE, workspace_storage: disk}}
`

// session takes turns that must complete.
type session struct {
	*installation
	agent, id string
	// timings are those of its measured turns.
	timings []*apiv1.Timing
}

func (in *installation) session(agent string) *session {
	return &session{installation: in, agent: agent, id: rand.Text()}
}

func (s *session) submit(req *apiv1.CreateRunRequest) *apiv1.Run {
	req.AgentId, req.SessionId = s.agent, s.id
	return must(s.Submit(s.t.Context(), req))
}

func (in *installation) await(run *apiv1.Run) *apiv1.Run {
	run = must(in.Wait(in.t.Context(), run.GetId()))
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_COMPLETED || run.GetExitCode() != 0 {
		in.t.Fatalf("the run did not complete: %v", run)
	}
	return run
}

func (s *session) turn(prompt string) *apiv1.Run {
	return s.await(s.submit(&apiv1.CreateRunRequest{Message: prompt}))
}

func (s *session) command(script string) *apiv1.Run {
	return s.await(s.submit(&apiv1.CreateRunRequest{Command: &apiv1.Command{Script: script}}))
}

// measure times a run from its submission until the client knows that it has completed.
func (s *session) measure(warm bool, take func(string) *apiv1.Run, text string) float64 {
	var run *apiv1.Run
	ms := timed(func() { run = take(text) })
	if run.GetMetadata().GetSandbox().GetResumed() != warm {
		s.t.Fatalf("the computer was to be warm: %v, but: %v", warm, run.GetMetadata())
	}
	s.timings = append(s.timings, run.GetMetadata().GetTiming())
	return ms
}

// frozenTurn measures a turn on the computer, once that is frozen.
func (s *session) frozenTurn(prompt string) float64 {
	s.awaitFreeze()
	return s.measure(true, s.turn, prompt)
}

// coldTurn measures a turn that has no computer, and leaves none.
func (s *session) coldTurn() float64 { return s.turnWithStart("cold") }

// turnWithStart measures a turn that gets its computer in this way, and leaves none.
func (s *session) turnWithStart(start string) float64 {
	defer s.retire()
	ms := s.measure(false, s.turn, "hello")
	if got := s.timings[len(s.timings)-1].GetStart(); got != start {
		s.t.Fatalf("the start was to be %s, but was %s", start, got)
	}
	return ms
}

// containers lists the installation's that have this label too.
func (in *installation) containers(label string) []container.Summary {
	ours := filters.NewArgs(filters.Arg("label", dockertest.NamespaceLabel+"="+in.namespace), filters.Arg("label", label))
	return must(in.docker.ContainerList(in.t.Context(), container.ListOptions{All: true, Filters: ours}))
}

func (s *session) label() string { return "turnstead.session=" + s.id }

func (s *session) computer() container.InspectResponse {
	return must(s.docker.ContainerInspect(s.t.Context(), s.containers(s.label())[0].ID))
}

func (s *session) awaitFreeze() {
	s.poll("the computer is frozen", func() bool { return s.computer().State.Paused })
}

// retire returns once the computer is gone.
func (s *session) retire() {
	must(s.Computers.RetireComputer(s.t.Context(), &apiv1.RetireComputerRequest{SessionId: s.id}))
	s.poll("the computer is gone", func() bool { return len(s.containers(s.label())) == 0 })
}

func (in *installation) poll(what string, reached func() bool) {
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			in.t.Fatalf("waited in vain until %s", what)
		}
	}
}

// logPhases says where the time of the measured turns went.
func (s *session) logPhases() {
	s.t.Helper()
	phase := func(of func(*apiv1.Timing) float64) string {
		var all samples
		for _, timing := range s.timings {
			all = append(all, of(timing))
		}
		return number(all.median())
	}
	s.t.Logf("medians in ms: queue %s, computer %s, restore %s, prepare %s, harness %s, capture %s, publish %s",
		phase((*apiv1.Timing).GetQueueMs), phase((*apiv1.Timing).GetComputerMs), phase((*apiv1.Timing).GetRestoreMs),
		phase((*apiv1.Timing).GetPrepareMs), phase((*apiv1.Timing).GetHarnessMs), phase((*apiv1.Timing).GetCaptureMs), phase((*apiv1.Timing).GetPublishMs))
	s.timings = nil
}
