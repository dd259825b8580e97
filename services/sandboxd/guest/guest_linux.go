package guest

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/live"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// trimDelay is shorter than the second after which an idle computer is frozen.
const trimDelay = 400 * time.Millisecond

// processes is the guest's control over the workload.
type processes interface {
	harness.Starter
	// Settle kills all but these processes, and returns once those have stopped.
	Settle(keep []int) error
}

// machine is where a guest runs.
type machine struct {
	workspace, runtime string
	// environ is the image's ENV.
	environ   []string
	relayURL  string
	toolsURL  string
	processes processes
	commands  commandStarter
	drivers   map[string]harness.Driver
}

// conversations is all that is saved of the runtime mount.
func (m machine) conversations() string { return filepath.Join(m.runtime, "conversations") }

// guest implements GuestService.
type guest struct {
	guestv1.UnimplementedGuestServiceServer
	machine
	trim     *time.Timer
	refusals refusals
	// team is set while a leader has its turn.
	team atomic.Pointer[team]

	// These are set once, before enrolled is closed.
	enrolled    chan struct{}
	secret      []byte
	incarnation string
	env         []string
	tree        *live.Tree

	// mu makes a call's fence check and its effect one step.
	mu    sync.Mutex
	epoch int64
	// tenure ends when the epoch rises, and with it the former holder's streams.
	tenure    context.Context
	endTenure context.CancelFunc
	// root is zero from the start of a turn until the next capture.
	root    snapshot.Hash
	turn    *turn
	started map[turnKey]bool
	restore *restore
	// stopCapture ends the latest capture.
	stopCapture context.CancelFunc

	// files is held by the one turn, capture or restore that is using the
	// files. It guards the fields below, and is taken before mu.
	files  sync.Mutex
	agents map[string]*agent
	// savedSizes has the size of each agent's conversation as of the last capture or restore.
	savedSizes map[string]int64
	// stagedBy is the last execution whose attachments were written.
	stagedBy string
}

// ballast is never touched, so it takes no memory, but the collector counts it.
var ballast []byte //nolint:unused // only the collector looks at it

// paceCollector lets the heap grow by 12 MiB plus half of itself between
// collections: few for a small tree's transfer, and a low peak for a large tree.
func paceCollector() {
	ballast = make([]byte, 24<<20)
	debug.SetGCPercent(50)
}

// trimMemory collects twice, since pooled buffers outlast one collection.
func trimMemory() {
	runtime.GC()
	debug.FreeOSMemory()
}

func newGuest(m machine) *guest {
	g := &guest{
		machine:     m,
		trim:        time.AfterFunc(trimDelay, trimMemory),
		enrolled:    make(chan struct{}),
		started:     map[turnKey]bool{},
		stopCapture: func() {},
		agents:      map[string]*agent{},
	}
	g.tenure, g.endTenure = context.WithCancel(context.Background())
	return g
}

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
	if g.secret == nil {
		sandbox := req.GetSandbox()
		err := os.MkdirAll(g.conversations(), 0o755)
		if err == nil {
			g.tree, err = live.Open(live.Options{
				Workspace:     g.workspace,
				Conversations: g.conversations(),
				Limits:        snapshot.Limits{Bytes: sandbox.GetWorkspaceBytes() + sandbox.GetRuntimeBytes()},
				UID:           layout.WorkloadUID,
				GID:           layout.WorkloadUID,
			})
		}
		if err != nil {
			return nil, failure.New(failure.ComputerFailed, "the guest cannot use its mounts (%v); make the image with `turnstead image build`", err)
		}
		g.secret, g.incarnation = req.GetSecret(), rand.Text()
		g.env = workloadEnv(g.environ, sandboxVariables(g.environ, sandbox))
		close(g.enrolled)
	}
	if !g.knows(req.GetSecret()) {
		return nil, errStranger()
	}
	return &guestv1.EnrolResponse{Incarnation: g.incarnation, ProtocolVersion: layout.ProtocolVersion}, nil
}

func (g *guest) GetState(_ context.Context, req *guestv1.GetStateRequest) (*guestv1.GetStateResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.admit(req.GetFence()); err != nil {
		return nil, err
	}
	return &guestv1.GetStateResponse{Root: g.root.Bytes()}, nil
}

func (g *guest) knows(secret []byte) bool {
	return g.secret != nil && subtle.ConstantTimeCompare(secret, g.secret) == 1
}

// awaitSecret waits for enrolment, then checks the secret.
func (g *guest) awaitSecret(ctx context.Context, secret []byte) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-g.enrolled:
	}
	if !g.knows(secret) {
		return errStranger()
	}
	return nil
}

// admit checks a fence and raises the epoch. The caller holds mu.
func (g *guest) admit(fence *guestv1.Fence) error {
	switch {
	case !g.knows(fence.GetSecret()) || fence.GetIncarnation() != g.incarnation:
		return errStranger()
	case fence.GetEpoch() < g.epoch:
		return errSuperseded()
	case fence.GetEpoch() > g.epoch:
		g.epoch = fence.GetEpoch()
		g.endTenure()
		g.tenure, g.endTenure = context.WithCancel(context.Background())
	}
	return nil
}

// whileHolder returns a context that also ends when the epoch rises. The caller holds mu.
func (g *guest) whileHolder(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(g.tenure, func() { cancel(errSuperseded()) })
	return ctx, func() {
		// If the tenure has ended, its reason must be the one that counts.
		if !stop() {
			cancel(errSuperseded())
		}
		cancel(nil)
	}
}

// whyEnded is the error for a call whose whileHolder context has ended.
func whyEnded(ctx context.Context) error {
	if e, ok := failure.From(context.Cause(ctx)); ok {
		return e
	}
	return status.FromContextError(ctx.Err()).Err()
}

func errStranger() error {
	return failure.New(failure.ComputerLost, "the computer was restarted or replaced; send the message again, and the session goes on from its last completed run")
}

func errSuperseded() error {
	return failure.New(failure.LeaseLost, "a later holder of the session's lease has taken over this computer")
}

// workloadEnv is the image's ENV with the sandbox's own values on top.
func workloadEnv(image []string, added map[string]string) []string {
	values := map[string]string{}
	for _, entry := range image {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	// The image's own home is read-only.
	values["HOME"] = layout.Home
	maps.Copy(values, added)
	env := make([]string, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env
}
