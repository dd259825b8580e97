package gateway_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// queueCalls records the sends and resumes that a gateway asks of the queue.
type queueCalls struct {
	mu       sync.Mutex
	requests []any
}

func (c *queueCalls) take() []any {
	c.mu.Lock()
	defer c.mu.Unlock()
	requests := c.requests
	c.requests = nil
	return requests
}

// withRecordedQueue starts a gateway whose queue accepts every send, though only at
// the second try, and takes every resume for a plain submission, which needs no savepoint.
func (g replica) withRecordedQueue() (replica, *queueCalls) {
	calls := &queueCalls{}
	record := func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		calls.mu.Lock()
		defer calls.mu.Unlock()
		switch method {
		case queuev1.QueueService_Send_FullMethodName:
			calls.requests = append(calls.requests, req)
			if len(calls.requests) == 1 {
				return status.Error(codes.Unavailable, "the answer was lost")
			}
			return nil
		case queuev1.QueueService_EnqueueResume_FullMethodName:
			calls.requests = append(calls.requests, req)
			plain := proto.CloneOf(req.(*queuev1.EnqueueRequest))
			plain.Submission.Resume = nil
			return invoke(ctx, queuev1.QueueService_Enqueue_FullMethodName, plain, reply, conn, options...)
		}
		return invoke(ctx, method, req, reply, conn, options...)
	}
	conn := must(rpc.Dial(g.queue.Target(), grpc.WithChainUnaryInterceptor(record)))
	g.t.Cleanup(func() { _ = conn.Close() })
	g.queue = conn
	return g.another(), calls
}

func TestASentMessageKeepsItsKeyWhenTheQueueIsAskedAgain(t *testing.T) {
	g, calls := start(t, "").withRecordedQueue()
	send := "POST /v1/runs/" + g.submit("s") + ":send"
	keyOf := func(body string, headers ...string) string {
		g.call(send, body, headers...).is(200, "session_id=s")
		requests := calls.take()
		equal(t, "calls", len(requests), 2)
		first := requests[0].(*queuev1.SendRequest)
		equal(t, "the repeat", proto.Equal(first, requests[1].(*queuev1.SendRequest)), true)
		return first.GetKey()
	}
	equal(t, "the header's key", keyOf(`{"message": "hi"}`, "Idempotency-Key", " k "), "k")
	equal(t, "the body's key", keyOf(`{"message": "hi", "idempotency_key": "b"}`, "Idempotency-Key", "k"), "b")
	first := keyOf(`{"message": "hi"}`)
	equal(t, "two messages without a key differ", first != "" && first != keyOf(`{"message": "hi"}`), true)
}

func TestSendAndInterrupt(t *testing.T) {
	g := start(t, "")
	other := g.another()
	path := "POST /v1/runs/" + g.submit("s")
	g.call(path+":interrupt", "").is(400, "details.0.reason=invalid_state")
	for _, gateway := range []replica{g, other} {
		gateway.call(path+":send", `{"message": "a\u0000b"}`, "Idempotency-Key", "k").is(200, "event_count=1")
	}
	g.call(path+":send", `{"message": "other"}`, "Idempotency-Key", "k").is(409, "details.0.reason=idempotency_conflict")

	run := g.Claim().Begin()
	for _, gateway := range []replica{g, other} {
		gateway.call(path+":interrupt", "").is(200, "status=RUN_STATUS_RUNNING")
	}
	g.call(path+":send", `{"message": "late"}`).is(400, "details.0.reason=invalid_state")
	steering := must(g.db.GetSteering(t.Context(), run.Lease, 0))
	equal(t, "messages", strings.Join(steering.Messages, ","), "a\x00b")
	equal(t, "interrupted", steering.Interrupted, true)
}

func TestResumeMakesOneNewRun(t *testing.T) {
	g := start(t, "")
	id := g.submit("s")
	resume := "POST /v1/runs/" + id + ":resume"
	run := g.Claim().Begin()
	savepoint := runs.Savepoint{ID: run.Capture().ID, Position: &storedv1.Position{Turn: 1}}
	must(0, g.db.KeepSavepoint(t.Context(), run.Lease, savepoint))
	g.call(resume, "").is(400, "details.0.reason=invalid_state")
	run.Fail(failure.ComputerLost, "gone")
	g.call("GET /v1/runs/"+id, "").is(200, "savepoint.id="+savepoint.ID.String())

	next := g.call(resume, `{"message": "go on"}`, "Idempotency-Key", "k").is(200, "resumed_run_id="+id, "session_id=s", "message=go on").get("id")
	g.another().call(resume, `{"message": "go on"}`, "Idempotency-Key", "k").is(200, "id="+next)
	g.call(resume, "").is(409, "details.0.reason=session_busy")
}

func TestAnAgentOSStreamOfAPausedRunEndsAfterASentMessage(t *testing.T) {
	g := start(t, "")
	id := g.submit("s")
	g.pause(g.Claim().Begin(), 0, "a")
	g.call("POST /v1/runs/"+id+":send", `{"message": "hi"}`).is(200, "status=RUN_STATUS_PAUSED")
	events := g.stream("POST /agents/coder/runs/"+id+"/resume", "")
	for _, name := range []string{"replay", "RunStarted", "RunPaused", "CustomEvent"} {
		events.next().has("event=" + name)
	}
	events.ends()
	equal(t, "the stream ended by itself", g.ctx.Err(), nil)
}

