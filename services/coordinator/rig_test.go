//go:build failpoints

package coordinator_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd"
	"github.com/turnstead/turnstead/services/coordinator"
	"github.com/turnstead/turnstead/services/queue"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Every run gets a new computer, so that each restores. Leases outlast the test,
// and processes share no hints, so a coordinator never hears that it was replaced.
const rigConfig = `
queue: {lease_seconds: 1h, max_concurrency: 1, notify: false, poll_interval_seconds: 0.02}
agents:
  - {id: coder, harness: claude, warm_computer_seconds: 0}
  - {id: careful, harness: claude, warm_computer_seconds: 0}
  - {id: late, harness: claude, warm_computer_seconds: 0}
  - {id: doomed, harness: claude, warm_computer_seconds: 0, max_resumes: 0}
teams:
  - id: crew
    warm_computer_seconds: 0
    leader: lead
    members: [writer]
    agents: [{id: lead, harness: claude}, {id: writer, harness: codex}]
workflows:
  - id: ship
    warm_computer_seconds: 0
    agents: [{id: author, harness: claude}]
    steps:
      - {id: write, agent: author}
      - {id: skipped, if: "false", command: never}
      - {id: test, command: make test}
      - {id: report, agent: author, prompt: "report that it ${{ steps.test.output }}"}
  - id: fragile
    warm_computer_seconds: 0
    max_resumes: 1
    agents: [{id: doomed, harness: claude}]
    steps: [{id: build, command: make}, {id: write, agent: doomed, prompt: "after it ${{ steps.build.output }}"}]
  - id: halted
    warm_computer_seconds: 0
    agents: [{id: hasty, harness: claude}]
    steps: [{id: write, agent: hasty}, {id: deploy, command: deploy}]
`

// coordinatorPoints are the failpoints that a coordinator reaches on its way through a run.
var coordinatorPoints = []failpoint.Point{
	failpoint.Claimed, failpoint.Create, failpoint.Restore, failpoint.Begin,
	failpoint.Start, failpoint.Append, failpoint.Capture, failpoint.Publish,
}

// occasionalPoints are those that only some kinds of run reach.
var occasionalPoints = []failpoint.Point{failpoint.Steer, failpoint.Savepoint, failpoint.KeepSavepoint}

// rig is a real Postgres, queue and checkpointd, with a fake node. Its runs go to one session.
type rig struct {
	cfg     *configv1.Config
	db      *runstest.DB
	node    *fakeNode
	peers   *grpc.ClientConn
	session string
	// trap sees each point that the current run reaches.
	trap atomic.Pointer[trap]
}

func newRig(t *testing.T) *rig {
	r := &rig{cfg: pgtest.Config(t, rigConfig), session: uuid.NewString()}
	r.db = runstest.Open(t, r.cfg)
	r.trap.Store(&trap{})
	reach := func(ctx context.Context, point string) error { return r.trap.Load().reach(ctx, point) }
	r.node = &fakeNode{reach: reach, steer: r.steer, computers: map[string]*fakeComputer{}, started: map[string][]string{}, struck: map[string]bool{}}
	for _, point := range slices.Concat(coordinatorPoints, occasionalPoints) {
		t.Cleanup(failpoint.Arm(point, func(ctx context.Context, session string) error {
			if session != r.session {
				return nil
			}
			return reach(ctx, string(point))
		}))
	}

	server := rpc.NewServer()
	guestv1.RegisterGuestServiceServer(server, r.node)
	sandboxdv1.RegisterSandboxServiceServer(server, r.node)
	queue.New(r.cfg, r.db.DB, pgtest.Log(t)).Register(server)
	checkpoints, err := checkpointd.New(t.Context(), r.cfg, r.db.DB, pgtest.Log(t))
	must(t, err)
	checkpoints.Register(server)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	served := make(chan error, 1)
	go func() { served <- rpc.Serve(t.Context(), server, listener) }()
	r.peers, err = rpc.Dial(listener.Addr().String())
	must(t, err)
	t.Cleanup(func() {
		must(t, <-served)
		must(t, r.peers.Close())
		must(t, checkpoints.Close())
	})
	r.exec(t, "INSERT INTO turnstead.nodes (id, provider, name, capacity) VALUES ('node', 'docker', 'node', 100)")
	r.exec(t, "INSERT INTO turnstead.node_servers VALUES ('node', $1, now() + interval '1h')", listener.Addr().String())
	return r
}

// steer sends a message to the agent named late, and interrupts the one named hasty. No
// hint tells the coordinator, so it learns of either only when it tries to go on from the turn.
func (r *rig) steer(ctx context.Context, run, agent string) error {
	switch agent {
	case "late":
		return r.db.Send(ctx, uuid.MustParse(run), "key", "also this")
	case "hasty":
		return r.db.Interrupt(ctx, uuid.MustParse(run))
	}
	return nil
}

