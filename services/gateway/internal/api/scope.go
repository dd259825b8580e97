package api

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

// target is what an id stands for: a component of the config file, or else a stored one.
type target struct {
	id, kind string
	file     config.Component
	stored   store.Component
}

func notFound(kind, id string) error {
	return failure.New(failure.AgentNotFound, "there is no %s %q: use an id and a user that `turnstead agents` lists, or publish one with `turnstead apply`", cmp.Or(kind, config.AgentType), id)
}

// target finds a component of this type, if one is given, on which the caller may take the actions.
// user is the one that the request names.
func (b *Backend) target(ctx context.Context, kind, id, user string, actions ...auth.Action) (t target, err error) {
	caller := auth.From(ctx)
	if id == "" {
		return t, failure.Invalid("agent_id", "is missing: name the agent, team or workflow")
	} else if err := cmp.Or(checkType(&kind), caller.RequireOn(kind, id, actions...)); err != nil {
		return t, err
	}
	if t.id, t.file = id, config.Find(b.Config, id); t.file != nil {
		t.kind = config.TypeOf(t.file)
	} else {
		t.stored, err = store.FindComponent(ctx, b.DB, id, viewer(ctx, user).User, false)
		t.kind = t.stored.GetComponentType()
	}
	if failure.Is(err, failure.ComponentNotFound) || err == nil && kind != "" && kind != t.kind {
		return t, notFound(kind, id)
	}
	return t, cmp.Or(err, caller.RequireOn(t.kind, id, actions...))
}

func (b *Backend) resolver() resolver.Resolver {
	return resolver.Resolver{Config: b.Config, Conn: b.DB}
}

// definition returns one version of a target, or for 0 its current one, and the scope that leads to it.
func (b *Backend) definition(ctx context.Context, t target, version int32) (config.Component, *storedv1.Scope, error) {
	if t.file != nil {
		if version != 0 {
			return nil, nil, failure.New(failure.InvalidArgument, "%q is defined in the config file, and has no versions: leave version out", t.id)
		}
		return t.file, &storedv1.Scope{ComponentType: t.kind, Name: t.file.GetName()}, nil
	}
	v, err := store.GetVersion(ctx, b.DB, t.stored, version)
	if err != nil {
		return nil, nil, err
	}
	ref := &storedv1.VersionRef{UserId: t.stored.GetUserId(), Version: v.GetVersion()}
	if v.GetStage() == store.Draft {
		// Only its authors can try a draft.
		if caller := auth.From(ctx); !caller.Sees(ref.GetUserId()) || !caller.Can(auth.ComponentsWrite, t.id) {
			return nil, nil, store.VersionNotFound(t.id, version)
		}
		ref.Draft = v.GetConfig()
	}
	c, err := b.resolver().Load(ctx, t.kind, t.id, ref)
	if failure.Is(err, failure.ComponentDeleted) {
		err = notFound(t.kind, t.id)
	}
	return c, &storedv1.Scope{ComponentType: t.kind, Name: t.stored.GetName(), Stored: ref}, err
}

// stamp gives a run its scope, and returns what any coordinator will resolve from that.
func (b *Backend) stamp(ctx context.Context, t target, req *apiv1.CreateRunRequest, run resolver.Run) (config.Component, error) {
	c, scope, err := b.definition(ctx, t, req.GetVersion())
	if err != nil {
		return nil, err
	}
	caller, input := auth.From(ctx), req.GetFactoryInput().AsMap()
	run.Submission.Scope, run.Submission.Version = scope, req.GetVersion()
	if len(input) > 0 {
		run.Submission.FactoryInput = req.GetFactoryInput()
	}
	if err := b.checkMetadata("factory_input", req.GetFactoryInput()); err != nil {
		return nil, err
	} else if err := config.AcceptInput(c, input); err != nil {
		return nil, err
	}
	if c.GetFactory() != nil {
		if scope.Input, err = structpb.NewStruct(input); err != nil {
			return nil, err
		} else if scope.Claims, err = structpb.NewStruct(caller.Claims); err != nil {
			return nil, err
		}
	}
	resolved, borrowed, err := b.resolver().Accept(ctx, run, c)
	if err != nil {
		return nil, err
	}
	// Naming an agent in a stored team or workflow gives no right to run it.
	for _, id := range borrowed {
		if err := caller.RequireOn(config.AgentType, id, auth.Run); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}
