package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/runs"
)

// onlyAnns gives ann an entry of `models` and a profile of her own, and uses them in the config file too.
const onlyAnns = withJWT + `
models: {acme: {base_url: "http://127.0.0.1:1", api_key_env: ACME_KEY, allowed_users: [ann]}}
sandboxes: {default: {}, big: {cpus: 8, allowed_users: ann}}
workflows:
  - {id: keyed, agents: [{id: a, harness: claude, model_provider: acme}], steps: [{agent: a}]}
  - {id: roomy, sandbox_profile: big, steps: [{command: ls}]}
  - {id: inline, sandbox: {allowed_users: [ann]}, steps: [{agent: coder}]}
`

const (
	keyedAgent = `{"harness": "claude", "model_provider": "acme"}`
	keyedOwn   = `"agents": [{"id": "a", "harness": "claude", "model_provider": "acme"}]`
	denied     = "details.0.reason=permission_denied"
)

// waysIn has each way in which a stored component can reach what is ann's. The agent `shared` uses her key.
var waysIn = map[string]struct{ kind, definition string }{
	"key":           {"agent", keyedAgent},
	"spelled-key":   {"agent", `{"harness": "claude", "ModelProvider": " ACME "}`},
	"profile":       {"agent", `{"harness": "claude", "sandbox_profile": "Big"}`},
	"leader":        {"team", `{"leader": "a", "members": ["coder"], ` + keyedOwn + `}`},
	"member":        {"team", `{"leader": "coder", "members": ["a"], ` + keyedOwn + `}`},
	"named-member":  {"team", `{"leader": "coder", "members": ["shared"]}`},
	"team-profile":  {"team", `{"leader": "coder", "members": ["other"], "sandbox_profile": "big"}`},
	"step":          {"workflow", `{"steps": [{"agent": "a"}], ` + keyedOwn + `}`},
	"step-in-loop":  {"workflow", `{"steps": [{"loop": {"steps": [{"agent": "shared"}]}}]}`},
	"only-commands": {"workflow", `{"steps": [{"command": "ls"}], "sandbox_profile": "big"}`},
}

func (g replica) admin() replica {
	return g.as(sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"scopes": "agent_os:admin"}))
}

// run submits a run, with further fields of the request.
func (g replica) run(id string, fields ...string) document {
	return g.call("POST /v1/runs", fmt.Sprintf(`{%s}`, strings.Join(append(fields, fmt.Sprintf(`"agent_id": %q, "message": "hi"`, id)), ", ")))
}

func (d document) says(path, words string) document {
	d.t.Helper()
	if !strings.Contains(d.get(path), words) {
		d.t.Errorf("%s lacks %q: %s", path, words, d.label)
	}
	return d
}

func TestATenantCannotStoreOrRunWhatIsAnothers(t *testing.T) {
	g := start(t, onlyAnns)
	ann, bob := g.user("ann", everyScope...), g.user("bob", everyScope...)
	g.admin().publish("agent", "shared", keyedAgent).is(201)
	for id, way := range waysIn {
		bob.publish(way.kind, id, way.definition).is(403)
		ann.publish(way.kind, id, way.definition).is(201)
		ann.run(id).is(200)

		// A component that all users share is checked for each run.
		g.admin().publish(way.kind, id, way.definition).is(201)
		refused := bob.run(id).is(403, denied).says("message", "allowed_users")
		equal(t, "the refusal names another user", strings.Contains(refused.get("message"), "ann"), false)
	}
	for _, id := range []string{"keyed", "roomy", "inline", "shared"} {
		ann.run(id).is(200)
		bob.run(id, `"user_id": "ann"`).is(403, denied)
		g.user("Ann", everyScope...).run(id).is(403, denied)
		g.admin().run(id).is(403, denied)
		g.admin().run(id, `"user_id": "ann"`).is(200)
	}
	bob.call("POST /agents/shared/runs", background).is(403)
	bob.socket().ask(`{"action": "start-workflow", "workflow_id": "keyed", "message": "hi"}`).has("error_type=permission_denied")
	// A command can call the relay too.
	g.user("bob", "agents:run", "agents:exec").call("POST /v1/runs", `{"agent_id": "shared", "command": {"script": "ls"}}`).is(403, denied)
	bob.run("coder").is(200)
}

