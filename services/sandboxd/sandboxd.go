// Package sandboxd makes and removes the computers of its nodes, carries calls to
// their guests, and relays their model calls. It alone holds the providers' clients,
// the model keys and the key of the secrets, and keeps nothing that Postgres or a guest cannot give back.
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

	"github.com/turnstead/turnstead/internal/budget"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/keyring"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/node"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
	"github.com/turnstead/turnstead/services/sandboxd/internal/server"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

// Options are the settings that belong to one replica.
type Options struct {
	// Advertise is the host:port at which coordinators reach this replica.
	Advertise string
	// Getenv reads the model keys, the commands' secrets and AgentCore's variables. The default is os.Getenv.
	// The cloud credentials of an entry of `models` always come from the process's own environment.
	Getenv func(string) string
	// SecretsKeyFile holds the key of the secrets if no variable does, and is made if it is missing. It may be empty.
	SecretsKeyFile string
	// Resolve and Dial reach the hosts of allow_hosts. The defaults are the system's.
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
}

// Service is one replica of sandboxd.
type Service struct {
	providers []provider.Provider
	queries   *store.Queries
	keyring   *keyring.Keyring
	vault     *vault.Vault
	proxy     *proxy.Proxy
	relay     *relay.Relay
	links     *links.Links
	nodes     []*node.Node
	monitors  []func(context.Context)
	// requests is the memory for the coordinators' calls to guests.
	requests *memory.Budget
	// visits is the memory for the connections to previews.
	visits *memory.Budget
}

// New opens the providers that the agents use, and registers each as a node that this replica serves.
func New(ctx context.Context, cfg *configv1.Config, db *postgres.DB, log *slog.Logger, opts Options) (*Service, error) {
	if opts.Advertise == "" {
		return nil, errors.New("sandboxd has no address to advertise; set services.sandboxd")
	}
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	queries := store.New(db)
	running := executions{queries}
	secrets, err := openVault(ctx, cfg, db, log, opts)
	if err != nil {
		return nil, err
	}
	authorities, err := loadAuthorities(cfg.GetProxy().GetCaFile())
	if err != nil {
		return nil, err
	}
	hosts := &proxy.Proxy{Live: running.lookupForProxy, Secrets: secrets.Find, Authorities: authorities, Resolve: opts.Resolve, Dial: opts.Dial}
	env := provider.Env{Config: cfg, Installation: db.Installation.String(), Locate: locator(queries), Getenv: opts.Getenv, Log: log}
	opened, err := openProviders(ctx, env, queries)
	keys := keyring.New(cfg.GetModels(), opts.Getenv, log)
	keys.Vault = secrets
	s := &Service{providers: opened, queries: queries, keyring: keys, vault: secrets, proxy: hosts, relay: relay.New(cfg.GetModels(), keys, running.lookup, running, log)}
	s.relay.Budgets = budget.Ledger{Config: cfg, DB: db}
	size := memory.OrDefault(cfg.GetMemory().GetSandboxdBytes())
	s.requests = memory.NewBudget(size / 5)
	s.visits = memory.NewSlots(size / 8)
	s.relay.SetMemory(size / 4)
	s.links = links.New(opened, queries, tunnelHandler(s.relay, hosts), size/5, log)
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	for _, p := range opened {
		n, err := node.Register(ctx, cfg, opts.Advertise, p, s.links, queries, log)
		if err != nil {
			_ = s.Close()
			return nil, err
		}
		s.nodes = append(s.nodes, n)
	}
	s.monitors = monitorsOf(opened, env)
	return s, nil
}

// Register adds SandboxService, VaultService, and the GuestService and ProgramService that lead to each computer.
func (s *Service) Register(to *grpc.Server) {
	sandboxdv1.RegisterSandboxServiceServer(to, &server.Sandboxes{Providers: s.providers, Links: s.links, Queries: s.queries, Keyring: s.keyring, Proxy: s.proxy})
	sandboxdv1.RegisterVaultServiceServer(to, s.vault)
	guestv1.RegisterGuestServiceServer(rpc.Budgeted(to, s.requests), &server.Guests{Links: s.links, Keyring: s.keyring})
	guestv1.RegisterProgramServiceServer(rpc.Budgeted(to, s.requests), &server.Programs{Links: s.links, Memory: s.visits})
}

// Dependencies are the providers that it has opened.
func (s *Service) Dependencies() (needs []telemetry.Dependency) {
	for _, p := range s.providers {
		needs = append(needs, telemetry.Dependency{Name: "the provider " + p.Node().Provider, Ping: p.Ping})
	}
	return needs
}

// Run keeps the nodes registered and swept until ctx ends, then withdraws this replica.
func (s *Service) Run(ctx context.Context) error {
	var work, monitoring sync.WaitGroup
	for _, n := range s.nodes {
		work.Go(func() { n.Renew(ctx) })
		work.Go(func() { n.Sweep(ctx) })
		work.Go(func() { n.Relink(ctx) })
		monitoring.Go(func() { n.KeepDisks(ctx) })
	}
	for _, monitor := range s.monitors {
		monitoring.Go(func() { monitor(ctx) })
	}
	work.Wait()
	s.withdraw()
	// A monitor may take seconds to remove its trial's computer, and calls must not come here meanwhile.
	monitoring.Wait()
	return nil
}

func (s *Service) withdraw() {
	for _, n := range s.nodes {
		n.Withdraw()
	}
}

// Close drops the links, and removes no computer. Call it after Run has returned.
func (s *Service) Close() (err error) {
	s.withdraw()
	s.links.Close()
	s.relay.Close()
	for _, p := range s.providers {
		err = errors.Join(err, p.Close())
	}
	return err
}
