package guest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/tunnel"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/turns"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantReason(t *testing.T, err error, reason failure.Reason) {
	t.Helper()
	if !failure.Is(err, reason) {
		t.Fatalf("got %v, want %s", err, reason)
	}
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// noProcesses stands for a workload that these tests never start.
type noProcesses struct {
	turns.Processes
	settle func() error
}

func (p *noProcesses) Settle([]int) error { return p.settle() }

type rig struct {
	guestv1.GuestServiceClient
	tunnel    guestv1.TunnelServiceClient
	fence     *guestv1.Fence
	workspace string
	relay     string
	processes *noProcesses
}

// newRig serves an enrolled guest, whose tunnel holds connections for this long.
func newRig(t *testing.T, hold time.Duration) *rig { return newRigOn(t, t.TempDir(), hold) }

func newRigOn(t *testing.T, workspace string, hold time.Duration) *rig {
	link, relay := listen(t), listen(t)
	r := &rig{workspace: workspace, relay: relay.Addr().String(), processes: &noProcesses{settle: func() error { return nil }}}
	g := newGuest(machine{workspace: r.workspace, runtime: t.TempDir(), processes: r.processes})
	connections := tunnel.New(g.authorizeTunnel, hold)
	go connections.ServeRelay(relay)
	server := newLinkServer(g, connections)
	go func() { _ = server.Serve(link) }()
	t.Cleanup(server.Stop)
	conn, err := grpc.NewClient(link.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(64<<10))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	r.GuestServiceClient = guestv1.NewGuestServiceClient(conn)
	r.tunnel = guestv1.NewTunnelServiceClient(conn)

	_, err = r.Enrol(t.Context(), &guestv1.EnrolRequest{Secret: []byte("s"), ProtocolVersion: layout.ProtocolVersion + 1})
	wantReason(t, err, failure.GuestIncompatible)
	enrolled, err := r.Enrol(t.Context(), &guestv1.EnrolRequest{Secret: []byte("s"), ProtocolVersion: layout.ProtocolVersion})
	check(t, err)
	r.fence = &guestv1.Fence{Secret: []byte("s"), Incarnation: enrolled.GetIncarnation(), Epoch: 1}
	return r
}

func checkpoint() (root snapshot.Hash, stream, content []byte) {
	store := snapshottest.NewStore()
	content = snapshottest.Random(1, 9000)
	root = store.Root(store.Dir("", store.File("a", content)), []byte("transcript"))
	return root, store.Get(root), content
}

func TestRestoreInPieces(t *testing.T) {
	r := newRig(t, 0)
	root, stream, content := checkpoint()
	piece := func(from, to int) error {
		_, err := r.Restore(t.Context(), &guestv1.RestoreRequest{Fence: r.fence, Root: root[:], Offset: int64(from), Data: stream[from:to], Last: to == len(stream)})
		return err
	}
	check(t, piece(0, 100))
	wantReason(t, piece(101, 200), failure.InvalidArgument)
	_, err := r.StartTurn(t.Context(), &guestv1.StartTurnRequest{Fence: r.fence, Key: &guestv1.TurnKey{ExecutionId: "e", Turn: 1}, Agent: &configv1.AgentSpec{Id: "a"}})
	wantReason(t, err, failure.InvalidState)
	for _, span := range [][2]int{{50, 3000}, {0, 100}, {3000, len(stream)}, {3000, len(stream)}} {
		check(t, piece(span[0], span[1]))
	}
	got, err := os.ReadFile(filepath.Join(r.workspace, "a"))
	if err != nil || !bytes.Equal(got, content) {
		t.Errorf("restored %d bytes, %v", len(got), err)
	}
	root[0]++
	wantReason(t, piece(0, 100), failure.InvalidState)
}

func TestRestoreOntoAHeldDisk(t *testing.T) {
	store := snapshottest.NewStore()
	first := store.Root(store.Dir("", store.File("a", []byte("first"))), []byte("one"))
	second := store.Root(store.Dir("", store.File("a", []byte("second"))), []byte("two"))
	earlier := newRig(t, 0)
	restored, err := earlier.Restore(t.Context(), &guestv1.RestoreRequest{Fence: earlier.fence, Root: first[:], Data: store.Get(first), Last: true})
	check(t, err)
	// Each call stands for a new computer on the same disk.
	bringUpToDate := func() (*rig, *guestv1.RestoreResponse, error) {
		r := newRigOn(t, earlier.workspace, 0)
		held := &guestv1.HeldFiles{Stamp: restored.GetStamp()}
		answer, err := r.Restore(t.Context(), &guestv1.RestoreRequest{Fence: r.fence, Root: second[:], Data: store.GetHeld(second, store, first), Last: true, Held: held})
		return r, answer, err
	}
	r, updated, err := bringUpToDate()
	check(t, err)
	if got, err := os.ReadFile(filepath.Join(r.workspace, "a")); string(got) != "second" {
		t.Errorf("the file holds %q, %v", got, err)
	}
	capture, err := r.Capture(t.Context(), &guestv1.CaptureRequest{Fence: r.fence, ParentRoot: second[:]})
	check(t, err)
	var last *guestv1.CaptureResponse
	for last.GetRoot() == nil {
		last, err = capture.Recv()
		check(t, err)
	}
	if !bytes.Equal(last.GetRoot(), second[:]) || restored.GetStamp() == nil || updated.GetStamp() == nil || last.GetStamp() == nil {
		t.Errorf("got %v, then %v, then %v", restored, updated, last)
	}

	// The disk no longer holds the first checkpoint.
	_, _, err = bringUpToDate()
	wantReason(t, err, failure.CheckpointFailed)
}

func TestDamagedRestoreIsFinal(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"flipped": func(b []byte) []byte { b[len(b)-1]++; return b },
		"short":   func(b []byte) []byte { return b[:len(b)-1] },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 0)
			root, stream, _ := checkpoint()
			req := &guestv1.RestoreRequest{Fence: r.fence, Root: root[:], Data: damage(stream), Last: true}
			for range 2 {
				_, err := r.Restore(t.Context(), req)
				wantReason(t, err, failure.CheckpointDamaged)
			}
			if state, err := r.GetState(t.Context(), &guestv1.GetStateRequest{Fence: r.fence}); err != nil || state.GetRoot() != nil {
				t.Errorf("the state is %v, %v", state, err)
			}
		})
	}
}

