package client_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

func connect(t *testing.T, address string, options ...client.Option) *client.Client {
	c, err := client.New(address, append(options, client.WithToken(key))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func request() *apiv1.CreateRunRequest {
	return &apiv1.CreateRunRequest{AgentId: "coder", Message: "hi"}
}

func TestWatchAndWaitOutlastRestarts(t *testing.T) {
	for _, port := range []string{stack.Gateway, stack.HTTP} {
		t.Run(port, func(t *testing.T) {
			t.Parallel()
			s := startServer(t)
			c := connect(t, s.addresses[port])
			result := make(chan string, 1)
			go func() {
				run, err := c.Run(t.Context(), request())
				result <- run.GetContent() + status.Convert(err).Message()
			}()
			run := s.Claim().Begin()
			next := 0
			for event, err := range c.Watch(t.Context(), run.Lease.Run.String(), 0) {
				if err != nil || int(event.GetIndex()) != next {
					t.Fatalf("got %v, %v; want event %d", event, err, next)
				}
				next++
				if next < 3 {
					s.stopGateway()
					run.Append(runstest.Text(strconv.Itoa(next)))
					s.startGateway()
				} else if next == 3 {
					run.Publish("done")
				}
			}
			if content := <-result; next != 4 || content != "done" {
				t.Errorf("got %d events and %q", next, content)
			}
		})
	}
}

// intercept lets a test see, and change, the result of each unary call.
func intercept(after func(error) error) client.Option {
	return client.WithDialOptions(grpc.WithUnaryInterceptor(
		func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			return after(invoke(ctx, method, req, reply, conn, options...))
		}))
}

func TestSubmitRetriesMakeOneRun(t *testing.T) {
	t.Parallel()
	calls := 0
	req := request()
	c := connect(t, startServer(t).addresses[stack.Gateway], intercept(func(err error) error {
		calls++
		if calls <= 2 {
			return status.Error(codes.Unavailable, "the answer was lost")
		}
		return err
	}))
	run, err := c.Submit(t.Context(), req)
	if err != nil || calls != 3 || req.GetIdempotencyKey() != "" {
		t.Fatalf("%v after %d calls, leaving the request as %v", err, calls, req)
	}
	list, err := c.Runs.ListRuns(t.Context(), &apiv1.ListRunsRequest{})
	if err != nil || len(list.GetRuns()) != 1 || list.GetRuns()[0].GetId() != run.GetId() {
		t.Errorf("got %v, %v; want only run %s", list, err, run.GetId())
	}
}

func TestSendAndResumeRetriesTakeEffectOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	calls := 0
	c := connect(t, s.addresses[stack.Gateway], intercept(func(err error) error {
		calls++
		if calls%2 == 1 {
			return status.Error(codes.Unavailable, "the answer was lost")
		}
		return err
	}))
	first, err := c.Submit(t.Context(), request())
	if err != nil {
		t.Fatal(err)
	}
	sent, err := c.Send(t.Context(), &apiv1.SendMessageRequest{RunId: first.GetId(), Message: "use make"})
	if err != nil || sent.GetEventCount() != 1 {
		t.Fatalf("got %v, %v; want one event", sent, err)
	}
	run := s.Claim().Begin()
	if _, err := c.Interrupt(t.Context(), first.GetId()); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Send(t.Context(), &apiv1.SendMessageRequest{RunId: first.GetId(), Message: "late"}); client.Reason(err) != "invalid_state" {
		t.Errorf("a message after the interrupt: %v", err)
	}

	savepoint := runs.Savepoint{ID: run.Capture().ID, Position: &storedv1.Position{Turn: 1}}
	if err := runstest.Open(t, s.cfg).KeepSavepoint(t.Context(), run.Lease, savepoint); err != nil {
		t.Fatal(err)
	}
	run.Fail(failure.ComputerLost, "gone")
	// A second resume would be refused, since the first has made the session busy.
	resumed, err := c.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: first.GetId()})
	if err != nil || resumed.GetResumedRunId() != first.GetId() {
		t.Errorf("got %v, %v; want a run that resumes %s", resumed, err, first.GetId())
	}
}

func TestFinalErrorsAreNotRetried(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	calls := 0
	c := connect(t, s.addresses[stack.Gateway], client.WithPatience(200*time.Millisecond), intercept(func(err error) error {
		calls++
		return err
	}))
	refused := func(req *apiv1.CreateRunRequest, code codes.Code, retried bool) {
		t.Helper()
		calls = 0
		if _, err := c.Submit(t.Context(), req); status.Code(err) != code || (calls > 1) != retried {
			t.Errorf("got %v after %d calls, want %v", err, calls, code)
		}
	}
	refused(&apiv1.CreateRunRequest{AgentId: "nobody", Message: "hi"}, codes.NotFound, false)
	refused(&apiv1.CreateRunRequest{AgentId: "coder", Message: "\xff"}, codes.Internal, false)
	s.stopGateway()
	refused(request(), codes.Unavailable, true)
	_ = c.Close()
	refused(request(), codes.Canceled, false)
}

func TestBadAddresses(t *testing.T) {
	for _, address := range []string{"", "ftp://localhost", "http://localhost/v1", "localhost:port"} {
		if _, err := client.New(address); err == nil {
			t.Errorf("%q was accepted", address)
		}
	}
}
