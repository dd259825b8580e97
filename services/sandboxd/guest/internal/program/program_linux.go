// Package program runs the one program of a throwaway computer: a preview's server, or a
// shell on a terminal. Every process of the computer belongs to it, and ends with it.
package program

import (
	"context"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

// longPoll is how long a call waits for news. Its caller finds a link that has gone silent by the lack of an answer.
const longPoll = 5 * time.Second

// Options describe the computer.
type Options struct {
	Workspace, Runtime string
	// Env is the sandbox's, with no secret's placeholder.
	Env []string
	// Secret is the computer's own.
	Secret    []byte
	Processes *workload.Supervisor
}

// Program is safe for concurrent use.
type Program struct {
	opts   Options
	output *output

	// starting is held during Start, and guards key and stop.
	starting sync.Mutex
	key      string
	// stop ends the server, and returns once it has. It is nil before the first start.
	stop func()

	mu sync.Mutex
	// state is never changed, only replaced. changed is closed then.
	state   *guestv1.ProgramState
	changed chan struct{}
	// One of these is set by the first start.
	port  int32
	shell *shell
}

// New returns a Program that has not started.
func New(opts Options) *Program {
	return &Program{opts: opts, output: newOutput(), state: &guestv1.ProgramState{}, changed: make(chan struct{})}
}

// Start starts the program if it has not been started. With a new key, it also starts a server
// again that has failed, or that the request wants restarted. A shell is never started again.
func (p *Program) Start(req *guestv1.StartProgramRequest) (*guestv1.ProgramState, error) {
	p.starting.Lock()
	defer p.starting.Unlock()
	state, _ := p.current()
	isRestart := req.GetKey() != p.key && req.GetServer() != nil && (req.GetRestart() || state.GetProblem() != "")
	if p.stop == nil || isRestart {
		if err := p.start(req); err != nil {
			return nil, err
		}
	}
	p.key = req.GetKey()
	state, _ = p.current()
	return state, nil
}

func (p *Program) start(req *guestv1.StartProgramRequest) (err error) {
	if p.stop != nil {
		p.stop()
	}
	env := p.opts.Env
	if environment.OpensTLS(req.GetAgent()) {
		env, err = environment.TrustComputer(env, p.opts.Secret, p.opts.Runtime)
		if err != nil {
			return err
		}
	}
	env = environment.WithPlaceholders(env, req.GetAgent())
	if req.GetServer() == nil {
		return p.startShell(env, req.GetSize())
	}
	return p.startServer(env, req.GetServer())
}

func (p *Program) current() (*guestv1.ProgramState, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state, p.changed
}

func (p *Program) setState(state *guestv1.ProgramState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	state.Version = p.state.GetVersion() + 1
	p.state = state
	close(p.changed)
	p.changed = make(chan struct{})
}

// Await returns the state once it is another than the caller knows, or after longPoll.
func (p *Program) Await(ctx context.Context, knownVersion int64) *guestv1.ProgramState {
	state, changed := p.current()
	if state.GetVersion() != knownVersion {
		return state
	}
	select {
	case <-changed:
	case <-ctx.Done():
	case <-time.After(longPoll):
	}
	state, _ = p.current()
	return state
}

// ReadOutput returns the output from an offset on, or from the oldest that is kept.
func (p *Program) ReadOutput(ctx context.Context, offset int64, wait bool) *guestv1.ReadOutputResponse {
	piece, changed := p.output.read(offset)
	if !wait || len(piece.GetData()) > 0 || piece.ExitCode != nil {
		return piece
	}
	select {
	case <-changed:
	case <-ctx.Done():
	case <-time.After(longPoll):
	}
	piece, _ = p.output.read(offset)
	return piece
}
