package gateway_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func (g replica) feed(query string, headers ...string) stream {
	s := g.stream("GET /v1/feed"+query, "", append(headers, "Accept", "text/event-stream")...)
	s.next().has("type=cursor")
	return s
}

func TestFeedHasOnlyWhatItsCallerSeesAndResumesAnywhere(t *testing.T) {
	g := start(t, withJWT)
	scopes := []string{"agents:run", "sessions:read", "sessions:write", "sessions:delete"}
	ann, bob := g.user("ann", scopes...), g.user("bob", scopes...)
	feed := ann.feed("")
	bob.call("POST /v1/sessions", `{"id": "bobs", "agent_id": "coder"}`).is(200)
	id := ann.submit("anns")
	feed.next().has("type=session.created", "session_id=anns", "user_id=ann")
	cursor := feed.next().has("type=run.pending", "run_id="+id, "agent_id=coder").get("cursor")
	g.Claim().Begin().Publish("")
	ann.call("PATCH /v1/sessions/anns", `{"name": "renamed"}`).is(200)
	ann.call("DELETE /v1/sessions/anns", "").is(200)

	for _, resumed := range []stream{feed, ann.another().feed("?after=" + cursor), ann.feed("?after=0", "Last-Event-ID", cursor)} {
		for _, kind := range []string{"run.running", "run.completed", "session.updated", "session.deleted"} {
			resumed.next().has("type=" + kind)
		}
	}
	g.user("ann", "agents:run").call("GET /v1/feed", "").is(403)
	must(g.db.Exec(t.Context(), "DELETE FROM turnstead.feed WHERE position <= 2"))
	for _, gone := range []string{"1", "1000"} {
		ann.call("GET /v1/feed?after="+gone, "").has("details.0.reason=events_expired")
	}
}

func TestFeedMissesNothingThatIsCommittedOutOfOrder(t *testing.T) {
	g := start(t, "")
	feed := g.another().feed("")
	conn := must(pgx.Connect(t.Context(), g.cfg.GetDatabaseUrl()))
	defer func() { _ = conn.Close(t.Context()) }()
	slow := must(conn.Begin(t.Context()))
	must(slow.Exec(t.Context(), "INSERT INTO turnstead.feed (type, session_id, user_id, component_id) VALUES ('session.created', 'slow', '', '')"))
	const sessions = 40
	var submitting sync.WaitGroup
	for i := range sessions {
		submitting.Go(func() { g.submit(fmt.Sprint("s", i)) })
	}
	submitting.Wait()
	seen := map[string]bool{}
	for range 2 * sessions {
		item := feed.next()
		seen[item.get("session_id")+item.get("type")] = true
	}
	equal(t, "distinct items", len(seen), 2*sessions)
	must(0, slow.Commit(t.Context()))
	feed.next().has("session_id=slow")
}

func TestSessionsHaveTheirStatusLastRunAndCost(t *testing.T) {
	g := start(t, "")
	g.call("POST /v1/sessions", `{"id": "empty", "agent_id": "coder", "metadata": {"team": "web", "n": 3, "inner": {"team": "db"}}}`).is(200, "status=idle")
	for range 2 {
		g.submit("costly")
		g.Claim().Begin().Spend(&apiv1.Usage{CostUsd: 1.25})
	}
	g.submit("waits")
	g.pause(g.Claim().Begin(), 0, "a")
	behind := g.submit("waits")
	g.call("GET /v1/sessions/costly", "").is(200, "status=idle", "last_run_status=RUN_STATUS_FAILED", "cost_usd=2.5")
	g.call("GET /v1/sessions/waits", "").is(200, "status=paused", "last_run_id="+behind, "last_run_status=RUN_STATUS_PENDING")
	for query, want := range map[string]string{
		"statuses=paused&statuses=running": "waits", "last_run_statuses=RUN_STATUS_FAILED": "costly", "min_cost_usd=2": "costly",
		"metadata[team]=web&metadata[n]=3": "empty", "metadata[team]=db": "<absent>", "metadata[team]=web&metadata[n]=4": "<absent>", "min_cost_usd=3": "<absent>",
	} {
		g.call("GET /v1/sessions?"+query, "").is(200, "sessions.0.id="+want, "sessions.1.id=<absent>")
	}
	g.call("GET /v1/sessions?statuses=busy", "").is(400)
}
