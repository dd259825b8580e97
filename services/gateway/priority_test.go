package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
)

func TestPriorityIsWithinWhatTheTokenAllows(t *testing.T) {
	g := start(t, withJWT)
	with := func(claim any) replica {
		return g.as(sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ann", "scopes": "agents:run", "max_priority": claim}))
	}
	ask := func(caller replica, priority int) document {
		return caller.call("POST /v1/runs", fmt.Sprintf(`{"agent_id":"coder","message":"hi","priority":%d}`, priority))
	}
	plain, admin := g.user("ann", "agents:run"), g.user("root", "agent_os:admin")
	ask(plain, -100).is(200, "priority=-100")
	if refusal := ask(plain, 1).is(403); !strings.Contains(refusal.label, "max_priority") {
		t.Errorf("the refusal names no remedy: %s", refusal.label)
	}
	for _, claim := range []any{10, "10", " 10 ", 10.5} {
		ask(with(claim), 10).is(200, "priority=10")
		ask(with(claim), 11).is(403)
	}
	for _, claim := range []any{-5, "high", true, nil, []int{9}} {
		ask(with(claim), 0).is(200)
		ask(with(claim), 1).is(403)
	}
	ask(with(1e30), 101).is(400)
	ask(admin, -101).is(400)
	highest := ask(admin, 100).is(200).get("id")
	equal(t, "the first claim", g.Claim().Lease.Run.String(), highest)
}

func TestEveryReadSaysWhatARunWaitsFor(t *testing.T) {
	g := start(t, withJWT+"\nqueue: {max_running_per_user: 1}")
	ann := g.user("ann", "agents:run", "agents:read", "sessions:read")
	head := ann.submit("s")
	g.Claim()
	ann.submit("s")
	held := ann.call("POST /v1/runs", `{"agent_id":"coder","message":"hi"}`).is(200, "waiting_for=user_limit").get("id")
	ann.call("GET /v1/runs/"+held, "").is(200, "waiting_for=user_limit", "waiting_on=")
	ann.call("GET /v1/runs", "").is(200, "runs.0.waiting_for=user_limit", "runs.1.waiting_for=session", "runs.1.waiting_on="+head, "runs.2.waiting_for=")
}
