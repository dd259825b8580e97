package budget

import (
	"strings"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/budget/internal/sql"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const oneAgent = "agents: [{id: coder, harness: claude}]\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func parse(yaml string) *configv1.Config { return must(config.Parse("t.yaml", []byte(oneAgent+yaml))) }

func TestWhoHasABudget(t *testing.T) {
	cfg := parse("budgets: {default: {day: {tokens: 5}}, users: {Ann: {}, bob: {week: {tokens: 7}}}}")
	for user, want := range map[string]bool{"Ann": false, "ann": true, "bob": true, "": true} {
		equal(t, user, Applies(cfg, user), want)
	}
	equal(t, "limits of a user who is named", len(limitsOf(cfg, "bob", sql.SpendingSumRow{})), 1)
	equal(t, "with no budgets", Applies(parse(""), "bob"), false)
}

func TestPeriodsEndAtMidnightInUTC(t *testing.T) {
	cfg := parse("budgets: {default: {day: {tokens: 1}, week: {tokens: 1}, month: {tokens: 1}}}")
	for now, want := range map[string]string{
		"2028-02-28T00:00:00Z":      "2028-02-29 2028-03-06 2028-03-01", // A Monday.
		"2028-12-31T23:59:59Z":      "2029-01-01 2029-01-01 2029-01-01", // A Sunday.
		"2028-12-31T20:00:00-05:00": "2029-01-02 2029-01-08 2029-02-01",
	} {
		var ends []string
		for _, limit := range limitsOf(cfg, "ann", sql.SpendingSumRow{Now: must(time.Parse(time.RFC3339, now))}) {
			ends = append(ends, limit.GetRenewTime().AsTime().Format(time.DateOnly))
		}
		equal(t, now, strings.Join(ends, " "), want)
	}
}

func TestARefusalNamesTheLimitThatResetsLast(t *testing.T) {
	cfg := parse("budgets: {default: {day: {tokens: 10}, week: {tokens: 20}, month: {tokens: 30}}, users: {bob: {day: {usd: 0}}}}")
	saturday := time.Date(2028, 4, 29, 12, 0, 0, 0, time.UTC)
	judge := func(user string, spent sql.SpendingSumRow) *failure.Error {
		spent.Now = saturday
		refused, _ := failure.From(refusal(limitsOf(cfg, user, spent), saturday))
		return refused
	}
	equal(t, "with a token left", judge("ann", sql.SpendingSumRow{DayTokens: 9, WeekTokens: 19, MonthTokens: 29}), nil)

	both := judge("ann", sql.SpendingSumRow{DayTokens: 10, WeekTokens: 25, MonthTokens: 25})
	equal(t, both.Message, strings.Contains(both.Message, "20 tokens a week is spent, and resets at 2028-05-01 00:00 UTC"), true)
	equal(t, "the wait", both.RetryAfter, 36*time.Hour)

	never := judge("bob", sql.SpendingSumRow{})
	equal(t, never.Message, strings.Contains(never.Message, "$0 a day, which allows no model call"), true)
	equal(t, "the wait for a limit of 0", never.RetryAfter, 0)
}

func TestTheClosestPatternGivesThePrice(t *testing.T) {
	entry := parse(`
models:
  anthropic:
    prices:
      claude-*: {input: 1, output: 9, cache_read: 0, cache_write: 0}
      Claude-Opus-*: {input: 2, output: 0, cache_read: 0, cache_write: 0}
      claude-opus-4.1: {input: 3, output: 0, cache_read: 0, cache_write: 0}
      claude-opus-4.1*: {input: 4, output: 0, cache_read: 0, cache_write: 0}`).GetModels()["anthropic"]
	for models, want := range map[string]rates{
		"claude-haiku":             {input: 1, output: 9},
		"claude-opus-5":            {input: 2},
		"CLAUDE-OPUS-4.1":          {input: 3},
		"claude-opus-4.1@2":        {input: 4},
		"claude-opus-5 claude-big": {input: 2, output: 9},
		"":                         {input: 4, output: 9},
	} {
		got, known := ratesFor(entry, strings.Fields(models))
		equal(t, models, got, want)
		equal(t, models+" is priced", known, true)
	}
	for _, models := range [][]string{{"gpt"}, {"claude-haiku", "gpt"}, {""}} {
		_, known := ratesFor(entry, models)
		equal(t, strings.Join(models, " ")+" is priced", known, false)
	}
}
