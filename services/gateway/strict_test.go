package gateway_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestUnknownParametersAreRefused(t *testing.T) {
	g := start(t, "")
	id := g.submit("s")
	for _, route := range []string{
		"GET /v1/usage?user=x", "GET /v1/sessions/s/changes?run_id=" + id, "GET /v1/runs/" + id + ":watch?start=1", "GET /v1/feed?cursor=1",
		"GET /v1/sessions/s/diff?run=x", "PUT /v1/sessions/s/workspace?marge=true", "POST /v1/runs/" + id + ":cancel?force=true",
		"GET /v1/runs?metadata[tags[0]]=x",
	} {
		refusal := g.call(route, "").is(400, "details.0.reason=invalid_argument")
		equal(t, route+" names the parameter", strings.Contains(refusal.get("message"), "no parameter"), true)
	}
	g.call("GET /v1/sessions/s/diff?run_id="+id+";from_empty=true", "").is(400, "details.0.reason=invalid_argument")
	g.call("GET /v1/runs?sessionId=s&page_size=1", "").is(200, "runs.#=1")
}

func TestASessionThatWasReadCanBeSentBack(t *testing.T) {
	g := start(t, "")
	g.submit("s")
	session := g.call("GET /v1/sessions/s", "").is(200).value.(map[string]any)
	session["name"] = "edited"
	session["metadata"] = map[string]any{"a.b": map[string]any{"c": 1}}
	session["cost_usd"] = 99
	g.call("PATCH /v1/sessions/s", string(must(json.Marshal(session)))).is(200, "name=edited", "metadata=map[a.b:map[c:1]]", "cost_usd=0", "status=pending")
}

func TestOnlyAnOwnerIsToldOfTheWrongAgent(t *testing.T) {
	g := start(t, withJWT)
	g.user("ann", "agents:run").submit("s")
	for user, told := range map[string]bool{"ann": true, "bob": false} {
		refusal := g.user(user, "agents:run").call("POST /v1/runs", `{"agent_id": "other", "session_id": "s", "message": "hi"}`).is(404)
		equal(t, user+" is told", strings.Contains(refusal.get("message"), `"coder"`), told)
	}
}
