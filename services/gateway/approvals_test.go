package gateway_test

import (
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func (g replica) pause(run *runstest.Run, denyAfterSeconds float64, ids ...string) {
	g.t.Helper()
	var calls []*apiv1.ToolCall
	for _, id := range ids {
		calls = append(calls, &apiv1.ToolCall{Id: id, Name: "Bash", Arguments: `{"command": "rm -r build"}`})
	}
	must(0, g.db.Pause(g.t.Context(), run.Lease, calls, denyAfterSeconds))
}

func TestPauseAndContinue(t *testing.T) {
	g := start(t, "")
	other := g.another()
	events := g.stream("POST /agents/coder/runs", "message=go&session_id=s")
	id := events.next().has("event=queued").get("run_id")
	path := "/agents/coder/runs/" + id
	behind := g.submit("s")
	g.call("POST "+path+"/continue", `session_id=s&tools=[{"tool_call_id":"a","confirmed":true}]`).is(409)

	g.pause(g.Claim().Begin(), 0, "a", "b")
	events.next().has("event=RunStarted")
	events.next().has("event=RunPaused", "event_index=1", "tools.0.tool_args.command=rm -r build", "tools.0.requires_confirmation=true", "requirements.1.tool_execution.tool_call_id=b")
	events.ends()
	other.call("GET "+path+"?session_id=s", "").is(200, "status=PAUSED", "tools.#=2", "requirements.#=2")
	other.call("GET /v1/runs/"+id+":wait", "").is(200, "status=RUN_STATUS_PAUSED", "awaiting_approval.0.id=a")
	other.call("GET /v1/runs/"+behind, "").is(200, "waiting_on="+id)
	equal(t, "claimable while paused", len(must(g.db.Claim(t.Context(), "test", 1))), 0)
	events = other.stream("POST "+path+"/resume", "last_event_index=1")
	events.next().has("event=replay", "status=PAUSED", "total_events=0")
	events.ends()

	for body, code := range map[string]int{
		`tools=[]`: 400, `session_id=s&tools={`: 400, `session_id=s&tools=[{"tool_call_id":"a"}]`: 400, `session_id=s&fork=true`: 400,
		`session_id=s&tools=[{"tool_call_id":"c","confirmed":true}]`: 409, `session_id=t&tools=[{"tool_call_id":"a","confirmed":true}]`: 404,
	} {
		other.call("POST "+path+"/continue", body).is(code)
	}
	events = other.stream("POST "+path+"/continue", `session_id=s&tools=[{"tool_call_id":"a","confirmed":false,"confirmation_note":"no"},{"tool_call_id":"b"}]`)
	events.next().has("event=RunContinued", "event_index=2")
	g.call("POST /v1/runs/"+id+":continue", `{"decisions": [{"tool_call_id": "a", "approved": true}]}`).is(400, "details.0.reason=invalid_state")

	run := g.Claim()
	decisions := must(g.db.GetExecution(t.Context(), run.Lease)).Decisions
	equal(t, "decisions", len(decisions), 1)
	equal(t, "note", decisions[0].GetNote(), "no")
	g.pause(run, 0, "b")
	events.next().has("event=RunPaused", "tools.#=1")
	events.ends()

	socket := g.socket()
	socket.ask(`{"action": "continue-agent", "run_id": %q, "tools": [{"tool_call_id": "b", "confirmed": true}]}`, id).has("event=RunContinued")
	g.Claim().Publish("done")
	socket.next().has("event=RunCompleted", "event_index=5")
	g.call("GET /v1/runs/"+id, "").is(200, "attempt=1", "awaiting_approval.#=0")

	// A replay passes the pauses that were answered.
	events = g.stream("POST "+path+"/resume", "")
	for _, name := range []string{"replay", "RunStarted", "RunPaused", "RunContinued", "RunPaused", "RunContinued", "RunCompleted"} {
		events.next().has("event=" + name)
	}
}

func TestPauseEndsByCancelOrByTime(t *testing.T) {
	g := start(t, "")
	id := g.submit("cancelled")
	g.pause(g.Claim().Begin(), 0, "a")
	g.call("POST /v1/runs/"+id+":cancel", "{}").is(200, "cancellation_stage=CANCELLATION_STAGE_PAUSED", "awaiting_approval.#=0")

	g.submit("forgotten")
	g.pause(g.Claim().Begin(), 0.001, "a", "b")
	pgtest.Eventually(t, "the time is up", func() bool {
		must(0, g.db.Expire(t.Context()))
		return g.call("GET /v1/queue/stats", "").get("paused") == "0"
	})
	decisions := must(g.db.GetExecution(t.Context(), g.Claim().Lease)).Decisions
	equal(t, "decisions", len(decisions), 2)
	equal(t, "approved", decisions[0].GetApproved() || decisions[1].GetApproved(), false)
}
