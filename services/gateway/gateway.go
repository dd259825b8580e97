// Package gateway is the public edge: gRPC, REST, the AgentOS routes, the WebSockets, the console, and the way to previews.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/console"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/coordinatorv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/agentos"
	"github.com/turnstead/turnstead/services/gateway/internal/api"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
	"github.com/turnstead/turnstead/services/gateway/internal/feed"
	"github.com/turnstead/turnstead/services/gateway/internal/inprocess"
	"github.com/turnstead/turnstead/services/gateway/internal/pages"
	"github.com/turnstead/turnstead/services/gateway/internal/rest"
	"github.com/turnstead/turnstead/services/gateway/internal/schedules"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
	"github.com/turnstead/turnstead/services/gateway/internal/tail"
	"github.com/turnstead/turnstead/services/gateway/internal/visits"
	"github.com/turnstead/turnstead/services/gateway/internal/webhooks"
)

const (
	shutdownGrace = 500 * time.Millisecond
	// fullInterval is how often a gateway that has no room for a connection says so.
	fullInterval = time.Minute
)

// Options says where a gateway listens and whom it calls.
type Options struct {
	// HTTP serves every protocol, gRPC too. GRPC serves only that.
	HTTP, GRPC  net.Listener
	Queue       grpc.ClientConnInterface
	Coordinator grpc.ClientConnInterface
	Checkpointd grpc.ClientConnInterface
	// Sandboxd leads to any replica.
	Sandboxd grpc.ClientConnInterface
	// Computer leads to one computer, by way of a sandboxd of its node.
	Computer func(node, name string) grpc.ClientConnInterface
	Getenv   func(string) string
}

// Service is one replica of the gateway.
type Service struct {
	options  Options
	backend  *api.Backend
	gate     *admission.Gate
	webhooks *webhooks.Sender
	server   *grpc.Server
	// self is how the HTTP routes call the services.
	self     *inprocess.Conn
	router   *edge.Router
	web      *http.Server
	whenFull rate.Sometimes
	stopKeys context.CancelFunc
}

// New returns a gateway that is ready to run. It refuses to serve beyond loopback without auth.
func New(ctx context.Context, cfg *configv1.Config, db *postgres.DB, log *slog.Logger, options Options) (_ *Service, err error) {
	s := &Service{options: options, gate: api.NewGate(cfg), whenFull: rate.Sometimes{Interval: fullInterval}}
	ctx, s.stopKeys = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			s.stopKeys()
		}
	}()
	authenticator, err := auth.New(ctx, cfg.GetAuth(), options.Getenv)
	if err != nil {
		return nil, err
	}
	tokenKey, err := store.TokenKey(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("read the key of the sessions' tokens: %w", err)
	}
	if err := authenticator.UseTokenKey(tokenKey); err != nil {
		return nil, err
	}
	for _, listener := range []net.Listener{options.HTTP, options.GRPC} {
		if address := listener.Addr().String(); authenticator.Mode == auth.None && !rpc.IsLoopback(address) {
			return nil, fmt.Errorf("refusing to listen on %s without auth: set auth.security_key_env or auth.jwt, or listen on 127.0.0.1", address)
		}
	}
	connections := edge.NewConnections(s.gate.MaxConnections(), s.warnOfConnections)
	s.options.HTTP = connections.Limit(options.HTTP)
	s.options.GRPC = connections.Limit(options.GRPC)
	if files := cfg.GetGateway().GetTls(); files != nil {
		certificate, err := edge.LoadCertificate(files, log)
		if err != nil {
			return nil, err
		}
		s.options.HTTP = certificate.Secure(s.options.HTTP, "h2", "http/1.1")
		s.options.GRPC = certificate.Secure(s.options.GRPC, "h2")
	}
	s.webhooks, err = webhooks.New(ctx, cfg, db, log, options.Getenv)
	if err != nil {
		return nil, err
	}
	queue := queuev1.NewQueueServiceClient(options.Queue)
	s.backend = &api.Backend{
		Config: cfg, DB: db, Queue: queue, Tailer: tail.New(db), Feed: feed.New(db), Auth: authenticator, Log: log,
		Visits:      visits.NewDirectory(previews.Store{DB: db, Config: cfg}, options.Computer),
		Origins:     visits.NewOrigins(cfg, options.HTTP.Addr(), options.GRPC.Addr()),
		Submitter:   &submit.Submitter{Config: cfg, DB: db, Queue: queue},
		Coordinator: coordinatorv1.NewCoordinatorServiceClient(options.Coordinator),
		Workspaces:  checkpointdv1.NewWorkspaceServiceClient(options.Checkpointd),
		Vault:       sandboxdv1.NewVaultServiceClient(options.Sandboxd),
		Store:       checkpointdv1.NewStoreServiceClient(options.Checkpointd),
	}
	s.server, s.self = s.backend.NewServers(s.gate)
	s.router = edge.NewRouter(authenticator, cfg.GetGateway().GetCorsOrigins(), s.gate)
	s.router.Site = visits.NewSite(cfg.GetPreviews(), s.backend.Origins, s.backend.Visits, authenticator, s.gate)
	s.web = &http.Server{
		Handler: s.router, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	edge.AllowHTTP2(s.web, s.gate)
	agentos.Register(s.router, s.self, agentos.Info{Config: cfg, Auth: authenticator, Gate: s.gate})
	routes, err := pages.Routes(pages.Options{Settings: cfg.GetConsole(), AuthMode: authenticator.Mode, Frames: s.backend.Origins.Pattern(), Files: console.Files()})
	if err != nil {
		return nil, fmt.Errorf("read the console's files: %w", err)
	}
	for _, route := range routes {
		s.router.Add(route)
	}
	return s, rest.Register(ctx, s.router, s.self)
}

