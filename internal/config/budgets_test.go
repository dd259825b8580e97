package config_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config"
)

const priced = "models: {anthropic: {prices: {'*': {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}}}}\n"

func TestMistakesInTenantsSettings(t *testing.T) {
	for text, want := range map[string]string{
		"budgets: {default: {day: {}}}":                      "budgets.default.day: sets no limit",
		"budgets: {default: {day: }}":                        "budgets.default.day: sets no limit",
		"budgets: {default: {day: 5}}":                       "write `key: value` lines",
		"budgets: {users: {Ann: {week: {usd: 5}}}}":          "budgets.users.Ann.week.usd: no model has a price",
		"budgets: {default: {day: {tokens: -1}}}":            "such as 200000, 200k or 1.5M",
		"budgets: {default: {day: {tokens: 5G}}}":            "such as 200000, 200k or 1.5M",
		"budgets: {default: {day: {tokens: 1.5}}}":           "whole number",
		priced + "budgets: {default: {day: {usd: €5}}}":      "write dollars",
		priced + "budgets: {default: {day: {usd: .nan}}}":    "write dollars",
		priced + "budgets: {default: {day: {usd: 1e30}}}":    "too large",
		"models: {openai: {prices: {a: {input: 1}}}}":        "models.openai.prices.a.output: missing",
		"models: {openai: {prices: {a: }}}":                  "models.openai.prices.a.input: missing",
		"models: {openai: {allowed_users: []}}":              "models.openai.allowed_users: is empty",
		"models: {openai: {allowed_users: }}":                "models.openai.allowed_users: is empty",
		"models: {openai: {allowed_users: [ann, ' ']}}":      "an entry is empty",
		"sandboxes: {big: {allowed_users: []}}":              "sandboxes.big.allowed_users: is empty",
		"sandboxes: {big: {allowed_users: ['*']}}":           "takes no patterns",
		"sandboxes: {big: {allowed_users: ['*@acme.test']}}": "takes no patterns",
	} {
		if _, err := config.Parse("t.yaml", []byte(agent+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func TestAmountsAsPeopleWriteThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const form = agent + priced + "budgets: {users: {Ann: {day: {tokens: %s, usd: %s}}}}"
	for range 100 {
		thousands := random.Int64N(10_000_000)
		cents := random.IntN(100_000)
		dollars := fmt.Sprintf("%d.%02d", cents/100, cents%100)
		want := parse(t, fmt.Sprintf(form, fmt.Sprint(thousands*1000), dollars))
		day := want.GetBudgets().GetUsers()["Ann"].GetDay()
		if day.GetTokens() != thousands*1000 || day.GetUsd() != float64(cents)/100 {
			t.Fatalf("%d thousand tokens and %s dollars gave %v", thousands, dollars, day)
		}
		for _, tokens := range []string{
			fmt.Sprint(thousands, "k"), fmt.Sprintf("%d.%03d M", thousands/1e3, thousands%1e3), fmt.Sprintf("%d.%06dB", thousands/1e6, thousands%1e6),
		} {
			if got := parse(t, fmt.Sprintf(form, tokens, "$"+dollars)); !proto.Equal(got, want) {
				t.Errorf("%s tokens and $%s gave %v", tokens, dollars, got.GetBudgets())
			}
		}
	}
}
