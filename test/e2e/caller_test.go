//go:build integration

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	callerTools = "toolkits: [ask], caller_tools: [{name: lookup, input_schema: {type: object, required: [key]}}]"
	lookup      = `@tool mcp__caller_tools__lookup {"key": "k"}`
	askUser     = `@tool mcp__caller_tools__ask_user {"question": "Which colour?", "options": ["red", "green"]}`
)

// asksFirst has each harness's setting with which a command that writes needs approval.
var asksFirst = map[string]string{"claude": "claude: {permission_mode: default}", "codex": "codex: {approval_mode: untrusted}"}

// waitingCall waits for a run to pause for one call.
func (r *replica) waitingCall(run *apiv1.Run) *apiv1.ToolCall {
	r.t.Helper()
	calls := r.await(run, statusPaused).GetAwaitingApproval()
	equal(r.t, "waiting calls", len(calls), 1)
	return calls[0]
}

func (r *replica) answer(run *apiv1.Run, call *apiv1.ToolCall, decision *apiv1.Decision) error {
	decision.ToolCallId = call.GetId()
	_, err := r.Runs.ContinueRun(r.t.Context(), &apiv1.ContinueRunRequest{RunId: run.GetId(), Decisions: []*apiv1.Decision{decision}})
	return err
}

func (w *world) lastToolOutputs() string {
	requests := w.model.Requests()
	return strings.Join(requests[len(requests)-1].ToolOutputs(), "\n")
}

func TestCallerToolsPauseARunUntilTheirResult(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		w := newWorld(t, agent(harness, callerTools))
		r := w.start()
		run := r.submit("s", "@tool mcp__caller_tools__lookup {}", lookup, askUser, "@say done")
		call := r.waitingCall(run)
		equal(t, "the call", call.GetName()+" "+call.GetAwaits(), "lookup result")
		refused(t, r.answer(run, call, &apiv1.Decision{Approved: true}), failure.InvalidArgument, "result")
		refused(t, r.answer(run, call, &apiv1.Decision{Result: new(strings.Repeat("x", 64<<10+1))}), failure.TooLarge)
		check(t, r.answer(run, call, &apiv1.Decision{Result: new("the first result")}))
		refused(t, r.answer(run, call, &apiv1.Decision{Result: new("a second")}), failure.InvalidState)

		equal(t, "the question", r.waitingCall(run).GetAwaits(), apiv1.AwaitsAnswer)
		refusal(t, r.cli("approve", run.GetId()), "turnstead answer")
		r.succeed("answer", run.GetId(), "dark", "blue")
		run = r.await(run, statusCompleted)
		contains(t, "what the model was told", w.lastToolOutputs(), "arguments were refused", "the first result", "dark blue")
		equal(t, "the paused call is the one that started", slices.ContainsFunc(run.GetToolCalls(), func(c *apiv1.ToolCall) bool { return c.GetId() == call.GetId() }), true)

		// An interrupt withdraws the call, and the next turn has the tools again.
		run = r.submit("s", lookup)
		r.waitingCall(run)
		r.interrupt(run)
		term := r.shellOnTerminal(`"$0" run --session s "$1"; echo "exit $?"`, askUser+"\n@say chosen")
		term.Await("2. green")
		term.Await("Your answer:")
		term.Type("2\n")
		term.Await("exit 0")
		contains(t, "the typed answer", r.newestRun("s").GetToolCalls()[0].GetResult(), "green")
	})
}

func TestACallThatNobodyAnswersHasADeadline(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", callerTools, "approval_timeout_seconds: 0.1")).start()
	run := r.submit("s", lookup)
	r.events(run)
	contains(t, "the answer", r.await(run, statusCompleted).GetContent(), "Nobody answered it in time")
}

func TestCodexDoesNotWaitForItsOwnQuestion(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("codex")).start()
	r.complete("s", `@tool request_user_input_async {"questions": [{"title": "Which colour?"}]}`, "@run true", "@say done")
	contains(t, "what the model was told", strings.Join(r.history(), "\n"), "do not wait")
}

