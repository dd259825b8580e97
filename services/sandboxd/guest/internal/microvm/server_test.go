package microvm

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/invocation"
)

const lifetime = time.Hour

// supervisor lets these tests run on a clock of their own. The real one is under test/e2e.
type supervisor struct {
	guestv1.UnimplementedGuestServiceServer
	guestv1.UnimplementedTunnelServiceServer
	running, sawKey atomic.Bool
	watches         atomic.Int32
}

func (s *supervisor) Ping(context.Context, *guestv1.PingRequest) (*guestv1.PingResponse, error) {
	return &guestv1.PingResponse{TurnRunning: s.running.Load()}, nil
}

func (s *supervisor) StartTurn(_ context.Context, req *guestv1.StartTurnRequest) (*guestv1.StartTurnResponse, error) {
	s.sawKey.Store(req.GetModel() != nil)
	s.running.Store(true)
	return &guestv1.StartTurnResponse{}, nil
}

func (s *supervisor) WatchTurn(_ *guestv1.WatchTurnRequest, stream guestv1.GuestService_WatchTurnServer) error {
	s.watches.Add(1)
	_ = stream.Send(&guestv1.WatchTurnResponse{FirstSeq: 1})
	<-stream.Context().Done()
	return nil
}

type fixture struct {
	*testing.T
	*Server
	behind *supervisor
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func claimed(t *testing.T, test func(fixture)) {
	synctest.Test(t, func(t *testing.T) {
		behind := &supervisor{}
		listener := bufconn.Listen(1 << 20)
		server := grpc.NewServer()
		guestv1.RegisterGuestServiceServer(server, behind)
		guestv1.RegisterTunnelServiceServer(server, behind)
		go func() { _ = server.Serve(listener) }()
		defer server.Stop()
		conn, err := grpc.NewClient("passthrough:///", grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return listener.Dial() }))
		check(t, err)
		defer conn.Close()
		f := fixture{t, New(conn), behind}
		if !f.call(&guestv1.Invocation{})[0].GetVacant() {
			t.Error("a new guest is not vacant")
		}
		f.call(&guestv1.Invocation{Claim: &configv1.Sandbox{MaxLifetimeSeconds: int32(lifetime.Seconds())}})
		test(f)
	})
}

func (f fixture) call(in *guestv1.Invocation) (frames []*guestv1.InvocationFrame) {
	body, err := invocation.Encode("ours", in)
	check(f.T, err)
	answer := httptest.NewRecorder()
	f.Handler().ServeHTTP(answer, httptest.NewRequestWithContext(f.Context(), http.MethodPost, "/invocations", bytes.NewReader(body)))
	reader := invocation.NewFrames(answer.Body)
	for {
		frame, err := reader.Next()
		if err != nil {
			return frames
		}
		frames = append(frames, frame)
	}
}

func (f fixture) wantHealth(status string, updated time.Time) {
	f.Helper()
	answer := httptest.NewRecorder()
	f.Handler().ServeHTTP(answer, httptest.NewRequestWithContext(f.Context(), http.MethodGet, "/ping", nil))
	var got struct {
		Status  string
		Updated int64 `json:"time_of_last_update"`
	}
	if err := json.NewDecoder(answer.Body).Decode(&got); err != nil || got.Status != status || got.Updated != updated.Unix() {
		f.Errorf("got %+v, %v; want %s at %d", got, err, status, updated.Unix())
	}
}

func TestBusyOnlyDuringATurnAndWithinTheLifetime(t *testing.T) {
	claimed(t, func(f fixture) {
		began := time.Now()
		time.Sleep(time.Minute)
		f.wantHealth("Healthy", began)
		request, err := proto.Marshal(&guestv1.StartTurnRequest{Model: &guestv1.ModelAccess{Key: "key"}})
		check(f.T, err)
		f.call(&guestv1.Invocation{Method: guestv1.GuestService_StartTurn_FullMethodName, Request: request})
		if f.behind.sawKey.Load() {
			f.Error("the key reached the supervisor")
		}
		f.wantHealth("HealthyBusy", time.Now())
		time.Sleep(time.Minute)
		busy := time.Now()
		f.wantHealth("HealthyBusy", busy)
		time.Sleep(lifetime)
		f.wantHealth("Healthy", busy)

		f.behind.running.Store(false)
		answer := httptest.NewRecorder()
		f.Relay().ServeHTTP(answer, httptest.NewRequestWithContext(f.Context(), http.MethodPost, "/v1/messages", nil))
		if answer.Code != http.StatusForbidden {
			f.Errorf("a model call between turns got %d", answer.Code)
		}
	})
}

func TestQuietStreamHasHeartbeatsAndIsStartedOnce(t *testing.T) {
	claimed(t, func(f fixture) {
		in := &guestv1.Invocation{Method: guestv1.GuestService_WatchTurn_FullMethodName, Stream: "a"}
		for _, received := range []int64{0, 0, 1} {
			in.Received = received
			frames := f.call(in)
			if (frames[0].GetMessage() != nil) != (received == 0) || len(frames) < int(pageTime/invocation.Heartbeat) || !frames[len(frames)-1].GetMore() {
				f.Errorf("after %d messages: %v", received, frames)
			}
		}
		time.Sleep(2 * linger)
		if frames := f.call(in); len(frames) != 1 || len(frames[0].GetStatus()) == 0 || f.behind.watches.Load() != 1 {
			f.Errorf("a late repeat got %v, and the call was started %d times", frames, f.behind.watches.Load())
		}
	})
}
