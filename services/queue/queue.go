// Package queue admits runs, keeps them in order and hands them to coordinators.
package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/setupcache"
	"github.com/turnstead/turnstead/services/queue/internal/server"
)

const (
	expiryInterval       = 500 * time.Millisecond
	maxRetentionInterval = time.Minute
)

// Service is one replica of the queue.
type Service struct {
	setups   setupcache.Cache
	settings *configv1.Queue
	// sessionTTL is in seconds, and 0 for none.
	sessionTTL float64
	// requests is the memory for the calls in progress.
	requests *memory.Budget
	db       *postgres.DB
	log      *slog.Logger
}

// New returns a replica that does nothing until it is registered and run.
func New(cfg *configv1.Config, db *postgres.DB, log *slog.Logger) *Service {
	requests := memory.NewBudget(memory.OrDefault(cfg.GetMemory().GetQueueBytes()) / 3)
	setups := setupcache.Cache{DB: db, Settings: cfg.GetSetupCache()}
	return &Service{settings: cfg.GetQueue(), sessionTTL: cfg.GetSessionTtlSeconds(), setups: setups, requests: requests, db: db, log: log}
}

// Register adds the queue's API to a server.
func (s *Service) Register(grpcServer *grpc.Server) {
	queuev1.RegisterQueueServiceServer(rpc.Budgeted(grpcServer, s.requests), server.New(s.db, s.settings, s.log))
}

// Run enforces leases, deadlines and retention until ctx ends. Every replica may do so at once.
func (s *Service) Run(ctx context.Context) error {
	retentionInterval := maxRetentionInterval
	for _, seconds := range []float64{s.settings.GetRetentionSeconds(), s.settings.GetEventRetentionSeconds(), s.sessionTTL, s.setups.Settings.GetTtlSeconds()} {
		if seconds > 0 {
			retentionInterval = min(retentionInterval, max(config.Seconds(seconds)/2, expiryInterval))
		}
	}
	maintenance := runs.NewMaintenance(s.db, s.settings)
	var loops sync.WaitGroup
	loops.Go(func() { background.Every(ctx, s.log, "expire leases", expiryInterval, nil, maintenance.Expire) })
	loops.Go(func() {
		background.Every(ctx, s.log, "apply retention", retentionInterval, nil, maintenance.ApplyRetention)
	})
	loops.Go(func() { background.Every(ctx, s.log, "expire cached setups", retentionInterval, nil, s.setups.Expire) })
	if s.sessionTTL > 0 {
		expire := func(ctx context.Context) error { return maintenance.ExpireSessions(ctx, s.sessionTTL) }
		loops.Go(func() { background.Every(ctx, s.log, "expire sessions", retentionInterval, nil, expire) })
	}
	loops.Wait()
	return nil
}

// Close releases nothing: the database is the caller's.
func (s *Service) Close() error { return nil }
