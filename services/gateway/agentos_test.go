package gateway_test

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	createRun  = "POST /agents/coder/runs"
	background = "message=hi&stream=false&background=true"
)

func TestDiscovery(t *testing.T) {
	g := start(t, "queue: {queue_per_session: false}")
	must(time.Parse(time.RFC3339, g.call("GET /health", "").is(200, "status=ok").get("instantiated_at")))
	g.call("GET /info", "").is(200, "auth_mode=none", "agent_count=2", "team_count=0", "mcp.enabled=false")
	g.call("GET /config", "").is(200, "os_id=default", "databases.#=1", "agents.#=2", "teams.#=0", "workflows.#=0", "interfaces.#=0",
		"available_models.#=0", "session.dbs.0.db_id=turnstead", "queue.durable=true", "queue.queue_per_session=true")
	g.call("GET /agents", "").is(200, "#=2", "0.id=coder")
	g.call("GET /agents/coder", "").is(200, "name=Coder", "is_factory=false", "metadata.framework=claude-agent-sdk")
	g.call("GET /agents/nobody", "").is(404, "detail=Agent not found")
	g.call("GET /nowhere", "").is(404, "detail=Not Found")
	g.call("GET /agents/coder/runs/x/resume", "").is(405, "detail=Method Not Allowed")
}

// foreground sends a blocking request, and returns a way to wait for its answer.
func (g replica) foreground(form string) func() document {
	answer := make(chan document, 1)
	go func() { answer <- g.call(createRun, "stream=false&"+form) }()
	return func() document { return <-answer }
}

func TestRunModes(t *testing.T) {
	g := start(t, "")
	call := &apiv1.ToolCall{Id: "t1", Name: "Bash", Arguments: `{"command":"ls"}`, Result: "a.txt"}
	work := func() {
		g.Claim().Begin().Append(&apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolStarted{ToolStarted: call}},
			&apiv1.RunEvent{Kind: &apiv1.RunEvent_ToolCompleted{ToolCompleted: call}}, runstest.Text("a\nb")).Publish("a\nb")
	}

	answer := g.foreground(`message=50%+of+a;b&session_id=s&user_id=ann&metadata={"k":1,"sandbox":"mine"}`)
	work()
	run := answer().is(200, "status=COMPLETED", "content=a\nb", "content_type=str", "agent_name=Coder", "user_id=ann",
		"input.input_content=50% of a;b", "metadata.k=1", "metadata.sandbox.resumed=false", "tools.0.tool_args.command=ls",
		"tools.0.confirmed=<nil>", "messages.#=4", "messages.1.tool_calls.0.function.arguments="+call.GetArguments(), "messages.2.role=tool")
	must(strconv.Atoi(run.get("created_at")))

	for _, form := range []string{"message=hi", "message=hi&background=YES&stream=On"} {
		s := g.stream(createRun, form)
		id := s.next().has("event=queued", "event_index=<absent>").get("run_id")
		equal(t, "X-Run-Id", s.Header.Get("X-Run-Id"), id)
		equal(t, "an idle stream", must(s.lines.ReadString('\n')), ": keepalive\n")
		work()
		for i, facts := range [][]string{
			{"event=RunStarted", "model="}, {"event=ToolCallStarted", "tool.result=<nil>"}, {"event=ToolCallCompleted", "tool.result=a.txt"},
			{"event=RunContent", "content=a\nb"}, {"event=RunCompleted", "content=a\nb"},
		} {
			event := s.next().has(facts...).has("run_id="+id, "agent_id=coder", "nested_depth=0", "event_index="+strconv.Itoa(i))
			event.has("event="+event.header.Get("event"), "event_index="+event.header.Get("id"))
		}
		s.ends()
	}

	multipart := "--b\r\nContent-Disposition: form-data; name=\"message\"\r\n\r\nparts\r\n--b--\r\n"
	s := g.stream(createRun, multipart, "Content-Type", "multipart/form-data; boundary=b")
	g.Claim().Begin().Fail(failure.ModelError, "overloaded")
	s.next().has("event=queued")
	s.next().has("event=RunStarted")
	s.next().has("event=RunError", "content=overloaded", "error_type=model_error")
	s.ends()

	accepted := g.call(createRun, background).is(202, "status=PENDING")
	poll := "GET /agents/coder/runs/" + accepted.get("run_id") + "?session_id=" + accepted.get("session_id")
	g.call(poll, "").is(200, "status=PENDING", "content=<absent>", "waiting_on=<absent>")
	work()
	g.call(poll, "").is(200, "status=COMPLETED", "content=a\nb")
	g.call(poll+"x", "").is(404, "detail=Run not found")
	g.call(strings.Replace(poll, "coder", "other", 1), "").is(404, "detail=Run not found")
	g.call("GET /agents/coder/runs/"+noSuchID, "").is(422, "detail.0.type=missing", "detail.0.loc=[query session_id]")
}

