package claude

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// serversRequest is the id of our request for the state of the MCP servers.
const serversRequest = "mcp_status"

// notice takes a line of type system, in which Claude Code says what it does beside the conversation.
func (s *stream) notice(l *line) {
	switch l.Subtype {
	case "init":
		s.noteServers(l.Servers)
	case "model_fallback", "model_refusal_fallback":
		s.mustRestart = true
		s.out.Warn(fmt.Sprintf("model_fallback: Claude Code moved from %s to %s for the rest of this turn (%s); the next turn is back on the agent's model",
			l.OriginalModel, l.FallbackModel, l.Trigger))
	case "compact_boundary":
		s.compaction = l.UUID
		if !s.turn.Compact {
			s.out.Warn(harness.CompactedWarning)
		}
	case "background_tasks_changed":
		// The end of such a task would make the program call the model, even between turns.
		s.mustRestart = s.mustRestart || len(l.Tasks) > 0
	}
}

// noteSubagentModels warns of a subagent's fallback, for which Claude Code writes no line of type system.
func (s *stream) noteSubagentModels(models []string) {
	if len(models) > 1 {
		s.out.Warn(fmt.Sprintf("model_fallback: a subagent of Claude Code moved from %s to %s", models[0], models[len(models)-1]))
	}
}

// refused takes back the text of an answer that the vendor has stopped. Claude Code may try again.
func (s *stream) refused(why stopDetails) {
	s.retractFrom(0)
	s.refusal = cmp.Or(why.String(), "it gave no reason")
	s.out.Warn(fmt.Sprintf("the vendor stopped an answer of %s (%s), and its text is retracted", s.model, harness.Brief(s.refusal)))
}

// noteServers asks why, if one of the agent's MCP servers has not started.
func (s *stream) noteServers(servers []serverState) {
	if s.serversSeen {
		return
	}
	s.serversSeen = true
	own := s.turn.Servers(s.turn.Agent.GetClaude().GetMcpServers())
	for _, server := range servers {
		if own[server.Name] != nil && (server.Status == "failed" || server.Status == "needs-auth") {
			s.failedServers = append(s.failedServers, server)
		}
	}
	if len(s.failedServers) > 0 {
		s.send(harness.Object{"type": "control_request", "request_id": serversRequest, "request": harness.Object{"subtype": "mcp_status"}})
	}
}

// reportServers deals with the servers that have not started. details may have the reasons.
func (s *stream) reportServers(details []serverState) error {
	failed := s.failedServers
	s.failedServers = nil
	own := s.turn.Servers(s.turn.Agent.GetClaude().GetMcpServers())
	for _, server := range failed {
		if at := slices.IndexFunc(details, func(d serverState) bool { return d.Name == server.Name }); at >= 0 {
			server = details[at]
		}
		if !own[server.Name].GetOptional() {
			// The model must not work on while the reason is looked for.
			s.driver.kill()
		}
		if err := s.driver.ServerFailed(s.turn, s.out, server.Name, own[server.Name], cmp.Or(server.Error, server.Status)); err != nil {
			return err
		}
	}
	return nil
}
