package api

import (
	"context"
	"slices"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/version"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

type agents struct {
	apiv1.UnimplementedAgentServiceServer
	*Backend
}

func agentNotFound(id string) error {
	return failure.New(failure.AgentNotFound, "there is no agent %q: use an id from the server's config, which `turnstead agents` lists", id)
}

// agent finds an agent for which the caller has the scope.
func (b *Backend) agent(ctx context.Context, id string, scope auth.Scope) (*configv1.AgentSpec, error) {
	if id == "" {
		return nil, failure.Invalid("agent_id", "is missing: name the agent")
	}
	if err := auth.From(ctx).Require(id, scope); err != nil {
		return nil, err
	}
	if spec := config.Agent(b.Config, id); spec != nil {
		return spec, nil
	}
	return nil, agentNotFound(id)
}

func describeAgent(spec *configv1.AgentSpec) *apiv1.Agent {
	return &apiv1.Agent{
		Id: spec.GetId(), Name: spec.GetName(), Description: spec.GetDescription(),
		Harness: spec.GetHarness(), Model: config.Model(spec),
	}
}

func (s agents) GetAgent(ctx context.Context, req *apiv1.GetAgentRequest) (*apiv1.Agent, error) {
	spec, err := s.agent(ctx, req.GetAgentId(), auth.AgentsRead)
	return describeAgent(spec), err
}

// ListAgents keeps the config's order. A page token is the id of the page's first agent.
func (s agents) ListAgents(ctx context.Context, req *apiv1.ListAgentsRequest) (*apiv1.ListAgentsResponse, error) {
	limit, err := store.Page{Size: req.GetPageSize()}.Limit()
	if err != nil {
		return nil, err
	}
	response := &apiv1.ListAgentsResponse{}
	for _, spec := range s.Config.GetAgents() {
		if auth.From(ctx).Can(auth.AgentsRead, spec.GetId()) {
			response.Agents = append(response.Agents, describeAgent(spec))
		}
	}
	if token := req.GetPageToken(); token != "" {
		first := slices.IndexFunc(response.GetAgents(), func(a *apiv1.Agent) bool { return a.GetId() == token })
		if first < 0 {
			return nil, store.ErrBadToken
		}
		response.Agents = response.GetAgents()[first:]
	}
	if len(response.GetAgents()) > limit {
		response.NextPageToken, response.Agents = response.GetAgents()[limit].GetId(), response.GetAgents()[:limit]
	}
	return response, nil
}

func (s agents) GetServerConfig(context.Context, *apiv1.GetServerConfigRequest) (*apiv1.ServerConfig, error) {
	// A session has one computer, so its runs are serial whatever queue.queue_per_session says.
	server := &apiv1.ServerConfig{Namespace: s.Config.GetNamespace(), Version: version.Version, QueuePerSession: true}
	for _, spec := range s.Config.GetAgents() {
		server.Agents = append(server.Agents, describeAgent(spec))
	}
	return server, nil
}

func (s agents) GetCaller(ctx context.Context, _ *apiv1.GetCallerRequest) (*apiv1.Caller, error) {
	caller := auth.From(ctx)
	return &apiv1.Caller{UserId: caller.Subject, Admin: caller.IsAdmin, Isolated: caller.Isolated, Scopes: caller.Scopes}, nil
}
