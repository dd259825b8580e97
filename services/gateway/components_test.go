package gateway_test

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/runs/runstest"
)

const withProfiles = "sandboxes: {default: {}, big: {cpus: 8}}\n"

var everyScope = strings.Fields("agents:read agents:run teams:read teams:run workflows:read workflows:run components:read components:write components:delete")

func claudeWith(model string) string {
	return fmt.Sprintf(`{"harness": "claude", "claude": {"model": %q}}`, model)
}

func (g replica) publish(kind, id, definition string) document {
	return g.call("POST /components", fmt.Sprintf(`{"component_id": %q, "component_type": %q, "stage": "published", "config": %s}`, id, kind, definition))
}

// resolve does with the next ticket what a coordinator would.
func (g replica) resolve() (*runstest.Run, component.Component, error) {
	run := g.Claim()
	c, err := resolver.Resolver{Config: g.cfg, Conn: g.db}.Resolve(g.ctx, resolver.Run{ComponentID: run.AgentID, UserID: run.UserID, Submission: run.Submission})
	return run, c, err
}

func (g replica) resolvedModel() string {
	g.t.Helper()
	_, c, err := g.resolve()
	return component.Model(must(c, err).(*configv1.AgentSpec))
}

func TestComponentVersions(t *testing.T) {
	g := start(t, withProfiles)
	const path, run = "/components/my-helper", "POST /agents/my-helper/runs"
	g.call("POST /components", `{"name": "My Helper!", "component_type": "Agent", "metadata": {"a": 1}}`).is(201, "component_id=my-helper", "current_version=<absent>", "metadata.a=1")
	g.call("POST /components", `{"name": "my helper", "component_type": "team"}`).is(400)
	g.call("POST /v1/components", `{"component_id": "coder", "component_type": "agent"}`).is(409, "details.0.reason=component_exists")
	g.call("GET "+path+"/configs/current", "").is(404)
	g.call(run, background).is(404)
	g.call("GET /agents", "").is(200, "#=2")

	g.call("PATCH "+path+"/configs/1", `{"stage": "published"}`).is(400)
	g.call("PATCH "+path+"/configs/1", `{"config": `+claudeWith("one")+`, "label": "first"}`).is(200, "stage=draft", "label=first")
	g.call("POST "+path+"/configs/1/set-current", "").is(400)
	g.call(run, background+"&version=1").is(202)
	g.call("PATCH "+path+"/configs/1", `{"config": `+claudeWith("edited")+`, "stage": "Published"}`).is(200, "stage=published", "label=first")
	equal(t, "a draft's run", g.resolvedModel(), "one")
	g.call("PATCH "+path+"/configs/1", `{"notes": "late"}`).is(400)
	g.call("DELETE "+path+"/configs/1", "").is(400)

	first := g.call(run, background+"&session_id=s", "Idempotency-Key", "k").is(202).get("run_id")
	g.call("POST "+path+"/configs", `{"stage": "published", "guard": {"current_version": 2}, "config": `+claudeWith("two")+`}`).is(409)
	g.call("POST "+path+"/configs", `{"stage": "published", "guard": {"current_version": 1}, "config": `+claudeWith("two")+`}`).is(201, "version=2")
	g.call(run, background+"&session_id=s", "Idempotency-Key", "k").is(202, "run_id="+first)
	g.call(run, background+"&session_id=s&version=2", "Idempotency-Key", "k").is(409)
	equal(t, "a run that was accepted before the edit", g.resolvedModel(), "edited")
	g.call("GET /agents/my-helper/runs/"+first+"?session_id=s", "").is(200, "metadata.agno_component_version=1", "agent_name=My Helper!")
	g.call("GET /agents/my-helper", "").is(200, "is_component=true", "model.model=two", "name=My Helper!")

	g.call("POST "+path+"/configs/1/set-current", "").is(200, "current_version=1", "latest_version=2")
	g.call(run, background).is(202)
	equal(t, "after the roll-back", g.resolvedModel(), "edited")
	g.call("POST /v1/runs", `{"agent_id": "my-helper", "message": "hi", "version": 2}`).is(200, "component_version=2")
	equal(t, "a pinned run", g.resolvedModel(), "two")
	g.call(run, background+"&version=9").is(404)
	g.call("POST /teams/my-helper/runs", background).is(404, "detail=Team not found")

	g.call("POST /v1"+path+"/versions", `{}`).is(200, "version=3")
	g.call("DELETE /v1"+path+"/versions/3?guard.latest_version=2", "").is(409, "details.0.reason=version_conflict")
	g.call("DELETE "+path+"/configs/3", "").is(204)
	g.call("POST "+path+"/configs", `{"stage": "published", "set_current": false, "config": `+claudeWith("four")+`}`).is(201, "version=4")
	g.call("GET "+path+"/configs", "").is(200, "#=3", "0.version=4", "2.config.claude.model=edited")
	g.call("PATCH "+path, `{"description": "Helps."}`).is(200, "description=Helps.", "name=My Helper!", "current_version=1")

	g.call(run, background).is(202)
	g.call("DELETE "+path, "").is(204)
	_, _, err := g.resolve()
	equal(t, "the run of a deleted component", failure.Is(err, failure.ComponentDeleted), true)
	g.call(run, background).is(404, "detail=Agent not found")
	g.call("GET /components", "").is(200, "meta.total_count=0")
	g.call("GET /components?include_deleted=true&component_type=agent", "").is(200, "data.0.component_id=my-helper")
	g.call("POST "+path+"/restore", "").is(200, "current_version=1")
	g.call(run, background).is(202)

	for body, code := range map[string]int{
		`{"name": "a"}`: 422, `{"name": "日本", "component_type": "agent"}`: 422, `{"component_id": "../a", "component_type": "agent"}`: 422,
		`{"name": "a", "component_type": "agent", "stage": "live"}`: 422, `{"name": "a", "component_type": "agent", "description": "\u0000"}`: 422,
		`{"name": "a", "component_type": "agent", "config": {"harness": "claude", "sandbox": {"image": "mine"}}}`:       400,
		`{"name": "a", "component_type": "workflow", "stage": "published", "config": {"steps": [{"agent": "nobody"}]}}`: 400,
	} {
		g.call("POST /components", body).is(code)
	}
	g.call("GET /components/a", "").is(404)
}

