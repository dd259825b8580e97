package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// words runs a command, and returns all that it has written with one space between its words.
func (s *server) words(args ...string) string {
	stdout, stderr := s.cli(args...)
	return strings.Join(strings.Fields(stdout+stderr), " ")
}

func TestUsageAndBudget(t *testing.T) {
	s := startServer(t, "budgets: {users: {ann: {week: {tokens: 2M, usd: 0}}}}")
	c, err := client.New(s.address)
	check(t, err)
	defer c.Close()
	for _, model := range []string{"big", "small", "small"} {
		_, err := c.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "coder", UserId: "bob", Message: "hi"})
		check(t, err)
		s.Claim().Begin().Spend(&apiv1.Usage{InputTokens: 10, CostUsd: 0.5, Models: []string{model}})
	}
	contains(t, "the total", s.words("usage"), "bob 3 30 0 0 0 $1.5000")
	contains(t, "by model", s.words("usage", "--by", "Model, agent", "--by", "day"), "USER MODEL AGENT RUNS", "00:00:00 bob big coder 1 10", "bob small coder ")
	contains(t, "a wrong word", s.words("usage", "--by", "colour"), "write model, agent, session")
	contains(t, "two periods", s.words("usage", "--by", "day,week"), "keep one period")

	sessions := 0
	for _, err := range c.Usage(t.Context(), &apiv1.GetUsageReportRequest{GroupBy: []string{"session"}, PageSize: 2}) {
		check(t, err)
		sessions++
	}
	equal(t, "totals over two pages", sessions, 3)

	contains(t, "a budget", s.words("budget", "--user", "ann"), "week 2000000 tokens 0 tokens 2000000 tokens", "week $0.0000")
	equal(t, "no budget", s.words("budget", "--user", "bob"), "no budget applies")
}

func TestPurge(t *testing.T) {
	s := startServer(t, "sandboxes: {default: {}}")
	file := filepath.Join(t.TempDir(), "mine.yaml")
	for _, harness := range []string{"claude", "codex"} {
		check(t, os.WriteFile(file, []byte("agents: [{id: mine, harness: "+harness+"}]"), 0o600))
		contains(t, "apply", s.words("apply", "-f", file), "published")
	}
	contains(t, "version 0", s.words("components", "purge", "mine", "0"), "version")
	contains(t, "the current version", s.words("components", "purge", "mine", "2"), "is the current one")
	equal(t, "an earlier version", s.words("components", "purge", "mine", "1"), "")
	contains(t, "a live component", s.words("components", "purge", "mine"), "delete it first")
	s.cli("components", "delete", "mine")
	equal(t, "a deleted component", s.words("components", "purge", "mine"), "")
	contains(t, "its id afterwards", s.words("apply", "-f", file), "version 1 published")
}