func TestFailedForegroundRuns(t *testing.T) {
	g := start(t, "")
	answer := g.foreground("message=hi")
	g.Claim().Fail(failure.ImageMissing, "no image")
	answer().is(500, "detail=no image", "error_type=image_missing")

	answer = g.foreground("message=hi")
	g.Claim().Begin().Fail(failure.ModelError, "overloaded")
	answer().is(200, "status=ERROR", "content=overloaded", "metadata.retryable=true", "metadata.sandbox.workspace_rolled_back=true")

	answer = g.foreground("message=hi")
	g.Claim().Fail(failure.NativeStateMissing, "gone")
	answer().is(200, "status=ERROR", "metadata.error_type=native_state_missing")
}

func TestDisconnectCancelsNothing(t *testing.T) {
	g := start(t, "")
	for _, mode := range []string{"true", "false"} {
		leaver := g.another()
		gone := make(chan struct{})
		ctx, leave := context.WithCancel(g.ctx)
		leaver.ctx = ctx
		go func() {
			defer close(gone)
			_, _ = leaver.request(createRun, "message=hi&session_id=s&stream="+mode)
		}()
		run := g.Claim().Begin()
		leave()
		<-gone
		leaver.stop() // returns once its handlers have
		run.Publish("done")
		g.call("GET /agents/coder/runs/"+run.Lease.Run.String()+"?session_id=s", "").is(200, "status=COMPLETED")
	}
}

func TestRefusedRunsLeaveNoTicket(t *testing.T) {
	g := start(t, "queue: {max_queue_depth: 2}")
	g.call(createRun, background+"&session_id=anns&user_id=ann").is(202)
	g.call(createRun, background+"&session_id=nobodys").is(202)
	for _, form := range []string{"session_id=anns", "session_id=anns&user_id=bob", "session_id=nobodys&user_id=ann"} {
		g.call(createRun, "message=hi&"+form).is(404, "detail=Session not found")
	}
	g.call("POST /agents/other/runs", "message=hi&session_id=nobodys").is(404, "detail=Session not found")
	g.call("POST /agents/nobody/runs", "message=hi").is(404, "detail=Agent not found")
	g.call(createRun, "message=").is(422, "detail.0.type=missing", "detail.0.loc=[body message]", "detail.0.msg=Field required")
	g.call(createRun, `{"message":"hi"}`).is(422)
	g.call(createRun, "message=hi&stream=perhaps").is(422, "detail.0.loc=[body stream]")
	for _, field := range []string{"version=1", `session_state={"a":1}`, "metadata=[1]"} {
		g.call(createRun, "message=hi&"+field).is(400)
	}
	equal(t, "Retry-After", g.call(createRun, "message=hi").is(429, "detail=Job queue is full").header.Get("Retry-After"), "1")
	full := g.call("POST /v1/runs", `{"agent_id":"coder","message":"hi"}`).is(429, "details.0.reason=queue_full", "details.1.retry_delay=1s")
	equal(t, "Retry-After", full.header.Get("Retry-After"), "1")
	g.call("GET /queue/jobs", "").is(200, "meta.total_count=2")
	g.call("GET /sessions", "").is(200, "meta.total_count=2")
}