func (r *rig) exec(t *testing.T, statement string, args ...any) {
	t.Helper()
	_, err := r.db.Exec(t.Context(), statement, args...)
	must(t, err)
}

// replica is a running coordinator.
type replica struct {
	// shutDown begins what a SIGTERM does. stop also waits for its end.
	shutDown, stop func()
}

func (r *rig) startCoordinator(t *testing.T) replica {
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	db, err := postgres.Open(t.Context(), r.cfg, log)
	must(t, err)
	dial := func(address string) (*grpc.ClientConn, error) { return rpc.Dial(address) }
	service := coordinator.New(r.cfg, db, log, coordinator.Peers{Queue: r.peers, Checkpointd: r.peers, DialNode: dial})
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- service.Run(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		must(t, <-ended)
		must(t, service.Close())
		db.Close()
	})
	t.Cleanup(stop)
	return replica{shutDown: cancel, stop: stop}
}

// kind is a kind of run, and what any run of that kind must come to.
type kind struct {
	name, component, componentType string
	command                        bool

	turns        []string
	content      string
	outputTokens int64
	log          string
}

func (r *rig) submit(t *testing.T, k kind) uuid.UUID {
	t.Helper()
	body := &storedv1.Submission{Message: "go", Scope: &storedv1.Scope{ComponentType: k.componentType}}
	if k.command {
		body.Command = &apiv1.Command{}
	}
	id := uuid.New()
	_, err := r.db.Enqueue(t.Context(), runs.Submission{RunID: id, SessionID: r.session, AgentID: k.component, Body: body})
	must(t, err)
	return id
}

// await approves whatever the run asks for, until it has ended or until is closed.
func (r *rig) await(t *testing.T, id uuid.UUID, until chan struct{}) (run *apiv1.Run) {
	t.Helper()
	pgtest.Eventually(t, "the run has got there", func() bool {
		// This is read first, so that the run that is returned is no older than the closing.
		closed := isClosed(until)
		var err error
		run, err = r.db.GetRun(t.Context(), id)
		must(t, err)
		for _, call := range run.GetAwaitingApproval() {
			must(t, r.db.Continue(t.Context(), id, []*apiv1.Decision{{ToolCallId: call.GetId(), Approved: true}}))
		}
		return run.GetEndTime() != nil || closed
	})
	return run
}

// expireLease ends the session's lease. One try may not do: the holder can renew
// the lease meanwhile, and Expire passes over a session that is locked.
func (r *rig) expireLease(t *testing.T) {
	t.Helper()
	pgtest.Eventually(t, "the lease has expired", func() bool {
		r.exec(t, "UPDATE turnstead.bindings SET lease_expires_at = now() - interval '1s' WHERE holder IS NOT NULL")
		must(t, r.db.Expire(t.Context()))
		var held bool
		must(t, r.db.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM turnstead.bindings WHERE holder IS NOT NULL)").Scan(&held))
		return !held
	})
}

// log names a run's events by their kind. It gives one word to each series of
// texts that count up from 0 with no gap and no repeat.
func (r *rig) log(t *testing.T, id uuid.UUID) string {
	t.Helper()
	var words []string
	var index int32
	texts := 0
	for {
		page, err := r.db.ReadEvents(t.Context(), id, index)
		must(t, err)
		if len(page) == 0 {
			return strings.Join(words, " ")
		}
		index += int32(len(page))
		for _, event := range page {
			message := event.ProtoReflect()
			kind := string(message.WhichOneof(message.Descriptor().Oneofs().ByName("kind")).Name())
			text := strings.TrimSpace(event.GetText().GetText())
			switch {
			case kind == "text_retracted":
				if texts > 0 {
					words = append(words, "retractions")
				}
				texts = 0
			case kind != "text":
				words = append(words, kind)
			case text != fmt.Sprint(texts):
				t.Fatalf("event %d is text %s, want %d", event.GetIndex(), text, texts)
			case texts == 0:
				words = append(words, fmt.Sprintf("texts(%s@%d)", event.GetAgentId(), event.GetDepth()))
				texts++
			case texts == openingEvents:
				words = append(words, "last_text")
				texts = 0
			default:
				texts++
			}
		}
	}
}

// trap numbers the arrivals at each point, as "start 2", and acts at one of them.
type trap struct {
	at  string
	act func(context.Context) error

	mu   sync.Mutex
	seen []string
}

func (tr *trap) reach(ctx context.Context, point string) error {
	tr.mu.Lock()
	number := 1
	for _, earlier := range tr.seen {
		if strings.HasPrefix(earlier, point+" ") {
			number++
		}
	}
	arrival := fmt.Sprint(point, " ", number)
	tr.seen = append(tr.seen, arrival)
	tr.mu.Unlock()
	if arrival == tr.at {
		return tr.act(ctx)
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
