package computers

import (
	"context"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// An error from ready holds up the next spares, so only a spare that has failed by itself may cause one.
func TestASpareThatIsGivenUpWhileItStartsIsNoFailure(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db := runstest.Open(t, pgtest.Config(t, "agents: [{id: coder, harness: claude}]"))
	_, err := db.Exec(t.Context(), "INSERT INTO turnstead.nodes (id, provider, name, capacity) VALUES ('node', 'docker', 'node', 9)")
	check(err)
	_, err = db.Exec(t.Context(), "INSERT INTO turnstead.node_servers VALUES ('node', '127.0.0.1:1', now() + interval '1h')")
	check(err)
	lose := func(context.Context, string, any, any, *grpc.ClientConn, grpc.UnaryInvoker, ...grpc.CallOption) error {
		return failure.New(failure.ComputerLost, "the computer was stopped or removed")
	}
	sandboxds := nodes.New(db.Fleet, func(address string) (*grpc.ClientConn, error) {
		return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUnaryInterceptor(lose))
	})
	defer func() { check(sandboxds.Close()) }()
	kind := spareKind{Spares: &Spares{Fleet: db.Fleet, Nodes: sandboxds}}
	spares, err := db.KeepSpares(t.Context(), runs.Wanted{Namespace: "default", Provider: "docker", Settings: []byte("settings")}, 2, time.Hour)
	check(err)

	if err := kind.ready(t.Context(), spares[0]); !failure.Is(err, failure.ComputerLost) {
		t.Errorf("a spare that ended as it started: got %v", err)
	}
	_, err = db.SweepSpares(t.Context(), true)
	check(err)
	if err := kind.ready(t.Context(), spares[1]); err != nil {
		t.Errorf("a spare that was swept as it started: got %v", err)
	}
}
