package agentos

import (
	"cmp"
	"maps"

	"github.com/turnstead/turnstead/internal/component"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// workflowNames replaces the names of the events that are about a whole run.
var workflowNames = map[string]string{
	"RunStarted": "WorkflowStarted", "RunCompleted": "WorkflowCompleted", "RunError": "WorkflowError",
	"RunCancelled": "WorkflowCancelled", "RunPaused": "WorkflowPaused",
}

// translate gives every event a frame, so that indexes have no gap.
func translate(run *apiv1.Run, event *apiv1.RunEvent) frame {
	name, fields := describeEvent(run, event)
	kind := run.GetComponentType()
	maps.Copy(fields, object{
		"created_at": event.GetCreateTime().GetSeconds(), "run_id": event.GetRunId(), "session_id": event.GetSessionId(),
		idKey(run): run.GetAgentId(), kind + "_name": run.GetComponentName(), "nested_depth": event.GetDepth(),
	})
	setText(fields, "step_id", event.GetStepId())
	setText(fields, "step_name", event.GetStepId())
	if agent := event.GetAgentId(); event.GetDepth() > 0 || kind == component.WorkflowType && agent != run.GetAgentId() {
		fields["agent_id"] = agent
		fields["agent_name"] = agent
	}
	switch {
	case event.GetDepth() > 0:
		fields["parent_run_id"] = event.GetRunId()
	case kind == component.TeamType && name != "CustomEvent":
		name = "Team" + name
	case kind == component.WorkflowType:
		name = cmp.Or(workflowNames[name], name)
	}
	last := event.GetCompleted() != nil || event.GetFailed() != nil || event.GetCancelled() != nil || event.GetPaused() != nil
	return frame{name: name, index: &event.Index, fields: fields, last: last}
}

// describeEvent uses an agent's names. What AgentOS has no name for becomes a CustomEvent.
func describeEvent(run *apiv1.Run, event *apiv1.RunEvent) (name string, fields object) {
	switch kind := event.GetKind().(type) {
	case *apiv1.RunEvent_Started:
		return "RunStarted", object{"model": "", "model_provider": ""}
	case *apiv1.RunEvent_Text:
		return "RunContent", object{"content": kind.Text.GetText(), "content_type": "str", "workflow_agent": false}
	case *apiv1.RunEvent_Reasoning:
		return "ReasoningContentDelta", object{"reasoning_content": kind.Reasoning.GetText()}
	case *apiv1.RunEvent_ToolStarted:
		return "ToolCallStarted", object{"tool": toolObject(kind.ToolStarted, false, event.GetCreateTime())}
	case *apiv1.RunEvent_ToolCompleted:
		return "ToolCallCompleted", object{"tool": toolObject(kind.ToolCompleted, true, event.GetCreateTime())}
	case *apiv1.RunEvent_Completed:
		fields = object{
			"content": kind.Completed.GetContent(), "content_type": "str", "metrics": completedMetrics(run, event),
			"metadata": runMetadata(&apiv1.Run{
				Metadata: kind.Completed.GetMetadata(), StopReason: kind.Completed.GetStopReason(),
				ExitCode: kind.Completed.ExitCode, ChangedFiles: kind.Completed.GetChangedFiles(), ComponentVersion: run.GetComponentVersion(),
			}),
		}
		addStructured(fields, kind.Completed.GetStructuredOutput())
		if steps := kind.Completed.GetSteps(); len(steps) > 0 {
			fields["step_results"] = mapped(steps, stepObject)
		}
		return "RunCompleted", fields
	case *apiv1.RunEvent_StepStarted:
		return "StepStarted", object{"iteration": kind.StepStarted.GetIteration()}
	case *apiv1.RunEvent_StepOutput:
		return "StepOutput", object{"step_output": object{"step_name": event.GetStepId(), "content": kind.StepOutput.GetText()}}
	case *apiv1.RunEvent_StepCompleted:
		return "StepCompleted", stepObject(kind.StepCompleted)
	case *apiv1.RunEvent_MemberStarted:
		return "RunStarted", object{"model": "", "model_provider": "", "task": kind.MemberStarted.GetText()}
	case *apiv1.RunEvent_MemberCompleted:
		return "RunCompleted", object{"content": kind.MemberCompleted.GetText(), "content_type": "str"}
	case *apiv1.RunEvent_Paused:
		tools, requirements := pauseObjects(kind.Paused.GetAwaitingApproval(), event.GetCreateTime())
		fields = object{"content": "A tool call awaits approval.", "tools": tools}
		addRequirements(fields, run, requirements)
		return "RunPaused", fields
	case *apiv1.RunEvent_Continued:
		return "RunContinued", object{}
	case *apiv1.RunEvent_Output:
		return "CustomEvent", object{"kind": "output", "text": string(kind.Output.GetData()), "stderr": kind.Output.GetStderr()}
	case *apiv1.RunEvent_Failed:
		cause := kind.Failed.GetFailure()
		return "RunError", object{"content": cause.GetMessage(), "error": cause.GetMessage(), "error_type": cause.GetReason(), "retryable": cause.GetRetryable()}
	case *apiv1.RunEvent_Cancelled:
		return "RunCancelled", object{
			"reason": "The run was cancelled.", "content": kind.Cancelled.GetContent(), "cancellation_stage": stageName(kind.Cancelled.GetStage()),
		}
	case *apiv1.RunEvent_Usage:
		return "CustomEvent", object{"kind": "usage", "metrics": metrics(kind.Usage)}
	case *apiv1.RunEvent_TextRetracted:
		return "CustomEvent", object{"kind": "text_retracted", "text": kind.TextRetracted.GetText()}
	case *apiv1.RunEvent_Warning:
		return "CustomEvent", object{"kind": "warning", "text": kind.Warning.GetText()}
	case *apiv1.RunEvent_Requeued:
		cause := kind.Requeued.GetFailure()
		return "CustomEvent", object{"kind": "requeued", "error_type": orNull(cause.GetReason()), "text": cause.GetMessage()}
	case *apiv1.RunEvent_Preparing:
		return "CustomEvent", object{"kind": "preparing", "stage": kind.Preparing.GetStage(), "text": kind.Preparing.GetText()}
	case *apiv1.RunEvent_Waiting:
		return "CustomEvent", object{
			"kind": "waiting", "text": kind.Waiting.GetCause(), "status_code": kind.Waiting.GetStatus(),
			"wait_seconds": kind.Waiting.GetWaitSeconds(), "remaining_seconds": kind.Waiting.GetRemainingSeconds(),
		}
	case *apiv1.RunEvent_MessageSent:
		return "CustomEvent", object{"kind": "message_sent", "text": kind.MessageSent.GetText()}
	case *apiv1.RunEvent_Resumed:
		// RunContinued would not do, since clients take it for the end of a pause.
		cause := kind.Resumed.GetFailure()
		return "CustomEvent", object{
			"kind": "resumed", "error_type": orNull(cause.GetReason()), "text": cause.GetMessage(),
			"savepoint_id": orNull(kind.Resumed.GetSavepoint().GetId()), "resumes": kind.Resumed.GetResumes(),
		}
	}
	return "CustomEvent", object{}
}
