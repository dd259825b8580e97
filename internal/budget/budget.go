// Package budget keeps what each user has spent on models, and holds it to the
// config's `budgets`. sandboxd's relay charges each model call here, and the
// gateway reads the same rows to refuse a submission and to show what is left.
// docs/operate/tenants.md#budgets describes what the operator sees.
package budget

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/budget/internal/sql"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// The units of a limit.
const (
	Tokens  = "tokens"
	Dollars = "usd"
)

const microdollarsPerDollar = 1e6

// Applies reports whether a user has any limit.
func Applies(cfg *configv1.Config, user string) bool {
	return len(limitsOf(cfg, user, sql.SpendingSumRow{})) > 0
}

// limitsOf sets each of a user's limits against what has been spent in its period.
func limitsOf(cfg *configv1.Config, user string, spent sql.SpendingSumRow) (limits []*apiv1.BudgetLimit) {
	budget, named := cfg.GetBudgets().GetUsers()[user]
	if !named {
		budget = cfg.GetBudgets().GetDefault()
	}
	year, month, day := spent.Now.UTC().Date()
	daysSinceMonday := (int(spent.Now.UTC().Weekday()) + 6) % 7
	periods := []struct {
		name                 string
		allowance            *configv1.Allowance
		tokens, microdollars int64
		end                  time.Time
	}{
		{"day", budget.GetDay(), spent.DayTokens, spent.DayMicrodollars, midnight(year, month, day+1)},
		{"week", budget.GetWeek(), spent.WeekTokens, spent.WeekMicrodollars, midnight(year, month, day-daysSinceMonday+7)},
		{"month", budget.GetMonth(), spent.MonthTokens, spent.MonthMicrodollars, midnight(year, month+1, 1)},
	}
	for _, period := range periods {
		if period.allowance == nil {
			continue
		}
		if period.allowance.Tokens != nil {
			limits = append(limits, newLimit(period.name, Tokens, float64(period.allowance.GetTokens()), float64(period.tokens), period.end))
		}
		if period.allowance.Usd != nil {
			limits = append(limits, newLimit(period.name, Dollars, period.allowance.GetUsd(), float64(period.microdollars)/microdollarsPerDollar, period.end))
		}
	}
	return limits
}

func midnight(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func newLimit(period, unit string, limit, spent float64, end time.Time) *apiv1.BudgetLimit {
	remaining := max(0, limit-spent)
	if unit == Dollars {
		// The rounding only removes what floating point has added to the difference.
		remaining = math.Round(remaining*microdollarsPerDollar) / microdollarsPerDollar
	}
	return &apiv1.BudgetLimit{Period: period, Unit: unit, Limit: limit, Spent: spent, Remaining: remaining, RenewTime: timestamppb.New(end)}
}

// refusal returns budget_exceeded if nothing remains of some limit, and otherwise nil.
// Of several such limits it names the one that resets last, since the user must wait for that.
func refusal(limits []*apiv1.BudgetLimit, now time.Time) error {
	var last *apiv1.BudgetLimit
	for _, limit := range limits {
		if limit.GetLimit() == 0 {
			return failure.New(failure.BudgetExceeded, "the user's budget is %s, which allows no model call: ask the operator to raise it under `budgets`", describe(limit))
		}
		if limit.GetRemaining() == 0 && limit.GetRenewTime().AsTime().After(last.GetRenewTime().AsTime()) {
			last = limit
		}
	}
	if last == nil {
		return nil
	}
	reset := last.GetRenewTime().AsTime()
	refused := failure.New(failure.BudgetExceeded, "the user's budget of %s is spent, and resets at %s: wait until then, or ask the operator to raise it under `budgets`",
		describe(last), reset.Format("2006-01-02 15:04 MST"))
	refused.RetryAfter = reset.Sub(now)
	return refused
}

// describe returns words such as "$5 a day".
func describe(limit *apiv1.BudgetLimit) string {
	amount := strconv.FormatFloat(limit.GetLimit(), 'f', -1, 64)
	if limit.GetUnit() == Dollars {
		return fmt.Sprintf("$%s a %s", amount, limit.GetPeriod())
	}
	return fmt.Sprintf("%s tokens a %s", amount, limit.GetPeriod())
}
