package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// smallest gives a gateway 256 places for calls, of which one user can have 192.
const smallest = withJWT + "\nmemory: {gateway_bytes: 64MiB}"

// begin sends the head of a request whose body has size bytes, and neither sends nor reads any more.
func (g replica) begin(route string, size int) net.Conn {
	mediaType := "application/x-www-form-urlencoded"
	if strings.Contains(route, " /v1/") {
		mediaType = "application/json"
	}
	conn := must(net.Dial("tcp", g.address))
	g.t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	must(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n",
		route, g.token, mediaType, size))
	return conn
}

// statusOn returns 100 if the gateway has asked for the body.
func statusOn(conn net.Conn) int {
	var status int
	must(fmt.Fscanf(bufio.NewReader(conn), "HTTP/1.1 %d", &status))
	return status
}

func (g replica) awaitCalls(count int64) {
	g.t.Helper()
	pgtest.Eventually(g.t, fmt.Sprint(count, " calls are open"), func() bool { return g.service.Gate().Used()["calls"] == count })
}

func (g replica) awaitNothingHeld() {
	g.t.Helper()
	pgtest.Eventually(g.t, "every share has been given back", func() bool {
		for _, used := range g.service.Gate().Used() {
			if used != 0 {
				return false
			}
		}
		return true
	})
}

// talkative returns a run that is going on, and has more events than any buffer between the gateway and a client takes.
func (g replica) talkative() string {
	id := g.submit("s")
	run := g.Claim().Begin()
	for range 16 {
		var events []*apiv1.RunEvent
		for range 16 {
			events = append(events, runstest.Text(strings.Repeat("a", 60<<10)))
		}
		run.Append(events...)
	}
	return id
}

func TestScopeAndSizeAreCheckedBeforeABodyIsRead(t *testing.T) {
	g := start(t, withJWT)
	reader := g.user("ann", "sessions:read")
	runner := g.user("ann", "agents:run", "sessions:write")
	equal(t, "without the scope", statusOn(reader.begin("POST /v1/runs", 16<<20)), 403)
	equal(t, "without the scope, on an AgentOS route", statusOn(reader.begin("POST /agents/coder/runs", 16<<20)), 403)
	equal(t, "without a token", statusOn(g.begin("POST /v1/runs", 16<<20)), 401)
	equal(t, "over the limit", statusOn(runner.begin("POST /v1/runs", 100<<20)), 413)
	equal(t, "over the limit of a request that has no files", statusOn(runner.begin("PATCH /v1/sessions/s", 16<<20)), 413)
}

func TestARequestOfTooManyValuesIsNotDecoded(t *testing.T) {
	g := start(t, "")
	const values = 400_000
	answer := g.call("POST /v1/runs", `{"agent_id":"coder","message":"hi","metadata":{"a":[`+strings.Repeat("0,", values)+`0]}}`).is(413)
	if !strings.Contains(answer.label, "values in its lists and objects") {
		t.Error(answer.label)
	}
	list := &structpb.ListValue{}
	for range values {
		list.Values = append(list.Values, structpb.NewBoolValue(true))
	}
	metadata := &structpb.Struct{Fields: map[string]*structpb.Value{"a": structpb.NewListValue(list)}}
	_, err := g.runs.CreateRun(g.ctx, &apiv1.CreateRunRequest{AgentId: "coder", Message: "hi", Metadata: metadata})
	if client.Reason(err) != "too_large" || !strings.Contains(err.Error(), "values in its lists and objects") {
		t.Errorf("over gRPC: %v", err)
	}

	// Commas in a text are not values.
	g.call("POST /v1/runs", `{"agent_id":"coder","message":"`+strings.Repeat("0,", values)+`"}`).is(200)
	g.awaitNothingHeld()
}

