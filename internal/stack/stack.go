// Package stack starts services in this process: one for `turnstead serve`,
// all five for `turnstead dev`. Either way they reach each other over gRPC.
package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/checkpointd"
	"github.com/turnstead/turnstead/services/coordinator"
	"github.com/turnstead/turnstead/services/gateway"
	"github.com/turnstead/turnstead/services/queue"
	"github.com/turnstead/turnstead/services/sandboxd"
)

// The services.
const (
	Checkpointd = "checkpointd"
	Sandboxd    = "sandboxd"
	Queue       = "queue"
	Coordinator = "coordinator"
	Gateway     = "gateway"
	// HTTP names the gateway's second listener.
	HTTP = "http"
	// Telemetry names the listener for metrics and probes.
	Telemetry = "telemetry"
)

// Services is in starting order. They stop in reverse, each before those that it calls.
var Services = []string{Checkpointd, Sandboxd, Queue, Coordinator, Gateway}

// AnyPort is a free port on loopback.
const AnyPort = "127.0.0.1:0"

// Options says what to run.
type Options struct {
	// Listen maps each service to start, HTTP for a gateway, and Telemetry if it is wanted, to its address.
	// A service that is not here is found through the config.
	Listen map[string]string
	// Advertise is where coordinators find this sandboxd, if not where it listens.
	Advertise string
	// SecretsKeyFile is for a sandboxd. See sandboxd.Options.
	SecretsKeyFile string
	Getenv         func(string) string
}

// Everything listens for all five services on free ports.
func Everything() map[string]string {
	listen := map[string]string{HTTP: AnyPort}
	for _, name := range Services {
		listen[name] = AnyPort
	}
	return listen
}

// Configured returns the address that the config gives a service.
func Configured(cfg *configv1.Config, service string) string {
	s := cfg.GetServices()
	return map[string]string{
		Checkpointd: s.GetCheckpointd(), Sandboxd: s.GetSandboxd(), Queue: s.GetQueue(), Coordinator: s.GetCoordinator(), Gateway: s.GetGateway(),
	}[service]
}

type service interface {
	Run(context.Context) error
	Close() error
}

// innerService is one whose gRPC server the stack provides.
type innerService interface {
	Register(*grpc.Server)
}

// tunedService is an innerService that needs options of its own for that server.
type tunedService interface {
	ServerOptions() []grpc.ServerOption
}

// dependentService is one that needs more than Postgres in order to serve.
type dependentService interface {
	Dependencies() []telemetry.Dependency
}

// Stack is a set of running services.
type Stack struct {
	cfg     *configv1.Config
	log     *slog.Logger
	options Options
	db      *postgres.DB
	// security is for the traffic between services.
	security  credentials.TransportCredentials
	listeners map[string]net.Listener
	failed    chan error
	// probes is nil without a Telemetry listener.
	probes *telemetry.Server
	memory int64
	// cleanups run in reverse.
	cleanups []func() error
}

// Start returns once every service is ready. ctx bounds only the start.
func Start(ctx context.Context, cfg *configv1.Config, log *slog.Logger, options Options) (_ *Stack, err error) {
	s := &Stack{cfg: cfg, log: log, options: options, listeners: map[string]net.Listener{}, failed: make(chan error, len(Services))}
	defer func() {
		if err != nil {
			_ = s.Stop()
		}
	}()
	s.security, err = rpc.Credentials(cfg.GetServices().GetTls())
	if err != nil {
		return nil, err
	}
	if err := s.listen(ctx); err != nil {
		return nil, err
	}
	s.memory = divideMemory(cfg, func(service string) bool { return s.listeners[service] != nil }, memory.OfCgroup())
	if listener := s.listeners[Telemetry]; listener != nil {
		s.probes = telemetry.Serve(listener, log)
		s.cleanups = append(s.cleanups, s.probes.Close)
	}
	if variable := cfg.GetDatabaseUrlEnv(); variable != "" {
		cfg.DatabaseUrl, err = config.Secret(options.Getenv, "database_url_env", variable)
		if err != nil {
			return nil, err
		}
	}
	s.db, err = postgres.Open(ctx, cfg, log)
	if err != nil {
		return nil, err
	}
	s.cleanups = append(s.cleanups, func() error { s.db.Close(); return nil })
	needs := []telemetry.Dependency{{Name: "Postgres", Ping: s.db.Ping}}
	for _, name := range Services {
		if s.listeners[name] == nil {
			continue
		}
		built, err := s.build(ctx, name)
		if err != nil {
			return nil, err
		}
		s.run(context.WithoutCancel(ctx), name, built)
		if dependent, ok := built.(dependentService); ok {
			needs = append(needs, dependent.Dependencies()...)
		}
	}
	if s.probes != nil {
		if s.listeners[Queue] != nil {
			s.probes.Collect(telemetry.BacklogCollector(runs.NewReader(s.db).Backlog))
		}
		s.probes.Ready(needs)
	}
	return s, nil
}

