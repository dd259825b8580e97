// Package resolver finds the agent, team or workflow that a run executes. The
// accepting gateway stamps a scope on the run, and from that alone any
// coordinator comes to the same definition.
package resolver

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver/internal/sql"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Resolver reads the config file and the stored components. An error with no reason comes from Postgres.
type Resolver struct {
	Config *configv1.Config
	Conn   postgres.Conn
}

// Run holds the parts of a run that decide its component.
type Run struct {
	ComponentID, UserID string
	Submission          *storedv1.Submission
}

// Caller returns all that a factory, or a workflow that is one, may know of the run.
func (run Run) Caller() component.Caller {
	scope := run.Submission.GetScope()
	return component.Caller{UserID: run.UserID, Claims: scope.GetClaims().AsMap(), Input: scope.GetInput().AsMap()}
}

// Accept is Resolve for the gateway, which has the component at hand. It adds to the run's scope
// the current version of each stored agent that is named. borrowed lists the file's agents that a stored component names.
func (r Resolver) Accept(ctx context.Context, run Run, c component.Component) (resolved component.Component, borrowed []string, err error) {
	scope := run.Submission.GetScope()
	c, err = component.Expand(r.Config, c, scope.GetStored() != nil, run.Caller())
	if err != nil {
		return nil, nil, err
	}
	if scope.GetStored() != nil {
		scope.Agents, err = r.pin(ctx, c, scope.GetStored().GetUserId())
		if err != nil {
			return nil, nil, err
		}
		borrowed = slices.DeleteFunc(component.NamedAgents(c), func(id string) bool { return scope.GetAgents()[id] != nil })
	}
	resolved, err = r.linkFor(ctx, c, run)
	return resolved, borrowed, err
}

// Resolve returns an agent, a team's leader with its members, or a workflow with all its agents.
func (r Resolver) Resolve(ctx context.Context, run Run) (component.Component, error) {
	scope := run.Submission.GetScope()
	c, err := r.Load(ctx, runs.ComponentType(run.Submission), run.ComponentID, scope.GetStored())
	if err == nil {
		c, err = component.Expand(r.Config, c, scope.GetStored() != nil, run.Caller())
	}
	// Only an edit to the config file can refuse a caller who was accepted.
	if failure.Is(err, failure.PermissionDenied) {
		return nil, failure.New(failure.FactoryFailed, "the factory %q has changed, and now refuses this run: submit it again", run.ComponentID)
	} else if err != nil {
		return nil, err
	}
	return r.linkFor(ctx, c, run)
}

// linkFor is link for a run, with its choices. Its user must be allowed all that the result uses.
func (r Resolver) linkFor(ctx context.Context, c component.Component, run Run) (component.Component, error) {
	linked, err := r.link(ctx, c, run.Submission.GetScope())
	if err != nil {
		return nil, err
	}
	if err := r.checkAccess(linked, run.UserID); err != nil {
		return nil, err
	}
	return component.Choose(withoutAllowedUsers(linked), run.Submission.GetModel(), run.Submission.GetPermissionMode())
}

// Check says whether an owner's stored component could run now, as far as that is known before a factory is filled in.
func (r Resolver) Check(ctx context.Context, c component.Component, owner string) (err error) {
	scope := &storedv1.Scope{Stored: &storedv1.VersionRef{UserId: owner}}
	scope.Agents, err = r.pin(ctx, c, owner)
	if err != nil {
		return err
	}
	linked, err := r.link(ctx, c, scope)
	// A linked team is its leader, which no longer shows the team's factory.
	if err != nil || computesAccess(c) {
		return err
	}
	return r.CheckOwner(linked, owner)
}

// Load returns a component as it was written: the file's if ref is nil.
func (r Resolver) Load(ctx context.Context, kind, id string, ref *storedv1.VersionRef) (component.Component, error) {
	if ref == nil {
		if c := component.Find(r.Config, id); c != nil && component.TypeOf(c) == kind {
			return c, nil
		}
		return nil, failure.New(failure.AgentUnknown, "%s %q is not in this coordinator's config: give every service the same agents, teams and workflows", kind, id)
	}
	row, err := sql.New(r.Conn).ComponentGetVersion(ctx, sql.ComponentGetVersionParams{ID: id, UserID: ref.GetUserId(), Version: ref.GetVersion()})
	if err != nil && !postgres.NoRows(err) {
		return nil, fmt.Errorf("read component: %w", err)
	}
	replaced := ref.GetComponentUid() != "" && ref.GetComponentUid() != row.UID.String()
	switch {
	case postgres.NoRows(err) || replaced:
		return nil, failure.New(failure.ComponentDeleted, "the %s %q was purged after this run was accepted: store it again, and submit a new run", kind, id)
	case row.Deleted:
		return nil, failure.New(failure.ComponentDeleted, "the %s %q was deleted after this run was accepted: restore it, then submit or requeue the run", kind, id)
	case !row.Published && ref.GetDraft() == nil:
		return nil, failure.New(failure.ComponentDeleted, "version %d of the %s %q was purged after this run was accepted: submit a new run", ref.GetVersion(), kind, id)
	}
	document := ref.GetDraft()
	summary := &apiv1.Agent{}
	if document == nil {
		document = &structpb.Struct{}
		err = proto.Unmarshal(row.Config, document)
	}
	var c component.Component
	if err == nil {
		c, err = component.ParseStored(r.Config, kind, id, document.AsMap())
	}
	if err != nil {
		return nil, failure.New(failure.ComponentInvalid, "version %d of the %s %q does not fit the server's config (%.1000s): publish a version that does", ref.GetVersion(), kind, id, err)
	}
	// A team's leader chooses members by their descriptions. If the config has none, that of the stored component serves.
	if agent, ok := c.(*configv1.AgentSpec); ok && agent.GetDescription() == "" && proto.Unmarshal(row.Summary, summary) == nil {
		agent.Description = summary.GetDescription()
	}
	return c, nil
}

// pin finds the stored agents that an owner's component names. The file's agents come before them.
func (r Resolver) pin(ctx context.Context, c component.Component, owner string) (map[string]*storedv1.VersionRef, error) {
	refs := map[string]*storedv1.VersionRef{}
	for _, id := range component.NamedAgents(c) {
		if component.Agent(r.Config, id) != nil {
			continue
		}
		row, err := sql.New(r.Conn).ComponentFindAgent(ctx, sql.ComponentFindAgentParams{ID: id, UserID: owner})
		if postgres.NoRows(err) {
			return nil, failure.New(failure.ComponentInvalid, "the %s %q names the agent %q, and there is none: publish it, or define it under the %[1]s's own `agents`", component.TypeOf(c), c.GetId(), id)
		} else if err != nil {
			return nil, fmt.Errorf("find agent: %w", err)
		}
		refs[id] = &storedv1.VersionRef{UserId: row.UserID, Version: row.CurrentVersion, ComponentUid: row.UID.String()}
	}
	return refs, nil
}
