package agentos

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var continueFields = []string{"session_id", "user_id", "tools", "requirements", "step_requirements", "stream", "background", "stream_events"}

// answer is a paused tool that the caller sends back: alone, inside its requirement, or with that inside a step's.
type answer struct {
	ID           string `json:"tool_call_id"`
	Confirmed    *bool  `json:"confirmed"`
	Confirmation *bool  `json:"confirmation"`
	Note         string `json:"confirmation_note"`
	// A tool that has finished has a result too, so only that of an external one counts.
	External       bool    `json:"external_execution_required"`
	Result         *string `json:"result"`
	ExternalResult *string `json:"external_execution_result"`
	Failed         bool    `json:"tool_call_error"`

	Tool *answer `json:"tool_execution"`

	OfStep   []answer `json:"executor_requirements"`
	Feedback string   `json:"rejection_feedback"`
}

// withoutSteps replaces each step with its requirements. A step's own verdict stands for those that have none.
func withoutSteps(answers []answer) (flat []answer) {
	for _, outer := range answers {
		if outer.OfStep == nil {
			flat = append(flat, outer)
		}
		for _, inner := range outer.OfStep {
			inner.Confirmation = cmp.Or(inner.Confirmation, outer.Confirmed)
			inner.Note = cmp.Or(inner.Note, outer.Feedback)
			flat = append(flat, inner)
		}
	}
	return flat
}

// decision returns nil for a tool that the caller has left open.
func (a answer) decision() *apiv1.Decision {
	tool := cmp.Or(a.Tool, &a)
	if result := cmp.Or(a.ExternalResult, tool.Result); tool.External && result != nil {
		return &apiv1.Decision{ToolCallId: tool.ID, Result: result, IsError: tool.Failed}
	}
	if approved := cmp.Or(tool.Confirmed, a.Confirmation); approved != nil {
		return &apiv1.Decision{ToolCallId: tool.ID, Approved: *approved, Note: cmp.Or(tool.Note, a.Note)}
	}
	return nil
}

// decisions returns one for each tool that the caller has answered, however often it was sent back.
func decisions(answers []answer) (all []*apiv1.Decision) {
	for _, a := range withoutSteps(answers) {
		decision := a.decision()
		isRepeat := slices.ContainsFunc(all, func(d *apiv1.Decision) bool {
			return d.GetToolCallId() == decision.GetToolCallId() && d.GetApproved() == decision.GetApproved()
		})
		if decision != nil && !isRepeat {
			all = append(all, decision)
		}
	}
	return all
}

func (s *server) continueRun(w http.ResponseWriter, r *http.Request) error {
	p := form(r, apiv1.RunService_ContinueRun_FullMethodName)
	stream := p.boolean("stream", true)
	background := p.boolean("background", false)
	dropLocalFields(p)
	if err := cmp.Or(p.err, unsupportedField(p, continueFields)); err != nil {
		return err
	}
	if p.text("session_id") == "" {
		return badRequest("session_id is required to continue a run")
	}
	var answers []answer
	for _, field := range []string{"tools", "requirements", "step_requirements"} {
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
		return nil, badRequest("no tool has a decision: send the paused tools back with confirmed set to true or false, or with the result of one that is external")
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
		if call.NeedsResult() {
			tool["external_execution_required"] = true
		} else {
			tool["requires_confirmation"] = true
		}
		return tool
	})
	return tools, mapped(tools, func(tool object) object {
		return object{"id": tool["tool_call_id"], "created_at": rfc3339(at), "tool_execution": tool}
	})
}

// addRequirements also gives a workflow the form in which Agno has the pause of a step's agent.
func addRequirements(o object, run *apiv1.Run, requirements []object) {
	o["requirements"] = requirements
	if run.GetComponentType() != component.WorkflowType {
		return
	}
	o["pause_kind"] = "executor"
	// A pause does not record its step, so the run's id stands for that.
	o["step_requirements"] = []object{{
		"step_id": run.GetId(), "step_type": "Step", "requires_executor_input": true, "executor_type": "agent",
		"executor_run_id": run.GetId(), "executor_session_id": run.GetSessionId(), "executor_requirements": requirements,
	}}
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
	addRequirements(o, run, requirements)
}