func TestAReaderThatStallsIsCutOff(t *testing.T) {
	for name, stall := range map[string]func(g replica, run string){
		"REST": func(g replica, run string) {
			equal(g.t, "the stream's status", statusOn(g.begin("GET /v1/runs/"+run+":watch", 0)), 200)
		},
		"WebSocket": func(g replica, run string) {
			g.socket().ask(`{"action":"reconnect","run_id":%q,"last_event_index":-1}`, run)
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := start(t, "")
			gate := g.service.Gate()
			gate.StallGrace, gate.StallLimit = time.Millisecond, time.Millisecond
			run := g.talkative()
			stall(g, run)
			g.awaitNothingHeld()
		})
	}
}

func TestAGRPCClientThatStallsLosesItsConnectionWhenTheGatewayIsCrowded(t *testing.T) {
	g := start(t, smallest)
	g.service.Gate().StallGrace = time.Millisecond
	ann := g.user("ann", "agents:run", "sessions:read")
	run := ann.talkative()
	conn := must(rpc.Dial(g.address, grpc.WithStaticStreamWindowSize(64<<10)))
	defer conn.Close()
	stream := must(apiv1.NewRunServiceClient(conn).WatchRun(ann.ctx, &apiv1.WatchRunRequest{RunId: run}))
	must(stream.Recv())

	const crowd = 180
	for range crowd {
		must(g.service.Gate().Open("bob", nil))
	}
	g.awaitCalls(crowd)
	var err error
	for err == nil {
		_, err = stream.Recv()
	}
	equal(t, "the stalled stream's end", status.Code(err), codes.Unavailable)
}

func TestAStalledUploadGivesWayToOneThatWaits(t *testing.T) {
	g := start(t, smallest)
	g.service.Gate().StallGrace = time.Millisecond
	stalled := g.user("ann", "agents:run").begin("POST /v1/runs", 12<<20)
	pgtest.Eventually(t, "the upload has its share", func() bool { return g.service.Gate().Used()["arriving"] > 0 })

	g.user("bob", "agents:run").call("POST /v1/runs", `{"agent_id":"coder","message":"`+strings.Repeat("a", 1<<20)+`"}`).is(200)
	if _, err := io.Copy(io.Discard, stalled); err != nil {
		t.Errorf("the stalled upload's connection was not closed: %v", err)
	}
	g.awaitNothingHeld()
}

func TestARequestThatFindsNoRoomIsRefusedAsOverloaded(t *testing.T) {
	g := start(t, smallest)
	g.service.Gate().Patience = time.Millisecond
	g.service.Gate().StallGrace = time.Hour
	ann := g.user("ann", "agents:run")
	ann.begin("POST /v1/runs", 12<<20)
	pgtest.Eventually(t, "the upload has its share", func() bool { return g.service.Gate().Used()["arriving"] > 0 })

	large := `{"agent_id":"coder","message":"` + strings.Repeat("a", 1<<20) + `"}`
	answer := ann.call("POST /v1/runs", large).is(503)
	equal(t, "Retry-After", answer.header.Get("Retry-After"), "2")
	_, err := ann.runs.CreateRun(ann.ctx, &apiv1.CreateRunRequest{AgentId: "coder", Message: strings.Repeat("a", 1<<20)})
	equal(t, "the reason over gRPC", client.Reason(err), "overloaded")
	// An ordinary request does not wait behind large ones.
	ann.submit("s")
}

func TestOneUsersStreamsLeaveRoomForOthers(t *testing.T) {
	g := start(t, smallest)
	ann := g.user("ann", "agents:run", "sessions:read")
	run := ann.submit("s")
	g.awaitCalls(0)
	for range 192 {
		ann.begin("GET /v1/runs/"+run+":watch", 0)
	}
	g.awaitCalls(192)
	ann.call("GET /v1/runs/"+run, "").is(503)
	g.user("bob", "agents:run").submit("t")
	g.call("GET /health", "").is(200)
}

