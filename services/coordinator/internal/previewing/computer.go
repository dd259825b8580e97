package previewing

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/colours"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

const (
	// answerTimeout is well above the time for which a guest keeps a call waiting for news.
	answerTimeout = 20 * time.Second
	// watchPause keeps a guest that always has news from keeping its holder busy.
	watchPause = 20 * time.Millisecond
)

// computer is a preview's, as its holder calls it.
type computer struct {
	fence   *guestv1.Fence
	guest   guestv1.GuestServiceClient
	program guestv1.ProgramServiceClient
	// call repeats fn until the guest answers, or has been out of reach for node_lost_seconds.
	call func(ctx context.Context, fn func() error) error

	// root is that of the files which this holder has sent last. hasNewFiles says that an update has changed them since the last StartProgram.
	root        []byte
	hasNewFiles bool
	// startedKey is the key of this holder's last StartProgram.
	startedKey   string
	stopWatching func()
	changed      chan struct{}

	// mu guards what the watch has found: the newest state, or the error that ended it.
	mu    sync.Mutex
	state *guestv1.ProgramState
	err   error
}

func (h *holder) connect(row runs.Computer) *computer {
	route := h.Nodes.To(row.Node, row.Name)
	patience := config.Seconds(h.Config.GetNodes().GetNodeLostSeconds())
	return &computer{
		fence:        &guestv1.Fence{Computer: row.Name, Secret: row.Secret, Incarnation: row.Incarnation, Epoch: h.lease.Epoch},
		guest:        guestv1.NewGuestServiceClient(route.WithTimeout(max(patience, time.Minute))),
		program:      guestv1.NewProgramServiceClient(route.WithTimeout(answerTimeout)),
		call:         func(ctx context.Context, fn func() error) error { return h.Holder.Retry(ctx, patience, fn) },
		stopWatching: func() {},
		changed:      make(chan struct{}, 1),
	}
}

// create makes and enrols the computer that has been placed.
func (h *holder) create(ctx context.Context, row runs.Computer, agent *configv1.AgentSpec) (*computer, error) {
	sandboxd := sandboxdv1.NewSandboxServiceClient(h.Nodes.To(row.Node, row.Name))
	var created *sandboxdv1.CreateComputerResponse
	err := h.Holder.Retry(ctx, config.Seconds(h.Config.GetQueue().GetLeaseSeconds()), func() (err error) {
		created, err = sandboxd.CreateComputer(ctx, &sandboxdv1.CreateComputerRequest{Computer: row.Name, Agent: agent})
		return err
	})
	if err != nil {
		return nil, err
	}
	if !created.GetThrowaway() {
		return nil, failure.New(failure.GuestIncompatible,
			"the image's guest or its sandboxd is too old for previews and terminals; run `turnstead image build` with this version of turnstead")
	}
	if err := computers.CheckStorage(agent.GetSandbox(), created); err != nil {
		return nil, err
	}
	row.Incarnation = created.GetIncarnation()
	return h.connect(row), nil
}

// news is ready when the program's state has changed. It never is for a nil computer.
func (c *computer) news() <-chan struct{} {
	if c == nil {
		return nil
	}
	return c.changed
}

// run starts the program, or has a failed one start again if anything has changed, and says how it is doing.
func (c *computer) run(ctx context.Context, p *previews.Preview, shown string) (*storedv1.PreviewReport, error) {
	if key := fmt.Sprint(p.Starts, "/", shown); key != c.startedKey {
		req := &guestv1.StartProgramRequest{Fence: c.fence, Key: key, Agent: p.Agent, Server: p.Server(), Size: p.Size}
		req.Restart = c.hasNewFiles && p.Server().GetRestartOnChange()
		c.hasNewFiles = false
		err := c.call(ctx, func() error {
			state, err := c.program.StartProgram(ctx, req)
			c.note(state)
			return err
		})
		if err != nil {
			return nil, err
		}
		if c.startedKey == "" {
			c.startWatching(ctx)
		}
		c.startedKey = key
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	report := &storedv1.PreviewReport{Ready: c.state.GetReady()}
	if problem := c.state.GetProblem(); problem != "" {
		report.Failure = failure.New(failure.PreviewFailed, "%s", problem).Proto()
		report.LastOutput = plainText(c.state.GetLastOutput())
		report.Starts = p.Starts
	}
	return report, c.err
}

// note keeps a state unless a later one is known, and returns the version that is.
func (c *computer) note(state *guestv1.ProgramState) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if state.GetVersion() > c.state.GetVersion() {
		c.state = state
		background.Signal(c.changed)
	}
	return c.state.GetVersion()
}

// startWatching follows the program's state. That also keeps the computer linked, and notices its loss.
func (c *computer) startWatching(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		err := panics.Catch(func() error { return c.watch(ctx) })
		c.mu.Lock()
		defer c.mu.Unlock()
		c.err = err
		background.Signal(c.changed)
	})
	c.stopWatching = func() {
		cancel()
		watching.Wait()
	}
}

func (c *computer) watch(ctx context.Context) error {
	for {
		err := c.call(ctx, func() error {
			state, err := c.program.AwaitProgram(ctx, &guestv1.AwaitProgramRequest{Fence: c.fence, KnownVersion: c.note(nil)})
			c.note(state)
			return err
		})
		if err != nil || !background.Sleep(ctx, watchPause) {
			return err
		}
	}
}

func plainText(output []byte) string {
	return colours.Strip(strings.ToValidUTF8(string(output), "\uFFFD"))
}
