package nodes_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// firstCallHangs plays every sandboxd of a node, so whichever of them is preferred is the one that hangs.
type firstCallHangs struct {
	guestv1.UnimplementedGuestServiceServer
	calls atomic.Int32
}

func (g *firstCallHangs) GetState(ctx context.Context, _ *guestv1.GetStateRequest) (*guestv1.GetStateResponse, error) {
	if g.calls.Add(1) == 1 {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return &guestv1.GetStateResponse{}, nil
}

func TestASandboxdThatHangsLeavesTheNextOneItsOwnTime(t *testing.T) {
	db := pgtest.Open(t, pgtest.Config(t, ""))
	_, err := db.Exec(t.Context(), "INSERT INTO turnstead.nodes (id, provider, name, capacity) VALUES ('node', 'docker', 'node', 1)")
	must(t, err)
	guest := &firstCallHangs{}
	for range 2 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		server := rpc.NewServer()
		guestv1.RegisterGuestServiceServer(server, guest)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		_, err = db.Exec(t.Context(), "INSERT INTO turnstead.node_servers VALUES ('node', $1, now() + interval '1h')", listener.Addr().String())
		must(t, err)
	}
	fleet := nodes.New(runs.NewFleet(db), func(address string) (*grpc.ClientConn, error) { return rpc.Dial(address) })
	t.Cleanup(func() { must(t, fleet.Close()) })

	client := guestv1.NewGuestServiceClient(fleet.To("node", "computer").WithTimeout(3 * time.Second))
	_, err = client.GetState(t.Context(), &guestv1.GetStateRequest{})
	if err != nil || guest.calls.Load() != 2 {
		t.Errorf("after %d calls the error is %v, want an answer to the second", guest.calls.Load(), err)
	}
}
