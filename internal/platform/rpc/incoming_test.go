package rpc_test

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/rpc"
)

// heldHealth reports the size of each request, and answers when it is told to.
type heldHealth struct {
	grpc_health_v1.UnimplementedHealthServer
	sizes  chan int
	answer chan struct{}
}

func (h heldHealth) Check(_ context.Context, req *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	h.sizes <- len(req.GetService())
	<-h.answer
	return &grpc_health_v1.HealthCheckResponse{}, nil
}

func TestLargeCallsWaitForTheBudgetAndSmallOnesPass(t *testing.T) {
	const large = 5 << 20
	budget := memory.NewBudget(16 << 20)
	service := heldHealth{sizes: make(chan int), answer: make(chan struct{})}
	server := rpc.NewEmptyServer()
	grpc_health_v1.RegisterHealthServer(rpc.Budgeted(server, budget), service)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := rpc.Dial(listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	ended := make(chan error)
	call := func(size int) {
		_, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: strings.Repeat("a", size)})
		ended <- err
	}
	handled := func(want int) {
		t.Helper()
		if size := <-service.sizes; size != want {
			t.Errorf("a request of %d bytes was handled, want %d", size, want)
		}
	}

	go call(large)
	handled(large)
	go call(large)
	for _, waiting := budget.Used(); waiting == 0; _, waiting = budget.Used() {
		select {
		case <-service.sizes:
			close(service.answer)
			t.Fatal("the second large call did not wait")
		case <-time.After(time.Millisecond):
		}
	}
	go call(10)
	handled(10)
	close(service.answer)
	handled(large)
	for range 3 {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}
	if bytes, _ := budget.Used(); bytes != 0 {
		t.Errorf("%d bytes are still held", bytes)
	}
}
