// Package turns runs a computer's turns, one at a time. A turn is a prompt to an
// agent's harness (prompt_linux.go), which may lead a team (team_linux.go), or a
// shell command (command_linux.go), or a clone or a push (git_linux.go). Every turn ends by settling (settle_linux.go).
// On its way it can be sent messages or interrupted (steer_linux.go), and saved (savepoint_linux.go).
//
// A turn runs in a goroutine of its own, and outlives the call that started it.
// Callers reach it through its Turn, which keeps its events until they are stored.
package turns

import (
	"slices"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/uploads"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

// Processes is a Runner's control over the workload. Outside tests it is a *workload.Supervisor.
type Processes interface {
	harness.Starter
	StartCommand(dir string, env, argv []string) (*workload.Command, error)
	// EndLeftovers stops the harnesses, asks all other processes to end, and waits for that within the grace.
	EndLeftovers(grace time.Duration) ([]workload.Leftover, error)
	// Settle kills all but these processes, and returns once those have stopped.
	Settle(keep []int) error
	// Suspend returns once all processes have stopped. resume continues them.
	Suspend() (resume func(), err error)
}

// Options are what a Runner works with.
type Options struct {
	// Workspace and Runtime are the two mounts, and Files is what is saved of them.
	Workspace, Runtime string
	Files              *files.Files
	// Env is the workload's environment, less what depends on the turn's agent.
	Env []string
	// Secret is the computer's own, from which its authority derives.
	Secret    []byte
	Processes Processes
	// Drivers maps each value of an agent's `harness` to its driver.
	Drivers map[string]harness.Driver
	// RelayURL is where a harness sends its model calls, and Calls is what serves them there.
	RelayURL string
	Calls    *modelcalls.Calls
	Tools    *Tools
	// TakeWarnings returns the warnings that have arisen outside the turn since the last call.
	TakeWarnings func() []string
}

// Runner starts turns, and keeps the agents' harnesses between them.
type Runner struct {
	opts Options

	// mu guards latest and started.
	mu      sync.Mutex
	latest  *Turn
	started map[key]bool

	// The rest belongs to the turn that is running, or else to whoever holds the lock of opts.Files.
	agents map[string]*agent
	// trusting is Env with the proxy's authority, once the turn has needed that.
	trusting []string
	// stagedBy is the last execution whose attachments were written.
	stagedBy string
	// leftovers are those that StopWorkload has found, until afterTurn reports them.
	leftovers []workload.Leftover
}

// key names a turn.
type key struct {
	execution string
	number    int32
}

func keyOf(k *guestv1.TurnKey) key { return key{k.GetExecutionId(), k.GetTurn()} }

// NewRunner returns the Runner of a new computer.
func NewRunner(opts Options) *Runner {
	return &Runner{opts: opts, started: map[key]bool{}, agents: map[string]*agent{}}
}

// Check refuses a malformed request. It also reports whether the turn has been
// started before, as it has when a coordinator adopts a run and repeats the start.
func (r *Runner) Check(req *guestv1.StartTurnRequest) (repeat bool, err error) {
	k := keyOf(req.GetKey())
	if k.execution == "" || k.number < 1 {
		return false, failure.Invalid("key", "needs an execution and a turn from 1")
	}
	hasBadID := func(agent *configv1.AgentSpec) bool { return !uploads.IsName(agent.GetId()) }
	if hasBadID(req.GetAgent()) || slices.ContainsFunc(req.GetAgent().GetMembers(), hasBadID) {
		return false, failure.Invalid("agent.id", "must be usable as the name of a directory")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.started[k] {
		return true, nil
	}
	if err := uploads.Check(req.GetRunId(), req.GetAttachments()); err != nil {
		return false, failure.Invalid("attachments", "%v", err)
	}
	return false, nil
}

// Start begins a turn that Check has passed, and returns at once. The turn before it must have ended well.
func (r *Runner) Start(req *guestv1.StartTurnRequest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	steering := harness.NewSteering(req.GetEarlierMessages())
	if r.latest != nil && r.latest.key.execution == req.GetKey().GetExecutionId() {
		steering = r.latest.steering
	}
	t := newTurn(req, steering)
	r.latest = t
	r.started[t.key] = true
	t.mu.Lock()
	defer t.mu.Unlock()
	go r.run(t, r.beginRound(t, nil))
}

// run takes a turn to its result, from this round on.
func (r *Runner) run(t *Turn, rd *round) {
	r.opts.Files.Lock()
	defer r.opts.Files.Unlock()
	for rd != nil {
		rd = r.finishRound(t, r.runRound(t, rd))
	}
}

// runRound turns a panic into the failure internal_error.
func (r *Runner) runRound(t *Turn, rd *round) (result *guestv1.TurnResult) {
	defer rd.calls.End()
	err := panics.Catch(func() error {
		r.opts.Files.RestoreAccess()
		r.trusting = nil
		rd.setSizes(r.opts.Files.Conversations.Sizes())
		if t.req.GetCommand() != nil {
			result = r.runCommand(t, rd)
		} else {
			result = r.runPrompt(t, rd)
		}
		return nil
	})
	if cause, panicked := failure.From(err); panicked {
		// The turn has not settled, so its processes may still be at work and calling the model.
		_ = panics.Catch(func() error { return r.opts.Processes.Settle(nil) })
		t.approvals.Clear()
		result = &guestv1.TurnResult{Failure: cause.Proto(), Usage: t.usage.total()}
	}
	result.Messages = t.steering.Take()
	return result
}

// Latest returns the last turn that was started, or nil.
func (r *Runner) Latest() *Turn {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest
}

// Find returns the turn that has this key. Only the latest turn is kept.
func (r *Runner) Find(k *guestv1.TurnKey) (*Turn, error) {
	t := r.Latest()
	if t == nil || t.key != keyOf(k) {
		return nil, failure.New(failure.InvalidState, "turn %d of this execution is not the computer's latest", k.GetTurn())
	}
	return t, nil
}
