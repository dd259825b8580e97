package leases

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	lockedRetryDelay = 25 * time.Millisecond
	releaseTimeout   = 3 * time.Second
)

// Keeper renews all of a coordinator's leases together, whatever their turns wait on.
type Keeper struct {
	holder *runs.Holder
	hints  *postgres.Hints
	lease  time.Duration
	log    *slog.Logger
	wake   chan struct{}

	mu   sync.Mutex
	held map[runs.Lease]context.CancelCauseFunc
}

// NewKeeper returns a keeper for leases of this length.
func NewKeeper(holder *runs.Holder, hints *postgres.Hints, lease time.Duration, log *slog.Logger) *Keeper {
	return &Keeper{holder: holder, hints: hints, lease: lease, log: log, wake: make(chan struct{}, 1), held: map[runs.Lease]context.CancelCauseFunc{}}
}

// Hold keeps the lease while drive runs, and ends drive's context if it is
// lost. If ctx ends first, it hands the lease back.
func (k *Keeper) Hold(ctx context.Context, lease runs.Lease, drive func(context.Context, runs.Lease)) {
	k.renewDuring(ctx, lease, drive)
	if ctx.Err() == nil {
		return
	}
	releaseCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	if err := k.holder.Release(releaseCtx, lease); err != nil && !failure.Is(err, failure.LeaseLost) {
		k.log.Warn("a lease could not be handed back, and will expire", "run", lease.Run, "error", err)
	}
}

// renewDuring has the lease renewed for exactly as long as drive runs, even if drive panics.
func (k *Keeper) renewDuring(ctx context.Context, lease runs.Lease, drive func(context.Context, runs.Lease)) {
	held, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	ended, unsubscribe := k.hints.Subscribe(postgres.LeaseEnded(lease.Run))
	k.mu.Lock()
	k.held[lease] = lose
	k.mu.Unlock()
	defer func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.held, lease)
	}()
	go func() {
		defer unsubscribe()
		for {
			select {
			case <-ended:
				k.checkNow()
			case <-held.Done():
				return
			}
		}
	}()
	drive(held, lease)
}

func (k *Keeper) checkNow() { background.Signal(k.wake) }

// Run renews until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	background.Every(ctx, k.log, "renew leases", k.lease/3, k.wake, k.renew)
}

func (k *Keeper) renew(ctx context.Context) error {
	k.mu.Lock()
	leases := slices.Collect(maps.Keys(k.held))
	k.mu.Unlock()
	if len(leases) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, k.lease/2)
	defer cancel()
	lost, skipped, err := k.holder.Renew(ctx, leases)
	if err != nil {
		time.AfterFunc(k.lease/15, k.checkNow)
	} else if len(skipped) > 0 {
		time.AfterFunc(lockedRetryDelay, k.checkNow)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, lease := range lost {
		if lose, ok := k.held[lease]; ok {
			lose(runs.ErrLeaseLost)
		}
	}
	return err
}
