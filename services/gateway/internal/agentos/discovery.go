package agentos

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/platform/version"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// agnoVersion is the release whose wire format these routes follow.
	agnoVersion = "3.1.4"
	databaseID  = "turnstead"
)

// namesOf returns AgentOS's names for an agent's harness and for its models' vendor. A team or a workflow has neither.
func namesOf(agent *apiv1.Agent) (framework, vendor string) {
	h := harnesses.Named(agent.GetHarness())
	if h == nil {
		return "", ""
	}
	return h.Framework, h.API.Vendor
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, object{"status": "ok", "instantiated_at": s.started.UTC().Format(time.RFC3339)})
}

func (s *server) getInfo(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, object{
		"os_id": s.info.Config.GetNamespace(), "name": "Turnstead", "os_version": version.Version, "agno_version": agnoVersion,
		"agent_count": len(s.info.Config.GetAgents()), "team_count": len(s.info.Config.GetTeams()), "workflow_count": len(s.info.Config.GetWorkflows()),
		"mcp": object{"enabled": false, "path": nil, "oauth": nil}, "auth_mode": s.info.Auth.Mode,
	})
}

func (s *server) getConfig(w http.ResponseWriter, r *http.Request) error {
	server, err := s.agents.GetServerConfig(r.Context(), &apiv1.GetServerConfigRequest{})
	if err != nil {
		return err
	}
	models := []object{}
	listed := map[string]bool{"": true}
	byType := map[string][]*apiv1.Agent{}
	for _, agent := range server.GetAgents() {
		byType[agent.GetComponentType()] = append(byType[agent.GetComponentType()], agent)
		if !listed[agent.GetModel()] {
			listed[agent.GetModel()] = true
			_, vendor := namesOf(agent)
			models = append(models, object{"id": agent.GetModel(), "provider": vendor})
		}
	}
	return reply(w, object{
		"os_id": server.GetNamespace(), "databases": []string{databaseID}, "os_database": databaseID, "available_models": models,
		"session": object{"dbs": []object{{"db_id": databaseID, "domain_config": object{"display_name": "Sessions"}, "tables": []string{"sessions"}}}},
		"agents":  mapped(byType[component.AgentType], agentObject), "teams": mapped(byType[component.TeamType], agentObject),
		"workflows": mapped(byType[component.WorkflowType], agentObject), "interfaces": []object{},
		"queue": object{"durable": true, "queue_per_session": server.GetQueuePerSession()},
	})
}

func (s *server) listAgents(w http.ResponseWriter, r *http.Request) error {
	return replyList(w, rowsOf(func(token string) ([]*apiv1.Agent, string, error) {
		page, err := s.agents.ListAgents(r.Context(), &apiv1.ListAgentsRequest{ComponentType: kindOf(r), PageSize: maxPage, PageToken: token})
		return page.GetAgents(), page.GetNextPageToken(), err
	}, agentObject))
}

func (s *server) getAgent(w http.ResponseWriter, r *http.Request) error {
	agent, err := s.agents.GetAgent(r.Context(), &apiv1.GetAgentRequest{AgentId: r.PathValue("agent"), ComponentType: kindOf(r), UserId: query(r).text("user_id")})
	if err != nil {
		return err
	}
	return reply(w, agentObject(agent))
}

func agentObject(agent *apiv1.Agent) object {
	framework, vendor := namesOf(agent)
	o := object{
		"id": agent.GetId(), "name": agent.GetName(), "db_id": databaseID, "is_factory": agent.GetIsFactory(), "is_component": agent.GetVersion() > 0,
		"sessions": object{"session_table": "sessions"},
	}
	switch agent.GetComponentType() {
	case component.TeamType:
		o["leader"] = agent.GetLeader()
		o["members"] = mapped(agent.GetMembers(), func(id string) object { return object{"id": id, "name": id} })
	case component.WorkflowType:
		o["steps"] = mapped(agent.GetSteps(), func(id string) object { return object{"name": id} })
	default:
		o["metadata"] = object{"framework": framework}
	}
	if agent.GetVersion() > 0 {
		o["current_version"] = agent.GetVersion()
	}
	if schema := json.RawMessage(bom.Strip(agent.GetFactoryInputSchema())); len(schema) > 0 {
		o["factory_input_schema"] = schema
		o["input_schema"] = schema
	}
	setText(o, "description", agent.GetDescription())
	if model := agent.GetModel(); model != "" {
		o["model"] = object{"name": model, "model": model, "provider": vendor}
	}
	return o
}
