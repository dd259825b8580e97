// Package coordinator holds sessions' leases and drives each run from claim to publish. It also keeps previews running.
package coordinator

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/coordinatorv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/setupcache"
	"github.com/turnstead/turnstead/services/coordinator/internal/appender"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
	"github.com/turnstead/turnstead/services/coordinator/internal/execution"
	"github.com/turnstead/turnstead/services/coordinator/internal/leases"
	"github.com/turnstead/turnstead/services/coordinator/internal/previewing"
)

const (
	sweepInterval = time.Second
	// memoryPerSlot is what a run's streams hold when its events or its checkpoint come faster than they can be stored.
	memoryPerSlot = 10 << 20
)

// Peers are the services that a coordinator calls.
type Peers struct {
	Queue, Checkpointd grpc.ClientConnInterface
	// DialNode connects to a sandboxd, whose address comes from Postgres.
	DialNode func(address string) (*grpc.ClientConn, error)
}

// Service is one replica of the coordinator.
type Service struct {
	coordinatorv1.UnimplementedCoordinatorServiceServer
	fleet          *runs.Fleet
	hints          *postgres.Hints
	nodes          *nodes.Nodes
	appender       *appender.Appender
	claimer        *leases.Claimer
	previews       *previewing.Keeper
	spares         *computers.Spares
	maxParkedBytes int64
	log            *slog.Logger
}

// New returns a replica that claims nothing until it is run.
func New(cfg *configv1.Config, db *postgres.DB, log *slog.Logger, peers Peers) *Service {
	holder := runs.NewHolder(db, cfg.GetQueue())
	checkpoints := checkpointdv1.NewCheckpointServiceClient(peers.Checkpointd)
	s := &Service{fleet: runs.NewFleet(db), hints: db.Hints, appender: appender.New(holder), log: log}
	s.nodes = nodes.New(s.fleet, peers.DialNode)
	s.maxParkedBytes = cfg.GetNodes().GetMaxParkedBytes()
	s.spares = &computers.Spares{Config: cfg, Fleet: s.fleet, Nodes: s.nodes, Log: log}
	size := memory.OrDefault(cfg.GetMemory().GetCoordinatorBytes())
	if needed := int64(cfg.GetQueue().GetMaxConcurrency()) * memoryPerSlot; needed > size {
		log.Warn("the coordinator could run out of memory if all its runs are busy at once: raise memory.coordinator_bytes, or lower queue.max_concurrency",
			"has", config.FormatBytes(size), "needs", config.FormatBytes(needed))
	}
	driver := &execution.Driver{
		Config:      cfg,
		Holder:      holder,
		Resolver:    resolver.Resolver{Config: cfg, Conn: db},
		Computers:   &computers.Supplier{Config: cfg, Holder: holder, Nodes: s.nodes, Checkpoints: checkpoints},
		Checkpoints: checkpoints,
		SetupCache:  setupcache.Cache{DB: db, Settings: cfg.GetSetupCache()},
		Secrets:     db,
		Appender:    s.appender,
		Attachments: memory.NewBudget(size / 4),
		Hints:       db.Hints,
		Log:         log,
	}
	s.previews = &previewing.Keeper{
		Config: cfg, Store: previews.Store{DB: db, Config: cfg}, Resolver: driver.Resolver, Holder: holder, Nodes: s.nodes, Checkpoints: checkpoints, Log: log,
	}
	host, _ := os.Hostname()
	s.claimer = &leases.Claimer{
		Holder: fmt.Sprintf("%s-%d-%.6s", host, os.Getpid(), rand.Text()),
		Slots:  cfg.GetQueue().GetMaxConcurrency(),
		Queue:  queuev1.NewQueueServiceClient(peers.Queue),
		Keeper: leases.NewKeeper(holder, db.Hints, config.Seconds(cfg.GetQueue().GetLeaseSeconds()), log),
		Drive:  driver.Drive,
		Log:    log,
	}
	return s
}

// Register adds the coordinator's API to a server.
func (s *Service) Register(server *grpc.Server) {
	coordinatorv1.RegisterCoordinatorServiceServer(server, s)
}

