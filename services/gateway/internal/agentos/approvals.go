package agentos

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var continueFields = []string{"session_id", "user_id", "tools", "requirements", "stream", "background", "stream_events"}

// answer is a paused tool that the caller sends back, alone or inside its requirement.
type answer struct {
	ID           string  `json:"tool_call_id"`
	Confirmed    *bool   `json:"confirmed"`
	Confirmation *bool   `json:"confirmation"`
	Note         string  `json:"confirmation_note"`
	Tool         *answer `json:"tool_execution"`
}

// decisions returns one for each tool that the caller has confirmed or refused.
func decisions(answers []answer) (all []*apiv1.Decision) {
	for _, outer := range answers {
		tool := cmp.Or(outer.Tool, &outer)
		approved := cmp.Or(tool.Confirmed, outer.Confirmation)
		if approved != nil && !slices.ContainsFunc(all, func(d *apiv1.Decision) bool { return d.GetToolCallId() == tool.ID && d.GetApproved() == *approved }) {
			all = append(all, &apiv1.Decision{ToolCallId: tool.ID, Approved: *approved, Note: cmp.Or(tool.Note, outer.Note)})
		}
	}
	return all
}

func (s *server) continueRun(w http.ResponseWriter, r *http.Request) error {
	p := form(r, apiv1.RunService_ContinueRun_FullMethodName)
	stream := p.boolean("stream", true)
	background := p.boolean("background", false)
	if err := cmp.Or(p.err, unsupportedField(p, continueFields)); err != nil {
		return err
	}
	if p.text("session_id") == "" {
		return badRequest("session_id is required to continue a run")
	}
	var answers []answer
	for _, field := range []string{"tools", "requirements"} {
		var some []answer
		if json.Unmarshal([]byte(cmp.Or(p.text(field), "[]")), &some) != nil {
			return badRequest("%s must be a JSON array of the paused run's %[1]s", field)
		}
		answers = append(answers, some...)
	}
	run, err := s.currentRun(r.Context(), r.PathValue("run"), r.PathValue("agent"), p.text("session_id"))
	if err != nil {
		return err
	}
	if user := p.text("user_id"); user != "" && user != run.GetUserId() && !s.isIsolated(r.Context()) {
		return errRunNotFound
	}
	continued, err := s.decide(r.Context(), run, answers)
	if cause, ok := failure.From(err); ok && cause.Reason == failure.InvalidState {
		return &httpError{http.StatusConflict, cause.Message}
	} else if err != nil {
		return err
	}
	return s.answerRun(w, r, continued, stream, background, func(send sender) { s.stream(r.Context(), continued, run.GetEventCount(), send) })
}

// decide continues a run. It returns the outline of the run as it was just after the decision,
// whatever has happened since, so that the caller's stream begins there.
func (s *server) decide(ctx context.Context, run *apiv1.Run, answers []answer) (*apiv1.Run, error) {
	req := &apiv1.ContinueRunRequest{RunId: run.GetId(), Decisions: decisions(answers)}
	if len(req.GetDecisions()) == 0 && run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PAUSED {
		return nil, badRequest("no tool has a decision: send the paused tools back with confirmed set to true or false")
	}
	if run.GetStatus() != apiv1.RunStatus_RUN_STATUS_PAUSED {
		return nil, failure.New(failure.InvalidState, "the run is %s: only a paused run can be continued", runStatuses[run.GetStatus()])
	}
	continued, err := s.runs.ContinueRun(ctx, req)
	if err != nil {
		return nil, err
	}
	continued = outline(continued)
	continued.Status = apiv1.RunStatus_RUN_STATUS_PENDING
	continued.EventCount = run.GetEventCount() + 1
	return continued, nil
}

// pauseObjects returns the tools and the requirements of a pause.
func pauseObjects(calls []*apiv1.ToolCall, at *timestamppb.Timestamp) (tools, requirements []object) {
	tools = mapped(calls, func(call *apiv1.ToolCall) object {
		tool := toolObject(call, false, at)
		tool["requires_confirmation"] = true
		return tool
	})
	return tools, mapped(tools, func(tool object) object {
		return object{"id": tool["tool_call_id"], "created_at": rfc3339(at), "tool_execution": tool}
	})
}

// addPause shows a paused run's finished tools, and then those that wait.
func addPause(o object, run *apiv1.Run) {
	waiting, requirements := pauseObjects(run.GetAwaitingApproval(), run.GetStartTime())
	finished := slices.DeleteFunc(slices.Clone(run.GetToolCalls()), func(call *apiv1.ToolCall) bool {
		return slices.ContainsFunc(run.GetAwaitingApproval(), func(open *apiv1.ToolCall) bool { return open.GetId() == call.GetId() })
	})
	tools := mapped(finished, func(call *apiv1.ToolCall) object { return toolObject(call, true, run.GetStartTime()) })
	o["content"] = run.GetContent()
	o["tools"] = append(tools, waiting...)
	o["requirements"] = requirements
}
