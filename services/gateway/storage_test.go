package gateway_test

import "testing"

func TestDeletingAUsersSessions(t *testing.T) {
	g := start(t, withJWT)
	ann := g.user("ann", "agents:run", "sessions:delete")
	bob := g.user("bob", "agents:run", "sessions:read", "sessions:delete")
	ann.submit("a")
	ann.submit("b")
	bob.submit("c")
	const route = "POST /v1/sessions:deleteByUser"
	bob.call(route, `{"user_id": "ann"}`).is(403)
	g.user("ann", "sessions:a:delete").call(route, `{"user_id": "ann"}`).is(403)
	ann.call(route, `{}`).is(400)
	ann.call(route, `{"user_id": "ann"}`).is(200, "deleted=2")
	ann.call(route, `{"user_id": "ann"}`).is(200, "deleted=0")
	bob.call("GET /v1/sessions/c", "").is(200)
}

func TestOnlyAnAdminVerifies(t *testing.T) {
	g := start(t, withJWT)
	ann, admin := g.user("ann", "agents:run", "sessions:read"), g.user("root", "agent_os:admin")
	ann.submit("s")
	const route = "POST /v1/checkpoints:verify"
	ann.call(route, `{"session_id": "s"}`).is(403)
	admin.call(route, `{"session_id": "absent"}`).is(404)
	admin.call(route, `{"session_id": "s"}`).is(200, "result.progress.sessions=1")
}
