// Package previewing gives previews and terminals their computers, and keeps each
// preview's files up to date. Like a run, a preview has one holder at a time. It goes
// on without one, and the next holder takes it up from what its row says.
package previewing

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	pollInterval   = time.Second
	releaseTimeout = time.Second
	// maxHeld bounds the previews of one coordinator, and maxLoading those whose files are on their way.
	// Each of the latter holds a stream's window and two pieces.
	maxHeld    = 1024
	maxLoading = 8
)

// Keeper looks after the previews whose leases this coordinator gets.
type Keeper struct {
	Config      *configv1.Config
	Store       previews.Store
	Resolver    resolver.Resolver
	Holder      *runs.Holder
	Nodes       *nodes.Nodes
	Checkpoints checkpointdv1.CheckpointServiceClient
	Log         *slog.Logger

	// loading has a value for each preview whose files are on their way.
	loading chan struct{}
}

// Run holds previews until ctx ends, and then hands their leases back.
func (k *Keeper) Run(ctx context.Context) {
	k.loading = make(chan struct{}, maxLoading)
	wanted, unsubscribe := k.Store.DB.Hints.Subscribe(postgres.PreviewWanted)
	defer unsubscribe()
	var holders sync.WaitGroup
	defer holders.Wait()
	var held atomic.Int64
	background.Every(ctx, k.Log, "claim previews", pollInterval, wanted, func(round context.Context) error {
		if err := k.Store.Expire(round); err != nil {
			return err
		}
		leases, err := k.Store.Claim(round, maxHeld-int(held.Load()))
		for _, lease := range leases {
			held.Add(1)
			holders.Go(func() {
				defer held.Add(-1)
				defer panics.Log()
				k.hold(ctx, lease)
			})
		}
		return err
	})
}

func (k *Keeper) hold(ctx context.Context, lease previews.Lease) {
	held, lose := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		defer lose()
		defer panics.Log()
		k.renew(held, lease)
	})
	defer func() {
		lose()
		renewing.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
		defer cancel()
		// If this fails, the lease runs out by itself.
		_ = lease.Release(ctx)
	}()
	h := &holder{Keeper: k, lease: lease, log: k.Log.With("preview", lease.UID)}
	h.run(held)
}

// renew returns once the lease is known to be lost. A holder that cannot reach Postgres may go on, since the epoch fences all that it does.
func (k *Keeper) renew(ctx context.Context, lease previews.Lease) {
	for background.Sleep(ctx, config.Seconds(k.Config.GetQueue().GetLeaseSeconds())/3) {
		if failure.Is(lease.Renew(ctx), failure.LeaseLost) {
			return
		}
	}
}