func (s *Service) warnOfConnections() {
	s.whenFull.Do(func() {
		s.backend.Log.Warn("the gateway has as many connections as its memory allows, and closes idle ones: raise memory.gateway_bytes, or add a replica",
			"connections", s.gate.MaxConnections())
	})
}

// Run serves until ctx ends. Open streams are then cut, for clients to resume on another replica.
func (s *Service) Run(ctx context.Context) error {
	web := s.web
	webPort, grpcPort := edge.Split(s.options.HTTP)
	webPort = edge.CountHeads(web, webPort, s.gate)
	// Unlike other requests, WebSockets are not ended by Close.
	requests, endRequests := context.WithCancel(context.Background())
	defer endRequests()
	web.BaseContext = func(net.Listener) context.Context { return requests }

	group, ctx := errgroup.WithContext(ctx)
	b := s.backend
	for _, job := range []func(context.Context){
		func(ctx context.Context) { b.Tailer.Run(ctx, b.Log) },
		func(ctx context.Context) { b.Feed.Run(ctx, b.Log, b.Config.GetGateway().GetFeedRetentionSeconds()) },
		s.webhooks.Run,
		schedules.Scheduler{DB: b.DB, Submitter: b.Submitter, Log: b.Log}.Run,
	} {
		group.Go(panics.Guard(func() error {
			job(ctx)
			return nil
		}))
	}
	group.Go(panics.Guard(func() error {
		if err := web.Serve(webPort); !errors.Is(err, http.ErrServerClosed) && ctx.Err() == nil {
			return err
		}
		return nil
	}))
	group.Go(panics.Guard(func() error {
		// The calls end first, so that the HTTP routes can tell their callers.
		defer shutDown(context.WithoutCancel(ctx), web)
		defer s.self.Stop(context.WithoutCancel(ctx), shutdownGrace/2)
		return rpc.Serve(ctx, s.server, s.options.GRPC, grpcPort)
	}))
	return group.Wait()
}

// shutDown gives the requests in flight a moment to end, and then closes their connections.
func shutDown(ctx context.Context, web *http.Server) {
	ctx, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()
	if web.Shutdown(ctx) != nil {
		_ = web.Close()
	}
}

// Close releases what New made.
func (s *Service) Close() error {
	s.stopKeys()
	return nil
}
