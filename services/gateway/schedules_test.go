package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

func (g replica) addSchedule(more string) (path string) {
	g.t.Helper()
	return "/v1/schedules/" + g.call("POST /v1/schedules", `{"cron": "@yearly", "agent_id": "coder", "message": "tidy up" `+more+`}`).is(200).get("id")
}

// fire makes every schedule that is not paused due at a time in the past, and waits until the gateways have dealt with them.
func (g replica) fire(at string) {
	g.t.Helper()
	must(g.db.Exec(g.ctx, "UPDATE turnstead.schedules SET next_at = $1::text::timestamptz, claimed_until = now() WHERE next_at IS NOT NULL", at))
	pgtest.Eventually(g.t, "no schedule is due", func() bool {
		var due int
		must(0, g.db.QueryRow(g.ctx, "SELECT count(*) FROM turnstead.schedules WHERE next_at < now()").Scan(&due))
		return due == 0
	})
}

func TestEachTimeFiresOnceOnAnyNumberOfGateways(t *testing.T) {
	g := start(t, "")
	g.another()
	g.another()
	const schedules = 20
	for range schedules {
		g.addSchedule(`, "overlap": "run"`)
	}
	// All the years since were missed, and make one run.
	g.fire("2001-01-01T00:00:00Z")
	g.call("GET /v1/runs?page_size=100", "").is(200, fmt.Sprint("runs.#=", schedules), "runs.0.message=tidy up")
	// This is what a gateway leaves if it dies between the submission and its record.
	g.fire("2001-01-01T00:00:00Z")
	g.call("GET /v1/runs?page_size=100", "").is(200, fmt.Sprint("runs.#=", schedules))
	g.call("GET /v1/sessions?page_size=100", "").is(200, fmt.Sprint("sessions.#=", schedules))
	g.fire("2002-01-01T00:00:00Z")
	g.call("GET /v1/runs?page_size=100", "").is(200, fmt.Sprint("runs.#=", 2*schedules))
}

func TestOverlapPauseAndRunNow(t *testing.T) {
	g := start(t, "")
	path := g.addSchedule(`, "session_id": "nightly", "metadata": {"team": "web"}`)
	g.fire("2001-01-01T00:00:00Z")
	first := g.call("GET "+path, "").is(200, "last_error=", "last_time=2001-01-01T00:00:00Z").get("last_run_id")
	g.call("GET /v1/runs/"+first, "").is(200, "session_id=nightly", "metadata.custom.team=web", "schedule_id="+strings.TrimPrefix(path, "/v1/schedules/"))
	g.fire("2002-01-01T00:00:00Z")
	g.call("GET "+path, "").is(200, "last_run_id="+first, "last_error=skipped, since the run "+first+" had not ended")
	g.Claim().Begin().Publish("")
	g.fire("2003-01-01T00:00:00Z")
	g.call("GET /v1/runs", "").is(200, "runs.#=2")

	g.call("POST "+path+":pause", "{}").is(200, "paused=true", "next_time=<absent>")
	now := g.call("POST "+path+":run", "{}", "Idempotency-Key", "k").is(200, "session_id=nightly").get("id")
	g.call("POST "+path+":run", "{}", "Idempotency-Key", "k").is(200, "id="+now)
	g.call("PATCH "+path, `{"cron": " 0 9 1 JAN * ", "time_zone": "Asia/Tokyo"}`).is(200, "cron=0 9 1 jan *", "paused=true", "message=tidy up")
	next := g.call("POST "+path+":resume", "{}").is(200, "paused=false").get("next_time")
	equal(t, "nine in Tokyo", strings.HasSuffix(next, "-01-01T00:00:00Z"), true)
	g.call("DELETE "+path, "").is(200)
	g.call("GET /v1/runs", "").is(200, "runs.#=3")
}

func TestAScheduleHasItsMakersRights(t *testing.T) {
	g := start(t, withJWT)
	scopes := []string{"agents:coder:run", "sessions:read", "schedules:read", "schedules:write", "schedules:delete"}
	ann, bob := g.user("ann", scopes...), g.user("bob", scopes...)
	path := ann.addSchedule("")
	for _, route := range []string{"GET " + path, "DELETE " + path, "POST " + path + ":run", "POST " + path + ":pause"} {
		bob.call(route, "").is(404, "details.0.reason=schedule_not_found")
	}
	ann.call("PATCH "+path, `{"agent_id": "other"}`).is(403)
	for _, bad := range []string{`"cron": "* * *"`, `"cron": "0 0 30 feb *"`, `"cron": "@every 1s"`, `"time_zone": "Berlin"`, `"overlap": "wait"`} {
		ann.call("PATCH "+path, "{"+bad+"}").is(400, "details.0.reason=invalid_argument")
	}

	// A session that another user takes later is not entered.
	late := ann.addSchedule(`, "session_id": "taken"`)
	bob.submit("taken")
	g.fire("2001-01-01T00:00:00Z")
	ann.call("GET /v1/runs", "").is(200, "runs.#=1", "runs.0.user_id=ann")
	equal(t, "the refusal is recorded", ann.call("GET "+late, "").has("last_run_id=").get("last_error") != "", true)
}

func TestAUsersFullQueueHoldsUpNoOtherSchedule(t *testing.T) {
	g := start(t, withJWT+"\nqueue: {max_queued_per_user: 1}")
	scopes := []string{"agents:run", "schedules:read", "schedules:write"}
	ann, bob := g.user("ann", scopes...), g.user("bob", scopes...)
	ann.submit("waits")
	const stuck = 100
	for range stuck {
		ann.addSchedule("")
	}
	path := bob.addSchedule("")
	// Ann's have been due for longer, so they are tried first.
	must(g.db.Exec(g.ctx, "UPDATE turnstead.schedules SET next_at = now() - CASE user_id WHEN 'ann' THEN interval '1 hour' ELSE interval '0' END"))
	pgtest.Eventually(t, "Bob's schedule has fired", func() bool { return bob.call("GET "+path, "").get("last_run_id") != "" })
	var due int
	must(0, g.db.QueryRow(g.ctx, "SELECT count(*) FROM turnstead.schedules WHERE next_at < now()").Scan(&due))
	equal(t, "Ann's that are still to be tried again", due, stuck)
}
