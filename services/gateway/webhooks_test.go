package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

const quickDeliveries = "deliveries: {allow_hosts: [127.0.0.1], first_retry_seconds: 0.01, max_attempts: 2, timeout_seconds: 2}\n"

// endpoint hands each request to the test, which answers it.
type endpoint struct {
	g        replica
	url      string
	arrivals chan arrival
}

type arrival struct {
	document
	body   []byte
	answer chan int
}

func (g replica) endpoint() endpoint {
	e := endpoint{g: g, arrivals: make(chan arrival)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a := arrival{body: must(io.ReadAll(r.Body)), answer: make(chan int, 1)}
		a.document = g.parse("the delivery", a.body)
		a.header = r.Header
		select {
		case e.arrivals <- a:
		case <-r.Context().Done():
		}
		select {
		case code := <-a.answer:
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
		case <-r.Context().Done():
		}
	}))
	g.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	e.url = server.URL
	return e
}

// next answers with this code, or not at all with 0.
func (e endpoint) next(code int) (a arrival) {
	e.g.t.Helper()
	select {
	case a = <-e.arrivals:
	case <-e.g.ctx.Done():
		e.g.t.Fatal("no delivery has arrived")
	}
	if code != 0 {
		a.answer <- code
	}
	return a
}

func (a arrival) isSignedWith(secret string) bool {
	return must(standardwebhooks.NewWebhook(secret)).Verify(a.body, a.header) == nil
}

func (g replica) awaitFact(route, fact string) document {
	g.t.Helper()
	path, want, _ := strings.Cut(fact, "=")
	pgtest.Eventually(g.t, route+" has "+fact, func() bool { return g.call(route, "").get(path) == want })
	return g.call(route, "")
}

func (g replica) addWebhook(url, more string) (path, secret string) {
	g.t.Helper()
	created := g.call("POST /v1/webhooks", fmt.Sprintf(`{"url": %q %s}`, url, more)).is(200)
	return "/v1/webhooks/" + created.get("id"), created.get("secret")
}

func TestWebhooksAreSignedRetriedAndReplayed(t *testing.T) {
	g := start(t, quickDeliveries)
	e := g.endpoint()
	path, secret := g.addWebhook(e.url, "")
	g.call("GET "+path, "").is(200, "secret=", "events.#=4")
	id := g.submit("s")
	g.Claim().Begin().Publish("done")

	first, second := e.next(500), e.next(302)
	first.has("type=run.completed", "data.run_id="+id, "data.session_id=s", "data.agent_id=coder")
	equal(t, "verified", first.isSignedWith(secret), true)
	equal(t, "the retry", second.header.Get("Webhook-Id")+string(second.body), first.header.Get("Webhook-Id")+string(first.body))
	g.awaitFact("GET "+path+"/deliveries", "deliveries.0.status=failed").has("deliveries.#=1", "deliveries.0.attempts=2", "deliveries.0.response_status=302")

	renewed := g.call("POST "+path+":rotateSecret", "{}").is(200).get("secret")
	g.call("POST "+path+":replay", "{}").is(200, "replayed=1")
	third := e.next(204)
	equal(t, "the replay's id", third.header.Get("Webhook-Id"), first.header.Get("Webhook-Id"))
	equal(t, "signed with both secrets", third.isSignedWith(secret) && third.isSignedWith(renewed) && secret != renewed, true)
	g.awaitFact("GET "+path+"/deliveries?status=delivered", "deliveries.#=1")
	g.call("POST "+path+":replay", "{}").is(200, "replayed=0")
}

func TestGoneTurnsAWebhookOffAndLosesNothing(t *testing.T) {
	g := start(t, quickDeliveries)
	e := g.endpoint()
	path, _ := g.addWebhook(e.url, `, "events": ["run.paused", "run.cancelled"]`)
	g.submit("unwanted")
	g.Claim().Begin().Fail(failure.ModelError, "no")
	id := g.submit("s")
	g.pause(g.Claim().Begin(), 0, "a")
	e.next(410).has("type=run.paused")
	g.awaitFact("GET "+path, "disabled=true")
	g.call("POST /v1/runs/"+id+":cancel", "{}").is(200)
	g.call("DELETE /v1/sessions/s", "").is(200)

	g.call("PATCH "+path, `{"disabled": false}`).is(200)
	got := map[string]bool{e.next(200).get("type"): true, e.next(200).get("type"): true}
	equal(t, "what has waited", fmt.Sprint(got), "map[run.cancelled:true run.paused:true]")
	g.awaitFact("GET "+path+"/deliveries?status=delivered", "deliveries.#=2")
}