func TestNoVersionOrFactoryGetsAroundAllowedUsers(t *testing.T) {
	g := start(t, onlyAnns)
	ann, bob := g.user("ann", everyScope...), g.user("bob", everyScope...)
	bob.publish("agent", "mine", claudeWith("one")).is(201)
	bob.call("POST /v1/components/mine/versions", `{"config": `+keyedAgent+`}`).is(403, denied)
	bob.call("POST /v1/components/mine/versions", `{}`).is(200, "version=2")
	bob.call("PATCH /v1/components/mine/versions/2", `{"config": `+keyedAgent+`}`).is(403, denied)

	// A draft's members are looked up only when it is run.
	g.admin().publish("agent", "shared", keyedAgent).is(201)
	bob.call("POST /v1/components", `{"component_id": "draft", "component_type": "team", "config": `+waysIn["named-member"].definition+`}`).is(200)
	bob.run("draft", `"version": 1`).is(403, denied)

	g.admin().call("POST /components/shared/configs", `{"stage": "published", "config": `+claudeWith("open")+`}`).is(201)
	bob.run("shared").is(200)
	bob.run("shared", `"version": 1`).is(403, denied)

	const chooser = `{"harness": "claude", "factory": {"input_schema": {"type": "object"},
		"settings": {"model_provider": "input.?entry", "sandbox_profile": "input.?profile"}}}`
	g.admin().publish("agent", "chooser", chooser).is(201)
	bob.publish("agent", "own-chooser", chooser).is(201)
	for _, input := range []string{`"factory_input": {"entry": "acme"}`, `"factory_input": {"profile": "big"}`} {
		ann.run("chooser", input).is(200)
		bob.run("chooser", input).is(403, denied)
		bob.run("own-chooser", input).is(403, denied)
	}
	bob.run("own-chooser").is(200)
}

func TestTheDefaultsCanBeKeptToSomeUsersToo(t *testing.T) {
	for name, yaml := range map[string]string{
		"entry":   "sandboxes: {default: {}}\nmodels: {anthropic: {allowed_users: [ann]}}",
		"profile": "sandboxes: {default: {allowed_users: [ann]}}",
	} {
		t.Run(name, func(t *testing.T) {
			g := start(t, withJWT+"\nteams: [{id: crew, leader: coder, members: [other]}]\n"+yaml)
			ann, bob := g.user("ann", everyScope...), g.user("bob", everyScope...)
			bob.publish("agent", "mine", claudeWith("one")).is(403)
			for _, id := range []string{"coder", "crew"} {
				ann.run(id).is(200)
				bob.run(id).is(403, denied)
			}
		})
	}
}

func TestAccessIsCheckedAgainAtAClaimAndAResume(t *testing.T) {
	g := start(t, onlyAnns)
	ann := g.user("ann", everyScope...)
	ann.publish("agent", "mine", `{"harness": "claude", "model_provider": "acme", "sandbox_profile": "big"}`).is(201)
	id := ann.run("mine").is(200).get("id")
	run, resolved, err := g.resolve()
	equal(t, "users whom the guest is told of", len(must(resolved, err).GetSandbox().GetAllowedUsers()), 0)
	savepoint := runs.Savepoint{ID: run.Begin().Capture().ID, Position: &storedv1.Position{Turn: 1}}
	must(0, g.db.KeepSavepoint(t.Context(), run.Lease, savepoint))
	run.Fail(failure.ComputerLost, "gone")
	ann.run("mine").is(200)

	g.stop()
	g.cfg.Models["acme"].AllowedUsers = []string{"root"}
	g = g.another()
	_, _, err = g.resolve()
	equal(t, "a run that was waiting", failure.Is(err, failure.PermissionDenied), true)
	g.user("ann", everyScope...).call("POST /v1/runs/"+id+":resume", "").is(403, denied)
	// The new run would be ann's, whoever asks for it.
	g.user("root", "agent_os:admin").call("POST /v1/runs/"+id+":resume", "").is(403, denied)
}
