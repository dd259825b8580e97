package agentos

import (
	"context"
	"slices"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// localFields steer Agno's own process. Its RemoteAgent passes them on when it is
// served by an AgentOS, or is part of a team or a workflow. They ask nothing of the run.
var localFields = []string{"background_tasks", "run_context", "run_id", "yield_run_output", "debug_mode"}

// automaticState has the keys that Agno puts into every session_state by itself.
var automaticState = []string{"current_run_id", "current_session_id", "current_user_id", "workflow_id", "workflow_name", "run_id", "session_id"}

// dropLocalFields leaves a session_state that has anything of the caller's own, so that it is refused.
func dropLocalFields(p *params) {
	for _, name := range localFields {
		p.values.Del(name)
	}
	for key := range p.jsonObject("session_state").GetFields() {
		if !slices.Contains(automaticState, key) {
			return
		}
	}
	p.values.Del("session_state")
}

// createMemberRun submits the run of a member of Agno's team, or of a step of its workflow. Agno
// gives them all one session id. Here a session keeps its agent, so each later agent gets a session of its own.
func (s *server) createMemberRun(ctx context.Context, req *apiv1.CreateRunRequest) (*apiv1.Run, error) {
	run, err := s.runs.CreateRun(ctx, req)
	if !failure.Is(err, failure.SessionNotFound) {
		return run, err
	}
	req.SessionId += "-" + req.GetAgentId()
	return s.runs.CreateRun(ctx, req)
}

// withoutCustomEvents is for a member's stream. Agno's team would add the text of each such event to what its leader is told.
func withoutCustomEvents(send sender) sender {
	return func(f frame) error {
		if f.name == "CustomEvent" {
			return nil
		}
		return send(f)
	}
}
