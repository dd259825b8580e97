package api

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

const maxProseBytes = 16 << 10

var notInSlug = regexp.MustCompile(`[^a-z0-9_]+`)

type components struct {
	apiv1.UnimplementedComponentServiceServer
	*Backend
}

// componentRequest is any request about one component.
type componentRequest interface {
	GetComponentId() string
	GetUserId() string
}

// viewer returns whose components the caller means, given the user that its request names.
func viewer(ctx context.Context, user string) store.Viewer {
	caller := auth.From(ctx)
	return store.Viewer{User: caller.ActsFor(user), All: !caller.Isolated && user == ""}
}

func checkProse(field, text string) error {
	if len(text) > maxProseBytes || strings.ContainsRune(text, 0) {
		return failure.Invalid(field, "is over %s or holds a NUL character: shorten it, or remove that", config.FormatBytes(maxProseBytes))
	}
	return nil
}

func (s components) find(ctx context.Context, req componentRequest, scope auth.Scope, deleted bool) (store.Component, error) {
	if err := auth.From(ctx).Require(req.GetComponentId(), scope); err != nil {
		return store.Component{}, err
	}
	c, err := store.FindComponent(ctx, s.DB, req.GetComponentId(), viewer(ctx, req.GetUserId()).User, deleted)
	if failure.Is(err, failure.ComponentNotFound) && component.Find(s.Config, req.GetComponentId()) != nil {
		err = failure.New(failure.ComponentNotFound, "%q is not stored, but defined in the server's config file: edit it there", req.GetComponentId())
	}
	return c, err
}

type guardedRequest interface {
	componentRequest
	GetGuard() *apiv1.Guard
}

// findOwn is find for a change. A component that all users share is not a user's to change.
func (s components) findOwn(ctx context.Context, req componentRequest, scope auth.Scope, deleted bool) (store.Component, error) {
	c, err := s.find(ctx, req, scope, deleted)
	if err != nil {
		return store.Component{}, err
	}
	if v := viewer(ctx, req.GetUserId()); !v.All && c.GetUserId() != v.User {
		return store.Component{}, failure.New(failure.PermissionDenied, "all users share %q, so only an admin who names no user can change it: create one of your own with this id", c.GetId())
	}
	return c, nil
}

func (s components) edit(ctx context.Context, req guardedRequest, scope auth.Scope, deleted bool, change func(store.Edit) error) (*apiv1.Component, error) {
	c, err := s.findOwn(ctx, req, scope, deleted)
	if err != nil {
		return nil, err
	}
	c, err = store.EditComponent(ctx, s.DB, s.Config.GetComponentQuota(), c, req.GetGuard(), change)
	return c.Component, err
}

func configText(document *structpb.Struct, key string) string {
	return strings.TrimSpace(document.GetFields()[key].GetStringValue())
}

func (s components) CreateComponent(ctx context.Context, req *apiv1.CreateComponentRequest) (*apiv1.Component, error) {
	c := &apiv1.Component{
		ComponentType: req.GetComponentType(), UserId: viewer(ctx, req.GetUserId()).User, Metadata: req.GetMetadata(),
		Name:        cmp.Or(strings.TrimSpace(req.GetName()), configText(req.GetConfig(), "name")),
		Description: cmp.Or(req.GetDescription(), configText(req.GetConfig(), "description")),
	}
	slug := notInSlug.ReplaceAllString(strings.ToLower(c.GetName()), "-")
	c.Id = cmp.Or(req.GetComponentId(), configText(req.GetConfig(), "id"), strings.Trim(slug[:min(len(slug), 64)], "-_"))
	c.Name = cmp.Or(c.GetName(), c.GetId())
	if err := cmp.Or(auth.From(ctx).Require(c.GetId(), auth.ComponentsWrite), validate.ComponentType(&c.ComponentType), s.checkDetails(c)); err != nil {
		return nil, err
	}
	switch err := component.CheckID(c.GetId()); {
	case c.GetComponentType() == "":
		return nil, failure.Invalid("component_type", "is missing: write agent, team or workflow")
	case c.GetId() == "":
		return nil, failure.Invalid("component_id", "is missing, and no name gives one: write an id, such as coder")
	case err != nil:
		return nil, failure.Invalid("component_id", "%v", err)
	case component.Find(s.Config, c.GetId()) != nil:
		return nil, failure.New(failure.ComponentExists, "the server's config file already has a component %q: choose another id", c.GetId())
	}
	created, err := store.CreateComponent(ctx, s.DB, s.Config.GetComponentQuota(), c, func(edit store.Edit) error {
		first := &apiv1.ComponentVersion{Config: req.GetConfig(), Stage: req.GetStage(), Label: req.GetLabel(), Notes: req.GetNotes()}
		_, err := s.save(ctx, edit, first, req.SetCurrent)
		return err
	})
	return created.Component, err
}

