package submit

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// Name is how a request names a component. Type and UserID may be empty.
type Name struct {
	Type, ID, UserID string
}

// Target is the component that a name stands for.
type Target struct {
	ID, Type string
	// File is set for a component of the config file, and Stored for any other.
	File   component.Component
	Stored store.Component
}

func notFound(componentType, id string) error {
	return failure.New(failure.AgentNotFound, "there is no %s %q: use an id and a user that `turnstead agents` lists, or publish one with `turnstead apply`", cmp.Or(componentType, component.AgentType), id)
}

// Find returns the named component, if the caller may take the actions on it.
// A component of the config file hides a stored one with the same id.
func (s *Submitter) Find(ctx context.Context, caller *auth.Principal, name Name, actions ...auth.Action) (Target, error) {
	if name.ID == "" {
		return Target{}, failure.Invalid("agent_id", "is missing: name the agent, team or workflow")
	}
	if err := validate.ComponentType(&name.Type); err != nil {
		return Target{}, err
	}
	// Rights are checked before the search, so that a caller without any cannot learn what exists.
	if err := caller.RequireOn(name.Type, name.ID, actions...); err != nil {
		return Target{}, err
	}
	target, err := s.lookUp(ctx, name.ID, caller.ActsFor(name.UserID))
	switch {
	case failure.Is(err, failure.ComponentNotFound):
		return Target{}, notFound(name.Type, name.ID)
	case err != nil:
		return Target{}, err
	case name.Type != "" && name.Type != target.Type:
		return Target{}, notFound(name.Type, name.ID)
	}
	// They are checked again now that the type is known, since the request may have left it out.
	return target, caller.RequireOn(target.Type, name.ID, actions...)
}

func (s *Submitter) lookUp(ctx context.Context, id, userID string) (Target, error) {
	if file := component.Find(s.Config, id); file != nil {
		return Target{ID: id, Type: component.TypeOf(file), File: file}, nil
	}
	stored, err := store.FindComponent(ctx, s.DB, id, userID, false)
	return Target{ID: id, Type: stored.GetComponentType(), Stored: stored}, err
}

func (s *Submitter) resolver() resolver.Resolver {
	return resolver.Resolver{Config: s.Config, Conn: s.DB}
}

// Definition returns one version of a target, or for 0 its current one, and the scope that leads to it.
func (s *Submitter) Definition(ctx context.Context, caller *auth.Principal, target Target, version int32) (component.Component, *storedv1.Scope, error) {
	if target.File != nil {
		if version != 0 {
			return nil, nil, failure.New(failure.InvalidArgument, "%q is defined in the config file, and has no versions: leave version out", target.ID)
		}
		return target.File, &storedv1.Scope{ComponentType: target.Type, Name: target.File.GetName()}, nil
	}
	stored, err := store.GetVersion(ctx, s.DB, target.Stored, version)
	if err != nil {
		return nil, nil, err
	}
	ref := &storedv1.VersionRef{UserId: target.Stored.GetUserId(), Version: stored.GetVersion(), ComponentUid: target.Stored.UID.String()}
	if stored.GetStage() == store.Draft {
		isAuthor := caller.Sees(ref.GetUserId()) && caller.Can(auth.ComponentsWrite, target.ID)
		if !isAuthor {
			return nil, nil, store.VersionNotFound(target.ID, version)
		}
		// A draft can still change, so the run carries a copy of it.
		ref.Draft = stored.GetConfig()
	}
	definition, err := s.resolver().Load(ctx, target.Type, target.ID, ref)
	if failure.Is(err, failure.ComponentDeleted) {
		err = notFound(target.Type, target.ID)
	}
	return definition, &storedv1.Scope{ComponentType: target.Type, Name: target.Stored.GetName(), Stored: ref}, err
}

// SandboxOf returns the sandbox in which a session's previews and terminals run, and a submission from
// which any coordinator resolves the same. It is that of the session's last run, or else of a run submitted now.
func (s *Submitter) SandboxOf(ctx context.Context, caller *auth.Principal, session store.Session, input *structpb.Struct) (*configv1.Sandbox, *storedv1.Submission, error) {
	if session.GetAgentId() == "" {
		return nil, nil, failure.New(failure.InvalidState, "the session has no agent yet, and so no sandbox: give it a run, or name an agent when you import its files")
	}
	last, err := store.LastScope(ctx, s.DB, session.UID)
	if err != nil {
		return nil, nil, err
	}
	run := resolver.Run{ComponentID: session.GetAgentId(), UserID: session.GetUserId(), Submission: cmp.Or(last, &storedv1.Submission{})}
	if last != nil {
		resolved, err := s.resolver().Resolve(ctx, run)
		if err != nil {
			return nil, nil, err
		}
		return resolved.GetSandbox(), last, nil
	}
	target, err := s.Find(ctx, caller, Name{Type: session.GetComponentType(), ID: session.GetAgentId(), UserID: session.GetUserId()})
	if err != nil {
		return nil, nil, err
	}
	resolved, err := s.stampScope(ctx, caller, target, &apiv1.CreateRunRequest{FactoryInput: input}, run)
	if err != nil {
		return nil, nil, err
	}
	return resolved.GetSandbox(), run.Submission, nil
}

// stampScope gives a run its scope, and returns the component that any coordinator will resolve from that.
func (s *Submitter) stampScope(ctx context.Context, caller *auth.Principal, target Target, req *apiv1.CreateRunRequest, run resolver.Run) (component.Component, error) {
	definition, scope, err := s.Definition(ctx, caller, target, req.GetVersion())
	if err != nil {
		return nil, err
	}
	run.Submission.Scope = scope
	run.Submission.Version = req.GetVersion()
	input := req.GetFactoryInput().AsMap()
	if len(input) > 0 {
		run.Submission.FactoryInput = req.GetFactoryInput()
	}
	if err := validate.Metadata(s.Config, "factory_input", req.GetFactoryInput()); err != nil {
		return nil, err
	}
	if err := component.AcceptInput(definition, input); err != nil {
		return nil, err
	}
	if definition.GetFactory() != nil {
		scope.Input, err = structpb.NewStruct(input)
		if err != nil {
			return nil, err
		}
		scope.Claims, err = structpb.NewStruct(caller.Claims)
		if err != nil {
			return nil, err
		}
	}
	resolved, borrowed, err := s.resolver().Accept(ctx, run, definition)
	if err != nil {
		return nil, err
	}
	// Naming an agent in a stored team or workflow gives no right to run it.
	for _, id := range borrowed {
		if err := caller.RequireOn(component.AgentType, id, auth.Run); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}
