package gateway_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/budget"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// spend has a run of the caller's end with this usage.
func (g replica) spend(agent, session string, usage *apiv1.Usage) {
	g.run(agent, fmt.Sprintf(`"session_id": %q`, session)).is(200)
	g.Claim().Begin().Spend(usage)
}

// report reads a report one total at a time, and writes each as "user/agent/session/model=input tokens".
func (g replica) report(query string) string {
	g.t.Helper()
	var totals []string
	for token := ""; ; {
		page := g.call("GET /v1/usage?page_size=1&"+query+"&page_token="+url.QueryEscape(token), "").is(200, "totals.#=1")
		field := func(name string) string { return page.get("totals.0." + name) }
		totals = append(totals, fmt.Sprintf("%s/%s/%s/%s=%s", field("user_id"), field("agent_id"), field("session_id"), field("model"), field("usage.input_tokens")))
		token = page.get("next_page_token")
		if token == "" || g.t.Failed() {
			return strings.Join(totals, " ")
		}
	}
}

func TestUsageAddsUpHoweverItIsGrouped(t *testing.T) {
	g := start(t, withJWT)
	ann, bob := g.user("ann", userScopes...), g.user("bob", userScopes...)
	// The division of the first is behind its total, and the second comes from a guest that sends none.
	ann.spend("coder", "s1", &apiv1.Usage{InputTokens: 111, Models: []string{"big", "small"}, ByModel: map[string]*apiv1.Usage{
		"big": {InputTokens: 100}, "small": {InputTokens: 10},
	}})
	ann.spend("coder", "s2", &apiv1.Usage{InputTokens: 2000, Models: []string{"big"}})
	// This division is ahead of its total.
	ann.spend("other", "s3", &apiv1.Usage{InputTokens: 30_000, ByModel: map[string]*apiv1.Usage{"small": {InputTokens: 99_999}}})
	bob.spend("coder", "s4", &apiv1.Usage{InputTokens: 7, Models: []string{"big"}})
	ann.call("DELETE /v1/sessions/s1", "").is(200)

	for query, want := range map[string]string{
		"":                                "ann///=32111",
		"group_by=model":                  "ann///=1 ann///big=2100 ann///small=30010",
		"group_by=Agent":                  "ann/coder//=2111 ann/other//=30000",
		"group_by=session&user_id=ann":    "ann//s1/=111 ann//s2/=2000 ann//s3/=30000",
		"group_by=model,+agent":           "ann/coder//=1 ann/coder//big=2100 ann/coder//small=10 ann/other//small=30000",
		"group_by=session&group_by=model": "ann//s1/=1 ann//s1/big=100 ann//s1/small=10 ann//s2/big=2000 ann//s3/small=30000",
	} {
		equal(t, query, ann.report(query), want)
	}
	equal(t, "an admin's report", g.admin().report(""), "ann///=32111 bob///=7")
	equal(t, "an admin's report of one user", g.admin().report("user_id=bob&group_by=model"), "bob///big=7")
	ann.call("GET /v1/usage?group_by=colour", "").is(400).says("message", "model, agent or session")

	// Earlier releases recorded neither models nor sessions.
	must(g.db.Exec(t.Context(), "DELETE FROM turnstead.model_usage"))
	must(g.db.Exec(t.Context(), "UPDATE turnstead.usage SET session_id = NULL"))
	equal(t, "old rows", ann.report("group_by=session,model"), "ann///=111 ann//s2/=2000 ann//s3/=30000")
}

func TestAUserReadsOnlyTheirOwnSpending(t *testing.T) {
	g := start(t, "auth: {jwt: {secret_env: SECRET, user_isolation: false}}")
	for _, path := range []string{"GET /v1/usage", "GET /v1/budget"} {
		g.user("ann", "agents:coder:run").call(path, "").is(200)
		g.user("ann", "sessions:read").call(path+"?user_id=ann", "").is(200)
		g.user("ann", userScopes...).call(path+"?user_id=bob", "").is(403, denied)
		g.user("", userScopes...).call(path, "").is(403, denied)
		g.admin().call(path+"?user_id=bob", "").is(200)
	}
	g.user("ann", "agents:run", "sessions:s:read").call("GET /v1/usage?group_by=session", "").is(403).says("message", "sessions:read")
}

func TestASpentBudgetRefusesNewRuns(t *testing.T) {
	g := start(t, withProfiles+withJWT+"\nbudgets: {default: {month: {tokens: 100}}}\nworkflows: [{id: build, steps: [{command: make}]}, {id: flow, steps: [{agent: coder}]}]")
	ann := g.user("ann", append([]string{"agents:exec"}, everyScope...)...)
	first := ann.run("coder", `"idempotency_key": "k"`).is(200).get("id")
	ann.call("GET /v1/budget", "").is(200, "user_id=ann", "limits.0.period=month", "limits.0.unit=tokens", "limits.0.remaining=100")
	must(budget.Ledger{Config: g.cfg, DB: g.db.DB}.Charge(t.Context(), "ann", "anthropic", nil, &apiv1.Usage{InputTokens: 130}))
	ann.call("GET /v1/budget", "").is(200, "limits.0.spent=130", "limits.0.remaining=0")

	for _, id := range []string{"coder", "flow"} {
		refused := ann.run(id).is(429, "details.0.reason=budget_exceeded").says("message", "100 tokens a month")
		equal(t, "it says how long to wait", refused.header.Get("Retry-After") != "", true)
	}
	ann.call(createRun, background).is(429, "error_type=budget_exceeded")
	ann.run("coder", `"idempotency_key": "k"`).is(200, "id="+first)
	ann.run("build").is(200)
	ann.call("POST /v1/runs", `{"agent_id": "coder", "command": {"script": "ls"}}`).is(200)
	g.user("bob", everyScope...).run("coder").is(200)
}

func TestAUserWithABudgetCannotRunAnAgentOnAgentCore(t *testing.T) {
	g := start(t, withJWT+`
budgets: {default: {day: {tokens: 100}}, users: {ann: {}}}
sandboxes: {aws: {provider: agentcore, allowed_users: [ann, bob], runtime_arn: "arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/test-0123456789"}}
teams: [{id: crew, leader: coder, members: [other], sandbox_profile: aws}]`)
	g.user("ann", everyScope...).run("crew").is(200)
	g.user("bob", everyScope...).run("crew").is(403, denied).says("message", "agentcore")
}
