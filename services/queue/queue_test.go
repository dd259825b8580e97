package queue_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/queue"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// onlyWakeUps leaves a claimer no poll, and no expired lease, to find work by.
const onlyWakeUps = "poll_interval_seconds: 1h, lease_seconds: 1h"

func configWith(t *testing.T, queue string) *configv1.Config {
	return pgtest.Config(t, "agents: [{id: coder, harness: claude}]\nqueue: {"+queue+"}")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replica is a running queue, and a client of it.
type replica struct {
	queuev1.QueueServiceClient
	t  *testing.T
	db *runstest.DB
}

func startReplica(t *testing.T, cfg *configv1.Config) *replica {
	db := runstest.Open(t, cfg)
	service, server := queue.New(cfg, db.DB, pgtest.Log(t)), rpc.NewServer()
	service.Register(server)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = rpc.Serve(t.Context(), server, listener) })
	running.Go(func() { _ = service.Run(t.Context()) })
	t.Cleanup(running.Wait)
	conn, err := rpc.Dial(listener.Addr().String())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &replica{queuev1.NewQueueServiceClient(conn), t, db}
}

func request(session string) *queuev1.EnqueueRequest {
	return &queuev1.EnqueueRequest{
		RunId: uuid.NewString(), SessionId: session, AgentId: "coder", UserId: "ann", Submission: &storedv1.Submission{Message: "hello"},
	}
}

func (r *replica) enqueue(session string) string {
	r.t.Helper()
	run, err := r.Enqueue(r.t.Context(), request(session))
	must(r.t, err)
	return run.GetId()
}

func (r *replica) wantStatus(id string, want apiv1.RunStatus) {
	r.t.Helper()
	run, err := r.db.GetRun(r.t.Context(), uuid.MustParse(id))
	if err != nil || run.GetStatus() != want {
		r.t.Fatalf("run is %v (%v), want %v", run.GetStatus(), err, want)
	}
}

// claimer is a coordinator's end of a Claim stream.
type claimer struct {
	queuev1.QueueService_ClaimClient
	*replica
}

func (r *replica) claimer(slots int32) claimer {
	ctx, cancel := context.WithTimeout(r.t.Context(), 30*time.Second)
	r.t.Cleanup(cancel)
	stream, err := r.Claim(ctx)
	must(r.t, err)
	c := claimer{stream, r}
	c.offer(slots)
	return c
}

func (c claimer) offer(slots int32) {
	must(c.t, c.Send(&queuev1.ClaimRequest{Holder: "test", Slots: slots}))
}

// receive waits for the lease of one run.
func (c claimer) receive(id string) *runstest.Run {
	c.t.Helper()
	response, err := c.Recv()
	must(c.t, err)
	lease := response.GetLeases()[0]
	if len(response.GetLeases()) != 1 || lease.GetRunId() != id {
		c.t.Fatalf("got %v, want the lease of %s", response, id)
	}
	return runstest.NewCoordinator(c.t, c.db).Hold(runs.Lease{
		Run: uuid.MustParse(id), Session: uuid.MustParse(lease.GetSessionUid()), Epoch: lease.GetEpoch(),
	})
}

// cycle submits, cancels and deletes through one replica, and runs through another.
func cycle(t *testing.T, front, back *replica) {
	c := back.claimer(1)
	for range 10 {
		first, second, third := front.enqueue("s"), front.enqueue("s"), front.enqueue("s")
		run := c.receive(first).Begin().Append(runstest.Text("a"))
		if lost, _, err := back.db.Renew(t.Context(), []runs.Lease{run.Lease}); err != nil || len(lost) > 0 {
			t.Fatalf("renew lost %v: %v", lost, err)
		}
		run.Publish("a")
		front.wantStatus(first, apiv1.RunStatus_RUN_STATUS_COMPLETED)
		// The next head is ready, and waits for a slot.
		front.wantStatus(second, apiv1.RunStatus_RUN_STATUS_PENDING)
		c.offer(3)
		c.receive(second)
		_, err := front.Cancel(t.Context(), &queuev1.CancelRequest{RunId: second})
		must(t, err)
		c.receive(third).Publish("")
		_, err = front.Requeue(t.Context(), &queuev1.RequeueRequest{RunId: second, ClearCancellation: true})
		must(t, err)
		c.receive(second)
		_, err = front.DeleteSession(t.Context(), &queuev1.DeleteSessionRequest{SessionUid: run.Lease.Session.String()})
		must(t, err)
		c.offer(1)
	}
}

