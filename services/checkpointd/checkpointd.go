// Package checkpointd is the service that verifies, stores, serves and collects checkpoints.
package checkpointd

import (
	"context"
	"errors"
	"log/slog"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
	"github.com/turnstead/turnstead/services/checkpointd/internal/workspace"
)

// Service is one replica of checkpointd.
type Service struct {
	cfg        *configv1.Config
	db         *postgres.DB
	store      *store.Store
	repository *repository.Repository
	log        *slog.Logger
}

// New opens the store that cfg names, and refuses it if the database knows another.
func New(ctx context.Context, cfg *configv1.Config, db *postgres.DB, log *slog.Logger) (*Service, error) {
	packs, err := store.Open(ctx, cfg.GetCheckpoints().GetUrl())
	if err != nil {
		return nil, err
	}
	checkpoints, err := repository.New(ctx, db, packs, log)
	if err != nil {
		return nil, errors.Join(err, packs.Close())
	}
	return &Service{cfg: cfg, db: db, store: packs, repository: checkpoints, log: log}, nil
}

// Register adds the service's calls to a server.
func (s *Service) Register(registrar *grpc.Server) {
	checkpointdv1.RegisterCheckpointServiceServer(registrar, &server{repository: s.repository, limits: config.Limits(s.cfg)})
	checkpointdv1.RegisterStoreServiceServer(registrar, storeServer{repository: s.repository})
	checkpointdv1.RegisterWorkspaceServiceServer(registrar, &workspace.Server{Config: s.cfg, DB: s.db, Repository: s.repository})
}

// Dependencies names the store, without which the service is not ready.
func (s *Service) Dependencies() []telemetry.Dependency {
	return []telemetry.Dependency{{Name: "the store", Ping: s.store.Present}}
}

// Run collects until ctx ends, and then returns nil. A round that fails or panics does not stop the next.
func (s *Service) Run(ctx context.Context) error {
	c := s.cfg.GetCheckpoints()
	policy := repository.Policy{
		Keep: c.GetKeep(), UploadTimeout: config.Seconds(c.GetUploadTimeoutSeconds()), Grace: config.Seconds(c.GetGraceSeconds()),
		SavepointTTL: config.Seconds(c.GetSavepointTtlSeconds()),
	}
	for {
		err := panics.Catch(func() error { return s.repository.Collect(ctx, policy) })
		if err != nil && ctx.Err() == nil {
			s.log.Warn("collection failed; it will be tried again", "error", err)
		}
		if !background.Sleep(ctx, config.Seconds(c.GetCollectIntervalSeconds())) {
			return nil
		}
	}
}

// Close releases the store. Call it after Run and the server have stopped.
func (s *Service) Close() error { return s.store.Close() }
