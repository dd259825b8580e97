package runs_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/runs"
)

// warm leaves a session with an idle computer, and returns its node.
func (r *rig) warm(session string) string {
	r.t.Helper()
	r.enqueue(session)
	run := r.Claim()
	computer, err := r.place(run.Lease)
	must(r.t, err)
	run.Begin().Publish("")
	return computer.Node
}

func (r *rig) sessionsWithComputers() string {
	return value[string](r, `SELECT coalesce(string_agg(s.id, ' ' ORDER BY s.id), '')
		FROM turnstead.computers c JOIN turnstead.sessions s ON s.uid = c.session_uid WHERE c.retired_at IS NULL`)
}

func TestPlacementSpreadsAndEvictsTheOldestWarmComputer(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.addNode("x", 2)
	r.addNode("y", 2)
	equal(t, "nodes", []string{r.warm("a"), r.warm("b"), r.warm("c"), r.warm("d"), r.warm("e"), r.warm("f")}, []string{"x", "y", "x", "y", "x", "y"})
	equal(t, "sessions", r.sessionsWithComputers(), "c d e f")

	// Room on a draining node is no room on another.
	r.exec("UPDATE turnstead.nodes SET draining = true WHERE id = 'x'")
	equal(t, "node", r.warm("g"), "y")
	equal(t, "sessions", r.sessionsWithComputers(), "c e f g")
	swept, err := r.db.SweepWarm(t.Context(), false)
	must(t, err)
	equal(t, "swept from the draining node", swept, 2)

	busy := r.start("f")
	_, err = r.db.RetireWarm(t.Context(), busy.Lease.Session)
	refused(t, err, failure.SessionBusy, "cancel it")
	r.exec("UPDATE turnstead.computers SET warm_until = now() - interval '1s'")
	_, err = r.db.SweepWarm(t.Context(), false)
	must(t, err)
	equal(t, "sessions", r.sessionsWithComputers(), "f")
}

func TestCapacityIsExactUnderRaces(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	for i := range 10 {
		r.enqueue(fmt.Sprint(i))
	}
	leases := r.claim(10)
	r.addNode("dead", 9)
	r.exec("UPDATE turnstead.node_servers SET expires_at = now()")
	_, err := r.place(leases[0])
	equal(t, "no live node", errors.Is(err, runs.ErrNoNode), true)
	r.addNode("node", 3)
	errs := race(10, func(i int) error { _, err := r.place(leases[i]); return err })
	placed := leases[slices.Index(errs, nil)]
	equal(t, "results other than no room", slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, runs.ErrNoRoom) }), make([]error, 3))

	again, err := r.place(placed)
	must(t, err, r.db.DeleteSession(t.Context(), placed.Session))
	equal(t, "name", again.Name, fmt.Sprintf("ts-default-%x-2", placed.Session[:]))
	must(t, r.db.ForgetComputer(t.Context(), again.Name))
	retired, err := r.db.RetiredComputers(t.Context(), &placed.Session)
	must(t, err)
	equal(t, "computers that outlive the session", len(retired), 1)
}