func TestOneOfManyGuardedWritesWins(t *testing.T) {
	g := start(t, withProfiles)
	g.publish("agent", "a", claudeWith("one")).is(201)
	var won atomic.Int32
	var writers sync.WaitGroup
	for _, replica := range []replica{g, g.another()} {
		for range 10 {
			writers.Go(func() {
				if answer := replica.call("POST /components/a/configs", `{"guard": {"latest_version": 1}}`); answer.code == 201 {
					won.Add(1)
				} else {
					answer.is(409)
				}
			})
		}
	}
	writers.Wait()
	equal(t, "writes that won", won.Load(), 1)
}

func TestTenantsKeepTheirComponents(t *testing.T) {
	g := start(t, withProfiles+withJWT)
	ann, bob := g.user("ann", everyScope...), g.user("bob", everyScope...)
	admin := g.as(sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"scopes": "agent_os:admin"}))
	ann.publish("agent", "secret", claudeWith("anns")).is(201, "user_id=ann")
	ann.publish("workflow", "flow", `{"steps": [{"agent": "secret"}]}`).is(201)
	admin.publish("agent", "shared", claudeWith("common")).is(201, "user_id=<absent>")

	for _, route := range []string{
		"GET /components/secret", "GET /components/secret?user_id=ann", "PATCH /components/secret", "DELETE /components/secret", "POST /components/secret/restore",
		"GET /components/secret/configs", "POST /components/secret/configs", "GET /components/secret/configs/1", "POST /components/secret/configs/1/set-current",
		"GET /v1/components/secret?user_id=ann", "GET /agents/secret", "GET /workflows/flow", "GET /v1/agents/flow",
	} {
		bob.call(route, "").is(404)
	}
	bob.call("POST /agents/secret/runs", background+"&user_id=ann").is(404)
	bob.call("POST /workflows/flow/runs", background+"&version=1").is(404)
	bob.socket().ask(`{"action": "start-workflow", "workflow_id": "flow", "message": "hi", "user_id": "ann"}`).has("error_type=agent_not_found")
	bob.publish("team", "thieves", `{"leader": "coder", "members": ["secret"]}`).is(400)
	admin.publish("team", "everyones", `{"leader": "coder", "members": ["secret"]}`).is(400)
	admin.call("POST /agents/secret/runs", background+"&user_id=bob").is(404)
	bob.call("GET /components?user_id=ann", "").is(200, "data.#=1", "data.0.component_id=shared")
	bob.call("GET /agents", "").is(200, "#=3", "2.id=shared")
	bob.call("GET /workflows", "").is(200, "#=0")
	bob.call("DELETE /components/shared", "").is(403)

	// An id is its owner's own, so a taken one gives nothing away.
	bob.publish("agent", "secret", claudeWith("bobs")).is(201, "user_id=bob")
	bob.publish("agent", "shared", claudeWith("bobs own")).is(201)
	for _, c := range []struct {
		caller     replica
		id, wanted string
	}{{ann, "secret", "anns"}, {bob, "secret", "bobs"}, {ann, "shared", "common"}, {bob, "shared", "bobs own"}} {
		c.caller.call("POST /agents/"+c.id+"/runs", background).is(202)
		equal(t, c.id, g.resolvedModel(), c.wanted)
	}
	admin.call("DELETE /components/flow", "").is(404)
	admin.call("POST /workflows/flow/runs", background).is(404)
	admin.call("GET /workflows/flow?user_id=ann", "").is(200)
	admin.call("GET /components/secret?user_id=bob", "").is(200, "user_id=bob")

	var listed []string
	for token := ""; ; {
		page := bob.call("GET /v1/agents?page_size=1&page_token="+url.QueryEscape(token), "").is(200, "agents.#=1")
		listed = append(listed, page.get("agents.0.model"))
		token = page.get("next_page_token")
		if token == "" || t.Failed() {
			break
		}
	}
	equal(t, "models, a page at a time", strings.Join(listed, ","), ",,bobs,bobs own")
}

