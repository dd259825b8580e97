package agentos

import (
	"net/http"
	"time"

	"github.com/turnstead/turnstead/internal/version"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// agnoVersion is the release whose wire format these routes follow.
	agnoVersion = "3.1.4"
	databaseID  = "turnstead"
)

var harnesses = map[string]struct{ framework, vendor string }{
	"claude": {"claude-agent-sdk", "Anthropic"},
	"codex":  {"codex", "OpenAI"},
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, object{"status": "ok", "instantiated_at": s.started.UTC().Format(time.RFC3339)})
}

func (s *server) getInfo(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, object{
		"os_id": s.info.Config.GetNamespace(), "name": "Turnstead", "os_version": version.Version, "agno_version": agnoVersion,
		"agent_count": len(s.info.Config.GetAgents()), "team_count": 0, "workflow_count": 0,
		"mcp": object{"enabled": false, "path": nil, "oauth": nil}, "auth_mode": s.info.AuthMode,
	})
}

func (s *server) getConfig(w http.ResponseWriter, r *http.Request) error {
	config, err := s.agents.GetServerConfig(r.Context(), &apiv1.GetServerConfigRequest{})
	if err != nil {
		return err
	}
	models, listed := []object{}, map[string]bool{"": true}
	for _, agent := range config.GetAgents() {
		if !listed[agent.GetModel()] {
			listed[agent.GetModel()] = true
			models = append(models, object{"id": agent.GetModel(), "provider": harnesses[agent.GetHarness()].vendor})
		}
	}
	return reply(w, object{
		"os_id": config.GetNamespace(), "databases": []string{databaseID}, "os_database": databaseID, "available_models": models,
		"session": object{"dbs": []object{{"db_id": databaseID, "domain_config": object{"display_name": "Sessions"}, "tables": []string{"sessions"}}}},
		"agents":  mapped(config.GetAgents(), agentObject), "teams": []object{}, "workflows": []object{}, "interfaces": []object{},
		"queue": object{"durable": true, "queue_per_session": config.GetQueuePerSession()},
	})
}

func (s *server) listAgents(w http.ResponseWriter, r *http.Request) error {
	var agents []*apiv1.Agent
	for req := (&apiv1.ListAgentsRequest{PageSize: 1000}); ; {
		page, err := s.agents.ListAgents(r.Context(), req)
		if err != nil {
			return err
		}
		agents = append(agents, page.GetAgents()...)
		if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
			return reply(w, mapped(agents, agentObject))
		}
	}
}

func (s *server) getAgent(w http.ResponseWriter, r *http.Request) error {
	agent, err := s.agents.GetAgent(r.Context(), &apiv1.GetAgentRequest{AgentId: r.PathValue("agent")})
	if err != nil {
		return err
	}
	return reply(w, agentObject(agent))
}

func agentObject(agent *apiv1.Agent) object {
	harness := harnesses[agent.GetHarness()]
	o := object{
		"id": agent.GetId(), "name": agent.GetName(), "db_id": databaseID, "is_factory": false, "is_component": false,
		"sessions": object{"session_table": "sessions"}, "metadata": object{"framework": harness.framework},
	}
	setText(o, "description", agent.GetDescription())
	if model := agent.GetModel(); model != "" {
		o["model"] = object{"name": model, "model": model, "provider": harness.vendor}
	}
	return o
}