func TestIdleConnectionsGiveWayToNewOnes(t *testing.T) {
	g := start(t, smallest)
	ann := g.user("ann", "agents:run", "sessions:read")
	id := ann.submit("s")
	watching := ann.stream("POST /agents/coder/runs/"+id+"/resume", "")
	watching.next()
	oldest := ann.socket()
	for range g.service.Gate().MaxConnections() / 2 {
		ann.socket()
		// This one has no token.
		must(grpc_health_v1.NewHealthClient(dial(t, g.address)).Check(g.ctx, &grpc_health_v1.HealthCheckRequest{}))
	}
	g.user("bob", "agents:run").call("POST /v1/runs", `{"agent_id":"coder","message":"hi"}`).is(200)
	if _, _, err := oldest.Read(g.ctx); err == nil || g.ctx.Err() != nil {
		t.Errorf("the longest idle socket was not closed: %v", err)
	}
	g.Claim().Begin()
	watching.next().has("event=RunStarted")
}

func TestLargeHeadersTakeRoom(t *testing.T) {
	g := start(t, smallest)
	ann := g.user("ann", "agents:run", "sessions:read")
	id := ann.submit("s")
	var many []string
	for i := range 3000 {
		many = append(many, fmt.Sprint("x", i), "a")
	}
	// A user gets 3 MiB for heads, and each of these weighs nearly half of one.
	for name, hold := range map[string]func(u replica) bool{
		"headers": func(u replica) bool {
			response, err := u.request("GET /v1/runs/"+id+":watch", "", many...)
			if err != nil {
				return false
			}
			t.Cleanup(func() { _ = response.Body.Close() })
			return response.StatusCode == 200
		},
		"parameters": func(u replica) bool {
			return statusOn(u.begin("POST /agents/coder/runs/"+id+"/resume?"+strings.Repeat("a&", 3000), 0)) == 200
		},
		"gRPC": func(u replica) bool {
			stream := must(u.runs.WatchRun(metadata.AppendToOutgoingContext(u.ctx, many[:3000]...), &apiv1.WatchRunRequest{RunId: id}))
			header, _ := stream.Header()
			return header != nil
		},
	} {
		ann := ann.another()
		held := 0
		for held < 20 && hold(ann) {
			held++
		}
		if held < 5 || held == 20 {
			t.Errorf("%s: %d calls were held", name, held)
		}
		ann.user("bob", "agents:run").call("POST /v1/runs", `{"agent_id":"coder","message":"hi"}`, "Cookie", strings.Repeat("a", 60<<10)).is(200)
	}
}

func TestASlowUploadGivesWayToAnotherUser(t *testing.T) {
	g := start(t, smallest)
	g.service.Gate().StallGrace = time.Millisecond
	slow := g.user("ann", "agents:run").begin("POST /v1/runs", 12<<20)
	equal(t, "the answer to its head", statusOn(slow), 100)
	// It sends several times as much as counts as moving.
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			if _, err := slow.Write(make([]byte, 20<<10)); err != nil {
				return
			}
		}
	}()
	g.user("bob", "agents:run").call("POST /v1/runs", `{"agent_id":"coder","message":"`+strings.Repeat("a", 1<<20)+`"}`).is(200)
}

func TestALongSessionIsListedWhole(t *testing.T) {
	g := start(t, "")
	const runs = 12
	answer := strings.Repeat("a", 1<<20)
	for range runs {
		g.submit("s")
		g.Claim().Begin().Publish(answer)
	}
	g.call("GET /sessions/s/runs", "").is(200, fmt.Sprint("#=", runs), fmt.Sprint(runs-1, ".content=", answer))
	g.call("GET /sessions/s", "").is(200, fmt.Sprint("chat_history.#=", 2*runs))

	var listed, pages int
	for request := (&apiv1.ListRunsRequest{SessionId: "s"}); pages == 0 || request.GetPageToken() != ""; pages++ {
		page := must(g.runs.ListRuns(g.ctx, request))
		listed += len(page.GetRuns())
		request.PageToken = page.GetNextPageToken()
	}
	if listed != runs || pages < 3 {
		t.Errorf("gRPC listed %d runs in %d pages", listed, pages)
	}
	g.awaitNothingHeld()
}