func TestScopesFollowTheType(t *testing.T) {
	g := start(t, withProfiles+withJWT+"\nworkflows: [{id: filed, steps: [{agent: coder}]}]")
	runner := g.user("ann", "workflows:run", "workflows:read", "components:write")
	runner.publish("workflow", "own", `{"steps": [{"agent": "coder"}]}`).is(201)
	runner.call("POST /workflows/own/runs", background).is(403)
	g.user("ann", "workflows:own:run", "agents:coder:run").call("POST /workflows/own/runs", background).is(202)
	id := runner.call("POST /workflows/filed/runs", background+"&session_id=s").is(202).get("run_id")
	runner.call("POST /v1/runs", `{"agent_id": "coder", "message": "hi"}`).is(403)
	runner.call("POST /v1/runs", `{"agent_id": "filed", "command": {"script": "ls"}}`).is(403)
	runner.call("GET /workflows/filed/runs?session_id=s", "").is(200, "0.workflow_id=filed")

	agents := g.user("ann", "agents:run", "agents:read")
	agents.call("GET /v1/runs/"+id, "").is(403)
	agents.call("GET /v1/runs", "").is(200, "runs.#=0")
	g.user("ann", "sessions:read").call("GET /sessions?type=workflow&component_id=filed", "").is(200, "data.#=1", "data.0.workflow_id=filed", "data.0.session_type=workflow")
}