func TestADecisionEditsACallOrAllowsItsLike(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, asksFirst[harness])).start()
		run := r.submit("s", "@run touch asked", "@say done")
		check(t, r.answer(run, r.waitingCall(run), &apiv1.Decision{Approved: true, Arguments: `{"command": "touch edited"}`}))
		r.await(run, statusCompleted)
		if harness == "claude" {
			equal(t, "files", r.exec("s", "ls"), "edited")
		} else {
			equal(t, "files", r.exec("s", "ls"), "")
			requests := r.model.Requests()
			equal(t, "the model is told of the edit", requests[len(requests)-1].Count("touch edited"), 1)
		}

		run = r.submit("s", "@run git init one", "@run git init two", "@say done")
		equal(t, "the like", r.waitingCall(run).GetLike(), "shell(git init ...)")
		r.succeed("approve", run.GetId(), "--remember")
		r.await(run, statusCompleted)
		r.removeComputer()
		r.complete("s", "@run git init three", "@say done")

		forget := &apiv1.UpdateSessionRequest{Session: &apiv1.Session{Id: "s"}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"allowed_calls"}}}
		must(r.Sessions.UpdateSession(t.Context(), forget))(t)
		r.waitingCall(r.submit("s", "@run git init four"))
	})
}

func TestPlanModeGoesOnOnceItsPlanIsApproved(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "claude: {permission_mode: plan, after_plan: bypassPermissions}")).start()
	// Claude Code takes the plan from a file, whose name it tells the model.
	r.complete("s", "@say Planning.")
	planFile := regexp.MustCompile(`/runtime/[\w/]+/plans/[\w-]+\.md`).Find(r.model.Requests()[0].Body)
	write := fmt.Sprintf(`@tool Write {"file_path": %q, "content": "Make a file."}`, planFile)
	for i, file := range []string{"first", "second"} {
		run := r.submit("s", write, "@run touch early", "@tool ExitPlanMode {}", "@run git init "+file, "@say done")
		contains(t, "the call before the plan", r.waitingCall(run).GetArguments(), "early")
		r.succeed("deny", run.GetId())
		call := r.waitingCall(run)
		equal(t, fmt.Sprint("what run ", i, " awaits"), call.GetAwaits(), apiv1.AwaitsPlan)
		contains(t, "the plan", call.GetArguments(), "Make a file.")
		r.succeed("approve", run.GetId())
		r.await(run, statusCompleted)
	}
	equal(t, "files", r.exec("s", "ls"), "first\nsecond")
}

func TestARunChoosesWithinWhatItsAgentOffers(t *testing.T) {
	for harness, offer := range map[string]struct{ pattern, model, mode, otherMode string }{
		"claude": {"claude-haiku-*", "claude-haiku-4-5", "default", "acceptEdits"},
		"codex":  {"gpt-*", "gpt-5.5", "untrusted", "on-request"},
	} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			r := newWorld(t, agent(harness, "choices: {models: ['"+offer.pattern+"'], permission_modes: ["+offer.mode+"]}")).start()
			lastModel := func() string { return r.model.Requests()[len(r.model.Requests())-1].Model() }
			r.complete("s", "one")
			own := lastModel()
			r.succeed("run", "--session", "s", "--model", offer.model, "two")
			equal(t, "the chosen model", lastModel(), offer.model)
			req := r.request("s", "@run touch file", "@say done")
			req.PermissionMode = offer.mode
			run := must(r.Submit(t.Context(), req))(t)
			check(t, r.answer(run, r.waitingCall(run), &apiv1.Decision{Approved: true}))
			r.await(run, statusCompleted)
			r.complete("s", "@run touch another", "@say done")
			equal(t, "the model afterwards", lastModel(), own)
			refusal(t, r.cli("run", "--model", "other", "hi"), "choices.models")
			refusal(t, r.cli("run", "--permission-mode", offer.otherMode, "hi"), "choices.permission_modes")
		})
	}
}

func TestAForkChoosesItsAgent(t *testing.T) {
	t.Parallel()
	r := newWorld(t, `agents:
  - {id: planner, harness: claude, sandbox: {image: IMAGE}}
  - {id: builder, harness: claude, sandbox: {image: IMAGE}}
  - {id: reviewer, harness: codex, sandbox: {image: IMAGE}}
`).start()
	planned := r.complete("s", "@run touch plan", "@say planned")
	for agent, remembers := range map[string]bool{"builder": true, "reviewer": false} {
		r.succeed("fork", "s", agent+"s", "--agent", agent)
		for range 2 {
			run := r.await(r.submitTo(agent, agent+"s", "@run ls"), statusCompleted)
			contains(t, agent+"'s files", run.GetContent(), "plan")
			equal(t, agent+" has the conversation", slices.Contains(r.history(), planned.GetMessage()), remembers)
			equal(t, "the agent of its events", r.firstEvent(run, func(e *apiv1.RunEvent) bool { return e.GetText() != nil }).GetAgentId(), agent)
		}
	}
	refusal(t, r.cli("fork", "s", "--agent", "nobody"), "nobody")
}
