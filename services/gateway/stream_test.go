package gateway_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestResumeFrames(t *testing.T) {
	g := start(t, "")
	id := g.submit("s")
	resume := "POST /agents/coder/runs/" + id + "/resume"
	run := g.Claim().Begin().Append(runstest.Text("a"), runstest.Text("b"))

	behind := g.stream(resume, "last_event_index=0")
	level := g.stream(resume, "last_event_index=0", "Last-Event-ID", "2")
	behind.next().has("event=catch_up", "status=running", "missed_events=2", "current_event_count=3", "event_index=<absent>")
	behind.next().has("content=a")
	behind.next().has("content=b")
	for _, s := range []stream{behind, level} {
		equal(t, "a meta frame's id", s.next().has("event=subscribed", "current_event_count=3").header.Get("id"), "")
	}
	run.Publish("ab")
	for _, s := range []stream{behind, level} {
		s.next().has("event=RunCompleted", "event_index=3")
		s.ends()
	}

	g.stream(resume, "").next().has("event=replay", "status=COMPLETED", "total_events=4", "last_event_index_requested=-1")
	done := g.stream(resume, "last_event_index=3")
	done.next().has("event=replay", "total_events=0", "total_buffered=4")
	done.ends()
	g.stream(resume, "session_id=wrong").next().has("event=error", "error=Run not found")
	g.call("GET /v1/runs/"+id+":watch?start_index=2", "").is(200, "result.index=2", "result.text.text=b", "result.session_id=s")

	must(g.db.Exec(g.ctx, "DELETE FROM turnstead.events WHERE index < 3"))
	expired := g.stream(resume, "")
	expired.next().has("event=replay")
	expired.next().has("event=RunCompleted", "content=ab")
	g.call("GET /v1/runs/"+id+":watch", "").is(200, "error.details.0.reason=events_expired")
}

func TestStoppedGatewaySaysSo(t *testing.T) {
	g := start(t, "")
	s := g.stream(createRun, "message=hi")
	id := s.next().get("run_id")
	g.stop()
	s.next().has("event=stream_expired", "run_id="+id)
	s.ends()
}

// A follower opens a run's stream after index last. Its result reads the next event's index and text.
type follower func(g replica, id string, last int) func() (index, text string)

func indexed(next func() document) func() (string, string) {
	return func() (string, string) {
		for {
			if d := next(); d.value == nil || d.get("event_index") != "<absent>" {
				return d.get("event_index"), d.get("content")
			}
		}
	}
}

func overGRPC(g replica, id string, last int) func() (string, string) {
	events := must(g.runs.WatchRun(g.ctx, &apiv1.WatchRunRequest{RunId: id, StartIndex: int32(last + 1)}))
	return func() (string, string) {
		event := must(events.Recv())
		return fmt.Sprint(event.GetIndex()), event.GetText().GetText()
	}
}

var followers = map[string]follower{
	"gRPC": overGRPC,
	"gRPC on the HTTP port": func(g replica, id string, last int) func() (string, string) {
		g.runs = apiv1.NewRunServiceClient(dial(g.t, g.address))
		return overGRPC(g, id, last)
	},
	"AgentOS": func(g replica, id string, last int) func() (string, string) {
		return indexed(g.stream("POST /agents/coder/runs/"+id+"/resume", fmt.Sprint("last_event_index=", last)).next)
	},
	"REST": func(g replica, id string, last int) func() (string, string) {
		s := g.stream("GET /v1/runs/"+id+":watch", "", "Accept", "text/event-stream", "Last-Event-ID", strconv.Itoa(last))
		return func() (string, string) {
			d := s.next()
			return d.header.Get("id"), d.get("text.text")
		}
	},
	"WebSocket": func(g replica, id string, last int) func() (string, string) {
		k := g.socket()
		context.AfterFunc(g.ctx, func() { _ = k.CloseNow() })
		k.ask(`{"action":"reconnect","run_id":%q,"last_event_index":%d}`, id, last).has("run_id=" + id)
		return indexed(k.next)
	},
}

