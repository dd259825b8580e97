package gateway_test

import (
	"fmt"
	"net/url"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// These tests send and expect what Agno's own Python client does.

const withWorkflow = `workflows: [{id: flow, agents: [{id: a, harness: claude}], steps: [{id: write, agent: a, prompt: go}, {id: check, command: "true"}]}]`

func TestAWorkflowHasMetricsByStepAndItsPauseAsAStepRequirement(t *testing.T) {
	g := start(t, "gateway: {agentos_strict: true}\n"+withWorkflow)
	events := g.stream("POST /workflows/flow/runs", "message=go&session_id=s")
	g.pause(g.Claim().Begin(), 0, "a", "b")
	path := "/workflows/flow/runs/" + events.next().has("event=WorkflowStarted").get("run_id")
	const second = "step_requirements.0.executor_requirements.1.tool_execution.tool_call_id=b"
	events.next().has("event=WorkflowPaused", second)
	g.call("GET "+path+"?session_id=s", "").is(200, second)

	events = g.stream("POST "+path+"/continue", `session_id=s&step_requirements=[{"step_id": "x", "confirmed": false, "rejection_feedback": "no", "executor_requirements": [
		{"confirmation": true, "tool_execution": {"tool_call_id": "a"}}, {"tool_execution": {"tool_call_id": "b"}}]}]`)
	run := g.Claim()
	equal(t, "decisions", fmt.Sprint(run.Decisions[0].GetApproved(), run.Decisions[1].GetApproved(), run.Decisions[1].GetNote()), "true falseno")
	step := func(result *apiv1.StepResult) *apiv1.RunEvent {
		return &apiv1.RunEvent{Kind: &apiv1.RunEvent_StepCompleted{StepCompleted: result}}
	}
	written := &apiv1.StepResult{StepId: "write", Usage: &apiv1.Usage{InputTokens: 7}}
	run.Append(step(written), step(written), step(&apiv1.StepResult{StepId: "check", ExitCode: new(int32(0))})).Publish("done")
	for range 4 {
		events.next()
	}
	facts := []string{"metrics.steps.write.metrics.input_tokens=14", "metrics.steps.write.executor_type=agent", "metrics.steps.check.executor_name=check"}
	events.next().has("event=WorkflowCompleted").has(facts...)
	g.call("GET "+path+"?session_id=s", "").is(200, facts...)
}

func TestACallersToolIsAnExternalExecution(t *testing.T) {
	g := start(t, "")
	path := "/agents/coder/runs/" + g.submit("s")
	must(0, g.db.Pause(t.Context(), g.Claim().Begin().Lease, []*apiv1.ToolCall{{Id: "a", Name: "lookup", Awaits: apiv1.AwaitsResult}}, 0))
	g.call("GET "+path+"?session_id=s", "").is(200, "tools.0.external_execution_required=true", "tools.0.requires_confirmation=<nil>")
	g.call("POST "+path+"/continue", `session_id=s&background=true&stream=false&tools=[{"tool_call_id": "done", "result": "old"},
		{"tool_call_id": "a", "external_execution_required": true, "result": "found"}]`).is(202)
	equal(t, "the result", g.Claim().Decisions[0].GetResult(), "found")
}

func TestRemoteAgentsOwnOptionsArePassedOver(t *testing.T) {
	g := start(t, "")
	const member = `message=go&session_id=s&stream=false&background=true&background_tasks=<object>&run_context=RunContext()&run_id=r&yield_run_output=true&session_state=`
	g.call("POST /agents/coder/runs", member+`{"current_session_id": "s"}`).is(202, "session_id=s")
	g.call("POST /agents/other/runs", member+`{}`).is(202, "session_id=s-other")
	g.call("POST /agents/coder/runs", member+`{"basket": []}`).is(400)

	g.call("DELETE /sessions", `{"session_ids": ["s", "s-other"]}`).is(204)
	events := g.stream("POST /agents/coder/runs", "message=go&run_id=r")
	g.Claim().Begin().Append(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: &apiv1.Usage{}}}).Publish("done")
	events.next().has("event=RunStarted")
	events.next().has("event=RunCompleted")
}

func TestAFilesContentIsTextUnlessItIsBase64(t *testing.T) {
	g := start(t, "")
	for content, size := range map[string]int{"plain words": 11, `{\"a\": 1}`: 8, `alpha\ngamma\n`: 12, "hello": 5, "aGVsbG8=": 5} {
		files := url.QueryEscape(`[{"filename": "f", "mime_type": "application/json", "content": "` + content + `"}]`)
		id := g.call("POST /agents/coder/runs", "message=go&stream=false&background=true&input_files="+files).is(202).get("run_id")
		g.call("GET /v1/runs/"+id, "").is(200, fmt.Sprint("attachments.0.size_bytes=", size))
	}
}

func TestPreviewsForksAndLimits(t *testing.T) {
	g := start(t, "")
	g.call("POST /sessions", `{"session_id": "empty", "agent_id": "coder"}`).is(201)
	g.call("GET /sessions/empty/runs?limit=2", "").is(200, "#=0")
	ids := []string{g.submit("s"), g.submit("s"), g.submit("s")}
	g.call("GET /sessions/s/run-previews", "").is(200, "#=3")
	g.call("GET /sessions/s/runs?limit=2", "").is(200, "#=2", "0.run_id="+ids[1], "1.run_id="+ids[2])
	g.Claim().Begin().Publish("")
	g.call("POST /agents/other/sessions/s/fork", "").is(404)
	fork := g.call("POST /agents/coder/sessions/s/fork", "").is(200, "forked_from_session_id=s").get("session_id")
	g.call("GET /sessions/"+fork, "").is(200, "agent_id=coder")
}
