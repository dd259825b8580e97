package api

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/version"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
	"github.com/turnstead/turnstead/services/gateway/internal/submit"
	"github.com/turnstead/turnstead/services/gateway/internal/validate"
)

// storedTokenPrefix marks the page tokens that come from the store. No id can start
// with this character, so such a token is never taken for a component of the config file.
const storedTokenPrefix = "~"

type agents struct {
	apiv1.UnimplementedAgentServiceServer
	*Backend
}

func describe(c component.Component) *apiv1.Agent {
	d := &apiv1.Agent{
		Id: c.GetId(), ComponentType: component.TypeOf(c), Name: c.GetName(), Description: c.GetDescription(),
		IsFactory: c.GetFactory() != nil, FactoryInputSchema: c.GetFactory().GetInputSchema(),
	}
	switch c := c.(type) {
	case *configv1.AgentSpec:
		d.Harness = c.GetHarness()
		d.Model = component.Model(c)
		d.ModelChoices = c.GetChoices().GetModels()
		d.PermissionModeChoices = c.GetChoices().GetPermissionModes()
	case *configv1.Team:
		d.Leader = c.GetLeader()
		d.Members = c.GetMembers()
	case *configv1.Workflow:
		for _, step := range component.AllSteps(c.GetSteps()) {
			d.Steps = append(d.Steps, step.GetId())
		}
	}
	return d
}

func (s agents) GetAgent(ctx context.Context, req *apiv1.GetAgentRequest) (*apiv1.Agent, error) {
	name := submit.Name{Type: req.GetComponentType(), ID: req.GetAgentId(), UserID: req.GetUserId()}
	target, err := s.Submitter.Find(ctx, auth.From(ctx), name, auth.Read)
	switch {
	case err != nil:
		return nil, err
	case target.File != nil:
		return describe(target.File), nil
	case target.Stored.GetCurrentVersion() == 0:
		return nil, store.VersionNotFound(target.ID, 0)
	}
	return store.DescribeCurrent(ctx, s.DB, target.Stored)
}

// ListAgents lists the config file's components in the file's order, and then the stored ones.
// Within the file, a page token is the id of the page's first component. After it, a token is
// storedTokenPrefix followed by the store's own token.
func (s agents) ListAgents(ctx context.Context, req *apiv1.ListAgentsRequest) (*apiv1.ListAgentsResponse, error) {
	limit, err := store.Page{Size: req.GetPageSize()}.Limit()
	if err := cmp.Or(err, validate.ComponentType(&req.ComponentType)); err != nil {
		return nil, err
	}
	hidden := func(a *apiv1.Agent) bool {
		otherType := req.GetComponentType() != "" && req.GetComponentType() != a.GetComponentType()
		return otherType || !auth.From(ctx).Can(auth.Read.On(a.GetComponentType()), a.GetId())
	}
	var listed []*apiv1.Agent
	var fileIDs []string
	for _, c := range component.All(s.Config) {
		listed = append(listed, describe(c))
		fileIDs = append(fileIDs, c.GetId())
	}
	listed = slices.DeleteFunc(listed, hidden)

	token, inStore := strings.CutPrefix(req.GetPageToken(), storedTokenPrefix)
	if inStore {
		listed = nil
	} else if token != "" {
		first := slices.IndexFunc(listed, func(a *apiv1.Agent) bool { return a.GetId() == token })
		if first < 0 {
			return nil, store.ErrBadToken
		}
		listed = listed[first:]
		token = ""
	}
	if len(listed) > limit {
		return &apiv1.ListAgentsResponse{Agents: listed[:limit], NextPageToken: listed[limit].GetId()}, nil
	}

	// If the page is full, one row is still read, to learn whether there is another page.
	room := limit - len(listed)
	stored, next, err := store.ListPublished(ctx, s.DB, req.GetComponentType(), viewer(ctx, ""), fileIDs, store.Page{Size: int32(max(room, 1)), Token: token})
	if err != nil {
		return nil, err
	}
	if room == 0 && len(stored) > 0 {
		return &apiv1.ListAgentsResponse{Agents: listed, NextPageToken: storedTokenPrefix}, nil
	}
	if next != "" {
		next = storedTokenPrefix + next
	}
	return &apiv1.ListAgentsResponse{Agents: append(listed, slices.DeleteFunc(stored, hidden)...), NextPageToken: next}, nil
}

func (s agents) GetServerConfig(context.Context, *apiv1.GetServerConfigRequest) (*apiv1.ServerConfig, error) {
	// A session has one computer, so its runs are serial whatever queue.queue_per_session says.
	server := &apiv1.ServerConfig{Namespace: s.Config.GetNamespace(), Version: version.Version, QueuePerSession: true}
	for _, c := range component.All(s.Config) {
		server.Agents = append(server.Agents, describe(c))
	}
	return server, nil
}

func (s agents) GetCaller(ctx context.Context, _ *apiv1.GetCallerRequest) (*apiv1.Caller, error) {
	caller := auth.From(ctx)
	described := &apiv1.Caller{UserId: caller.Subject, Admin: caller.IsAdmin, Isolated: caller.Isolated, Scopes: caller.Scopes}
	if caller.Confined != nil {
		described.SessionId = caller.Confined.SessionID
		described.ReadOnly = caller.Confined.ReadOnly
	}
	return described, nil
}
