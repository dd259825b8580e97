package runs_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func (r *rig) enqueueWith(user string, priority int32) uuid.UUID {
	r.t.Helper()
	s := submission("", user)
	s.Body.Priority = priority
	_, err := r.db.Enqueue(r.t.Context(), s)
	must(r.t, err)
	return s.RunID
}

// tryAll has each ready run claimed and ask for a computer, one at a time, oldest first. It returns those that got one.
func (r *rig) tryAll() (placed []*runstest.Run) {
	r.t.Helper()
	for _, id := range value[[]string](r, "SELECT array_agg(run_id::text ORDER BY created_at) FROM turnstead.tickets WHERE ready") {
		// The others wait meanwhile, as they do between their tries.
		r.exec("UPDATE turnstead.tickets SET available_at = now() + interval '1h' WHERE ready")
		r.exec("UPDATE turnstead.tickets SET available_at = now() WHERE run_id = $1", id)
		run := r.Claim()
		_, err := r.place(run.Lease)
		if noPlace, ok := errors.AsType[*runs.NoPlace](err); ok {
			must(r.t, r.db.Postpone(r.t.Context(), run.Lease, noPlace))
			continue
		}
		must(r.t, err)
		placed = append(placed, run.Begin())
	}
	return placed
}

func usersOf(placed []*runstest.Run) string {
	var users []string
	for _, run := range placed {
		users = append(users, run.UserID)
	}
	return strings.Join(users, " ")
}

func TestUsersTakeTurnsAtOneSlot(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	for _, user := range strings.Fields(strings.Repeat("ann ", 30) + "bob bob cat") {
		r.enqueueAs("", user)
	}
	var order []*runstest.Run
	for range 7 {
		run := r.Claim()
		run.Begin().Publish("")
		order = append(order, run)
	}
	equal(t, "order", usersOf(order), "ann bob cat ann bob ann ann")
}

func TestFreeSlotsGoToThoseWhoHaveFewest(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	for range 30 {
		r.enqueueAs("", "ann")
	}
	r.claim(4)
	for range 30 {
		r.enqueueAs("", "bob")
	}
	r.claim(8)
	equal(t, "Ann's running runs", r.count("tickets WHERE user_id = 'ann' AND status = 'running'"), 6)
	equal(t, "Bob's running runs", r.count("tickets WHERE user_id = 'bob' AND status = 'running'"), 6)
}

func TestPriorityGoesFirstButAfterAdoptions(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	orphan := r.enqueueWith("cat", -100)
	r.Claim()
	low, plain, high := r.enqueueWith("bob", -1), r.enqueueWith("ann", 0), r.enqueueWith("ann", 5)
	r.expireLeases()
	for _, want := range []uuid.UUID{orphan, high, plain, low} {
		equal(t, "claimed run", r.Claim().Lease.Run, want)
	}
	equal(t, "priority", r.get(high).GetPriority(), 5)
}

func TestAPausedRunCountsAgainstItsUser(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_running_per_user: 1")
	r.enqueueAs("", "ann")
	first := r.Claim().Begin()
	must(t, r.db.Pause(t.Context(), first.Lease, []*apiv1.ToolCall{{Id: "call"}}, 0))
	second := r.enqueueAs("", "ann")
	equal(t, "claims", len(r.claim(9)), 0)
	equal(t, "its wait", r.get(second).GetWaitingFor(), "user_limit")
	must(t, r.db.Cancel(t.Context(), first.Lease.Run))
	equal(t, "claimed run", r.Claim().Lease.Run, second)
}

func TestAPendingRunSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts: 2, retry_delay_seconds: 1000h")
	accepted, err := r.db.Enqueue(t.Context(), submission("s", ""))
	must(t, err)
	equal(t, "as accepted", accepted.GetWaitingFor(), "slot")
	id := uuid.MustParse(accepted.GetId())
	waitsFor := func(want string) { t.Helper(); equal(t, "its wait", r.get(id).GetWaitingFor(), want) }
	waitsFor("slot")
	r.tryAll()
	waitsFor("node")
	r.addNode("x", 0)
	waitsFor("computer")
	r.exec("UPDATE turnstead.nodes SET capacity = 1")
	run := r.tryAll()[0]
	waitsFor("")
	run.Fail("computer_lost", "gone")
	waitsFor("retry")
	equal(t, "the next run's wait", r.get(r.enqueue("s")).GetWaitingFor(), "session")
}

func TestUsersTakeTurnsAtOneComputer(t *testing.T) {
	for name, session := range map[string]string{"many sessions": "", "one session, whose computer is warm": "backlog"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "")
			r.addNode("x", 1)
			for range 5 {
				r.enqueueAs(session, "ann")
			}
			first := r.tryAll()
			r.enqueueAs("", "bob")
			equal(t, "placed on a full node", usersOf(r.tryAll()), "")
			first[0].Publish("")
			equal(t, "warm computers", r.count("computers WHERE warm_until > now()"), 0)
			second := r.tryAll()
			equal(t, "placed next", usersOf(second), "bob")
			second[0].Publish("")
			equal(t, "placed after that", usersOf(r.tryAll()), "ann")
		})
	}
}

func TestARunAtItsUsersLimitCostsNobodyAWarmComputer(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_running_per_user: 1")
	r.enqueueAs("", "ann")
	r.enqueueAs("", "ann")
	r.tryAll()
	r.addNode("x", 3)
	r.exec("UPDATE turnstead.tickets SET available_at = now()")
	r.Claim()
	r.enqueueAs("", "bob")
	run := r.Claim()
	_, err := r.place(run.Lease)
	must(t, err)
	run.Begin().Publish("")
	equal(t, "warm computers", r.count("computers WHERE warm_until > now()"), 1)
}

func TestNobodyWaitsWhileThereIsAPlaceForAll(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	for priority, user := range strings.Fields("ann bob cat") {
		r.enqueueWith(user, int32(priority))
	}
	r.tryAll()
	r.addNode("x", 2)
	equal(t, "placed", usersOf(r.tryAll()), "bob cat")
}

func TestOneUsersComputersDoNotPushOutAllOthers(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.addNode("x", 2)
	r.addNode("y", 2)
	for _, session := range strings.Fields("bob cat ann1 ann2 ann3 ann4 ann5") {
		r.enqueueAs(session, session[:3])
		r.tryAll()[0].Publish("")
	}
	equal(t, "sessions", r.sessionsWithComputers(), "ann4 ann5 bob cat")
	r.enqueueAs("dan", "dan")
	r.tryAll()[0].Publish("")
	equal(t, "sessions", r.sessionsWithComputers(), "ann5 bob cat dan")
}

func TestTheLongestKeyAndUserFit(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	random := rand.New(rand.NewPCG(1, 1))
	// Characters of four bytes, which do not compress.
	text := func(length int) string {
		runes := make([]rune, length)
		for i := range runes {
			runes[i] = 0x20000 + random.Int32N(0xa000)
		}
		return string(runes)
	}
	s := submission(text(256), text(256))
	s.IdempotencyKey = text(512)
	first, err := r.db.Enqueue(t.Context(), s)
	must(t, err)
	s.RunID = uuid.New()
	again, err := r.db.Enqueue(t.Context(), s)
	must(t, err)
	equal(t, "the repeat's run", again.GetId(), first.GetId())
	r.Claim().Begin().Publish("")
}