func (s *Stack) listen(ctx context.Context) error {
	for name, address := range s.options.Listen {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if errors.Is(err, syscall.EADDRINUSE) {
			flags := "--listen or --grpc-listen"
			if name == Telemetry {
				flags = "--telemetry-listen"
			}
			return fmt.Errorf("%s is in use: stop the program that has it, or choose another address with %s", address, flags)
		} else if err != nil {
			return fmt.Errorf("cannot listen on %q: give host:port with an address of this machine (%w)", address, err)
		}
		s.listeners[name] = listener
		// A server closes its own listener. This closes one whose server never started.
		s.cleanups = append(s.cleanups, func() error { _ = listener.Close(); return nil })
		isInner := name != Gateway && name != HTTP && name != Telemetry
		if isInner && s.cfg.GetServices().GetTls() == nil && !rpc.IsLoopback(listener.Addr().String()) {
			return fmt.Errorf("refusing to serve %s on %s, where anyone could call it: set services.tls (see `turnstead certs`), or listen on 127.0.0.1", name, address)
		}
		if tcp, ok := listener.Addr().(*net.TCPAddr); ok && name == Sandboxd && tcp.IP.IsUnspecified() && s.options.Advertise == "" {
			return fmt.Errorf("coordinators cannot find a sandboxd at %s: give this host's address with --advertise", address)
		}
	}
	return nil
}

// Address returns where a service is: here, or where the config says.
func (s *Stack) Address(name string) string {
	if listener, ok := s.listeners[name]; ok {
		return listener.Addr().String()
	}
	return Configured(s.cfg, name)
}

// Dial connects to an inner service as a peer.
func (s *Stack) Dial(address string) (*grpc.ClientConn, error) {
	return rpc.Dial(address, telemetry.Propagation(), grpc.WithTransportCredentials(s.security))
}

func (s *Stack) build(ctx context.Context, name string) (service, error) {
	log := s.log.With("service", name)
	var dialErr error
	peer := func(name string) grpc.ClientConnInterface {
		conn, err := s.Dial(s.Address(name))
		if err != nil {
			dialErr = errors.Join(dialErr, err)
			return nil
		}
		s.cleanups = append(s.cleanups, conn.Close)
		return conn
	}
	switch name {
	case Checkpointd:
		if s.cfg.GetCheckpoints().GetUrl() == "" {
			return nil, errors.New("checkpointd has no store: set checkpoints.url to one that every replica can reach")
		}
		return checkpointd.New(ctx, s.cfg, s.db, log)
	case Sandboxd:
		return sandboxd.New(ctx, s.cfg, s.db, log, sandboxd.Options{
			Advertise: cmp.Or(s.options.Advertise, s.Address(name)), Getenv: s.options.Getenv, SecretsKeyFile: s.options.SecretsKeyFile,
		})
	case Queue:
		return queue.New(s.cfg, s.db, log), nil
	case Coordinator:
		peers := coordinator.Peers{Queue: peer(Queue), Checkpointd: peer(Checkpointd), DialNode: s.Dial}
		return coordinator.New(s.cfg, s.db, log, peers), dialErr
	case Gateway:
		sandboxds := nodes.New(runs.NewFleet(s.db), s.Dial)
		s.cleanups = append(s.cleanups, sandboxds.Close)
		options := gateway.Options{
			HTTP: s.listeners[HTTP], GRPC: s.listeners[Gateway], Getenv: s.options.Getenv,
			Queue: peer(Queue), Coordinator: peer(Coordinator), Checkpointd: peer(Checkpointd), Sandboxd: sandboxds.Any(),
			Computer: func(node, name string) grpc.ClientConnInterface { return sandboxds.To(node, name) },
		}
		if dialErr != nil {
			return nil, dialErr
		}
		return gateway.New(ctx, s.cfg, s.db, log, options)
	}
	return nil, fmt.Errorf("there is no service %q: name one of %s", name, strings.Join(Services, ", "))
}

// run starts a service, and adds its stop to the cleanups. A service guards its own requests and
// jobs. A panic that still reaches this far is reported by Wait, so that all stop in order.
func (s *Stack) run(ctx context.Context, name string, built service) {
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(panics.Guard(func() error { return built.Run(ctx) }))
	if inner, ok := built.(innerService); ok {
		options := append(telemetry.InnerServer(), grpc.Creds(s.security))
		if tuned, ok := built.(tunedService); ok {
			options = append(options, tuned.ServerOptions()...)
		}
		server := rpc.NewServer(options...)
		inner.Register(server)
		group.Go(panics.Guard(func() error { return rpc.Serve(ctx, server, s.listeners[name]) }))
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := group.Wait(); err != nil && !errors.Is(err, context.Canceled) {
			s.failed <- fmt.Errorf("%s: %w", name, err)
		}
	}()
	s.cleanups = append(s.cleanups, func() error {
		stop()
		<-done
		return built.Close()
	})
}

// Wait returns when ctx ends, or with the error of a service that has failed.
func (s *Stack) Wait(ctx context.Context) error {
	select {
	case err := <-s.failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// Stop ends the services. Running turns go on in their computers, to be adopted.
func (s *Stack) Stop() (err error) {
	if s.probes != nil {
		s.probes.Stopping()
	}
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	s.cleanups = nil
	return err
}
