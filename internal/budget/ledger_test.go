package budget

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func newLedger(t *testing.T, budgets string) Ledger {
	t.Parallel()
	const prices = "models: {anthropic: {prices: {priced: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}}}}\n"
	cfg := pgtest.Config(t, oneAgent+prices+"budgets: "+budgets)
	return Ledger{Config: cfg, DB: pgtest.Open(t, cfg)}
}

func (l Ledger) try(t *testing.T, user, model string, tokens int64) error {
	_, err := l.Charge(t.Context(), user, "anthropic", []string{model}, &apiv1.Usage{InputTokens: tokens})
	return err
}

// spent lists what a user has spent of each limit.
func (l Ledger) spent(t *testing.T, user string) string {
	var amounts []string
	for _, limit := range must(Get(t.Context(), l.DB, l.Config, user)).GetLimits() {
		amounts = append(amounts, fmt.Sprint(limit.GetSpent()))
	}
	return strings.Join(amounts, " ")
}

func TestACorrectionReplacesTheEstimate(t *testing.T) {
	l := newLedger(t, "{default: {day: {tokens: 1M, usd: 0.05}}}")
	correct := must(l.Charge(t.Context(), "ann", "anthropic", []string{"priced"}, &apiv1.Usage{InputTokens: 20_000}))
	equal(t, "the estimate", l.spent(t, "ann"), "20000 0.06")
	equal(t, "over the limit in dollars", failure.Is(l.try(t, "ann", "priced", 1), failure.BudgetExceeded), true)
	equal(t, "another user", l.try(t, "bob", "priced", 1), nil)

	// Reasoning is part of the output. The cost is 0.003 + 0.003 + 0.003 + 0.0075.
	used := &apiv1.Usage{InputTokens: 1000, OutputTokens: 200, ReasoningTokens: 100, CacheReadTokens: 10_000, CacheWriteTokens: 2000}
	for range 2 {
		equal(t, "correct", correct(t.Context(), used), nil)
		equal(t, "the vendor's count", l.spent(t, "ann"), "13200 0.0165")
	}
	equal(t, "below the limit again", Check(t.Context(), l.DB, l.Config, "ann"), nil)
}

func TestOnlyABudgetInDollarsNeedsAPrice(t *testing.T) {
	l := newLedger(t, "{users: {ann: {day: {usd: 5}}, bob: {day: {tokens: 100}}}}")
	err := l.try(t, "ann", "unknown", 10)
	equal(t, fmt.Sprint(err), failure.Is(err, failure.ModelError) && strings.Contains(err.Error(), "models.anthropic.prices"), true)
	equal(t, "in tokens", l.try(t, "bob", "unknown", 10), nil)
	equal(t, "bob's tokens", l.spent(t, "bob"), "10")
}

func TestReplicasShareOneBudget(t *testing.T) {
	first := newLedger(t, "{default: {month: {tokens: 50}}}")
	second := Ledger{Config: first.Config, DB: pgtest.Open(t, first.Config)}
	var admitted atomic.Int32
	var calls sync.WaitGroup
	for range 15 {
		for _, replica := range []Ledger{first, second} {
			calls.Go(func() {
				err := replica.try(t, "ann", "priced", 10)
				if err == nil {
					admitted.Add(1)
				} else if !failure.Is(err, failure.BudgetExceeded) {
					t.Error(err)
				}
			})
		}
	}
	calls.Wait()
	equal(t, "calls admitted", admitted.Load(), 5)
	equal(t, "tokens", first.spent(t, "ann"), "50")
}

func TestEachPeriodCountsOnlyItsOwnDays(t *testing.T) {
	l := newLedger(t, "{default: {day: {tokens: 99}, week: {tokens: 99}, month: {tokens: 99}}}")
	must(l.DB.Exec(t.Context(), `
		INSERT INTO turnstead.user_spending SELECT 'ann', (now() AT TIME ZONE 'UTC')::date - ago, 1, 0 FROM generate_series(0, 40) ago`))
	limits, now, err := readLimits(t.Context(), l.DB, l.Config, "ann")
	if err != nil {
		t.Fatal(err)
	}
	dayOfWeek := map[string]float64{"Mon": 1, "Tue": 2, "Wed": 3, "Thu": 4, "Fri": 5, "Sat": 6, "Sun": 7}[now.UTC().Format("Mon")]
	equal(t, "the day", limits[0].GetSpent(), 1)
	equal(t, "the week", limits[1].GetSpent(), dayOfWeek)
	equal(t, "the month", limits[2].GetSpent(), float64(now.UTC().Day()))
}