func TestAGroupKeepsTheAgentsThatItWasAcceptedWith(t *testing.T) {
	g := start(t, withProfiles)
	g.cfg.GetAgents()[1].GetClaude().McpServers = map[string]*configv1.McpServer{"m": {Url: "http://127.0.0.1:1", Headers: map[string]string{"A": "key"}}}
	g.publish("agent", "member", claudeWith("one")).is(201)
	g.publish("team", "leaky", `{"leader": "other", "members": ["member"]}`).is(400, "error_type=component_invalid")
	g.publish("team", "crew", `{"leader": "coder", "members": ["member"], "sandbox_profile": "big"}`).is(201)
	g.call("POST /teams/crew/runs", background).is(202)
	g.call("POST /teams/crew/runs", background).is(202)
	g.call("POST /components/member/configs", `{"stage": "published", "config": `+claudeWith("two")+`}`).is(201)
	_, c, err := g.resolve()
	member := must(c, err).(*configv1.AgentSpec).GetMembers()[0]
	equal(t, "the member's model", component.Model(member), "one")
	equal(t, "the member's sandbox", member.GetSandbox().GetCpus(), 8)
	g.call("DELETE /components/member", "").is(204)
	_, _, err = g.resolve()
	equal(t, "with a deleted member", failure.Is(err, failure.ComponentDeleted), true)
}

func TestFactoryRuns(t *testing.T) {
	const factory = `"factory": {"allow": "claims.plan == 'pro'", "refusal": "Upgrade first.",
		"input_schema": {"type": "object", "properties": {"size": {"enum": ["s", "m"], "default": "s"}}},
		"settings": {%q: "claims.org + '-' + user_id + '-' + input.size"}}`
	g := start(t, withProfiles+withJWT)
	with := func(plan string) replica {
		return g.as(sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ann", "scopes": everyScope, "plan": plan, "org": "acme"}))
	}
	pro := with("pro")
	for kind, c := range map[string]struct{ definition, path, cancelled string }{
		"agent":    {`"harness": "claude"`, "claude.model", "RunCancelled"},
		"team":     {`"leader": "a", "members": ["coder"], "agents": [{"id": "a", "harness": "claude"}]`, "agents.a.claude.model", "TeamRunCancelled"},
		"workflow": {`"steps": [{"agent": "a"}], "agents": [{"id": "a", "harness": "claude"}]`, "agents.a.claude.model", "WorkflowCancelled"},
	} {
		path := "/" + kind + "s/" + kind
		pro.publish(kind, kind, "{"+c.definition+", "+fmt.Sprintf(factory, c.path)+"}").is(201)
		pro.call("GET "+path, "").is(200, "is_factory=true", "factory_input_schema.properties.size.default=s")
		with("free").call("POST "+path+"/runs", background+`&factory_input={"plan": "pro", "claims": {"plan": "pro"}}`).is(403, "detail=Upgrade first.")
		pro.call("POST "+path+"/runs", background+`&factory_input={"size": "xl"}`).is(400)
		pro.call("POST "+path+"/runs", background+`&factory_input=[]`).is(400)
		id := pro.call("POST "+path+"/runs", background+"&session_id="+kind).is(202).get("run_id")

		_, resolved, err := g.resolve()
		agent, _ := must(resolved, err).(*configv1.AgentSpec)
		if agent == nil {
			agent = component.OwnAgents(resolved)[0]
		}
		equal(t, kind, component.Model(agent), "acme-ann-s")
		pro.call("GET "+path+"/runs/"+id+"?session_id="+kind, "").is(200, "status=RUNNING", kind+"_id="+kind)
		pro.call("GET "+path+"/runs?session_id="+kind, "").is(200, "0.run_id="+id)
		events := pro.stream("POST "+path+"/runs/"+id+"/resume", "")
		events.next().has("event=subscribed")
		pro.call("POST "+path+"/runs/"+id+"/cancel", "").is(200)
		events.next().has("event="+c.cancelled, kind+"_id="+kind)
	}
	pro.call("POST /agents/coder/runs", background+`&factory_input={"size": "s"}`).is(400)
	pro.publish("agent", "live", `{"harness": "claude", "factory": {"allow": "request.ip == ''"}}`).is(400)
	pro.publish("agent", "broken", `{"harness": "claude", "factory": {"settings": {"claude.model": "claims.absent"}}}`).is(201)
	pro.call("POST /agents/broken/runs", background).is(500, "error_type=factory_failed")
}
