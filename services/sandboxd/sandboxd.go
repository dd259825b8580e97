// Package sandboxd makes and removes the computers of one node, carries calls to
// their guests, and relays their model calls. It alone holds the engine's client
// and the model keys, and keeps nothing that Postgres or a guest cannot give back.
package sandboxd

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"sync"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/engine"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/node"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/docker"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
	"github.com/turnstead/turnstead/services/sandboxd/internal/server"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// Options are the settings that belong to one replica.
type Options struct {
	// Advertise is the host:port at which coordinators reach this replica.
	Advertise string
	// Getenv reads the model keys and the commands' secrets. The default is os.Getenv.
	Getenv func(string) string
	// Resolve and Dial reach the hosts of allow_hosts. The defaults are the system's.
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
}

// Service is one replica of sandboxd.
type Service struct {
	provider provider.Provider
	relay    *relay.Relay
	links    *links.Links
	node     *node.Node
}

// New connects to the Docker engine, and registers it as a node that this replica serves.
func New(ctx context.Context, cfg *configv1.Config, db *postgres.DB, log *slog.Logger, opts Options) (*Service, error) {
	if opts.Advertise == "" {
		return nil, errors.New("sandboxd has no address to advertise; set services.sandboxd")
	}
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	client, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	p, err := docker.New(ctx, client, cfg.GetNamespace(), db.Installation.String(), log)
	if err != nil {
		_ = client.Close()
		return nil, err
	}
	queries := store.New(db)
	running := executions{queries}
	hosts := &proxy.Proxy{Live: running.lookup, Resolve: opts.Resolve, Dial: opts.Dial}
	s := &Service{provider: p, relay: relay.New(cfg.GetModels(), opts.Getenv, running.lookup, running, log)}
	s.links = links.New(p, queries, tunnelHandler(s.relay, hosts), log)
	if s.node, err = node.Register(ctx, cfg, opts.Advertise, p, s.links, queries, log); err != nil {
		_ = p.Close()
		return nil, err
	}
	return s, nil
}

// Register adds SandboxService, and the GuestService that leads to each computer.
func (s *Service) Register(to *grpc.Server) {
	sandboxdv1.RegisterSandboxServiceServer(to, &server.Sandboxes{Provider: s.provider, Links: s.links, Relay: s.relay})
	guestv1.RegisterGuestServiceServer(to, &server.Guests{Links: s.links, Relay: s.relay})
}

// Run keeps the node registered and swept until ctx ends, then withdraws this replica.
func (s *Service) Run(ctx context.Context) error {
	var work sync.WaitGroup
	work.Go(func() { s.node.Renew(ctx) })
	work.Go(func() { s.node.Sweep(ctx) })
	work.Go(func() { s.node.Relink(ctx) })
	work.Wait()
	s.node.Withdraw()
	return nil
}

// Close drops the links, and removes no computer. Call it after Run has returned.
func (s *Service) Close() error {
	s.node.Withdraw()
	s.links.Close()
	s.relay.Close()
	return s.provider.Close()
}