func drain(stream guestv1.GuestService_CaptureClient) (data []byte, err error) {
	for {
		m, err := stream.Recv()
		data = append(data, m.GetData()...)
		if err != nil || m.GetRoot() != nil {
			return data, err
		}
	}
}

func TestStalledCaptureDoesNotHoldUpItsSuccessor(t *testing.T) {
	r := newRig(t, 0)
	check(t, os.WriteFile(filepath.Join(r.workspace, "a"), snapshottest.Random(1, 4<<20), 0o644))
	stalled, err := r.Capture(t.Context(), &guestv1.CaptureRequest{Fence: r.fence})
	check(t, err)
	_, err = stalled.Recv()
	check(t, err)

	r.fence.Epoch++
	next, err := r.Capture(t.Context(), &guestv1.CaptureRequest{Fence: r.fence})
	check(t, err)
	data, err := drain(next)
	check(t, err)
	_, err = snapshottest.NewStore().Put(bytes.NewReader(data), snapshot.Limits{})
	check(t, err)
	_, err = drain(stalled)
	wantReason(t, err, failure.LeaseLost)
}

func TestNoCaptureWhileProcessesRun(t *testing.T) {
	r := newRig(t, 0)
	r.processes.settle = func() error { return errors.New("1 still runs") }
	stream, err := r.Capture(t.Context(), &guestv1.CaptureRequest{Fence: r.fence})
	check(t, err)
	_, err = drain(stream)
	wantReason(t, err, failure.ComputerFailed)
}

func TestPanicFailsOnlyItsCapture(t *testing.T) {
	r := newRig(t, 0)
	var calls atomic.Int32
	r.processes.settle = func() error {
		if calls.Add(1) == 1 {
			panic("a bug")
		}
		return nil
	}
	capture := func() error {
		stream, err := r.Capture(t.Context(), &guestv1.CaptureRequest{Fence: r.fence})
		check(t, err)
		_, err = drain(stream)
		return err
	}
	wantReason(t, capture(), failure.InternalError)
	check(t, capture())
}

func TestTunnelHoldsAConnectionUntilItIsTaken(t *testing.T) {
	r := newRig(t, time.Minute)
	conn, err := net.Dial("tcp", r.relay)
	check(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, "request")
	check(t, err)
	offered := func(ctx context.Context, secret string) (guestv1.TunnelService_AcceptClient, error) {
		stream, err := r.tunnel.Accept(ctx)
		check(t, err)
		check(t, stream.Send(&guestv1.AcceptRequest{Secret: []byte(secret)}))
		_, err = stream.Recv()
		return stream, err
	}
	_, err = offered(t.Context(), "wrong")
	wantReason(t, err, failure.ComputerLost)

	dying, die := context.WithCancel(t.Context())
	_, err = offered(dying, "s")
	die()
	check(t, err)

	stream, err := offered(t.Context(), "s")
	check(t, err)
	check(t, stream.Send(&guestv1.AcceptRequest{}))
	if m, err := stream.Recv(); string(m.GetData()) != "request" {
		t.Fatalf("got %v, %v", m, err)
	}
	check(t, stream.Send(&guestv1.AcceptRequest{Data: []byte("answer")}))
	check(t, stream.CloseSend())
	if got, err := io.ReadAll(conn); string(got) != "answer" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTunnelGivesUp(t *testing.T) {
	conn, err := net.Dial("tcp", newRig(t, time.Millisecond).relay)
	check(t, err)
	defer conn.Close()
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
