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
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/scratch"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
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
	gates      admission.Gates
	log        *slog.Logger
}

// New opens the store that cfg names, and refuses it if the database knows another.
func New(ctx context.Context, cfg *configv1.Config, db *postgres.DB, log *slog.Logger) (*Service, error) {
	packs, err := store.Open(ctx, cfg.GetCheckpoints().GetUrl())
	if err != nil {
		return nil, err
	}
	setting := memory.OrDefault(cfg.GetMemory().GetCheckpointdBytes())
	scratch.LimitHeap(admission.ScratchBytes(setting), log)
	checkpoints, err := repository.New(ctx, db, packs, admission.CacheBytes(setting), log)
	if err != nil {
		return nil, errors.Join(err, packs.Close())
	}
	return &Service{cfg: cfg, db: db, store: packs, repository: checkpoints, gates: admission.NewGates(setting), log: log}, nil
}

// ServerOptions are those that the service's gRPC server needs.
func (s *Service) ServerOptions() []grpc.ServerOption {
	unary := func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		response, err := handler(ctx, req)
		s.logConcealed(ctx, err)
		return response, err
	}
	stream := func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
		err := handler(server, stream)
		s.logConcealed(stream.Context(), err)
		return err
	}
	return []grpc.ServerOption{
		// The window is small because every upload that waits for memory fills its own. gRPC widens it for a message that is being read.
		grpc.StaticStreamWindowSize(admission.StreamWindow),
		grpc.MaxRecvMsgSize(admission.MaxMessageBytes),
		grpc.ChainUnaryInterceptor(unary),
		grpc.ChainStreamInterceptor(stream, admission.LimitSends, admission.CarrySpare),
	}
}

// logConcealed gives the operator what a caller is not told of a failure of the store.
func (s *Service) logConcealed(ctx context.Context, err error) {
	if store.IsConcealed(err) && ctx.Err() == nil {
		s.log.Warn("the store failed a call", "error", store.Detail(err))
	}
}

// Register adds the service's calls to a server.
func (s *Service) Register(registrar *grpc.Server) {
	checkpointdv1.RegisterCheckpointServiceServer(registrar, &server{repository: s.repository, catalog: catalog.New(s.db), gates: s.gates, limits: config.Limits(s.cfg)})
	checkpointdv1.RegisterStoreServiceServer(registrar, storeServer{repository: s.repository, gates: s.gates})
	checkpointdv1.RegisterWorkspaceServiceServer(registrar, &workspace.Server{Config: s.cfg, DB: s.db, Repository: s.repository, Gates: s.gates})
}

// Dependencies names the store. The service is not ready unless it can write to that.
func (s *Service) Dependencies() []telemetry.Dependency {
	return []telemetry.Dependency{{Name: "the store", Ping: s.store.Ready}}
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
			s.log.Warn("collection failed; it will be tried again", "error", store.Detail(err))
		}
		if !background.Sleep(ctx, config.Seconds(c.GetCollectIntervalSeconds())) {
			return nil
		}
	}
}

// Close releases the store. Call it after Run and the server have stopped.
func (s *Service) Close() error { return s.store.Close() }
