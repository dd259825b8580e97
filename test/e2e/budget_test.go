//go:build integration

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func (r *replica) submitFor(user string, lines ...string) (*apiv1.Run, error) {
	req := r.request(user, lines...)
	req.UserId = user
	return r.Submit(r.t.Context(), req)
}

// byModel writes a user's usage as "model=input tokens".
func (r *replica) byModel(user string) string {
	r.t.Helper()
	var parts []string
	for total, err := range r.Usage(r.t.Context(), &apiv1.GetUsageReportRequest{UserId: user, GroupBy: []string{"model"}}) {
		check(r.t, err)
		parts = append(parts, fmt.Sprint(total.GetModel(), "=", total.GetUsage().GetInputTokens()))
	}
	return strings.Join(parts, " ")
}

func TestASpentBudgetStopsARunAndKeepsItsWork(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		w := newWorld(t, agent(harness, harness+": {model: priced}"))
		// Each call below costs a dollar.
		for _, entry := range w.cfg.GetModels() {
			entry.Prices = map[string]*configv1.Price{"priced": {Input: new(500.0), Output: new(5000.0)}}
		}
		monthly := &configv1.Allowance{Usd: new(1.5)}
		w.cfg.Budgets = &configv1.Budgets{Default: &configv1.Budget{Month: monthly}}
		r := w.start()
		failed := r.await(must(r.submitFor("ann", "@usage 1000 100", "@run echo one >> log", "@run echo two >> log", "@run cat log"))(t), statusFailed)
		equal(t, "reason", failed.GetFailure().GetReason(), "budget_exceeded")
		contains(t, "the failure", failed.GetFailure().GetMessage(), "budget of $1.5 a month is spent", "`turnstead resume "+failed.GetId()+"`")
		equal(t, "calls that reached the model", len(w.model.Requests()), 2)
		equal(t, "dollars", must(r.Budget(t.Context(), "ann"))(t).GetLimits()[0].GetSpent(), 2)
		equal(t, "usage", r.byModel("ann"), "priced=2000")

		_, err := r.submitFor("ann", "more")
		refused(t, err, failure.BudgetExceeded)
		_, err = r.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: failed.GetId()})
		refused(t, err, failure.BudgetExceeded)
		r.await(must(r.submitFor("bob", "hi"))(t), statusCompleted)

		r.stop()
		monthly.Usd = new(10.0)
		r = w.start()
		equal(t, "the resumed run", r.await(r.resume(failed, ""), statusCompleted).GetContent(), "one\ntwo")
	})
}

func TestAModelWithNoPriceIsRefusedUnderABudgetInDollars(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		w := newWorld(t, agent(harness, harness+": {model: unlisted}"))
		w.cfg.Budgets = &configv1.Budgets{Default: &configv1.Budget{Day: &configv1.Allowance{Usd: new(5.0)}}}
		failed := w.start().fail("model_error", "s", "hi")
		contains(t, "the failure", failed.GetFailure().GetMessage(), `"unlisted" has no price`, ".prices")
		equal(t, "calls that reached the model", len(w.model.Requests()), 0)
	})
}

func TestATeamsUsageIsDividedAmongItsModels(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile+`
budgets: {default: {month: {tokens: 1M}}}
teams: [{id: crew, leader: lead, members: [writer], agents: [{id: lead, harness: claude, claude: {model: big}}, {id: writer, harness: codex, codex: {model: small}}]}]`).start()
	r.await(r.submitTo("crew", "s", "@usage 1000 100", delegate("writer", "@usage 30 4", "@say done")), statusCompleted)
	equal(t, "the budget's tokens", must(r.Budget(t.Context(), ""))(t).GetLimits()[0].GetSpent(), 2234)
	equal(t, "usage", r.byModel(""), "big=2000 small=30")
}

func TestASubagentsModelHasItsOwnUsage(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "claude: {model: big, tools: [Agent]}")).start()
	const subagent = `@tool Agent {"description": "d", "subagent_type": "general-purpose", "model": "haiku", "prompt": "@usage 30 4\n@say listed"}`
	// The second turn is warm, so Claude Code's account holds the first too.
	for turn := 1; turn <= 2; turn++ {
		models := r.complete("s", "@usage 1000 100", subagent).GetUsage().GetModels()
		if len(models) != 2 {
			t.Fatalf("the models are %q", models)
		}
		equal(t, "usage", r.byModel(""), fmt.Sprintf("big=%d %s=%d", 2000*turn, models[1], 30*turn))
	}
}
