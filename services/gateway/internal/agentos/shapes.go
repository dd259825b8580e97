package agentos

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

var runStatuses = map[apiv1.RunStatus]string{
	apiv1.RunStatus_RUN_STATUS_PENDING:   "PENDING",
	apiv1.RunStatus_RUN_STATUS_RUNNING:   "RUNNING",
	apiv1.RunStatus_RUN_STATUS_PAUSED:    "PAUSED",
	apiv1.RunStatus_RUN_STATUS_COMPLETED: "COMPLETED",
	apiv1.RunStatus_RUN_STATUS_CANCELLED: "CANCELLED",
	apiv1.RunStatus_RUN_STATUS_FAILED:    "ERROR",
}

// ownedMetadata are the keys that a caller's own metadata cannot set.
var ownedMetadata = []string{"sandbox", "warnings", "attempts", "retryable", "error_type", "agno_component_version"}

const cancelledWhileQueued = "cancelled before execution"

func setText(o object, key, text string) {
	if text != "" {
		o[key] = text
	}
}

func setStruct(o object, key string, value *structpb.Struct) {
	if value != nil {
		o[key] = value.AsMap()
	}
}

// orNull is for the keys that AgentOS sends even when they are unset.
func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func rfc3339(t *timestamppb.Timestamp) string { return t.AsTime().Format(time.RFC3339) }

// runObject is a run as it is created and polled.
func runObject(run *apiv1.Run) object {
	o := object{
		"run_id": run.GetId(), idKey(run): run.GetAgentId(), run.GetComponentType() + "_name": run.GetComponentName(), "session_id": run.GetSessionId(),
		"status": runStatuses[run.GetStatus()], "content_type": "str", "created_at": run.GetCreateTime().GetSeconds(),
		"input": object{"input_content": run.GetMessage()}, "messages": messages(run), "queue_attempt": run.GetAttempt(),
	}
	if images, files := inputMedia(run); len(run.GetAttachments()) > 0 {
		o["input"] = object{"input_content": run.GetMessage(), "images": images, "files": files}
	}
	setText(o, "user_id", run.GetUserId())
	setText(o, "waiting_on", run.GetWaitingOn())
	addResult(o, run)
	return o
}

// runRow is a run as it is listed.
func runRow(run *apiv1.Run) object {
	images, files := inputMedia(run)
	o := object{
		"run_id": run.GetId(), "run_index": run.GetSessionSeq() - 1, "parent_run_id": "", idKey(run): run.GetAgentId(),
		"user_id": run.GetUserId(), "status": runStatuses[run.GetStatus()], "run_input": run.GetMessage(),
		"content": "", "run_response_format": "text", "metrics": object{}, "messages": messages(run), "created_at": rfc3339(run.GetCreateTime()),
		"input_media": object{"images": images, "videos": []object{}, "audios": []object{}, "files": files},
	}
	if run.GetStructuredOutput() != "" {
		o["run_response_format"] = "json"
	}
	addResult(o, run)
	return o
}

func previewRow(run *apiv1.Run) object {
	o := object{
		"run_id": run.GetId(), "run_index": run.GetSessionSeq() - 1, "parent_run_id": nil, "agent_id": nil,
		"team_id": nil, "workflow_id": nil, "user_id": orNull(run.GetUserId()), "status": runStatuses[run.GetStatus()],
		"run_input": run.GetMessage(), "content_preview": content(run), "created_at": rfc3339(run.GetCreateTime()),
	}
	o[idKey(run)] = run.GetAgentId()
	return o
}

// idKey is agent_id, team_id or workflow_id.
func idKey(of interface{ GetComponentType() string }) string { return of.GetComponentType() + "_id" }

func stepObject(step *apiv1.StepResult) object {
	o := object{
		"step_id": step.GetStepId(), "step_name": step.GetStepId(), "iteration": step.GetIteration(), "content": step.GetOutput(),
		"success": step.GetExitCode() == 0 && step.GetStopReason() == "", "skipped": step.GetSkipped(), "truncated": step.GetTruncated(),
	}
	setText(o, "stop_reason", step.GetStopReason())
	if step.ExitCode != nil {
		o["exit_code"] = step.GetExitCode()
	}
	if step.GetIterations() > 0 {
		o["total_iterations"] = step.GetIterations()
	}
	return o
}

func addResult(o object, run *apiv1.Run) {
	if metadata := runMetadata(run); len(metadata) > 0 {
		o["metadata"] = metadata
	}
	if run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PAUSED {
		addPause(o, run)
	}
	if run.GetEndTime() == nil {
		return
	}
	o["content"] = content(run)
	o["metrics"] = runMetrics(run)
	addStructured(o, run.GetStructuredOutput())
	if len(run.GetSteps()) > 0 {
		o["step_results"] = mapped(run.GetSteps(), stepObject)
	}
	if len(run.GetToolCalls()) > 0 {
		o["tools"] = mapped(run.GetToolCalls(), func(call *apiv1.ToolCall) object { return toolObject(call, true, run.GetEndTime()) })
	}
	if run.GetStatus() == apiv1.RunStatus_RUN_STATUS_CANCELLED {
		o["cancellation_stage"] = stageName(run.GetCancellationStage())
	}
}

// addStructured puts an answer that had a schema in place of the text, as AgentOS does.
func addStructured(o object, output string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(output), &fields) == nil && fields != nil {
		o["content"] = fields
		o["content_type"] = "dict"
	} else if output != "" {
		o["content"] = output
	}
}

