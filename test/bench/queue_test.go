//go:build bench

package bench

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	queueSessions = 100
	queueMessage  = "Fix the failing test."
	// queueRound is how many tickets make one sample of a rate.
	queueRound = 600
	// queuePause lets everything fall idle between two tickets.
	queuePause = 20 * time.Millisecond
)

// ticketQueue is Turnstead's queue, or the baseline.
type ticketQueue interface {
	enqueue(session string)
	// offer asks for so many more claims.
	offer(slots int)
	// claim waits for tickets. Each function finishes one, and returns its session.
	claim() []func() string
}

// submitToClaim returns the milliseconds from one submission to its claim.
func submitToClaim(q ticketQueue) float64 {
	q.offer(1)
	time.Sleep(queuePause)
	var submitting sync.WaitGroup
	var claimed []func() string
	ms := timed(func() {
		submitting.Go(func() { q.enqueue("s0") })
		claimed = q.claim()
	})
	submitting.Wait()
	claimed[0]()
	return ms
}

// ticketRate submits a ticket for each session, and another whenever one of
// the session's has finished. It leaves as many waiting as it found.
func ticketRate(q ticketQueue, slots int) float64 {
	var work sync.WaitGroup
	var finished atomic.Int64
	began := time.Now()
	for i := range queueSessions {
		work.Go(func() { q.enqueue(fmt.Sprint("s", i)) })
	}
	q.offer(slots)
	for claimed := 0; claimed < queueRound; {
		for _, finish := range q.claim() {
			claimed++
			work.Go(func() {
				session := finish()
				left := queueRound - int(finished.Add(1))
				if left >= slots {
					q.offer(1)
				}
				if left >= queueSessions {
					q.enqueue(session)
				}
			})
		}
	}
	work.Wait()
	return queueRound / time.Since(began).Seconds()
}

// queueService plays gateway and coordinator to a queue and a checkpointd that are processes of their own.
type queueService struct {
	*installation
	db          *runstest.DB
	queue       queuev1.QueueServiceClient
	checkpoints checkpointdv1.CheckpointServiceClient
	// slots and connections are the config's max_concurrency and database_max_connections.
	slots, connections int

	offering sync.Mutex
	claims   queuev1.QueueService_ClaimClient
}

