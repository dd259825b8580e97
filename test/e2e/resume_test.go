//go:build integration

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/model"
)

func (r *replica) resume(run *apiv1.Run, message string) *apiv1.Run {
	r.t.Helper()
	return must(r.Resume(r.t.Context(), &apiv1.ResumeRunRequest{RunId: run.GetId(), Message: message}))(r.t)
}

func (w *world) lastRequest() model.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

// streamed is what a client has that joins a run's text events, and heeds retractions.
func streamed(t *testing.T, events []*apiv1.RunEvent) (text string) {
	t.Helper()
	for _, event := range events {
		if event.GetDepth() > 0 {
			continue
		}
		text += event.GetText().GetText()
		var found bool
		text, found = strings.CutSuffix(text, event.GetTextRetracted().GetText())
		if !found {
			t.Errorf("%q is retracted, but is not the end of %q", event.GetTextRetracted().GetText(), text)
		}
	}
	return text
}

func count(events []*apiv1.RunEvent, matches func(*apiv1.RunEvent) bool) (n int) {
	for _, event := range events {
		if matches(event) {
			n++
		}
	}
	return n
}

func isResumed(e *apiv1.RunEvent) bool { return e.GetResumed() != nil }

func TestFailedRunIsResumed(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, "model_retry_seconds: 0")).start()
		r.shell("s", "echo before > log")
		failed := r.fail("model_error", "s", "@run echo one >> log", "@status 500 1", "@run echo two >> log; cat log")
		contains(t, "the failure", failed.GetFailure().GetMessage(), "`turnstead resume "+failed.GetId()+"`")
		events := r.events(failed)
		equal(t, "the last event's savepoint", events[len(events)-1].GetFailed().GetSavepoint().GetId(), failed.GetSavepoint().GetId())

		run := r.resume(failed, "and be quick")
		equal(t, "resumed run", run.GetResumedRunId(), failed.GetId())
		run = r.await(run, statusCompleted)
		equal(t, "content", run.GetContent(), "before\none\ntwo")
		equal(t, "the notice", r.lastRequest().Count("restored from a savepoint"), 1)
		equal(t, "the message", r.lastRequest().Count("and be quick"), 1)
		equal(t, "changed files", len(run.GetChangedFiles().GetFiles()), 1)

		equal(t, "the failed run's file", must(r.fileOf(failed, "log"))(t), "before\none\n")
		_, err := r.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: failed.GetId()})
		refused(t, err, failure.InvalidState, "moved on", "turnstead fork")
		_, err = r.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: run.GetId()})
		refused(t, err, failure.InvalidState, "has completed")
	})
}

func TestResumeCarriesWhatTheSavepointLacks(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, often)).start()
		request := r.request("s", "@run echo changed > .agno/uploads/*/note; echo one > log; sleep 0.2", "@hold middle", "@run cat .agno/uploads/*/note")
		request.Attachments = []*apiv1.Attachment{{Name: "note", Data: []byte("attached")}}
		run := must(r.Submit(t.Context(), request))(t)
		r.saved(run, "log", "one\n")
		_, err := r.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: run.GetId()})
		refused(t, err, failure.InvalidState, "is running")
		r.send(run, "mind the gap")
		r.cancel(run)

		// A resume of a resume starts from the same work.
		second := r.resume(run, "leave production alone")
		_, err = r.Resume(t.Context(), &apiv1.ResumeRunRequest{RunId: run.GetId()})
		refused(t, err, failure.SessionBusy, "turnstead fork")
		third := r.resume(r.cancel(second), "")
		r.model.Release("middle")
		third = r.await(third, statusCompleted)
		equal(t, "the attachment", strings.TrimSpace(third.GetToolCalls()[0].GetResult()), "changed")
		equal(t, "the sent message", r.lastRequest().Count("mind the gap"), 1)
		equal(t, "the earlier resume's message", r.lastRequest().Count("leave production alone"), 1)
	})
}

