// Package node is sandboxd's background work: its entry in Postgres, and the
// sweep of computers that no row accounts for.
package node

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

const (
	sweepInterval   = 30 * time.Second
	withdrawTimeout = 2 * time.Second
)

// Node is one replica's service of one node.
type Node struct {
	provider provider.Provider
	links    *links.Links
	queries  *store.Queries
	log      *slog.Logger
	entry    store.NodeServeParams
	withdraw sync.Once
}

// Register records the node, and that the replica at address serves it for one lease.
func Register(ctx context.Context, cfg *configv1.Config, address string, p provider.Provider, l *links.Links, queries *store.Queries, log *slog.Logger) (*Node, error) {
	n := &Node{provider: p, links: l, queries: queries, log: log, entry: store.NodeServeParams{
		ID: p.Node().ID, Provider: p.Node().Provider, Name: p.Node().Name, Capacity: p.Node().Capacity(cfg),
		Address: address, LeaseSeconds: cfg.GetQueue().GetLeaseSeconds(),
	}}
	if err := queries.NodeServe(ctx, n.entry); err != nil {
		return nil, fmt.Errorf("register the node: %w", err)
	}
	if cfg.GetNodes().GetMaxComputers() == 0 && p.Node().Room > 0 {
		log.Info("the node has little memory, so it takes few computers; nodes.max_computers sets another number", "computers", n.entry.Capacity)
	}
	return n, nil
}

// Renew extends the entry while the node answers, until ctx ends.
func (n *Node) Renew(ctx context.Context) {
	lease := time.Duration(n.entry.LeaseSeconds * float64(time.Second))
	retry := make(chan struct{}, 1)
	background.Every(ctx, n.log, "renew the node", lease/3, retry, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, lease)
		defer cancel()
		if err := n.provider.Ping(ctx); err != nil {
			return err
		}
		// A cancelled statement could still commit after Withdraw and undo it, so this one is waited for.
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), min(lease, withdrawTimeout))
		defer cancel()
		renewed, err := n.extend(ctx, n.entry.LeaseSeconds)
		if err == nil && renewed == 0 {
			err = n.queries.NodeServe(ctx, n.entry)
		}
		if err != nil {
			// The entry may expire during an outage of Postgres, and runs then wait for this renewal.
			time.AfterFunc(lease/15, func() { background.Signal(retry) })
		}
		return err
	})
}

func (n *Node) extend(ctx context.Context, seconds float64) (int64, error) {
	return n.queries.NodeRenew(ctx, store.NodeRenewParams{NodeID: n.entry.ID, Address: n.entry.Address, LeaseSeconds: seconds})
}

// Withdraw expires the entry. If that fails, the lease does it.
func (n *Node) Withdraw() {
	n.withdraw.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), withdrawTimeout)
		defer cancel()
		if _, err := n.extend(ctx, 0); err != nil {
			n.log.Warn("could not withdraw from the node", "error", err)
		}
	})
}

// Sweep removes the computers that have no unretired row, now and until ctx ends.
func (n *Node) Sweep(ctx context.Context) {
	background.Every(ctx, n.log, "sweep computers", sweepInterval, nil, func(ctx context.Context) error {
		// A row is committed before its computer is made, so listing first misses no row.
		names, err := n.provider.List(ctx)
		if err != nil {
			return err
		}
		names = slices.Compact(slices.Sorted(slices.Values(append(names, n.links.Names(n.entry.ID)...))))
		current, err := n.queries.ComputersCurrent(ctx, names)
		if err != nil {
			return err
		}
		var removals errgroup.Group
		removals.SetLimit(4)
		for _, name := range names {
			if !slices.Contains(current, name) {
				n.links.Forget(name)
				removals.Go(panics.Guard(func() error { return n.provider.Destroy(ctx, name) }))
			}
		}
		return removals.Wait()
	})
}

// Relink links to the computers whose turns began before this replica started, so that their model calls go on.
func (n *Node) Relink(ctx context.Context) {
	defer panics.Log()
	if !n.provider.Node().HasTunnel {
		return
	}
	names, err := n.queries.ComputersLive(ctx, n.entry.ID)
	var attempts errgroup.Group
	attempts.SetLimit(4)
	for _, name := range names {
		attempts.Go(panics.Guard(func() error { return n.links.Link(ctx, name) }))
	}
	if err := cmp.Or(err, attempts.Wait()); err != nil && ctx.Err() == nil {
		n.log.Warn("could not link to every running computer", "error", err)
	}
}
