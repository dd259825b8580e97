package guest

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/memory"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/program"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/tunnel"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/turns"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// machine is where a guest runs.
type machine struct {
	workspace, runtime string
	// scratch lists the writable directories that are not saved.
	scratch []string
	// environ is the image's ENV.
	environ   []string
	processes turns.Processes
	// supervisor is the same as processes, for a throwaway computer.
	supervisor *workload.Supervisor
	drivers    map[string]harness.Driver
}

// guest implements GuestService. It checks who calls and whether the call may come
// now, and leaves the work to packages files and turns.
type guest struct {
	guestv1.UnimplementedGuestServiceServer
	machine  machine
	trimmer  *memory.Trimmer
	tools    *turns.Tools
	calls    *modelcalls.Calls
	refusals tunnel.Refusals
	// enrolled is closed once the first Enrol has succeeded.
	enrolled chan struct{}

	// mu makes a call's check against the fence and its effect one step.
	mu    sync.Mutex
	fence fence
	// files and turns are set at enrolment, so a call that the fence has admitted can use them.
	files *files.Files
	turns *turns.Runner
	// program is set at the enrolment of a throwaway computer, and of no other.
	program *program.Program
	// restore is the one restore that a computer may have, before its first turn, or else its latest update.
	restore *files.Restore
	// stopCapture cancels the latest capture.
	stopCapture context.CancelFunc
}

func newGuest(m machine) *guest {
	return &guest{
		machine:     m,
		trimmer:     memory.NewTrimmer(),
		tools:       turns.NewTools("http://" + toolsAddress),
		calls:       modelcalls.New(relayAddress),
		enrolled:    make(chan struct{}),
		stopCapture: func() {},
	}
}

// Enrol gives the guest its secret and its settings. A repeat with the same secret changes nothing.
func (g *guest) Enrol(_ context.Context, req *guestv1.EnrolRequest) (*guestv1.EnrolResponse, error) {
	if req.GetProtocolVersion() != layout.ProtocolVersion {
		return nil, failure.New(failure.GuestIncompatible,
			"the image's guest speaks protocol %d and sandboxd speaks %d; run `turnstead image build` with this version of turnstead",
			layout.ProtocolVersion, req.GetProtocolVersion())
	}
	if len(req.GetSecret()) == 0 {
		return nil, failure.Invalid("secret", "is required")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.fence.secret == nil {
		if err := g.assemble(req); err != nil {
			return nil, failure.New(failure.ComputerFailed, "the guest cannot use its mounts (%v); make the image with `turnstead image build`", err)
		}
		g.fence = fence{secret: req.GetSecret(), incarnation: rand.Text()}
		g.fence.beginEpoch(0)
		close(g.enrolled)
	}
	if !g.fence.hasSecret(req.GetSecret()) {
		return nil, errOtherComputer()
	}
	return &guestv1.EnrolResponse{Incarnation: g.fence.incarnation, ProtocolVersion: layout.ProtocolVersion, KnowsRepositories: true, KnowsDisks: true, Throwaway: g.program != nil}, nil
}

// assemble makes the parts that depend on the sandbox's settings. The caller holds mu.
func (g *guest) assemble(req *guestv1.EnrolRequest) error {
	m := g.machine
	sandbox := req.GetSandbox()
	saved, err := files.Open(files.Options{
		Workspace:      m.workspace,
		Runtime:        m.runtime,
		Scratch:        m.scratch,
		WorkspaceBytes: sandbox.GetWorkspaceBytes(),
		RuntimeBytes:   sandbox.GetRuntimeBytes(),
		Trimmer:        g.trimmer,
	})
	if err != nil {
		return err
	}
	g.files = saved
	env := environment.ForSandbox(m.environ, sandbox, "http://"+proxyAddress)
	if req.GetThrowaway() {
		g.program = program.New(program.Options{Workspace: m.workspace, Runtime: m.runtime, Env: env, Secret: req.GetSecret(), Processes: m.supervisor})
	}
	g.turns = turns.NewRunner(turns.Options{
		Workspace:    m.workspace,
		Runtime:      m.runtime,
		Files:        saved,
		Env:          env,
		Secret:       req.GetSecret(),
		Processes:    m.processes,
		Drivers:      m.drivers,
		RelayURL:     "http://" + modelsAddress,
		Calls:        g.calls,
		Tools:        g.tools,
		TakeWarnings: g.refusals.Take,
	})
	tunnel.ForwardLoopback(slices.Concat(sandbox.GetAllowHosts(), sandbox.GetGitHosts()), proxyAddress, &g.refusals)
	return nil
}

// authorizeTunnel waits for enrolment, and then checks the secret of a tunnel's stream.
func (g *guest) authorizeTunnel(ctx context.Context, secret []byte) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-g.enrolled:
	}
	// The secret never changes after enrolment, so it can be read without mu.
	if !g.fence.hasSecret(secret) {
		return errOtherComputer()
	}
	return nil
}

// checkUsable refuses to build on files that are still changing, or that a failure
// has left behind. The caller holds mu.
func (g *guest) checkUsable() error {
	if g.program != nil {
		return failure.New(failure.InvalidState, "a throwaway computer takes no turn, and is never saved")
	}
	if g.restore != nil && !g.restore.Succeeded() {
		return failure.New(failure.InvalidState, "the computer's restore has not succeeded")
	}
	turn := g.turns.Latest()
	if turn == nil {
		return nil
	}
	result := turn.Result()
	if result == nil {
		return failure.New(failure.InvalidState, "a turn is still running on this computer")
	}
	if result.GetFailure() != nil {
		return failure.New(failure.InvalidState, "a turn has failed on this computer, so it cannot be used again")
	}
	return nil
}