func TestCancelAndRequeue(t *testing.T) {
	g := start(t, "")
	first, second := g.submit("s"), g.submit("s")
	g.Claim().Begin().Append(runstest.Text("so far"))
	poll := func(id string) document { return g.call("GET /agents/coder/runs/"+id+"?session_id=s", "") }
	poll(second).is(200, "status=PENDING", "waiting_on="+first)
	g.call("GET /v1/runs?session_id=s", "").is(200, "runs.0.waiting_on="+first, "runs.1.waiting_on=")
	g.call("GET /agents/coder/runs?session_id=s&status=running", "").is(200, "#=1", "0.run_id="+first)
	g.call("GET /agents/coder/runs?session_id=none", "").is(404)
	g.call("GET /queue/stats", "").is(200, "counts=map[queued:1 running:1]")
	g.call("GET /queue/jobs/"+first, "").is(200, "status=running", "locked_by=test", "payload.input=hi", "completed_at=<nil>")
	g.call("POST /queue/jobs/"+first+"/requeue", "").is(400)

	g.call("POST /agents/coder/runs/"+first+"/cancel?session_id=wrong", "").is(404)
	for _, id := range []string{second, first, first, noSuchID} {
		equal(t, "body", len(g.call("POST /agents/coder/runs/"+id+"/cancel", "").is(200).value.(map[string]any)), 0)
	}
	poll(second).is(200, "status=CANCELLED", "cancellation_stage=PENDING", "content=cancelled before execution", "messages.0.content=hi")
	poll(first).is(200, "status=CANCELLED", "cancellation_stage=EXECUTING", "content=so far", "input.input_content=hi")
	s := g.stream("POST /agents/coder/runs/"+second+"/resume", "")
	s.next().has("event=replay", "status=CANCELLED")
	s.next().has("event=RunCancelled", "cancellation_stage=PENDING")
	g.call("GET /queue/stats", "").is(200, "counts=map[cancelled:2]", "oldest_queued_age_seconds=<nil>")

	g.call("POST /queue/jobs/"+first+"/requeue?clear_cancellation=true", "").is(200, "status=queued", "max_attempts=2")
	poll(first).is(200, "status=PENDING", "cancellation_stage=<absent>")
	g.Claim().Begin().Append(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Usage{Usage: &apiv1.Usage{InputTokens: 7}}}).Fail(failure.ModelError, "overloaded")
	g.call("POST /queue/jobs/"+first+"/requeue", "").is(409)
	g.call("GET /queue/jobs?status=failed&session_id=s&session_id=t", "").is(200, "data.#=1", "data.0.error=overloaded")
	g.call("GET /queue/jobs?limit=1&page=2", "").is(200, "data.0.id="+first, "meta.total_pages=2")
	g.call("GET /queue/jobs?status=asleep", "").is(400)
	g.call("POST /queue/jobs/"+first+"/requeue?force=true", "").is(200, "status=queued")
	g.call("POST /queue/jobs/"+noSuchID+"/requeue", "").is(400)
	g.call("GET /queue/jobs/"+noSuchID, "").is(404)
	g.call("GET /v1/usage?period=Day", "").is(200, "totals.#=1", "totals.0.runs=1", "totals.0.usage.input_tokens=7")
}