func TestAnotherGatewayRepeatsAnAttemptThatWasCutOff(t *testing.T) {
	g := start(t, quickDeliveries)
	e := g.endpoint()
	g.addWebhook(e.url, "")
	g.submit("s")
	g.Claim().Begin().Publish("done")
	cut := e.next(0)
	g.stop()
	g.another()
	equal(t, "the id", e.next(200).header.Get("Webhook-Id"), cut.header.Get("Webhook-Id"))
}

func TestATenantHearsOnlyOfItsOwnRuns(t *testing.T) {
	g := start(t, quickDeliveries+withJWT)
	scopes := []string{"agents:run", "sessions:read", "sessions:write", "webhooks:read", "webhooks:write", "webhooks:delete"}
	ann, bob, e := g.user("ann", scopes...), g.user("bob", scopes...), g.endpoint()
	path, _ := ann.addWebhook(e.url, "")
	for _, route := range []string{"GET " + path, "GET " + path + "/deliveries", "DELETE " + path, "POST " + path + ":rotateSecret", "POST " + path + ":replay"} {
		bob.call(route, "").is(404, "details.0.reason=webhook_not_found")
	}
	bob.call("GET /v1/webhooks", "").is(200, "webhooks.#=0")
	g.user("ann", "agents:run").call("POST /v1/webhooks", `{"url": "https://hooks.example.com"}`).is(403)

	bob.submit("bobs")
	g.Claim().Begin().Publish("")
	ann.submit("anns")
	g.Claim().Begin().Publish("")
	e.next(200).has("data.user_id=ann")
	ann.call("GET "+path+"/deliveries", "").is(200, "deliveries.#=1")
}

func TestATenantsURLReachesNoPrivateAddress(t *testing.T) {
	g := start(t, "deliveries: {max_attempts: 1}\ngateway: {max_webhooks_per_user: 1}")
	e := g.endpoint()
	port := e.url[strings.LastIndex(e.url, ":"):]
	for _, url := range []string{e.url, "http://localhost" + port, "http://[::1]" + port, "http://[::ffff:127.0.0.1]" + port, "ftp://127.0.0.1", "http://a:b@localhost", ""} {
		g.call("POST /v1/webhooks", fmt.Sprintf(`{"url": %q}`, url)).is(400, "details.0.reason=invalid_argument")
	}
	// A name can come to lead anywhere, so the address is judged again when it is dialled.
	path, _ := g.addWebhook("https://hooks.example.com", "")
	g.call("PATCH "+path, fmt.Sprintf(`{"url": %q}`, e.url)).is(400)
	must(g.db.Exec(t.Context(), "UPDATE turnstead.webhooks SET url = $1", "http://localhost"+port))
	g.submit("s")
	g.Claim().Begin().Publish("")
	failed := g.awaitFact("GET "+path+"/deliveries", "deliveries.0.status=failed")
	equal(t, "the cause is named", strings.Contains(failed.get("deliveries.0.error"), "private"), true)
	g.call("POST /v1/webhooks", `{"url": "https://hooks.example.com/second"}`).has("details.0.reason=quota_exceeded")
}

func TestDeletingASessionTellsOfEachRunThatItEnds(t *testing.T) {
	g := start(t, quickDeliveries)
	e := g.endpoint()
	path, _ := g.addWebhook(e.url, `, "events": ["run.cancelled"]`)
	g.submit("s")
	g.Claim().Begin().Publish("done")
	untold := map[string]bool{g.submit("s"): true, g.submit("s"): true, g.submit("s"): true}
	g.call("DELETE /v1/sessions/s", "").is(200)
	g.call("GET "+path+"/deliveries", "").is(200, "deliveries.#=3")
	for range 3 {
		delete(untold, e.next(204).has("type=run.cancelled", "data.session_id=s").get("data.run_id"))
	}
	equal(t, "runs that went untold", len(untold), 0)
}
