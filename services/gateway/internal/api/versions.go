package api

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

const maxConfigBytes = 256 << 10

// save checks a version and stores it. A draft may be empty, and may name agents that are not published yet.
func (s components) save(ctx context.Context, c store.Edit, v *apiv1.ComponentVersion, setCurrent *bool) (*apiv1.ComponentVersion, error) {
	v.Stage = cmp.Or(strings.ToLower(strings.TrimSpace(v.GetStage())), store.Draft)
	published := v.GetStage() == store.Published
	switch err := checkProse("notes", v.GetNotes()); {
	case err != nil:
		return nil, err
	case !published && v.GetStage() != store.Draft:
		return nil, failure.Invalid("stage", "cannot be %.40q: write draft or published", v.GetStage())
	case proto.Size(v.GetConfig()) > maxConfigBytes:
		return nil, failure.New(failure.TooLarge, "config is over %s: keep long instructions in the workspace", config.FormatBytes(maxConfigBytes))
	}
	summary := &apiv1.Agent{}
	if published || len(v.GetConfig().GetFields()) > 0 {
		parsed, err := component.ParseStored(s.Config, c.GetComponentType(), c.GetId(), v.GetConfig().AsMap())
		if err != nil {
			return nil, failure.New(failure.InvalidArgument, "%.4000s", err)
		}
		checker := resolver.Resolver{Config: s.Config, Conn: c.Tx}
		if published {
			err = checker.Check(ctx, parsed, c.GetUserId())
		} else {
			err = checker.CheckOwner(parsed, c.GetUserId())
		}
		if err != nil {
			return nil, err
		}
		summary = describe(parsed)
		summary.Description = cmp.Or(summary.GetDescription(), c.GetDescription())
	}
	saved, err := c.SaveVersion(ctx, v, summary)
	if published && (setCurrent == nil || *setCurrent) {
		c.CurrentVersion = saved.GetVersion()
	}
	return saved, err
}

// getNumberedVersion returns a version that a request names by its number.
func getNumberedVersion(ctx context.Context, c store.Edit, version int32) (*apiv1.ComponentVersion, error) {
	if version < 1 {
		return nil, failure.Invalid("version", "must be 1 or more")
	}
	return store.GetVersion(ctx, c.Tx, c.Component, version)
}

func getDraft(ctx context.Context, c store.Edit, version int32) (*apiv1.ComponentVersion, error) {
	v, err := getNumberedVersion(ctx, c, version)
	if v.GetStage() == store.Published {
		return nil, failure.New(failure.InvalidState, "version %d of %q is published, so runs may depend on it and it never changes: add a new version", version, c.GetId())
	}
	return v, err
}

func makeCurrent(ctx context.Context, c store.Edit, version int32) error {
	v, err := getNumberedVersion(ctx, c, version)
	if v.GetStage() == store.Draft {
		return failure.New(failure.InvalidState, "version %d of %q is a draft: publish it, which makes it current", version, c.GetId())
	}
	c.CurrentVersion = version
	return err
}

func (s components) CreateComponentVersion(ctx context.Context, req *apiv1.CreateComponentVersionRequest) (saved *apiv1.ComponentVersion, err error) {
	_, err = s.edit(ctx, req, auth.ComponentsWrite, false, func(c store.Edit) (err error) {
		saved, err = s.save(ctx, c, &apiv1.ComponentVersion{Config: req.GetConfig(), Stage: req.GetStage(), Label: req.GetLabel(), Notes: req.GetNotes()}, req.SetCurrent)
		return err
	})
	return saved, err
}

func (s components) GetComponentVersion(ctx context.Context, req *apiv1.GetComponentVersionRequest) (*apiv1.ComponentVersion, error) {
	c, err := s.find(ctx, req, auth.ComponentsRead, false)
	if err != nil {
		return nil, err
	}
	return store.GetVersion(ctx, s.DB, c, req.GetVersion())
}

func (s components) ListComponentVersions(ctx context.Context, req *apiv1.ListComponentVersionsRequest) (*apiv1.ListComponentVersionsResponse, error) {
	c, err := s.find(ctx, req, auth.ComponentsRead, false)
	if err != nil {
		return nil, err
	}
	return store.ListVersions(ctx, s.DB, c, store.Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
}

func (s components) UpdateComponentVersion(ctx context.Context, req *apiv1.UpdateComponentVersionRequest) (saved *apiv1.ComponentVersion, err error) {
	_, err = s.edit(ctx, req, auth.ComponentsWrite, false, func(c store.Edit) error {
		v, err := getDraft(ctx, c, req.GetVersion())
		if err != nil {
			return err
		}
		v.Config = cmp.Or(req.GetConfig(), v.GetConfig())
		v.Stage = req.GetStage()
		if req.Label != nil {
			v.Label = req.GetLabel()
		}
		if req.Notes != nil {
			v.Notes = req.GetNotes()
		}
		saved, err = s.save(ctx, c, v, req.SetCurrent)
		return err
	})
	return saved, err
}

func (s components) DeleteComponentVersion(ctx context.Context, req *apiv1.DeleteComponentVersionRequest) (*emptypb.Empty, error) {
	_, err := s.edit(ctx, req, auth.ComponentsDelete, false, func(c store.Edit) error {
		if _, err := getDraft(ctx, c, req.GetVersion()); err != nil {
			return err
		}
		return c.DeleteVersion(ctx, req.GetVersion())
	})
	return &emptypb.Empty{}, err
}

// purgeVersion differs from DeleteComponentVersion in that it also removes one that is published.
func (s components) purgeVersion(ctx context.Context, req *apiv1.PurgeComponentRequest) error {
	_, err := s.edit(ctx, req, auth.ComponentsDelete, false, func(c store.Edit) error {
		if _, err := getNumberedVersion(ctx, c, req.GetVersion()); err != nil {
			return err
		}
		if req.GetVersion() == c.GetCurrentVersion() {
			return failure.New(failure.InvalidState, "version %d of %q is the current one: make another current first, or delete the component and purge it whole", req.GetVersion(), c.GetId())
		}
		return c.DeleteVersion(ctx, req.GetVersion())
	})
	return err
}

func (s components) SetCurrentVersion(ctx context.Context, req *apiv1.SetCurrentVersionRequest) (*apiv1.Component, error) {
	return s.edit(ctx, req, auth.ComponentsWrite, false, func(c store.Edit) error { return makeCurrent(ctx, c, req.GetVersion()) })
}