// survivesLoss loses a run's computer once its savepoint has the first step, and the model has said more.
func survivesLoss(t *testing.T, r *replica, lose func()) {
	run := r.submit("s", "@say first", "@run echo one >> log; sleep 0.2", "@say second", "@hold middle", "@run echo two >> log; cat log")
	r.saved(run, "log", "one\n")
	r.reach(run, func(e *apiv1.RunEvent) bool { return strings.HasSuffix(e.GetText().GetText(), "nd") })
	lose()
	r.reach(run, isResumed)
	r.model.Release("middle")
	run = r.await(run, statusCompleted)
	events := r.events(run)
	equal(t, "attempt", run.GetAttempt(), 1)
	equal(t, "content", run.GetContent(), "first\n\nsecond\n\none\ntwo")
	equal(t, "the streamed text", streamed(t, events), run.GetContent())
	equal(t, "started events", count(events, func(e *apiv1.RunEvent) bool { return e.GetStarted() != nil }), 1)
	equal(t, "tool calls", len(run.GetToolCalls()), 2)
	equal(t, "output tokens, of the calls that ended", run.GetUsage().GetOutputTokens(), 3*model.DefaultOutputTokens)
	noWarnings(t, run)
}

func TestRunSurvivesItsComputer(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, often, "max_resumes: 1")).start()
		survivesLoss(t, r, r.removeComputer)
	})
}

func TestRunSurvivesItsMicroVM(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, often, "max_resumes: 1", onAgentCore)).withAgentCore(agentcore.Options{}).start()
		survivesLoss(t, r, r.endMicroVM)
	})
}

func TestResumesAreCounted(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "savepoint_seconds: 1h", "max_resumes: 1")).start()
	run := r.submit("s", "@say begun", "@run sleep 100")
	r.reachTool(run, "sleep 100")
	r.removeComputer()
	calls := 0
	r.reach(run, func(e *apiv1.RunEvent) bool {
		calls += count([]*apiv1.RunEvent{e}, func(e *apiv1.RunEvent) bool { return e.GetToolStarted() != nil })
		return calls == 2
	})
	equal(t, "with no savepoint the run starts over, and says so", r.lastRequest().Count("An earlier try"), 1)
	r.removeComputer()
	run = r.await(run, statusFailed)
	equal(t, "reason", run.GetFailure().GetReason(), "computer_lost")
	equal(t, "content", run.GetContent(), "begun")
	equal(t, "resumes", count(r.events(run), isResumed), 1)
	equal(t, "the lost call is closed", run.GetToolCalls()[0].GetIsError(), true)
}

// pair is a team whose member needs no approval.
func pair(leader string) string {
	return profile + "teams: [{id: crew, leader: lead, members: [writer], max_resumes: 1, " + often +
		", agents: [{id: lead, harness: " + leader + "}, {id: writer, harness: claude}]}]"
}

func TestTeamSurvivesItsComputer(t *testing.T) {
	eachHarness(t, func(t *testing.T, leader string) {
		r := newWorld(t, pair(leader)).start()
		run := r.submitTo("crew", "s", "@run echo plan > plan", delegate("writer", "@run echo half > draft", "@hold writing", "@say written"), "@run cat plan draft")
		r.saved(run, "draft", "half\n")
		r.removeComputer()
		r.reach(run, isResumed)
		r.model.Release("writing")
		run = r.await(run, statusCompleted)
		equal(t, "content", run.GetContent(), "plan\nhalf")
		noWarnings(t, run)
		recalled := r.await(r.submitTo("crew", "s", delegate("writer", "@recall")), statusCompleted)
		equal(t, "the tasks that the member remembers", strings.Count(fmt.Sprint(answers(recalled)), "@hold writing"), 2)
		equal(t, "the notices that it has had", strings.Count(fmt.Sprint(answers(recalled)), "Your team's turn was cut off"), 1)
	})
}

func TestSubagentsWorkIsSaved(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", often, "claude: {tools: [Bash, Agent]}")).start()
	const subagent = `@tool Agent {"description": "d", "subagent_type": "general-purpose", "prompt": "@usage 1000 100\n@run echo sub > file; sleep 0.2\n@hold sub\n@say done"}`
	run := r.submit("s", subagent, "@run cat file")
	r.saved(run, "file", "sub\n")
	r.reach(run, func(e *apiv1.RunEvent) bool { return e.GetUsage().GetOutputTokens() > 100 })
	cancelled := r.cancel(run)
	equal(t, "the cancelled run's output tokens", cancelled.GetUsage().GetOutputTokens(), 100+model.DefaultOutputTokens)
	equal(t, "it has a cost", cancelled.GetUsage().GetCostUsd() > 0, true)

	r.model.Release("sub")
	run = r.await(r.resume(run, ""), statusCompleted)
	equal(t, "content", run.GetContent(), "sub")
	equal(t, "the completed run's output tokens", run.GetUsage().GetOutputTokens(), 200+3*model.DefaultOutputTokens)
}

