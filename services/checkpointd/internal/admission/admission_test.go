package admission

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/test/bufconn"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
	"github.com/turnstead/turnstead/internal/platform/rpc"
)

// bucketPack is what an upload holds while it writes a pack to a bucket.
const bucketPack = 13 * mib

// fill enters a gate until the owner would have to wait.
func fill(t *testing.T, gate *Gate, owner string) (calls []*Call) {
	for {
		ctx, cancel := context.WithCancel(t.Context())
		giveUp := time.AfterFunc(time.Second, cancel)
		call, err := gate.Enter(ctx, owner)
		giveUp.Stop()
		if err != nil {
			return calls
		}
		calls = append(calls, call)
	}
}

func enter(t *testing.T, gate *Gate, owner string) *Call {
	t.Helper()
	call, err := gate.Enter(t.Context(), owner)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func TestOneUserLeavesRoomAtEveryGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates := NewGates(memory.Default)
		for name, c := range map[string]struct {
			gate       *Gate
			alice, bob int
		}{
			"captures": {gates.Captures, 12, 4}, "restores": {gates.Restores, 12, 4}, "imports": {gates.Imports, 4, 2}, "reads": {gates.Reads, 12, 4},
		} {
			alice, bob := fill(t, c.gate, "alice"), fill(t, c.gate, "bob")
			if len(alice) != c.alice || len(bob) != c.bob {
				t.Errorf("%s: alice got %d shares and bob %d, want %d and %d", name, len(alice), len(bob), c.alice, c.bob)
			}
		}
	})
}

func TestOneUserLeavesRoomForAnotherUsersPack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates := NewGates(memory.Default)
		for _, gate := range []*Gate{gates.Captures, gates.Imports} {
			for _, call := range fill(t, gate, "alice") {
				go func() { _ = call.NewHold().Set(bucketPack) }()
			}
			synctest.Wait()
			began := time.Now()
			if err := enter(t, gate, "bob").NewHold().Set(bucketPack); err != nil || time.Since(began) > 0 {
				t.Errorf("bob got %v after %v", err, time.Since(began))
			}
		}
	})
}

func TestEverySettingAdmitsEveryKindOfCall(t *testing.T) {
	for _, setting := range []int64{memory.Least, 100 * mib, memory.Default, 64 << 30} {
		synctest.Test(t, func(t *testing.T) {
			gates := NewGates(setting)
			for _, gate := range []*Gate{gates.Captures, gates.Restores, gates.Imports, gates.Reads} {
				call := enter(t, gate, "alice")
				if err := call.NewHold().Set(bucketPack); err != nil {
					t.Errorf("with %d bytes: %v", setting, err)
				}
				call.End()
			}
		})
	}
}

func TestAUserIsRefusedInTheEndAndARunWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates := NewGates(memory.Default)
		fill(t, gates.Imports, "alice")
		began := time.Now()
		if _, err := gates.Imports.Enter(t.Context(), "alice"); !failure.Is(err, failure.Overloaded) || time.Since(began) != Patience {
			t.Errorf("an import got %v after %v", err, time.Since(began))
		}

		captures := fill(t, gates.Captures, "alice")
		time.AfterFunc(time.Hour, captures[0].End)
		began = time.Now()
		if _, err := gates.Captures.Enter(t.Context(), "alice"); err != nil || time.Since(began) != time.Hour {
			t.Errorf("a capture got %v after %v", err, time.Since(began))
		}
	})
}

func TestARunThatCannotEvenWaitMayBeRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGates(memory.Default).Captures
		const callers = 200
		errs := make(chan error, callers)
		for i := range callers {
			go func() {
				if _, err := gate.Enter(t.Context(), fmt.Sprint(i)); err != nil {
					errs <- err
				}
			}()
		}
		synctest.Wait()
		if len(errs) == 0 {
			t.Fatal("any number of calls may wait")
		}
		if cause, final := failure.From(<-errs); final {
			t.Errorf("the run would fail with %v", cause)
		}
	})
}

func TestHoldsComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGates(memory.Default).Reads
		call := enter(t, gate, "alice")
		first, second := call.NewHold(), call.NewHold()
		if err := errors.Join(first.Set(10*mib), second.Set(150*mib)); err != nil {
			t.Fatal(err)
		}
		if err := first.Set(100 * mib); !failure.Is(err, failure.TooLarge) {
			t.Errorf("more than a call may hold gave %v", err)
		}
		if err := enter(t, gate, "bob").NewHold().Set(150 * mib); !failure.Is(err, failure.Overloaded) {
			t.Errorf("a second of the largest holds gave %v", err)
		}
		second.Release()
		if used, _ := gate.room.budget.Used(); used != 12*mib {
			t.Errorf("a hold of 10 MiB keeps %d bytes, want three steps of 4 MiB", used)
		}
		call.End()
		if used, _ := gate.room.budget.Used(); used != 0 {
			t.Errorf("%d bytes are held at the end", used)
		}
	})
}

func TestLargeTablesTakeTurnsExceptForRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates := NewGates(memory.Default)
		for _, c := range []struct {
			gate     *Gate
			owner    string
			bytes    int64
			admitted bool
		}{
			{gates.Imports, "alice", 128 * mib, true},
			{gates.Imports, "alice", 128 * mib, false},
			{gates.Imports, "bob", 128 * mib, true},
			{gates.Reads, "carol", 74 * mib, false},
			{gates.Reads, "carol", smallTables, true},
			{gates.Captures, "carol", 1024 * mib, true},
		} {
			err := enter(t, c.gate, c.owner).AddTables(c.bytes)
			if (err == nil) != c.admitted || err != nil && !failure.Is(err, failure.Overloaded) {
				t.Errorf("%s asked for %d bytes, and got %v", c.owner, c.bytes, err)
			}
		}
		// A call never waits for itself, however large its tables are.
		gate := NewGates(memory.Least).Reads
		for range 2 {
			call := enter(t, gate, "alice")
			if err := errors.Join(call.AddTables(20*mib), call.AddTables(1024*mib)); err != nil {
				t.Error(err)
			}
			call.End()
		}
	})
}

// endless sends until that fails, and reports how.
type endless struct {
	checkpointdv1.UnimplementedCheckpointServiceServer
	ended chan error
}

func (e endless) Get(_ *checkpointdv1.GetRequest, stream checkpointdv1.CheckpointService_GetServer) (err error) {
	for err == nil {
		err = stream.Send(&checkpointdv1.GetResponse{Data: make([]byte, mib)})
	}
	e.ended <- err
	return err
}

func TestAStreamEndsOnlyWhenItsReaderStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := bufconn.Listen(mib)
		server := grpc.NewServer(grpc.StreamInterceptor(LimitSends))
		service := endless{ended: make(chan error, 1)}
		checkpointdv1.RegisterCheckpointServiceServer(server, service)
		go func() { _ = server.Serve(listener) }()
		defer server.Stop()
		conn, err := rpc.Dial("passthrough:///server", grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: time.Hour}),
			grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		stream, err := checkpointdv1.NewCheckpointServiceClient(conn).Get(t.Context(), &checkpointdv1.GetRequest{})
		for i := 0; i < 10 && err == nil; i++ {
			time.Sleep(StallTimeout / 4)
			_, err = stream.Recv()
		}
		if err != nil || len(service.ended) > 0 {
			t.Fatalf("a slow reader was cut off: %v", err)
		}
		stalled := time.Now()
		if err := <-service.ended; !errors.Is(err, errStalled) || time.Since(stalled) > StallTimeout {
			t.Errorf("the handler got %v after %v", err, time.Since(stalled))
		}
	})
}
