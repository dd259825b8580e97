// Package providertest is the suite that every provider must pass.
package providertest

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// Subject is a provider under test.
type Subject struct {
	// Open returns a provider for an installation. All of them share one node.
	Open func(t *testing.T, installation string) provider.Provider
	// Sandbox has an image with the real guest.
	Sandbox *configv1.Sandbox
	// End stops a computer behind the provider's back, and leaves its remains.
	End func(t *testing.T, name string)
}

type trial struct {
	*testing.T
	Subject
	provider.Provider
	installation string
	spec         provider.Spec
}

// Run checks the contract of provider.Provider.
func Run(t *testing.T, s Subject) {
	for name, test := range map[string]func(*trial){
		"racing creates make one computer": racingCreates,
		"a link survives freezing":         freezing,
		"an ended computer stays lost":     ended,
		"racing destroys succeed":          racingDestroys,
		"installations are kept apart":     installations,
		"a link carries model calls out":   tunnel,
		"a computer knows its own name":    identity,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			id := strings.ToLower(rand.Text())
			test(&trial{t, s, s.Open(t, id), id, provider.Spec{Name: "turnstead-test-" + id, SessionID: "s", Generation: 1, Sandbox: s.Sandbox}})
		})
	}
}

func (t *trial) check(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) wantLost(step string, err error) {
	t.Helper()
	if !provider.IsLost(err) || !failure.Is(err, failure.ComputerLost) {
		t.Errorf("%s gave %v, want computer_lost", step, err)
	}
}

func (t *trial) wantListed(p provider.Provider, want ...string) {
	t.Helper()
	if names, err := p.List(t.Context()); err != nil || !slices.Equal(names, want) {
		t.Errorf("listed %v, %v; want %v", names, err, want)
	}
}

func (t *trial) race(fn func() error) {
	t.Helper()
	var racers errgroup.Group
	for range 4 {
		racers.Go(fn)
	}
	t.check(racers.Wait())
}