func TestCutStreamsResumeElsewhere(t *testing.T) {
	t.Parallel()
	for name, follow := range followers {
		for _, notify := range []string{"true", "false"} {
			t.Run(name+", notify "+notify, func(t *testing.T) {
				g := start(t, "queue: {notify: "+notify+"}")
				gateways := []replica{g, g.another()}
				random := rand.New(rand.NewPCG(uint64(len(name)), uint64(len(notify))))
				id := g.submit("s")
				run := g.Claim().Begin()
				last := 0
				stored := 0
				store := func(count int) {
					var events []*apiv1.RunEvent
					for range count {
						stored++
						events = append(events, runstest.Text(strconv.Itoa(stored)))
					}
					run.Append(events...)
				}
				for cut := range 8 {
					reader := gateways[cut%2]
					ctx, hangUp := context.WithCancel(g.ctx)
					reader.ctx = ctx
					next := follow(reader, id, last)
					// The backlog passes the size of a page of events.
					store(1 + random.IntN(400))
					for stop := last + 1 + random.IntN(stored-last); last < stop; {
						last++
						if index, text := next(); index != strconv.Itoa(last) || text != index {
							t.Fatalf("got event %s with text %q, want %d", index, text, last)
						}
					}
					hangUp()
				}
				next := follow(g, id, stored)
				run.Publish("done")
				index, _ := next()
				equal(t, "the last event", index, strconv.Itoa(stored+1))
			})
		}
	}
}

func TestSocketProtocol(t *testing.T) {
	g := start(t, withJWT)
	ann := g.user("ann", "agents:run")
	k := g.socket()
	k.ask(`{"action":"ping"}`).has("event=auth_required")
	k.ask(`{"action":"authenticate","token":"é"}`).has("event=auth_error")
	k.ask(`{"action":"start-agent","agent_id":"coder","message":"hi"}`).has("event=auth_required")
	k.ask(`{"action":"authenticate","token":%q}`, ann.token).has("event=authenticated")
	k.next().has("event=authenticated", "user_id=ann")
	for _, frame := range []string{
		`not JSON`, `{"action":"dance"}`, `{"action":"start-agent","agent_id":"coder"}`, `{"action":"reconnect","last_event_index":1e99}`,
		`{"action":"start-agent","agent_id":"coder","message":"hi","version":2}`, "{\"action\":\"start-agent\",\"agent_id\":\"coder\",\"message\":\"\xff\"}",
	} {
		k.ask("%s", frame).has("event=error")
	}
	k.ask(`{"action":"ping"}`).has("event=pong")

	const startRun, reconnect = `{"action":"start-workflow","workflow_id":"coder","message":"hi"}`, `{"action":"reconnect","run_id":%q,"last_event_index":0}`
	first := k.ask(startRun).has("event=queued").get("run_id")
	one := g.Claim().Begin()
	k.next().has("event=RunStarted", "run_id="+first, "event_index=0")
	second := k.ask(startRun).has("event=queued").get("run_id")
	two := g.Claim().Begin()
	k.next().has("event=RunStarted", "run_id="+second)
	for range 30 {
		k.ask(startRun).has("event=queued")
	}
	if refusal := k.ask(startRun).has("event=error").get("error"); !strings.Contains(refusal, "32 runs") {
		t.Errorf("the 33rd run got %q", refusal)
	}
	k.ask(reconnect, ann.submit("")).has("event=error")

	// Even on a full socket, a second subscription replaces the first, and no other.
	k.ask(reconnect, first).has("event=subscribed", "run_id="+first)
	one.Append(runstest.Text("once"))
	k.next().has("content=once", "run_id="+first)
	two.Append(runstest.Text("still here"))
	k.next().has("content=still here", "run_id="+second)
	one.Publish("once")
	k.next().has("event=RunCompleted", "run_id="+first)
	k.ask(startRun).has("event=queued")
	g.user("root", "agent_os:admin").call("GET /queue/jobs", "").is(200, "meta.total_count=34")
}

// Each stalled reader is far behind when its session is deleted. A gateway
// that had buffered the events for it would still deliver the last of them.
func TestStalledReadersHoldNothingUp(t *testing.T) {
	const events, size = 192, 128 << 10
	g := start(t, "")
	id := g.submit("s")
	run := g.Claim().Begin()
	web := g.stream("POST /agents/coder/runs/"+id+"/resume", "")
	direct := must(g.runs.WatchRun(g.ctx, &apiv1.WatchRunRequest{RunId: id}))
	for _, follow := range followers {
		follow(g, id, 0)
	}
	keen := overGRPC(g, id, 0)
	for i := range events {
		run.Append(runstest.Text(strings.Repeat("x", size)))
		index, _ := keen()
		equal(t, "the keen reader's event", index, strconv.Itoa(i+1))
	}
	g.call("DELETE /sessions/s", "").is(204)
	if held := must(io.Copy(io.Discard, web.lines)); held > events*size*3/4 {
		t.Errorf("%d bytes were held for an SSE reader", held)
	}
	held := 0
	for {
		if _, err := direct.Recv(); err != nil {
			break
		}
		held++
	}
	if held > events/4 {
		t.Errorf("%d events were held for a gRPC reader", held)
	}
	g.stop() // with the other readers still stalled
}