func (s components) checkDetails(c *apiv1.Component) error {
	return cmp.Or(validate.Fields(c), checkProse("description", c.GetDescription()), validate.Metadata(s.Config, "metadata", c.GetMetadata()))
}

func (s components) GetComponent(ctx context.Context, req *apiv1.GetComponentRequest) (*apiv1.Component, error) {
	c, err := s.find(ctx, req, auth.ComponentsRead, false)
	return c.Component, err
}

func (s components) ListComponents(ctx context.Context, req *apiv1.ListComponentsRequest) (*apiv1.ListComponentsResponse, error) {
	if err := cmp.Or(auth.From(ctx).Require("", auth.ComponentsRead), validate.ComponentType(&req.ComponentType)); err != nil {
		return nil, err
	}
	return store.ListComponents(ctx, s.DB, req, viewer(ctx, req.GetUserId()))
}

func (s components) UpdateComponent(ctx context.Context, req *apiv1.UpdateComponentRequest) (*apiv1.Component, error) {
	return s.edit(ctx, req, auth.ComponentsWrite, false, func(c store.Edit) error {
		if req.Name != nil {
			c.Name = req.GetName()
		}
		c.Name = cmp.Or(strings.TrimSpace(c.GetName()), c.GetId())
		if req.Description != nil {
			c.Description = req.GetDescription()
		}
		c.Metadata = cmp.Or(req.GetMetadata(), c.GetMetadata())
		if err := s.checkDetails(c.Component.Component); err != nil || req.CurrentVersion == nil {
			return err
		}
		return makeCurrent(ctx, c, req.GetCurrentVersion())
	})
}

func (s components) DeleteComponent(ctx context.Context, req *apiv1.DeleteComponentRequest) (*emptypb.Empty, error) {
	_, err := s.edit(ctx, req, auth.ComponentsDelete, false, func(c store.Edit) error {
		c.DeleteTime = timestamppb.Now()
		return nil
	})
	return &emptypb.Empty{}, err
}

func (s components) RestoreComponent(ctx context.Context, req *apiv1.RestoreComponentRequest) (*apiv1.Component, error) {
	c, err := s.edit(ctx, req, auth.ComponentsWrite, true, func(c store.Edit) error {
		c.DeleteTime = nil
		return nil
	})
	if failure.Is(err, failure.ComponentNotFound) {
		err = failure.New(failure.ComponentNotFound, "there is no deleted component %q: check the id, which `turnstead components --deleted` lists", req.GetComponentId())
	}
	return c, err
}

func (s components) PurgeComponent(ctx context.Context, req *apiv1.PurgeComponentRequest) (*emptypb.Empty, error) {
	if req.GetVersion() != 0 {
		return &emptypb.Empty{}, s.purgeVersion(ctx, req)
	}
	c, err := s.findOwn(ctx, req, auth.ComponentsDelete, true)
	if failure.Is(err, failure.ComponentNotFound) {
		// A purge cannot be undone, so it takes two steps to lose a component that is in use.
		if _, err := s.findOwn(ctx, req, auth.ComponentsDelete, false); err != nil {
			return nil, err
		}
		return nil, failure.New(failure.InvalidState, "%q is not deleted: delete it first, or name one of its versions", req.GetComponentId())
	}
	if err != nil {
		return nil, err
	}
	return &emptypb.Empty{}, store.PurgeComponent(ctx, s.DB, c, req.GetGuard())
}
