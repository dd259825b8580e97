package gateway_test

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

func (g replica) sessionToken(session, body string) replica {
	g.t.Helper()
	return g.as(g.call("POST /v1/sessions/"+session+":createToken", body).is(200).get("token"))
}

func TestASessionsTokenAllowsOnlyThatSession(t *testing.T) {
	for name, auth := range map[string]string{"key": withKey, "JWT": withJWT} {
		t.Run(name, func(t *testing.T) {
			g := start(t, auth).as(secret)
			if auth == withJWT {
				g = g.user("ann", "agents:run", "agents:exec", "sessions:read", "sessions:write", "sessions:delete")
			}
			own, other := g.submit("own"), g.submit("other")
			page, reader := g.sessionToken("own", "{}").another(), g.sessionToken("own", `{"read_only": true}`)
			for _, holder := range []replica{page, reader} {
				holder.call("GET /v1/runs/"+own, "").is(200)
				holder.call("GET /v1/runs", "").is(200, "runs.#=1")
				for _, path := range []string{"runs/" + other, "runs/" + other + ":watch", "runs/" + other + ":wait", "sessions/other", "sessions/other/files", "sessions/other/workspace", "feed?session_id=other"} {
					holder.call("GET /v1/"+path, "").is(404)
				}
				for _, route := range []string{"GET /v1/sessions", "GET /v1/secrets", "GET /v1/usage", "GET /sessions", "DELETE /v1/sessions/own", "POST /v1/sessions/own:createToken", "POST /v1/sessions/own:fork"} {
					holder.call(route, "").is(403)
				}
			}
			reader.call("POST /v1/runs", `{"message": "hi"}`).is(403)
			reader.call("POST /v1/runs/"+own+":cancel", "{}").is(403)
			page.call("POST /v1/runs", `{"message": "hi"}`).is(200, "session_id=own", "agent_id=coder")
			page.call("POST /v1/runs", `{"message": "hi", "session_id": "new"}`).is(404)
			page.call("POST /v1/runs", `{"command": {"script": "id"}}`).is(403)
			page.call("POST /v1/runs", `{"message": "hi", "priority": 5}`).is(403)
			page.call("POST /v1/runs/"+other+":cancel", "{}").is(404)
			page.call("POST /v1/runs/"+own+":cancel", "{}").is(200)
			g.as(page.token[:len(page.token)-4]+"AAAA").call("GET /v1/runs", "").is(401)

			brief := g.sessionToken("own", `{"ttl": "1s"}`)
			pgtest.Eventually(t, "the token has expired", func() bool { return brief.call("GET /v1/runs", "").code == 401 })
			g.call("POST /v1/sessions/own:createToken", `{"ttl": "90000s"}`).is(400)
			// A new session under the same id is another one.
			g.call("DELETE /v1/sessions/own", "").is(200)
			g.submit("own")
			page.call("GET /v1/runs", "").is(404)
		})
	}
}

func (g replica) claiming(claims jwt.MapClaims) replica {
	return g.as(sign(jwt.SigningMethodHS256, []byte(secret), claims))
}

func TestASessionsTokenHasNoMoreThanItsMaker(t *testing.T) {
	g := start(t, withJWT)
	scopes := []string{"agents:run", "sessions:read"}
	g.user("ann", scopes...).submit("anns")
	g.user("bob", scopes...).call("POST /v1/sessions/anns:createToken", "{}").is(404)
	g.user("ann", "sessions:read").call("POST /v1/sessions/anns:createToken", "{}").is(403)
	soon := time.Now().Add(time.Minute).UTC()
	g.claiming(jwt.MapClaims{"sub": "ann", "scopes": scopes, "exp": soon.Unix()}).
		call("POST /v1/sessions/anns:createToken", "{}").is(200, "expire_time="+soon.Format(time.RFC3339))
}

func TestClaimsAreReadWhereProvidersPutThem(t *testing.T) {
	g := start(t, `auth: {jwt: {secret_env: SECRET, session_id_claim: none, user_id_claim: user.id,
  scopes_claim: [scope, scp, permissions, realm_access.roles, "https://app.example.com/roles"]}}`)
	const big = 9007199254740993
	for claim, value := range map[string]any{
		"scope": "openid agents:run", "scp": []string{"agents:run"}, "permissions": []string{"agents:run"},
		"realm_access": map[string]any{"roles": []string{"agents:run"}}, "https://app.example.com/roles": []string{"agents:run"},
	} {
		g.claiming(jwt.MapClaims{"user": map[string]any{"id": big}, "session_id": "the-login", claim: value}).
			call("POST /v1/runs", `{"agent_id": "coder", "session_id": "chosen", "message": "hi"}`).is(200, "session_id=chosen", "user_id=9007199254740993")
	}
	refusal := g.claiming(jwt.MapClaims{"user": map[string]any{"id": "ann"}, "roles": []string{"agents:run"}}).call("POST /v1/runs", `{"agent_id": "coder", "message": "hi"}`).is(403)
	equal(t, "the remedy is named", strings.Contains(refusal.get("message"), "scopes_claim"), true)
}

func TestATokenThatNamesASessionLeavesOtherSchedulesAlone(t *testing.T) {
	g := start(t, withJWT)
	scopes := []string{"agents:run", "schedules:read", "schedules:write"}
	ann, pinned := g.user("ann", scopes...), g.claiming(jwt.MapClaims{"sub": "ann", "scopes": scopes, "session_id": "own"})
	other := ann.addSchedule(`, "session_id": "other", "paused": true`)
	for _, route := range []string{"POST " + other + ":resume", "POST " + other + ":run", "PATCH " + other} {
		pinned.call(route, "{}").is(404, "details.0.reason=schedule_not_found")
	}
	ann.call("GET "+other, "").is(200, "paused=true", "session_id=other")
	pinned.call("POST "+pinned.addSchedule("")+":run", "{}").is(200, "session_id=own")
}
