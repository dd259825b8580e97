package relay_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/budget"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// budgetRig is a relay for a run of ann's, who has one limit. Each kind of token
// costs ten times the last, so the digits of a cost show how the tokens were divided.
type budgetRig struct {
	*rig
	budgets budget.Ledger
}

func newBudgetRig(t *testing.T, limit, line string, agent *configv1.AgentSpec, model http.HandlerFunc) budgetRig {
	cfg := pgtest.Config(t, `
agents: [{id: coder, harness: claude}]
models:
  m: {base_url: "http://127.0.0.1", api_key_env: KEY, prices: {priced: {input: 1, cache_read: 10, cache_write: 100, output: 1000}}}
  theirs: {base_url: "http://127.0.0.1", api_key_env: KEY, allowed_users: [bob]}
budgets: {users: {ann: {day: {`+limit+`}}}}`)
	budgets := budget.Ledger{Config: cfg, DB: pgtest.Open(t, cfg)}
	found := as(line, agent)
	ofAnn := func(ctx context.Context, computer string) (execution.Execution, error) {
		e, err := found(ctx, computer)
		e.User = "ann"
		return e, err
	}
	return budgetRig{budgets: budgets, rig: startRig(t, model, func(url string, ledger relay.Ledger) *relay.Relay {
		for _, entry := range cfg.GetModels() {
			entry.BaseUrl = url
		}
		r := relay.New(cfg.GetModels(), relay.FixedKeyring{"m": {Key: key}, "theirs": {Key: key}}, ofAnn, ledger, slog.New(slog.DiscardHandler))
		r.Budgets = budgets
		return r
	})}
}

// reaches waits for the count, since a call's last correction can come after its answer.
func (r budgetRig) reaches(spent float64) {
	r.t.Helper()
	pgtest.Eventually(r.t, "the call has been counted", func() bool {
		found, err := budget.Get(r.t.Context(), r.budgets.DB, r.budgets.Config, "ann")
		return err == nil && found.GetLimits()[0].GetSpent() == spent
	})
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// pricedCall is estimated at 107 tokens.
var pricedCall = `{"model":"priced","a":"` + strings.Repeat("abc ", 100) + `"}`

func TestACallIsChargedAtItsModelsPrices(t *testing.T) {
	for name, test := range map[string]struct {
		line, answer string
		refusal      int
		dollars      float64
	}{
		"messages": {messages, `data: {"message":{"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":3,"output_tokens":4}}}`, 402, 0.004321},
		"responses": {
			responses, `data: {"response":{"usage":{"input_tokens":6,"input_tokens_details":{"cached_tokens":2,"cache_write_tokens":3},"output_tokens":4}}}`, 400, 0.004321,
		},
		"no count": {responses, `data: {"delta":"abcdefgh"}`, 400, 0.002107},
	} {
		t.Run(name, func(t *testing.T) {
			r := newBudgetRig(t, "usd: 0.002", test.line, &configv1.AgentSpec{}, answering(200, test.answer+"\n\n"))
			r.expect(test.line, `{"model":"other"}`, test.refusal, 0, "has no price")
			r.expect(test.line, pricedCall, 200, 1, "")
			r.reaches(test.dollars)
			r.expect(test.line, pricedCall, test.refusal, 0, layout.BudgetMarker+"the user's budget of $0.002 a day is spent")
		})
	}
}

func TestACallThatDoesNoWorkCostsNothing(t *testing.T) {
	r := newBudgetRig(t, "tokens: 1", messages, &configv1.AgentSpec{MaxTokensPerRun: 1000}, answering(529, ""))
	r.expect(messages, pricedCall, 529, 1, "")
	r.reaches(0)
	pgtest.Eventually(t, "the run has its estimate back", func() bool { return r.ledger.tokens.Load() == 0 })

	r.ledger.tokens.Store(1000)
	r.expect(messages, pricedCall, 402, 0, layout.TokenLimitMarker)
	r.reaches(0)
}

func TestAnAnswerIsCountedThoughItsSandboxHangsUp(t *testing.T) {
	hungUp := make(chan struct{})
	r := newBudgetRig(t, "tokens: 1M", responses, &configv1.AgentSpec{}, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `data: {"delta":"the answer"}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		<-hungUp
		// This is more than a closed connection takes unnoticed.
		_, _ = io.WriteString(w, strings.Repeat(": still here\n", 1<<20))
		_, _ = io.WriteString(w, `data: {"response":{"usage":{"input_tokens":100000,"output_tokens":7000}}}`+"\n\n")
	})
	response, err := http.Post("http://"+r.address+"/v1/responses", "application/json", strings.NewReader(pricedCall))
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	close(hungUp)
	r.reaches(107_000)
}

func TestACallInFlightCountsAgainstTheNext(t *testing.T) {
	var r budgetRig
	r = newBudgetRig(t, "tokens: 100", messages, &configv1.AgentSpec{}, func(http.ResponseWriter, *http.Request) {
		if got := text(r.send(messages, "", pricedCall)); !strings.Contains(got, layout.BudgetMarker) {
			t.Errorf("the second call got %s", got)
		}
	})
	r.expect(messages, pricedCall, 200, 1, "")
}

func TestAnEntryIsRefusedToAUserWhoHasLostIt(t *testing.T) {
	r := newBudgetRig(t, "tokens: 100", messages, &configv1.AgentSpec{ModelProvider: "theirs"}, silent)
	r.expect(messages, pricedCall, 402, 0, "models.theirs.allowed_users")
}
