package node

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	// meterInterval is how long a run may write to its disk before that is metered.
	meterInterval = time.Second
	// meterRetry is the pause before a meter that has ended is started again.
	meterRetry = 5 * time.Second
)

// KeepDisks holds the node's disks to their limits, and removes those that no row accounts for, until ctx ends.
func (n *Node) KeepDisks(ctx context.Context) {
	disks, ok := n.provider.(provider.DiskKeeper)
	if !ok {
		return
	}
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeping.Go(func() {
		background.Every(ctx, n.log, "sweep disks", sweepInterval, nil, func(ctx context.Context) error { return n.sweepDisks(ctx, disks) })
	})
	n.meterDisks(ctx, disks)
}

func (n *Node) sweepDisks(ctx context.Context, disks provider.DiskKeeper) error {
	// A row is committed before its disk is made, so listing first misses no row.
	names, err := disks.ListDisks(ctx)
	if err != nil || len(names) == 0 {
		return err
	}
	needed, err := n.queries.DisksNeeded(ctx, names)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.Contains(needed, name) {
			err = errors.Join(err, disks.DestroyDisk(ctx, name))
		}
	}
	return err
}

// meterDisks meters each computer for as long as something may write to its disk. Every replica of the
// node does, and they share a computer's meter. While Postgres is away, those that are metered stay so.
func (n *Node) meterDisks(ctx context.Context, disks provider.DiskKeeper) {
	var meters sync.WaitGroup
	defer meters.Wait()
	stops := map[string]context.CancelFunc{}
	background.Every(ctx, n.log, "find the disks to meter", meterInterval, nil, func(ctx context.Context) error {
		writing, err := n.queries.ComputersWritingToDisk(ctx, n.entry.ID)
		if err != nil {
			return err
		}
		for name, stop := range stops {
			if !slices.Contains(writing, name) {
				stop()
				delete(stops, name)
			}
		}
		for _, name := range writing {
			if stops[name] != nil {
				continue
			}
			ctx, stop := context.WithCancel(ctx)
			stops[name] = stop
			meters.Go(func() {
				background.Every(ctx, n.log.With("computer", name), "meter a disk", meterRetry, nil, func(ctx context.Context) error { return disks.Meter(ctx, name) })
			})
		}
		return nil
	})
}