// Run drives runs until ctx ends, and then hands its leases back: their turns
// go on in their computers, for another coordinator to adopt.
func (s *Service) Run(ctx context.Context) error {
	retired, unsubscribe := s.hints.Subscribe(postgres.ComputerRetired)
	defer unsubscribe()
	var loops sync.WaitGroup
	loops.Go(func() { s.appender.Run(ctx) })
	loops.Go(func() { s.claimer.Keeper.Run(ctx) })
	loops.Go(func() { s.previews.Run(ctx) })
	loops.Go(func() {
		background.Every(ctx, s.log, "retire idle computers", sweepInterval, nil, func(ctx context.Context) error {
			_, err := s.retireIdle(ctx, false)
			return err
		})
	})
	loops.Go(func() { s.spares.Run(ctx) })
	loops.Go(func() {
		background.Every(ctx, s.log, "retire unused disks", sweepInterval, nil, func(ctx context.Context) error {
			_, err := s.fleet.SweepDisks(ctx, s.maxParkedBytes, false)
			return err
		})
	})
	loops.Go(func() {
		background.Every(ctx, s.log, "destroy retired disks", sweepInterval, nil, s.nodes.DestroyRetiredDisks)
	})
	loops.Go(func() {
		background.Every(ctx, s.log, "destroy retired computers", sweepInterval, retired, func(ctx context.Context) error {
			return s.nodes.DestroyRetired(ctx, nil)
		})
	})
	s.claimer.Run(ctx)
	loops.Wait()
	return nil
}

// Close drops the connections to the sandboxds.
func (s *Service) Close() error { return s.nodes.Close() }

// RetireComputer implements the RPC.
func (s *Service) RetireComputer(ctx context.Context, req *coordinatorv1.RetireComputerRequest) (*coordinatorv1.RetireComputerResponse, error) {
	session, err := uuid.Parse(req.GetSessionUid())
	if err != nil {
		return nil, failure.Invalid("session_uid", "must be a UUID")
	}
	retired, err := s.fleet.RetireWarm(ctx, session)
	if err == nil {
		s.destroyNow(ctx, &session)
	}
	return &coordinatorv1.RetireComputerResponse{Retired: retired}, err
}

// SweepWarm implements the RPC.
func (s *Service) SweepWarm(ctx context.Context, req *coordinatorv1.SweepWarmRequest) (*coordinatorv1.SweepWarmResponse, error) {
	if req.GetPreviews() {
		s.spares.Stop()
		if err := s.previews.Store.StopAll(ctx); err != nil {
			return nil, err
		}
	}
	retired, err := s.retireIdle(ctx, req.GetAll())
	if err != nil {
		return nil, err
	}
	s.destroyNow(ctx, nil)
	disks, err := s.fleet.SweepDisks(ctx, s.maxParkedBytes, req.GetDisks())
	if err != nil {
		return nil, err
	}
	if err := s.nodes.DestroyRetiredDisks(ctx); err != nil {
		s.log.Warn("retired disks will be destroyed later", "error", err)
	}
	return &coordinatorv1.SweepWarmResponse{Retired: int32(retired), RemovedDisks: int32(disks)}, nil
}

// retireIdle retires the warm and the spare computers that are due, or all of them.
func (s *Service) retireIdle(ctx context.Context, all bool) (int64, error) {
	warm, err := s.fleet.SweepWarm(ctx, all)
	if err != nil {
		return warm, err
	}
	spares, err := s.fleet.SweepSpares(ctx, all)
	return warm + spares, err
}

// DrainNode implements the RPC.
func (s *Service) DrainNode(ctx context.Context, req *coordinatorv1.DrainNodeRequest) (*coordinatorv1.DrainNodeResponse, error) {
	err := s.fleet.SetDraining(ctx, req.GetNodeId(), req.GetDraining())
	if err == nil {
		_, err = s.SweepWarm(ctx, &coordinatorv1.SweepWarmRequest{})
	}
	return &coordinatorv1.DrainNodeResponse{}, err
}

// destroyNow lets an operator see the computers gone when the call returns.
func (s *Service) destroyNow(ctx context.Context, session *uuid.UUID) {
	if err := s.nodes.DestroyRetired(ctx, session); err != nil {
		s.log.Warn("retired computers will be destroyed later", "error", err)
	}
}
