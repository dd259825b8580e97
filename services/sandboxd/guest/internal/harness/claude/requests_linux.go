package claude

import (
	"cmp"
	"encoding/json"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// subagentHook has Claude Code ask before it starts a subagent, which is then kept in the
// foreground. The model would end its turn to wait for one in the background, and so lose its work.
var subagentHook = harness.Object{"type": "control_request", "request_id": "initialize", "request": harness.Object{
	"subtype": "initialize",
	"hooks":   harness.Object{"PreToolUse": []harness.Object{{"matcher": subagentTool, "hookCallbackIds": []string{"foreground"}}}},
}}

// question handles a request, which would hang the turn if it got no answer.
func (s *stream) question(id string, r request, cut bool) {
	respond := func(subtype, field string, value any) {
		s.send(harness.Object{"type": "control_response", "response": harness.Object{"subtype": subtype, "request_id": id, field: value}})
	}
	switch r.Subtype {
	case "hook_callback":
		respond("success", "response", inForeground(r.Input, cut))
	case "can_use_tool":
		q := harness.Question{Request: id, ID: cmp.Or(r.ID, id), Tool: r.Tool, Arguments: r.Input}
		if r.Tool == planTool {
			q.Awaits = apiv1.AwaitsPlan
		}
		q.Answer = func(decision *apiv1.Decision) { respond("success", "response", s.verdict(r.Tool, decision)) }
		if s.allowsAll.Load() {
			q.Answer(&apiv1.Decision{Approved: true})
			return
		}
		s.turn.Approvals.Ask(q)
	default:
		respond("error", "error", "nobody can be asked during this run")
	}
}

// verdict is a decision as Claude Code takes it.
func (s *stream) verdict(tool string, decision *apiv1.Decision) harness.Object {
	if !decision.GetApproved() {
		return harness.Object{"behavior": "deny", "message": harness.Denial(decision)}
	}
	answer := harness.Object{"behavior": "allow"}
	if decision.GetArguments() != "" {
		answer["updatedInput"] = json.RawMessage(decision.GetArguments())
	}
	if tool == planTool {
		answer["updatedPermissions"] = []harness.Object{{"type": "setMode", "mode": s.leavePlanMode(), "destination": "session"}}
	}
	return answer
}

// leavePlanMode returns the mode in which the turn goes on. Claude Code enters bypassPermissions only if it
// was started with an option that also loosens plan mode, so for that mode the guest allows each call itself.
func (s *stream) leavePlanMode() string {
	mode := s.turn.Agent.GetClaude().GetAfterPlan()
	if mode != "bypassPermissions" {
		return mode
	}
	s.allowsAll.Store(true)
	return "acceptEdits"
}

// inForeground answers subagentHook. A call that was too long to be read whole stays as it is.
func inForeground(input json.RawMessage, cut bool) harness.Object {
	var call struct {
		Arguments harness.Object `json:"tool_input"`
	}
	if cut || json.Unmarshal(input, &call) != nil || call.Arguments == nil {
		return harness.Object{}
	}
	call.Arguments["run_in_background"] = false
	return harness.Object{"hookSpecificOutput": harness.Object{"hookEventName": "PreToolUse", "updatedInput": call.Arguments}}
}
