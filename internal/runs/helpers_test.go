package runs_test

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	pending   = apiv1.RunStatus_RUN_STATUS_PENDING
	running   = apiv1.RunStatus_RUN_STATUS_RUNNING
	completed = apiv1.RunStatus_RUN_STATUS_COMPLETED
	cancelled = apiv1.RunStatus_RUN_STATUS_CANCELLED
	failed    = apiv1.RunStatus_RUN_STATUS_FAILED
)

// rig is one database, and a coordinator that the test plays.
type rig struct {
	*runstest.Coordinator
	t   *testing.T
	cfg *configv1.Config
	db  *runstest.DB
}

// newRig takes the keys of the config's `queue` section. Leases outlast the test.
func newRig(t *testing.T, queue string) *rig {
	cfg := pgtest.Config(t, "agents: [{id: coder, harness: claude}]\nqueue: {lease_seconds: 1h, "+queue+"}")
	db := runstest.Open(t, cfg)
	return &rig{runstest.NewCoordinator(t, db), t, cfg, db}
}

// on returns a rig that reaches the same config's database through db.
func (r *rig) on(db *postgres.DB) *rig {
	wrapped := runstest.Wrap(db, r.cfg)
	return &rig{runstest.NewCoordinator(r.t, wrapped), r.t, r.cfg, wrapped}
}

// replicas returns this rig's handle and another.
func (r *rig) replicas() [2]*runstest.DB { return [2]*runstest.DB{r.db, runstest.Open(r.t, r.cfg)} }

func submission(session, user string) runs.Submission {
	return runs.Submission{RunID: uuid.New(), SessionID: session, AgentID: "coder", UserID: user, Body: &storedv1.Submission{Message: "hello"}}
}

func (r *rig) enqueue(session string) uuid.UUID { r.t.Helper(); return r.enqueueAs(session, "") }

func (r *rig) enqueueAs(session, user string) uuid.UUID {
	r.t.Helper()
	s := submission(session, user)
	_, err := r.db.Enqueue(r.t.Context(), s)
	must(r.t, err)
	return s.RunID
}

// start submits a run, claims it and begins its turn.
func (r *rig) start(session string) *runstest.Run {
	r.t.Helper()
	id := r.enqueue(session)
	run := r.Claim()
	equal(r.t, "claimed run", run.Lease.Run, id)
	return run.Begin()
}

func (r *rig) claim(n int32) []runs.Lease {
	r.t.Helper()
	leases, err := r.db.Claim(r.t.Context(), "test", n)
	must(r.t, err)
	return leases
}

func (r *rig) get(id uuid.UUID) *apiv1.Run {
	r.t.Helper()
	run, err := r.db.GetRun(r.t.Context(), id)
	must(r.t, err)
	return run
}

// events returns a run's stored events, having checked that they end at its count with no gap.
func (r *rig) events(id uuid.UUID) (all []*apiv1.RunEvent) {
	r.t.Helper()
	next := value[int32](r, "SELECT first_event FROM turnstead.runs WHERE id = $1", id)
	for {
		page, err := r.db.ReadEvents(r.t.Context(), id, next)
		must(r.t, err)
		if len(page) == 0 {
			equal(r.t, "event count", r.get(id).GetEventCount(), next)
			return all
		}
		for _, event := range page {
			equal(r.t, "event index", event.GetIndex(), next)
			all = append(all, event)
			next++
		}
	}
}

// log names a run's events by their text, or else their kind.
func (r *rig) log(id uuid.UUID) string {
	r.t.Helper()
	var words []string
	for _, event := range r.events(id) {
		m := event.ProtoReflect()
		kind := m.WhichOneof(m.Descriptor().Oneofs().ByName("kind")).Name()
		words = append(words, cmp.Or(event.GetText().GetText(), string(kind)))
	}
	return strings.Join(words, " ")
}

func (r *rig) exec(statement string, args ...any) {
	r.t.Helper()
	_, err := r.db.Exec(r.t.Context(), statement, args...)
	must(r.t, err)
}

func value[T any](r *rig, query string, args ...any) (v T) {
	r.t.Helper()
	must(r.t, r.db.QueryRow(r.t.Context(), query, args...).Scan(&v))
	return v
}

func (r *rig) count(from string, args ...any) int {
	r.t.Helper()
	return value[int](r, "SELECT count(*) FROM turnstead."+from, args...)
}

// dump returns every row that a run's transactions can change.
func (r *rig) dump() (text string) {
	r.t.Helper()
	for _, table := range []string{"sessions", "runs", "tickets", "events", "ended_logs", "bindings", "computers", "checkpoints", "usage"} {
		text += value[string](r, fmt.Sprintf("SELECT coalesce(string_agg(t::text, E'\n' ORDER BY t::text), '') FROM turnstead.%s t", table)) + "\n"
	}
	return text
}

// expireLeases makes every lease run out, and lets the queue notice.
func (r *rig) expireLeases() {
	r.t.Helper()
	r.exec("UPDATE turnstead.bindings SET lease_expires_at = now() - interval '1s' WHERE holder IS NOT NULL")
	must(r.t, r.db.Expire(r.t.Context()))
}

func (r *rig) addNode(id string, capacity int) {
	r.t.Helper()
	r.exec("INSERT INTO turnstead.nodes (id, provider, name, capacity) VALUES ($1, 'docker', $1, $2)", id, capacity)
	r.exec("INSERT INTO turnstead.node_servers VALUES ($1, '127.0.0.1:1', now() + interval '1h')", id)
}

func (r *rig) place(lease runs.Lease) (*runs.Computer, error) {
	return r.db.PlaceComputer(r.t.Context(), lease, runs.Wanted{Namespace: "default", SessionID: "session", Provider: "docker", Settings: []byte("settings")})
}

// race runs n calls at once, and returns their errors.
func race(n int, call func(i int) error) []error {
	errs, gate := make([]error, n), make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { <-gate; errs[i] = call(i) })
	}
	close(gate)
	calls.Wait()
	return errs
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func refused(t *testing.T, err error, reason failure.Reason, mention string) {
	t.Helper()
	if !failure.Is(err, reason) || !strings.Contains(err.Error(), mention) {
		t.Fatalf("got %v, want %s that mentions %q", err, reason, mention)
	}
}
