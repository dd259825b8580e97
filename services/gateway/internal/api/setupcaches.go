package api

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/setupcache"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

type setupCaches struct {
	apiv1.UnimplementedSetupCacheServiceServer
	*Backend
}

func (b *Backend) setupCache() setupcache.Cache {
	return setupcache.Cache{DB: b.DB, Settings: b.Config.GetSetupCache()}
}

func (s setupCaches) ListSetupCaches(ctx context.Context, req *apiv1.ListSetupCachesRequest) (*apiv1.ListSetupCachesResponse, error) {
	if err := auth.From(ctx).Require("", auth.SessionsRead); err != nil {
		return nil, err
	}
	return store.ListSetupCaches(ctx, s.setupCache(), req, visibleOwner(ctx))
}

func (s setupCaches) ClearSetupCaches(ctx context.Context, req *apiv1.ClearSetupCachesRequest) (*apiv1.ClearSetupCachesResponse, error) {
	caller := auth.From(ctx)
	if err := caller.Require("", auth.SessionsDelete); err != nil {
		return nil, err
	}
	owner := req.GetUserId()
	if owner == "" {
		owner = visibleOwner(ctx)
	}
	if !caller.Sees(owner) {
		return nil, failure.New(failure.PermissionDenied, "the token allows clearing only its own user's entries: use an admin's")
	}
	var only *uuid.UUID
	if req.GetId() != "" {
		id, err := uuid.Parse(strings.TrimSpace(req.GetId()))
		if err != nil {
			return nil, failure.Invalid("id", "is not that of an entry: `turnstead cache` lists them")
		}
		only = &id
	}
	cleared, err := s.setupCache().Clear(ctx, owner, only)
	return &apiv1.ClearSetupCachesResponse{Cleared: int32(cleared)}, err
}
