package computers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	// spareInterval is how soon a spare that has been taken is replaced.
	spareInterval = time.Second
	// spareCheckInterval is how soon one is replaced whose container has gone, or whose image has changed.
	spareCheckInterval = 10 * time.Second
	// spareFailurePause follows a spare that could not be made, so that a bad image does not keep the engine busy.
	spareFailurePause = 10 * time.Second
	// sparesAtOnce bounds those of one sandbox that are being made.
	sparesAtOnce = 2
)

// Spares keeps computers started for the sandboxes that ask for them. Every coordinator does so,
// and none removes a spare that it does not want: one that nobody renews expires. So in a rolling
// change of the config, coordinators with the old and the new settings do not undo each other's work.
type Spares struct {
	Config *configv1.Config
	Fleet  *runs.Fleet
	Nodes  *nodes.Nodes
	Log    *slog.Logger

	// mu is held for reading while rows are added.
	mu      sync.RWMutex
	stopped bool
}

// Stop returns once this coordinator adds no more spares.
func (s *Spares) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
}

// spareKind is the spares of one sandbox's settings.
type spareKind struct {
	*Spares
	sandbox *configv1.Sandbox
	wanted  runs.Wanted
	count   int32
}

// Run keeps the spares until ctx ends, and leaves them as they are.
func (s *Spares) Run(ctx context.Context) {
	kinds, err := s.kinds()
	if err != nil {
		s.Log.Error("no spare computer will be kept", "error", err)
	}
	var loops sync.WaitGroup
	for _, kind := range kinds {
		loops.Go(func() { kind.keep(ctx) })
	}
	loops.Wait()
}

// kinds lists the config's sandboxes that ask for spares. Those with the same settings share theirs.
func (s *Spares) kinds() (kinds []*spareKind, _ error) {
	for _, user := range component.Users(s.Config) {
		sandbox := user.GetSandbox()
		if sandbox.GetSpareComputers() == 0 {
			continue
		}
		wanted, err := runs.WantedFor(s.Config.GetNamespace(), "", sandbox)
		if err != nil {
			return nil, err
		}
		same := slices.IndexFunc(kinds, func(kind *spareKind) bool { return bytes.Equal(kind.wanted.Settings, wanted.Settings) })
		if same < 0 {
			kinds = append(kinds, &spareKind{Spares: s, sandbox: sandbox, wanted: wanted, count: sandbox.GetSpareComputers()})
		} else {
			kinds[same].count = max(kinds[same].count, sandbox.GetSpareComputers())
		}
	}
	return kinds, nil
}

// keep renews the rows in one loop and makes their computers in another, since a pod can take minutes to start.
func (k *spareKind) keep(ctx context.Context) {
	latest := make(chan []runs.Computer)
	var making sync.WaitGroup
	defer making.Wait()
	making.Go(func() { k.makeAndCheck(ctx, latest) })
	lease := config.Seconds(k.Config.GetQueue().GetLeaseSeconds())
	background.Every(ctx, k.Log, "keep spare computers", spareInterval, nil, func(ctx context.Context) error {
		k.mu.RLock()
		defer k.mu.RUnlock()
		if k.stopped {
			return nil
		}
		spares, err := k.Fleet.KeepSpares(ctx, k.wanted, k.count, lease+2*spareInterval)
		if err != nil {
			return err
		}
		select {
		case latest <- spares:
		default:
		}
		return nil
	})
}

func (k *spareKind) makeAndCheck(ctx context.Context, latest <-chan []runs.Computer) {
	var checkedAt time.Time
	for {
		var spares []runs.Computer
		select {
		case <-ctx.Done():
			return
		case spares = <-latest:
		}
		if time.Since(checkedAt) < spareCheckInterval {
			spares = slices.DeleteFunc(spares, func(spare runs.Computer) bool { return spare.Incarnation != "" })
		} else {
			checkedAt = time.Now()
		}
		var group errgroup.Group
		group.SetLimit(sparesAtOnce)
		for _, spare := range spares {
			group.Go(panics.Guard(func() error { return k.ready(ctx, spare) }))
		}
		if err := group.Wait(); err != nil && ctx.Err() == nil {
			k.Log.Warn("cannot make a spare computer; will keep trying", "image", k.sandbox.GetImage(), "error", err)
			background.Sleep(ctx, spareFailurePause)
		}
	}
}

// ready makes a spare, or finds that it still serves. It retires one that does not.
func (k *spareKind) ready(ctx context.Context, spare runs.Computer) error {
	sandboxd := sandboxdv1.NewSandboxServiceClient(k.Nodes.To(spare.Node, spare.Name))
	created, err := sandboxd.CreateComputer(ctx, &sandboxdv1.CreateComputerRequest{Computer: spare.Name, Agent: &configv1.AgentSpec{Sandbox: k.sandbox}})
	if err == nil {
		return k.Fleet.MarkSpareReady(ctx, spare.Name, created.GetIncarnation())
	}
	if _, final := failure.From(err); !final {
		return fmt.Errorf("create %s: %w", spare.Name, err)
	}
	wasSpare, retireErr := k.Fleet.RetireSpare(ctx, spare.Name)
	if failure.Is(err, failure.ComputerLost) && (spare.Incarnation != "" || !wasSpare) {
		// It has served its time, or was taken or given up while it started. Neither bodes ill for the next.
		return retireErr
	}
	return errors.Join(err, retireErr)
}