func TestClaimersFindWork(t *testing.T) {
	t.Run("woken by their own replica", func(t *testing.T) {
		t.Parallel()
		r := startReplica(t, configWith(t, onlyWakeUps+", notify: false"))
		cycle(t, r, r)
	})
	for name, settings := range map[string]string{
		"woken by another replica": onlyWakeUps,
		"by polling alone":         "poll_interval_seconds: 20ms, lease_seconds: 1h, notify: false",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := configWith(t, settings)
			cycle(t, startReplica(t, cfg), startReplica(t, cfg))
		})
	}
}

func TestAUsersFreedSlotWakesAnotherReplica(t *testing.T) {
	t.Parallel()
	cfg := configWith(t, onlyWakeUps+", max_running_per_user: 1")
	a, b := startReplica(t, cfg), startReplica(t, cfg)
	run := a.claimer(1).receive(a.enqueue("first"))
	c, second := b.claimer(1), a.enqueue("second")
	run.Publish("")
	c.receive(second)
}

func TestClaimerWakesWhenATicketFallsDue(t *testing.T) {
	t.Parallel()
	r := startReplica(t, configWith(t, onlyWakeUps+", max_attempts: 2, retry_delay_seconds: 200ms"))
	c, id := r.claimer(9), r.enqueue("s")
	must(t, r.db.Postpone(t.Context(), c.receive(id).Lease, &runs.NoPlace{Provider: "docker", Cause: runs.ErrNoRoom}))
	c.offer(1)
	c.receive(id).Fail(failure.ModelError, "500")
	run := c.receive(id)

	_, err := r.db.Exec(t.Context(), "UPDATE turnstead.bindings SET lease_expires_at = now()")
	must(t, err)
	if adopted := c.receive(id); adopted.ID != run.ID {
		t.Errorf("an expired lease gave execution %s, want %s", adopted.ID, run.ID)
	}
}

func TestClaimerReturnsToALockedSession(t *testing.T) {
	t.Parallel()
	r := startReplica(t, configWith(t, onlyWakeUps+", notify: false"))
	locked, free := r.enqueue("locked"), r.enqueue("free")
	var c claimer
	must(t, r.db.Tx(t.Context(), "stall", func(tx *postgres.Tx) error {
		_, err := tx.Exec(t.Context(), "SELECT FROM turnstead.sessions WHERE id = 'locked' FOR UPDATE")
		c = r.claimer(2)
		c.receive(free)
		return err
	}))
	c.receive(locked)
}

func TestClosedStreamEndsWithNoLeaseLeftBehind(t *testing.T) {
	t.Parallel()
	r := startReplica(t, configWith(t, onlyWakeUps))
	for range 40 {
		r.enqueue("")
	}
	// More than one claim's worth, so that the close overtakes a claim.
	c, delivered := r.claimer(35), 0
	must(t, c.CloseSend())
	for {
		response, err := c.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		delivered += len(response.GetLeases())
	}
	var held int
	must(t, r.db.QueryRow(t.Context(), "SELECT count(*) FROM turnstead.bindings WHERE holder IS NOT NULL").Scan(&held))
	if delivered != 35 || held != 35 {
		t.Errorf("%d leases were delivered and %d are held, want 35", delivered, held)
	}
}

func TestRefusalsReachTheCallerUnchanged(t *testing.T) {
	t.Parallel()
	r := startReplica(t, configWith(t, "max_queue_depth: 1"))
	r.enqueue("s")
	_, err := r.Enqueue(t.Context(), request("s"))
	if e, ok := failure.From(err); !ok || e.Reason != failure.QueueFull || e.RetryAfter == 0 || !strings.HasPrefix(e.Message, "the queue is full") {
		t.Errorf("a full queue gave %v", err)
	}
	_, err = r.Cancel(t.Context(), &queuev1.CancelRequest{RunId: "latest"})
	if e, ok := failure.From(err); !ok || e.Field != "run_id" {
		t.Errorf("a bad id gave %v", err)
	}
}
