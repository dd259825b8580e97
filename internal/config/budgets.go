package config

import (
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// maxDollars bounds a budget and a price, so that sums in millionths of a dollar stay far from an overflow.
const maxDollars = 1e9

func (r checker) checkBudgets(cfg *configv1.Config) {
	hasPrices := false
	for _, model := range cfg.Models {
		hasPrices = hasPrices || len(model.Prices) > 0
	}
	r.checkBudget(cfg.GetBudgets().GetDefault(), "budgets.default", hasPrices)
	for user, budget := range cfg.GetBudgets().GetUsers() {
		r.checkBudget(budget, "budgets.users."+user, hasPrices)
	}
}

func (r checker) checkBudget(budget *configv1.Budget, path string, hasPrices bool) {
	for period, allowance := range map[string]*configv1.Allowance{"day": budget.GetDay(), "week": budget.GetWeek(), "month": budget.GetMonth()} {
		at := path + "." + period
		setsNothing := allowance == nil || (allowance.Tokens == nil && allowance.Usd == nil)
		switch {
		case setsNothing && r.Written(at):
			r.Complain(at, "sets no limit: give it `tokens` or `usd`, or remove it")
		case allowance.GetUsd() > maxDollars:
			r.Complain(at+".usd", "too large: remove it for no limit")
		case allowance.GetUsd() > 0 && !hasPrices:
			r.Complain(at+".usd", "no model has a price, so every model call would be refused: add `prices` to the entries of `models`")
		}
	}
}

// checkPrices demands all four prices of a model, since one that was left out would make those tokens free.
func (r checker) checkPrices(model *configv1.Model, path string) {
	for name, price := range model.Prices {
		for key, dollars := range map[string]*float64{"input": price.Input, "output": price.Output, "cache_read": price.CacheRead, "cache_write": price.CacheWrite} {
			at := path + "." + name + "." + key
			if dollars == nil {
				r.Complain(at, "missing: write the dollars for a million such tokens, or 0 if they are free")
			} else if *dollars > maxDollars {
				r.Complain(at, "too large: write the dollars for a million tokens")
			}
		}
	}
}