func (t *trial) connect(p provider.Provider) provider.Conn {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	conn, err := p.Connect(ctx, t.spec.Name)
	t.check(err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (t *trial) enrol(ctx context.Context, conn provider.Conn, secret string) (incarnation string, err error) {
	enrolled, err := guestv1.NewGuestServiceClient(conn).Enrol(ctx, &guestv1.EnrolRequest{
		Secret: []byte(secret), ProtocolVersion: layout.ProtocolVersion, Sandbox: t.Sandbox,
	})
	return enrolled.GetIncarnation(), err
}

// started makes the computer, and enrols its guest.
func (t *trial) started() (conn provider.Conn, incarnation string) {
	t.Helper()
	t.check(t.Create(t.Context(), t.spec))
	conn = t.connect(t.Provider)
	incarnation, err := t.enrol(t.Context(), conn, "secret")
	t.check(err)
	return conn, incarnation
}

func racingCreates(t *trial) {
	t.wantLost("Find before Create", t.Find(t.Context(), t.spec.Name))
	t.race(func() error { return t.Create(t.Context(), t.spec) })
	t.wantListed(t.Provider, t.spec.Name)
	conn, first := t.started()

	other := t.Open(t.T, t.installation)
	t.check(other.Create(t.Context(), t.spec))
	if again, err := t.enrol(t.Context(), t.connect(other), "secret"); err != nil || again != first {
		t.Errorf("another replica reached the incarnation %q, %v; want %q", again, err, first)
	}
	if _, err := t.enrol(t.Context(), conn, "another"); !failure.Is(err, failure.ComputerLost) {
		t.Errorf("a second secret gave %v", err)
	}
}

func freezing(t *trial) {
	conn, _ := t.started()
	t.check(t.Thaw(t.Context(), t.spec.Name))
	if !t.Node().CanFreeze {
		return
	}
	t.race(func() error { return t.Freeze(t.Context(), t.spec.Name) })
	t.check(t.Find(t.Context(), t.spec.Name))
	t.check(t.Create(t.Context(), t.spec))
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := t.enrol(brief, conn, "secret"); status.Code(err) != codes.DeadlineExceeded {
		t.Errorf("a frozen guest gave %v", err)
	}
	t.race(func() error { return t.Thaw(t.Context(), t.spec.Name) })
	_, err := t.enrol(t.Context(), conn, "secret")
	t.check(err)

	t.check(t.Freeze(t.Context(), t.spec.Name))
	_, err = t.enrol(t.Context(), t.connect(t.Provider), "secret")
	t.check(err)
}

func ended(t *trial) {
	conn, _ := t.started()
	t.End(t.T, t.spec.Name)
	if _, err := t.enrol(t.Context(), conn, "secret"); status.Code(err) != codes.Unavailable {
		t.Errorf("the link gave %v", err)
	}
	t.wantLost("Find", t.Find(t.Context(), t.spec.Name))
	t.wantLost("Create", t.Create(t.Context(), t.spec))
	t.wantLost("Thaw", t.Thaw(t.Context(), t.spec.Name))
	_, err := t.Connect(t.Context(), t.spec.Name)
	t.wantLost("Connect", err)
	t.wantListed(t.Provider, t.spec.Name)
	t.check(t.Destroy(t.Context(), t.spec.Name))
	t.wantListed(t.Provider)
}

func racingDestroys(t *trial) {
	t.started()
	if t.Node().CanFreeze {
		t.check(t.Freeze(t.Context(), t.spec.Name))
	}
	t.race(func() error { return t.Destroy(t.Context(), t.spec.Name) })
	t.wantListed(t.Provider)
	t.wantLost("Find", t.Find(t.Context(), t.spec.Name))
	t.check(t.Destroy(t.Context(), t.spec.Name))
}

func installations(t *trial) {
	t.started()
	other := t.Open(t.T, "another")
	t.wantListed(other)
	t.wantLost("Find", other.Find(t.Context(), t.spec.Name))
	if err := other.Create(t.Context(), t.spec); !failure.Is(err, failure.ComputerFailed) {
		t.Errorf("Create of another installation's name gave %v", err)
	}
	t.check(other.Destroy(t.Context(), t.spec.Name))
	t.check(t.Find(t.Context(), t.spec.Name))
}

// tunnel has the workload call the relay's port, and answers in the relay's place.
func tunnel(t *trial) {
	if !t.Node().HasTunnel {
		return
	}
	conn, incarnation := t.started()
	guest := guestv1.NewGuestServiceClient(conn)
	key := &guestv1.TurnKey{ExecutionId: "e", Turn: 1}
	fence := &guestv1.Fence{Secret: []byte("secret"), Incarnation: incarnation, Epoch: 1}
	_, err := guest.StartTurn(t.Context(), &guestv1.StartTurnRequest{
		Fence: fence, Key: key, RunId: "r", Agent: &configv1.AgentSpec{Id: "a", Sandbox: t.Sandbox},
		Command: &apiv1.Command{Script: "exec 3<>/dev/tcp/127.0.0.1/17421; printf '?' >&3; cat <&3"},
	})
	t.check(err)

	var relay guestv1.TunnelService_AcceptClient
	var call *guestv1.AcceptResponse
	// The guest withdraws an offer that a slow machine has not taken in time.
	for again := true; again; again = status.Code(err) == codes.Aborted {
		relay, err = guestv1.NewTunnelServiceClient(conn).Accept(t.Context())
		t.check(err)
		// A failed Send shows in the Recv that follows it.
		_ = relay.Send(&guestv1.AcceptRequest{Secret: fence.GetSecret()})
		_, err = relay.Recv()
		if err == nil {
			_ = relay.Send(&guestv1.AcceptRequest{})
			call, err = relay.Recv()
		}
	}
	if err != nil || string(call.GetData()) != "?" {
		t.Fatalf("the relay got %v, %v", call, err)
	}
	t.check(relay.Send(&guestv1.AcceptRequest{Data: []byte("answer")}))
	t.check(relay.CloseSend())

	if result := t.awaitResult(guest, fence, key); result.GetContent() != "answer" {
		t.Errorf("the workload got %v", result)
	}
}

// identity checks what programs take for granted on any machine.
func identity(t *trial) {
	conn, incarnation := t.started()
	guest := guestv1.NewGuestServiceClient(conn)
	key := &guestv1.TurnKey{ExecutionId: "e", Turn: 1}
	fence := &guestv1.Fence{Secret: []byte("secret"), Incarnation: incarnation, Epoch: 1}
	_, err := guest.StartTurn(t.Context(), &guestv1.StartTurnRequest{
		Fence: fence, Key: key, RunId: "r", Agent: &configv1.AgentSpec{Id: "a", Sandbox: t.Sandbox},
		Command: &apiv1.Command{Script: `getent hosts "$(hostname)" >/dev/null && echo >/dev/shm/probe && echo "$USER $LOGNAME"`},
	})
	t.check(err)
	if result := t.awaitResult(guest, fence, key); result.GetContent() != "agent agent\n" {
		t.Errorf("the workload got %v", result)
	}
}

func (t *trial) awaitResult(guest guestv1.GuestServiceClient, fence *guestv1.Fence, key *guestv1.TurnKey) *guestv1.TurnResult {
	t.Helper()
	events, err := guest.WatchTurn(t.Context(), &guestv1.WatchTurnRequest{Fence: fence, Key: key})
	t.check(err)
	var last *guestv1.WatchTurnResponse
	for last.GetResult() == nil {
		last, err = events.Recv()
		t.check(err)
	}
	return last.GetResult()
}