const relay = profile + `
workflows:
  - id: flow
    savepoint_seconds: 0.05
    max_resumes: 2
    agents: [{id: writer, harness: claude}, {id: checker, harness: codex}]
    steps:
      - {id: prepare, command: 'echo prepare >> log; echo $RANDOM$RANDOM'}
      - {id: write, agent: writer, prompt: "@run echo write >> log\n@say written"}
      - {id: check, agent: checker, prompt: "@run echo check >> log; sleep 0.2\n@hold check\n@say checked"}
      - {id: ship, command: 'echo ship >> log; echo shipping; sleep $1', args: ["${{ message }}"]}
      - {id: last, command: 'cat log; echo $1 $2', args: ["${{ steps.write.output }}", "${{ steps.ship.exit_code }}"]}
`

func stepsOf(run *apiv1.Run) (ids []string) {
	for _, step := range run.GetSteps() {
		ids = append(ids, step.GetStepId())
	}
	return ids
}

func TestWorkflowKeepsItsFinishedSteps(t *testing.T) {
	t.Parallel()
	r := newWorld(t, relay).start()
	run := r.submitTo("flow", "s", "0")
	r.saved(run, "log", "prepare\nwrite\ncheck\n")
	r.removeComputer()
	r.reach(run, isResumed)
	r.model.Release("check")
	run = r.await(run, statusCompleted)
	equal(t, "content", run.GetContent(), "prepare\nwrite\ncheck\nship\nwritten 0\n")
	equal(t, "steps", fmt.Sprint(stepsOf(run)), "[prepare write check ship last]")
	equal(t, "outputs of the first command", count(r.events(run), func(e *apiv1.RunEvent) bool { return e.GetStepId() == "prepare" && e.GetOutput() != nil }), 1)
	equal(t, "output tokens", run.GetUsage().GetOutputTokens(), 4*model.DefaultOutputTokens)
	noWarnings(t, run)
}

func TestWorkflowNeverRepeatsACommand(t *testing.T) {
	t.Parallel()
	r := newWorld(t, relay).start()
	r.model.Release("check")
	run := r.submitTo("flow", "s", "100")
	r.reach(run, func(e *apiv1.RunEvent) bool { return string(e.GetOutput().GetData()) == "shipping\n" })
	r.removeComputer()
	failed := r.await(run, statusFailed)
	equal(t, "reason", failed.GetFailure().GetReason(), "computer_lost")
	calls := len(r.model.Requests())

	run = r.await(r.resume(failed, ""), statusCompleted)
	equal(t, "content", run.GetContent(), "prepare\nwrite\ncheck\nwritten 137\n")
	equal(t, "steps", fmt.Sprint(stepsOf(run)), "[prepare write check ship last]")
	equal(t, "the first step's output", run.GetSteps()[0].GetOutput(), failed.GetSteps()[0].GetOutput())
	contains(t, "warnings", strings.Join(run.GetMetadata().GetWarnings(), "\n"), "step ship had started")
	equal(t, "model calls", len(r.model.Requests()), calls)
	equal(t, "tokens that are counted again", run.GetUsage().GetOutputTokens(), 0)
}

func TestSecondResumeOfOneRunRepeatsNoCommand(t *testing.T) {
	t.Parallel()
	r := newWorld(t, relay).start()
	first := r.submitTo("flow", "s", "100")
	r.saved(first, "log", "prepare\nwrite\ncheck\n")
	r.cancel(first)
	r.model.Release("check")
	second := r.resume(first, "")
	r.reach(second, func(e *apiv1.RunEvent) bool { return string(e.GetOutput().GetData()) == "shipping\n" })
	r.cancel(second)

	third := r.await(r.resume(first, ""), statusCompleted)
	equal(t, "content", third.GetContent(), "prepare\nwrite\ncheck\nwritten 137\n")
}
