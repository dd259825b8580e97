//go:build integration

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

func TestFallbackIsToldAndDoesNotStick(t *testing.T) {
	t.Parallel()
	const older = "claude-opus-4-8"
	for _, trust := range []string{"false", "true"} {
		r := newWorld(t, agent("claude", "trust_workspace: "+trust, "savepoint_seconds: 0.001")).start()
		own := r.complete("s", "@say first").GetUsage().GetModels()
		equal(t, "models", strings.Join(own, " "), r.lastRequest().Model())

		run := r.complete("s", "@run true", "@refuse "+older, "@say fixed")
		equal(t, "content", run.GetContent(), "fixed")
		equal(t, "models", strings.Join(run.GetUsage().GetModels(), " "), own[0]+" "+older)
		contains(t, "warnings", warningsOf(run), "model_fallback: ", older, "scripted refusal")
		equal(t, "the next run's model", strings.Join(r.complete("s", "@say next").GetUsage().GetModels(), " "), own[0])

		r.model.Refuse(func(request model.Request) *model.Refusal {
			if request.Model() == own[0] {
				return &model.Refusal{Status: http.StatusNotFound, Message: "model: " + own[0]}
			}
			return nil
		})
		contains(t, "warnings", warningsOf(r.complete("s", "@say again")), "model_fallback: ", "model_not_found")
		r.model.Refuse(nil)
		equal(t, "the next run's model", strings.Join(r.complete("s", "@say last").GetUsage().GetModels(), " "), own[0])
	}
}

func TestRunSaysWhatTheModelDid(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		run := r.complete("s", "@say plain")
		equal(t, "warnings", warningsOf(run), "")
		equal(t, "models", strings.Join(run.GetUsage().GetModels(), " "), r.lastRequest().Model())
		contains(t, "warnings", warningsOf(r.complete("s", "@nothing")), "empty_answer: ")
		contains(t, "warnings", warningsOf(r.complete("s", "@say I will look.", "@run true", "@nothing")), "empty_answer: ")

		run = r.fail("model_refused", "s", "@refuse")
		if run.GetContent() != "" || run.GetFailure().GetRetryable() || len(run.GetUsage().GetModels()) == 0 {
			t.Errorf("the refused run is %v", run)
		}
		contains(t, "failure", r.fail("model_refused", "s", "@decline").GetFailure().GetMessage(), "scripted refusal")
		// Neither an error within the stream nor one in its place gives cause to blame a setting.
		for _, script := range []string{"@say begun\n@status 400", "@status 400"} {
			failed := r.fail("model_error", "s", script).GetFailure()
			contains(t, "failure", failed.GetMessage(), "scripted failure 400")
			if failed.GetRetryable() || strings.Contains(failed.GetMessage(), "base_url") || strings.Contains(failed.GetMessage(), "broke off") {
				t.Errorf("after %q: %v", script, failed)
			}
		}
	})
}

func TestServerThatFailsSaysWhy(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		const crashes = `command: sh, args: [-c, "echo TOKEN is not set >&2; exit 3"]`
		r := newWorld(t, agent(harness, harness+": {mcp_servers: {own: {"+crashes+"}}}")).start()
		contains(t, "failure", r.fail("harness_failed", "s", "hello").GetFailure().GetMessage(), "MCP server own", "exit status 3", "TOKEN is not set", "optional")

		r = newWorld(t, agent(harness, harness+`: {mcp_servers: {
			absent: {command: no-such-program, optional: true}, web: {url: "http://127.0.0.1:9/mcp", optional: true}}}`)).start()
		for range 2 {
			run := r.complete("s", "@say without them")
			contains(t, "warnings", warningsOf(run), "MCP server absent", "no-such-program: not found", "MCP server web", "allow_hosts")
		}
	})
}

func TestCodexSummarisesSearchesAndKnowsItsLimit(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("codex", "vendor_tools: [web_search]")).start()
	run := r.complete("s", `@free exec text(await tools.web__run({search_query: [{q: "newest Go"}]}))`)
	contains(t, "content", run.GetContent(), model.SearchResult)
	if calls := run.GetToolCalls(); len(calls) != 1 || calls[0].GetName() != "web_search" || calls[0].GetArguments() != `{"query":"newest Go"}` {
		t.Errorf("the calls are %v", calls)
	}
	const asksForSummary = `"summary":"auto"`
	contains(t, "request", string(r.lastRequest().Body), asksForSummary)

	r.model.Refuse(func(request model.Request) *model.Refusal {
		if strings.Contains(string(request.Body), asksForSummary) {
			return &model.Refusal{Status: http.StatusBadRequest, Code: "unsupported_value", Message: "Your organization must be verified to generate reasoning summaries."}
		}
		return nil
	})
	run = r.complete("s", "@say without one")
	equal(t, "content", run.GetContent(), "without one")
	contains(t, "warnings", warningsOf(run), "codex.reasoning_summary")
	equal(t, "copies of the prompt", r.lastRequest().Count("@say without one"), 1)

	req := r.request("s", strings.Repeat("x", 1<<20))
	req.Attachments = []*apiv1.Attachment{{Name: "n.txt", Data: []byte("x")}}
	run = r.await(must(r.Submit(t.Context(), req))(t), statusFailed)
	equal(t, "reason", run.GetFailure().GetReason(), "too_large")
}

func TestClaudeRunsCommandsInTheBackground(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")+"queue: {stall_timeout_seconds: 2}\n").start()
	run := r.complete("s",
		`@tool Bash {"command": "touch up; exec sleep 1000", "run_in_background": true}`,
		// This is longer than both the stall limit and, as a timeout, Claude Code's usual most.
		`@tool Bash {"command": "until test -e up; do sleep 0.1; done; sleep 3; echo served", "timeout": 3600000}`)
	equal(t, "content", run.GetContent(), "served")
	contains(t, "warnings", warningsOf(run), "sleep 1000")
	contains(t, "system prompt", r.lastRequest().SystemPrompt(), "outlive your turn")

	// The program that is started next tells of the lost command in a result of its own.
	before := len(r.model.Requests())
	equal(t, "content", r.complete("s", "@say next").GetContent(), "next")
	equal(t, "model calls", len(r.model.Requests())-before, 1)
}

func TestSubagentStaysInTheForeground(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "claude: {tools: [Bash, Agent]}")).start()
	run := r.complete("s", `@tool Agent {"description": "d", "subagent_type": "general-purpose", "run_in_background": true, "prompt": "@run touch made\n@say finished"}`)
	contains(t, "content", run.GetContent(), "finished")
	equal(t, "it made its file", slices.ContainsFunc(run.GetChangedFiles().GetFiles(), func(f *apiv1.FileChange) bool { return f.GetPath() == "made" }), true)
	equal(t, "warnings", warningsOf(run), "")

	run = r.complete("s", `@tool Agent {"description": "d", "subagent_type": "general-purpose", "prompt": "@refuse claude-opus-4-8\n@say finished"}`)
	contains(t, "warnings", warningsOf(run), "model_fallback: a subagent", "claude-opus-4-8")
}