func stageName(stage apiv1.CancellationStage) string {
	return strings.TrimPrefix(stage.String(), "CANCELLATION_STAGE_")
}

// content gives the reason why a run stopped only if it has no text of its own.
func content(run *apiv1.Run) string {
	if run.GetCancellationStage() == apiv1.CancellationStage_CANCELLATION_STAGE_PENDING {
		return cancelledWhileQueued
	}
	return cmp.Or(run.GetContent(), run.GetFailure().GetMessage())
}

func runMetadata(run *apiv1.Run) object {
	o := run.GetMetadata().GetCustom().AsMap()
	for _, key := range ownedMetadata {
		delete(o, key)
	}
	if warnings := run.GetMetadata().GetWarnings(); len(warnings) > 0 {
		o["warnings"] = warnings
	}
	if run.GetComponentVersion() > 0 {
		o["agno_component_version"] = run.GetComponentVersion()
	}
	if run.GetAttempt() > 1 {
		o["attempts"] = run.GetAttempt()
	}
	if failure := run.GetFailure(); failure != nil {
		o["error_type"] = failure.GetReason()
		o["retryable"] = failure.GetRetryable()
	}
	info := run.GetMetadata().GetSandbox()
	if info == nil {
		return o
	}
	sandbox := object{
		"resumed": info.GetResumed(), "generation": info.GetGeneration(), "epoch": info.GetEpoch(),
		"execution_id": info.GetExecutionId(), "native_metadata": object{},
	}
	if timing := run.GetMetadata().GetTiming(); timing != nil {
		sandbox["timing"] = object{
			"queue_ms": timing.GetQueueMs(), "computer_ms": timing.GetComputerMs(), "restore_ms": timing.GetRestoreMs(),
			"harness_ms": timing.GetHarnessMs(), "capture_ms": timing.GetCaptureMs(), "publish_ms": timing.GetPublishMs(),
		}
	}
	if checkpoint := info.GetCheckpoint(); checkpoint != nil {
		sandbox["checkpoint"] = object{"id": checkpoint.GetId(), "sha256": checkpoint.GetSha256(), "size_bytes": checkpoint.GetSizeBytes()}
		sandbox["native_metadata"] = object{"conversation_id": info.GetConversationId()}
		setText(sandbox, "stop_reason", run.GetStopReason())
		sandbox["changed_files"] = mapped(run.GetChangedFiles().GetFiles(), func(file *apiv1.FileChange) object {
			return object{"path": file.GetPath(), "kind": strings.ToLower(strings.TrimPrefix(file.GetKind().String(), "CHANGE_KIND_"))}
		})
		if run.ExitCode != nil {
			sandbox["exit_code"] = run.GetExitCode()
		}
	} else {
		o["retryable"] = run.GetFailure().GetRetryable()
		sandbox["workspace_rolled_back"] = true
		sandbox["recovery_run_id"] = orNull(info.GetRecoveryRunId())
		sandbox["stop_reason"] = cmp.Or(run.GetFailure().GetReason(), "cancelled")
		setText(sandbox, "stop_message", run.GetFailure().GetMessage())
	}
	o["sandbox"] = sandbox
	return o
}

func toolObject(call *apiv1.ToolCall, finished bool, at *timestamppb.Timestamp) object {
	// The arguments come from the sandbox, and need not be what they claim.
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(call.GetArguments()), &arguments) != nil || arguments == nil {
		arguments = map[string]json.RawMessage{}
	}
	o := object{
		"tool_call_id": call.GetId(), "tool_name": call.GetName(), "tool_args": arguments,
		"created_at": at.GetSeconds(), "stop_after_tool_call": false,
	}
	for _, unset := range []string{
		"result", "tool_call_error", "metrics", "child_run_id", "requires_confirmation", "confirmed", "confirmation_note",
		"requires_user_input", "user_input_schema", "user_feedback_schema", "answered", "external_execution_required",
		"external_execution_silent", "approval_type", "approval_id",
	} {
		o[unset] = nil
	}
	if finished {
		o["result"] = call.GetResult()
		o["tool_call_error"] = call.GetIsError()
	}
	if call.GetTruncated() {
		o["truncated"] = true
	}
	return o
}

// messages retells a run as the user's message, each tool call with its result, and the answer.
func messages(run *apiv1.Run) []object {
	var all []object
	answered := cmp.Or(run.GetEndTime(), run.GetStartTime())
	add := func(role string, at *timestamppb.Timestamp, o object) {
		o["id"] = fmt.Sprintf("%s-%d", run.GetId(), len(all))
		o["role"] = role
		o["created_at"] = at.GetSeconds()
		o["from_history"] = false
		o["stop_after_tool_call"] = false
		all = append(all, o)
	}
	add("user", run.GetCreateTime(), object{"content": run.GetMessage()})
	for _, call := range run.GetToolCalls() {
		add("assistant", answered, object{"tool_calls": []object{{
			"id": call.GetId(), "type": "function", "function": object{"name": call.GetName(), "arguments": call.GetArguments()},
		}}})
		add("tool", answered, object{"tool_call_id": call.GetId(), "content": call.GetResult()})
	}
	if run.GetContent() != "" {
		add("assistant", answered, object{"content": run.GetContent()})
	}
	return all
}