func startQueue(t *testing.T, settings string) *queueService {
	in := install(t, "agents: [{id: coder, harness: claude}]\nqueue: {"+settings+"}", stack.Queue, stack.Checkpointd)
	cfg := must(config.Load(in.config, slog.New(slog.DiscardHandler)))
	dial := func(service string) *grpc.ClientConn {
		conn := must(rpc.Dial(in.addresses[service], grpc.WithTransportCredentials(must(rpc.Credentials(cfg.GetServices().GetTls())))))
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	q := &queueService{
		installation: in, db: runstest.Open(t, cfg),
		queue: queuev1.NewQueueServiceClient(dial(stack.Queue)), checkpoints: checkpointdv1.NewCheckpointServiceClient(dial(stack.Checkpointd)),
		slots: int(cfg.GetQueue().GetMaxConcurrency()), connections: int(cfg.GetDatabaseMaxConnections()),
	}
	must(0, q.db.Tx(t.Context(), "create sessions", func(tx *postgres.Tx) error {
		for i := range queueSessions {
			id := fmt.Sprint("s", i)
			must(runs.NewSessions(tx).Create(t.Context(), runs.NewSession{ID: id, AgentID: "coder", UserID: userOf(id)}))
		}
		return nil
	}))
	must(q.db.Exec(t.Context(), `
		INSERT INTO turnstead.nodes (id, provider, name, capacity) VALUES ('node', 'docker', 'node', 1000);
		INSERT INTO turnstead.node_servers VALUES ('node', '127.0.0.1:1', now() + interval '1h')`))
	q.claims = must(q.queue.Claim(t.Context()))
	return q
}

func userOf(session string) string { return "owner of " + session }

func (q *queueService) enqueue(session string) {
	must(q.queue.Enqueue(q.t.Context(), &queuev1.EnqueueRequest{
		RunId: must(uuid.NewV7()).String(), SessionId: session, AgentId: "coder", UserId: userOf(session),
		IdempotencyKey: uuid.NewString(), Submission: &storedv1.Submission{Message: queueMessage},
	}))
}

func (q *queueService) offer(slots int) {
	q.offering.Lock()
	defer q.offering.Unlock()
	must(0, q.claims.Send(&queuev1.ClaimRequest{Holder: "bench", Slots: int32(slots)}))
}

func (q *queueService) claim() (finishers []func() string) {
	for _, granted := range must(q.claims.Recv()).GetLeases() {
		lease := runs.Lease{Run: uuid.MustParse(granted.GetRunId()), Session: uuid.MustParse(granted.GetSessionUid()), Epoch: granted.GetEpoch()}
		finishers = append(finishers, func() string { return q.finish(lease) })
	}
	return finishers
}

// finish does the database work of a short warm turn, and returns its session.
func (q *queueService) finish(lease runs.Lease) string {
	ctx := q.t.Context()
	execution := must(q.db.GetExecution(ctx, lease))
	if execution.Computer == nil {
		must(q.db.PlaceComputer(ctx, lease, runs.Wanted{Namespace: "bench", SessionID: execution.SessionID, Provider: "docker"}))
	}
	must(q.db.NodeServers(ctx, "node"))
	must(0, q.db.BeginTurn(ctx, lease, runs.Turn{Number: 1, Agent: &configv1.AgentSpec{Id: "coder"}, Incarnation: "bench", Resumed: true}))
	usage := &apiv1.Usage{InputTokens: 10, OutputTokens: 5}
	batch := runs.Batch{Lease: lease, Turn: 1, AgentID: "coder", FirstSeq: 1, Events: []*apiv1.RunEvent{
		runstest.Text("Done."), {Kind: &apiv1.RunEvent_Usage{Usage: usage}},
	}}
	// The session's next submission may hold its lock for a moment.
	must(0, rpc.Retry(ctx, time.Minute, func() error { return must(q.db.Append(ctx, []runs.Batch{batch}))[0] }))
	report := runs.Report{Content: "Done.", LastMessage: "Done.", Usage: usage, Timing: &apiv1.Timing{}}
	must(0, q.db.Publish(ctx, lease, q.capture(lease, execution), execution.Submission, report))
	must(q.db.GetRun(ctx, lease.Run))
	return execution.SessionID
}

// capture has checkpointd store a checkpoint of one small file.
func (q *queueService) capture(lease runs.Lease, execution *runs.Execution) runs.Checkpoint {
	store := snapshottest.NewStore()
	root := store.Root(store.Dir("", store.File("file", lease.Run[:])), lease.Run[:])
	header := &checkpointdv1.PutHeader{SessionUid: lease.Session.String(), RunId: lease.Run.String()}
	if execution.Checkpoint != nil {
		header.ParentId = execution.Checkpoint.String()
	}
	put := must(q.checkpoints.Put(q.t.Context()))
	must(0, put.Send(&checkpointdv1.PutRequest{Header: header}))
	must(0, put.Send(&checkpointdv1.PutRequest{Data: snapshottest.Stream(snapshot.Hash{}, store.Objects...), Root: root.Bytes()}))
	stored := must(put.CloseAndRecv())
	return runs.Checkpoint{ID: uuid.MustParse(stored.GetCheckpointId()), Root: stored.GetRoot(), Conversations: stored.GetConversationIds(), WarmSeconds: 300}
}

func (q *queueService) rate() float64 { return ticketRate(q, q.slots) }

// seed gives each session so many finished runs, and then so many waiting ones.
func (q *queueService) seed(finished, waiting int) {
	// The ids rise with time, as the gateway's do. Checking foreign keys would take most of the time.
	must(q.db.Exec(q.t.Context(), fmt.Sprintf(`
		SET LOCAL session_replication_role = replica;
		WITH run AS (
			INSERT INTO turnstead.runs (id, session_uid, session_seq, status, submission, ended_at)
			SELECT lpad(to_hex(row_number() OVER ()), 32, '0')::uuid, uid, last_seq + n,
				CASE WHEN n <= %[1]d THEN 'completed' ELSE 'pending' END, '', CASE WHEN n <= %[1]d THEN now() END
			FROM turnstead.sessions, LATERAL generate_series(1, %[1]d + %[2]d + 0 * last_seq) AS n RETURNING *)
		INSERT INTO turnstead.tickets (run_id, session_uid, session_seq, user_id, status, ready, max_attempts, ended_at)
		SELECT run.id, session_uid, session_seq, s.user_id, run.status, false, 1, ended_at FROM run JOIN turnstead.sessions s ON s.uid = session_uid;
		UPDATE turnstead.tickets t SET ready = true FROM turnstead.sessions s
		WHERE t.session_uid = s.uid AND t.session_seq = s.last_seq + %[1]d + 1 AND t.ended_at IS NULL;
		UPDATE turnstead.sessions SET last_seq = last_seq + %[1]d + %[2]d`, finished, waiting)))
	// Rows that had come one by one would have had both long ago.
	must(q.db.Exec(q.t.Context(), "VACUUM ANALYZE"))
	must(q.db.Exec(q.t.Context(), "CHECKPOINT"))
}

func (q *queueService) expectTickets(status string, least int) {
	var found int
	must(0, q.db.QueryRow(q.t.Context(), "SELECT count(*) FROM turnstead.tickets WHERE status = $1", status).Scan(&found))
	if found < least {
		q.t.Fatalf("%d tickets are %s, want at least %d", found, status, least)
	}
}

func TestSubmitToClaim(t *testing.T) {
	q := startQueue(t, "")
	minimal := newMinimalQueue(q)
	const rounds = 100
	all := interleave(rounds, func() float64 { return submitToClaim(q) }, func() float64 { return submitToClaim(minimal) })
	report(t, row{
		work: "Submit to claim, idle", got: all[0], unit: "ms",
		baseline: "one INSERT commit and one claim commit", base: all[1], target: medianWithin(5),
	})
}

func TestTicketRate(t *testing.T) {
	const rounds, finished, waiting = 5, 1_000_000, 100_000
	q, behind := startQueue(t, ""), startQueue(t, fmt.Sprint("max_queue_depth: ", 2*waiting))
	minimal := newMinimalQueue(q)
	behind.seed(finished/queueSessions, waiting/queueSessions)
	all := interleave(rounds, func() float64 { return ticketRate(minimal, q.slots) }, q.rate, behind.rate)
	q.expectTickets("completed", rounds*queueRound)
	behind.expectTickets("completed", finished+rounds*queueRound)
	behind.expectTickets("pending", waiting)
	report(t, row{
		work: "Runs through all their database work, 100 sessions", got: all[1], unit: "a second",
		baseline: "a minimal `SKIP LOCKED` queue", base: all[0],
	})
	report(t, row{
		work: "The same behind 100,000 waiting tickets and 1,000,000 finished runs", got: all[2], unit: "a second",
		baseline: "the row above", base: all[1],
	})
}