func TestSentMessagesAreChecked(t *testing.T) {
	g := start(t, "")
	send := "POST /v1/runs/" + g.submit("s") + ":send"
	ofSize := func(size int) string { return fmt.Sprintf(`{"message": %q}`, strings.Repeat("x", size)) }
	for _, body := range []string{"", "{}", `{"message": " \n"}`, "{\"message\": \"\xff\"}", `{"text": "hi"}`} {
		g.call(send, body).is(400, "details.0.reason=invalid_argument")
	}
	g.call(send, ofSize(64<<10+1)).is(413, "details.0.reason=too_large")
	g.cfg.Gateway.MaxMessageBytes = 1024
	g.another().call(send, ofSize(1025)).is(413, "details.0.reason=too_large")
}

func TestResumeAsksForWhatTheRunAskedFor(t *testing.T) {
	g, calls := start(t, withJWT).withRecordedQueue()
	id := g.user("ann", "agents:run").call("POST /v1/runs", `{"agent_id": "coder", "session_id": "s", "message": "build it", "metadata": {"ticket": "T-1"},
		"output_schema": "{\"type\": \"object\"}", "attachments": [{"name": "plan.txt", "data": "aGk="}]}`).is(200).get("id")
	admin := g.user("root", "agent_os:admin")

	admin.call("POST /v1/runs/"+id+":resume", "", "Idempotency-Key", "k").is(200, "session_id=s", "user_id=ann", "message=build it", "metadata.custom.ticket=T-1", "attachments.#=0")
	req := calls.take()[0].(*queuev1.EnqueueRequest)
	resume := req.GetSubmission().GetResume()
	equal(t, "key", req.GetIdempotencyKey(), "k")
	equal(t, "schema", req.GetSubmission().GetOutputSchema(), `{"type": "object"}`)
	equal(t, "run", resume.GetRunId(), id)
	equal(t, "message", resume.GetMessage(), "")
	equal(t, "attachments", strings.Join(resume.GetAttachmentPaths(), " "), ".agno/uploads/"+id+"/plan.txt")

	// A run that was itself a resume passes on the first run's input and attachments.
	second := admin.call("POST /v1/runs/"+id+":resume", `{"message": "use make"}`).is(200, "message=use make").get("id")
	stored := must(proto.Marshal(calls.take()[0].(*queuev1.EnqueueRequest).GetSubmission()))
	must(g.db.Exec(t.Context(), "UPDATE turnstead.runs SET submission = $1 WHERE id = $2", stored, second))
	admin.call("POST /v1/runs/"+second+":resume", `{"message": " "}`).is(200, "message=build it")
	resume = calls.take()[0].(*queuev1.EnqueueRequest).GetSubmission().GetResume()
	equal(t, "run", resume.GetRunId(), second)
	equal(t, "input", resume.GetInput(), "build it")
	equal(t, "attachments", strings.Join(resume.GetAttachmentPaths(), " "), ".agno/uploads/"+id+"/plan.txt")
}

func TestACommandIsNotResumed(t *testing.T) {
	g := start(t, "")
	id := g.call("POST /v1/runs", `{"agent_id": "coder", "command": {"script": "true"}}`).is(200).get("id")
	refusal := g.call("POST /v1/runs/"+id+":resume", "").is(400, "details.0.reason=invalid_state")
	equal(t, "it points to fork", strings.Contains(refusal.get("message"), "fork SESSION --run "+id), true)
}

func TestOnlyOnesOwnRunsCanBeSteered(t *testing.T) {
	g := start(t, withJWT)
	id := g.user("ann", "agents:run").submit("s")
	inAnotherSession := g.as(sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ann", "scopes": "agents:run", "session_id": "t"}))
	for verb, body := range map[string]string{":interrupt": "", ":send": `{"message": "hi"}`, ":resume": ""} {
		route := "POST /v1/runs/" + id + verb
		g.user("bob", "agents:run").call(route, body).is(404, "details.0.reason=run_not_found")
		inAnotherSession.call(route, body).is(404, "details.0.reason=run_not_found")
		g.user("ann", "agents:other:run", "teams:run").call(route, body).is(403)
		g.user("ann", "agents:run").call("POST /v1/runs/nonsense"+verb, body).is(404)
	}
}

func TestWaitsSendsAndResumesAreCustomEventsForAgentOS(t *testing.T) {
	g := start(t, "")
	events := g.stream("POST /agents/coder/runs", "message=go")
	events.next().has("event=queued")
	g.Claim().Begin().Append(
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_Waiting{Waiting: &apiv1.ModelWait{Cause: "overloaded", Status: 529, WaitSeconds: 2, RemainingSeconds: 590}}},
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_MessageSent{MessageSent: &apiv1.Text{Text: "use make"}}},
		&apiv1.RunEvent{Kind: &apiv1.RunEvent_Resumed{Resumed: &apiv1.RunResumed{Failure: &apiv1.Failure{Reason: "computer_lost"}, Resumes: 1}}},
	)
	events.next().has("event=RunStarted")
	events.next().has("event=CustomEvent", "kind=waiting", "text=overloaded", "status_code=529", "wait_seconds=2", "remaining_seconds=590")
	events.next().has("event=CustomEvent", "kind=message_sent", "text=use make")
	events.next().has("event=CustomEvent", "kind=resumed", "error_type=computer_lost", "savepoint_id=<nil>", "resumes=1", "event_index=3")
}