func TestSessions(t *testing.T) {
	g := start(t, "")
	create := `{"session_id":"s","agent_id":"coder","user_id":"ann","metadata":{"a":1}}`
	must(time.Parse(time.RFC3339, g.call("POST /sessions?type=agent", create).is(201, "agent_session_id=s", "session_name=", "chat_history.#=0").get("created_at")))
	g.call("POST /sessions", create).is(409)
	g.call("GET /sessions/s/runs", "").is(200, "#=0")
	long := strings.Repeat("é", 300)
	id := g.call(createRun, background+"&session_id=s&user_id=ann").get("run_id")
	g.Claim().Begin().Publish(long)
	g.call(createRun, background+"&session_id=s&user_id=ann").is(202)
	g.call("GET /sessions/s", "").is(200, "session_name=hi", "chat_history.#=2", "chat_history.1.content="+long)
	g.call("GET /sessions/s?user_id=bob", "").is(404)
	g.call("GET /sessions/s/runs", "").is(200, "#=2", "0.run_id="+id, "0.run_input=hi", "0.parent_run_id=", "1.run_index=1")
	g.call("GET /sessions/s/runs?status=Pending&status=ERROR", "").is(200, "#=1", "0.status=PENDING")
	g.call("GET /sessions/s/runs?created_before=1", "").is(200, "#=0")
	g.call("GET /sessions/s/runs/previews", "").is(200, "0.content_preview="+long[:2*280])
	g.call("GET /sessions/s/runs/"+id, "").is(200, "content="+long)
	g.call("GET /sessions/s/runs/"+noSuchID, "").is(404)
	g.call("PATCH /sessions/s", `{"session_state":{"b":2}}`).is(200, "session_state.b=2", "metadata.a=1", "session_name=hi")
	g.call("POST /sessions/s/rename", `{"session_name":"100% Plan"}`).is(200, "session_name=100% Plan", "session_state.b=2")
	g.call("POST /sessions/s/rename", `{}`).is(422)

	fresh := g.call("POST /sessions", "").is(201).get("session_id")
	g.call("GET /sessions?limit=1", "").is(200, "data.0.session_id="+fresh, "meta.total_count=2", "meta.total_pages=2", "meta.page=1")
	g.call("GET /sessions?limit=1&page=2&sort_order=asc", "").is(200, "data.#=1", "data.0.session_id="+fresh)
	for _, filter := range []string{"session_name=%25+plan", "user_id=ann", "component_id=coder"} {
		g.call("GET /sessions?"+filter, "").is(200, "data.#=1", "data.0.session_id=s", "data.0.session_type=agent")
	}
	g.call("GET /sessions?type=team", "").is(200, "data.#=0")
	g.call("DELETE /sessions/s", "").is(204)
	g.call("DELETE /sessions/s", "").is(204)
	g.call("GET /sessions/s/runs", "").is(404, "detail=Session not found")
	g.call("DELETE /sessions", `{"session_ids":["s","`+fresh+`"],"session_types":["agent","agent"]}`).is(204)
	g.call("GET /sessions", "").is(200, "data.#=0", "meta.limit=20")
}

func TestIdempotencyKey(t *testing.T) {
	g := start(t, "")
	gateways := []replica{g, g.another()}
	answers := make([]document, 50)
	var racers sync.WaitGroup
	for i := range answers {
		racers.Go(func() { answers[i] = gateways[i%2].call(createRun, background, "Idempotency-Key", "k") })
	}
	racers.Wait()
	id := answers[0].get("run_id")
	for _, answer := range answers {
		answer.is(202, "run_id="+id, "session_id="+answers[0].get("session_id"))
	}
	for _, change := range []string{"message=bye", "message=hi&session_id=s", `message=hi&metadata={"a":1}`} {
		g.call(createRun, change, "Idempotency-Key", "k").is(409, "error_type=idempotency_conflict")
	}
	g.call("POST /agents/other/runs", background, "Idempotency-Key", "k").is(409)
	g.call("GET /queue/jobs", "").is(200, "meta.total_count=1")
	g.call("GET /sessions", "").is(200, "meta.total_count=1")

	g.Claim().Begin().Publish("done")
	g.call(createRun, background, "Idempotency-Key", "k").is(202, "run_id="+id, "status=COMPLETED")
	g.call(createRun, "message=hi&stream=false", "Idempotency-Key", "k").is(200, "run_id="+id, "content=done")
	g.stream(createRun, "message=hi", "Idempotency-Key", "k").next().has("event=replay", "run_id="+id, "total_events=2")
	g.call("POST /v1/runs", `{"agent_id":"coder","message":"hi"}`, "Idempotency-Key", "k").is(200, "id="+id)
	g.call(createRun, background+"&user_id=ann", "Idempotency-Key", "k").is(202, "status=PENDING")
}
