package gateway_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
)

const overQuota = "details.0.reason=quota_exceeded"

func TestAPurgeFreesWhatADeleteDoesNot(t *testing.T) {
	g := start(t, withProfiles+withJWT+"\ncomponent_quota: {max_components: 2, max_versions: 3, max_bytes: 8KiB}")
	ann, bob := g.user("ann", everyScope...), g.user("bob", everyScope...)
	create := func(id string) document {
		return ann.call("POST /v1/components", fmt.Sprintf(`{"component_id": %q, "component_type": "agent", "stage": "published", "config": %s}`, id, claudeWith(id)))
	}
	create("a").is(200)
	create("b").is(200)
	create("c").is(429, overQuota).says("message", "component_quota.max_components")
	ann.publish("agent", "c", claudeWith("c")).is(429)
	ann.call("GET /v1/components/c", "").is(404)
	bob.publish("agent", "c", claudeWith("c")).is(201)

	ann.call("POST /v1/components/b:purge", "").is(400, "details.0.reason=invalid_state")
	ann.call("DELETE /v1/components/b", "").is(200)
	create("c").is(429, overQuota)
	bob.call("POST /v1/components/b:purge", `{"user_id": "ann"}`).is(404)
	g.user("ann", "components:write").call("POST /v1/components/b:purge", "").is(403)
	ann.call("POST /v1/components/b:purge", `{"guard": {"latest_version": 2}}`).is(409)
	ann.call("POST /v1/components/b:purge", "").is(200)
	ann.call("POST /v1/components/b:restore", "").is(404)
	create("b").is(200, "current_version=1")

	const versions, published = "POST /v1/components/a/versions", `{"stage": "published", "config": {"harness": "claude"}}`
	ann.call(versions, published).is(200, "version=2")
	ann.call(versions, published).is(429, overQuota).says("message", "max_versions")
	for version, code := range map[int]int{2: 400, 9: 404, 1: 200} {
		ann.call("POST /v1/components/a:purge", fmt.Sprintf(`{"version": %d}`, version)).is(code)
	}
	ann.call(versions, `{}`).is(200, "version=3")

	large := strings.Repeat("x", 9000)
	ann.call("PATCH /v1/components/a/versions/3", `{"config": {"harness": "claude", "claude": {"system_prompt": "`+large+`"}}}`).is(429, overQuota).says("message", "8KiB")
	ann.call("PATCH /v1/components/a", `{"metadata": {"a": "`+large+`"}}`).is(429, overQuota)

	g.admin().publish("agent", "shared", claudeWith("one")).is(201)
	g.admin().call("DELETE /v1/components/shared", "").is(200)
	ann.call("POST /v1/components/shared:purge", "").is(403)
	g.admin().call("POST /v1/components/shared:purge", "").is(200)
}

func TestAnOwnerOverTheQuotaCanStillTidyUp(t *testing.T) {
	g := start(t, withProfiles)
	for _, id := range []string{"a", "b", "c"} {
		g.publish("agent", id, claudeWith("one")).is(201)
	}
	g.call("POST /components/a/configs", `{"stage": "published", "config": `+claudeWith("two")+`}`).is(201)
	g.stop()
	g.cfg.ComponentQuota.MaxComponents = new(int32(1))
	g.cfg.ComponentQuota.MaxBytes = new(int64(1))
	g = g.another()
	g.run("a").is(200)
	g.call("POST /v1/components/a/versions/1:setCurrent", "").is(200)
	g.call("DELETE /v1/components/b", "").is(200)
	g.call("POST /v1/components/b:purge", "").is(200)
	g.publish("agent", "b", claudeWith("one")).is(429)
}

func TestTheQuotaIsExactAcrossGateways(t *testing.T) {
	g := start(t, withProfiles+"component_quota: {max_components: 5}")
	var stored atomic.Int32
	var writers sync.WaitGroup
	for i, replica := range []replica{g, g.another()} {
		for j := range 10 {
			writers.Go(func() {
				if answer := replica.publish("agent", fmt.Sprintf("a%d-%d", i, j), claudeWith("one")); answer.code == 201 {
					stored.Add(1)
				} else {
					answer.is(429)
				}
			})
		}
	}
	writers.Wait()
	equal(t, "components stored", stored.Load(), 5)
}

func TestAWaitingRunNeverGetsWhatReplacedAPurgedComponent(t *testing.T) {
	g := start(t, withProfiles)
	g.publish("agent", "a", claudeWith("one")).is(201)
	g.publish("team", "crew", `{"leader": "coder", "members": ["a"]}`).is(201)
	g.run("a").is(200)
	g.run("crew").is(200)
	g.call("DELETE /v1/components/a", "").is(200)
	g.call("POST /v1/components/a:purge", "").is(200)
	g.publish("agent", "a", claudeWith("another")).is(201)

	g.run("a").is(200)
	g.call("POST /components/a/configs", `{"stage": "published", "config": `+claudeWith("two")+`}`).is(201)
	g.call("POST /v1/components/a:purge", `{"version": 1}`).is(200)
	for range 3 {
		_, _, err := g.resolve()
		equal(t, fmt.Sprint(err), failure.Is(err, failure.ComponentDeleted) && strings.Contains(err.Error(), "purged"), true)
	}
}
