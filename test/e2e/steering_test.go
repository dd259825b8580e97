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

func (r *replica) send(run *apiv1.Run, message string) {
	r.t.Helper()
	must(r.Send(r.t.Context(), &apiv1.SendMessageRequest{RunId: run.GetId(), Message: message}))(r.t)
}

// interrupt returns the run once it has completed.
func (r *replica) interrupt(run *apiv1.Run) *apiv1.Run {
	r.t.Helper()
	must(r.Interrupt(r.t.Context(), run.GetId()))(r.t)
	run = r.await(run, statusCompleted)
	equal(r.t, "stop reason", run.GetStopReason(), "interrupted")
	return run
}

// remembered checks how often a session's next turn, on a new computer, shows the model each text.
func (r *replica) remembered(id, session string, times int, texts ...string) {
	r.t.Helper()
	r.removeComputer()
	r.await(r.submitTo(id, session, "@say ok"), statusCompleted)
	for _, text := range texts {
		equal(r.t, "how often the conversation has "+text, r.lastRequest().Count(text), times)
	}
}

func TestMessageReachesTheNextStep(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		w := newWorld(t, agent(harness))
		r, other := w.start(), w.start()
		// Codex may drop the held call to make it again with the message. The scripted
		// model tells that message from a new prompt only if it follows a tool's result.
		run := r.submit("s", "@run true", "@hold first", "@run sleep 1", "@run true", "@say done")
		r.arrival("first")
		request := &apiv1.SendMessageRequest{RunId: run.GetId(), Message: "/clear use tabs", IdempotencyKey: "once"}
		must(other.Send(t.Context(), request))(t)
		must(r.Send(t.Context(), request))(t)
		r.model.Release("first")
		run = r.await(run, statusCompleted)
		equal(t, "content", run.GetContent(), "done")
		equal(t, "tool calls", len(run.GetToolCalls()), 3)
		requests := r.model.Requests()
		nextStep := requests[len(requests)-2]
		equal(t, "how often the next step has the message", nextStep.Count("/clear use tabs"), 1)
		equal(t, "how often the last call has the message", r.lastRequest().Count("/clear use tabs"), 1)
		equal(t, "its events", count(r.events(run), func(e *apiv1.RunEvent) bool { return e.GetMessageSent().GetText() == request.GetMessage() }), 1)

		_, err := r.Send(t.Context(), &apiv1.SendMessageRequest{RunId: run.GetId(), Message: "late"})
		refused(t, err, failure.InvalidState, "too late")
		r.remembered("coder", "s", 1, "use tabs")
	})
}

func TestMessageDuringTheLastCallIsAnswered(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		run := r.submit("s", "@say first", "@hold last")
		r.arrival("last")
		r.send(run, "@run echo more > file\n@say second")
		r.model.Release("last")
		run = r.await(run, statusCompleted)
		// Codex drops the answer that it is getting, if the message reaches it before that has ended.
		dropped := harness == "codex" && run.GetContent() == "second"
		if !dropped {
			equal(t, "content", run.GetContent(), "first\n\nsecond")
			equal(t, "output tokens", run.GetUsage().GetOutputTokens(), 3*model.DefaultOutputTokens)
		}
		equal(t, "the streamed text", streamed(t, r.events(run)), run.GetContent())
		equal(t, "the file", must(r.fileOf(run, "file"))(t), "more\n")
		r.remembered("coder", "s", 1, "@say second")
	})
}

// Messages race with the end of short turns. Each must be refused, or be in the conversation once.
func TestNoMessageIsLostOrDoubled(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness)).start()
		var accepted, declined []string
		for turn := range 8 {
			run := r.submit("s", "@say hello")
			// Each turn's messages start at a later event, down to the last.
			r.reach(run, func(e *apiv1.RunEvent) bool { return int(e.GetIndex()) >= turn || e.GetCompleted() != nil })
			for n := range 4 {
				message := fmt.Sprintf("message %d.%d!", turn, n)
				_, err := r.Send(t.Context(), &apiv1.SendMessageRequest{RunId: run.GetId(), Message: message})
				if err == nil {
					accepted = append(accepted, message)
					continue
				}
				refused(t, err, failure.InvalidState, "too late")
				declined = append(declined, message)
			}
			noWarnings(t, r.await(run, statusCompleted))
		}
		equal(t, "some were accepted", len(accepted) > 0, true)
		r.remembered("coder", "s", 1, accepted...)
		for _, message := range declined {
			equal(t, "how often the conversation has "+message, r.lastRequest().Count(message), 0)
		}
	})
}

func TestInterruptKeepsTheWork(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, often)).start()
		run := r.submit("s", "@say working", `@run trap '' TERM INT HUP; echo half > file; echo $$ > started; sleep 100`, "@say unreached")
		r.reachTool(run, "sleep 100")
		r.inComputer("until [ -s started ]; do sleep 0.01; done")
		r.send(run, "use tabs")
		run = r.interrupt(run)
		equal(t, "content", run.GetContent(), "working")
		equal(t, "the file", must(r.fileOf(run, "file"))(t), "half\n")
		equal(t, "output tokens", run.GetUsage().GetOutputTokens(), model.DefaultOutputTokens)
		equal(t, "an interrupt of an ended run", must(r.Interrupt(t.Context(), run.GetId()))(t).GetStatus(), statusCompleted)

		output, next := r.shell("s", "[ -d /proc/$(cat started) ] || echo gone; cat file")
		equal(t, "processes and file", output, "gone\nhalf")
		equal(t, "the next turn is warm", resumed(next), true)

		// So it is in the middle of a model call, and at the very start.
		run = r.submit("s", "@say thinking", "@hold forever")
		r.arrival("forever")
		r.interrupt(run)
		run = r.submit("s", "@hold never-answered")
		r.reach(run, func(e *apiv1.RunEvent) bool { return e.GetStarted() != nil })
		r.interrupt(run)
		r.remembered("coder", "s", 1, "use tabs", "@hold forever", "never-answered")
	})
}

func TestInterruptKillsAHarnessThatHangs(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, often)).start()
		run := r.submit("s", "@run echo $PPID > /tmp/harness; echo half > file; sleep 0.2", "@hold middle")
		r.saved(run, "file", "half\n")
		r.inComputer("kill -STOP $(cat /tmp/harness)")
		r.interrupt(run)
		output, _ := r.shell("s", "cat file")
		equal(t, "the file", output, "half")
		equal(t, "the interrupted prompt", r.lastRequest().Count("@hold middle"), 1)
	})
}

func TestSteeringOutlastsEveryService(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "claude: {permission_mode: default}", onAgentCore)).withAgentCore(agentcore.Options{}).start()
	run := r.await(r.submit("s", "@run touch never"), statusPaused)
	r.send(run, "use tabs")
	r.stop()
	r = r.start()
	run = r.interrupt(run)
	equal(t, "changed files", len(run.GetChangedFiles().GetFiles()), 0)
	r.complete("s", "@say ok")
	equal(t, "the message", r.lastRequest().Count("use tabs"), 1)
}

func TestInterruptOfAPausedCodex(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("codex", "codex: {approval_mode: untrusted}")).start()
	paused := r.await(r.submit("s", "@run touch never"), statusPaused)
	queued := r.submit("s", "@say next")
	_, err := r.Interrupt(t.Context(), queued.GetId())
	refused(t, err, failure.InvalidState, "cancel it")
	equal(t, "changed files", len(r.interrupt(paused).GetChangedFiles().GetFiles()), 0)
	r.await(queued, statusCompleted)
}

func TestTeamIsSteered(t *testing.T) {
	eachHarness(t, func(t *testing.T, leader string) {
		r := newWorld(t, pair(leader)).start()
		run := r.submitTo("crew", "s", delegate("writer", "@run echo half > draft", "@hold writing"), "@say unreached")
		r.arrival("writing")
		r.send(run, "use tabs")
		run = r.interrupt(run)
		equal(t, "the member's file", must(r.fileOf(run, "draft"))(t), "half\n")
		r.remembered("crew", "s", 1, "use tabs")
		recalled := fmt.Sprint(answers(r.await(r.submitTo("crew", "s", delegate("writer", "@recall")), statusCompleted)))
		contains(t, "what the member remembers", recalled, "@hold writing")
		equal(t, "the member got the leader's message", strings.Contains(recalled, "use tabs"), false)
	})
}

func TestWorkflowIsSteered(t *testing.T) {
	t.Parallel()
	r := newWorld(t, relay).start()
	run := r.submitTo("flow", "s", "100")
	r.arrival("check")
	r.send(run, "@say amended")
	r.model.Release("check")
	r.reach(run, func(e *apiv1.RunEvent) bool { return string(e.GetOutput().GetData()) == "shipping\n" })
	_, err := r.Send(t.Context(), &apiv1.SendMessageRequest{RunId: run.GetId(), Message: "late"})
	refused(t, err, failure.InvalidState, "not at an agent's step")
	run = r.interrupt(run)
	contains(t, "the steps", course(run), "check/0=amended ship/0=shippinginterrupted!143")
	equal(t, "steps", fmt.Sprint(stepsOf(run)), "[prepare write check ship]")
	equal(t, "the file", must(r.fileOf(run, "log"))(t), "prepare\nwrite\ncheck\nship\n")
	equal(t, "starts of the step that never ran", count(r.events(run), func(e *apiv1.RunEvent) bool { return e.GetStepId() == "last" }), 0)
}

func TestCommandThatWillNotStopIsKilled(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude")).start()
	command := &apiv1.Command{Script: "trap '' TERM; echo half | tee file; sleep 100"}
	run := must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: "s", Command: command}))(t)
	r.reach(run, func(e *apiv1.RunEvent) bool { return e.GetOutput() != nil })
	_, err := r.Send(t.Context(), &apiv1.SendMessageRequest{RunId: run.GetId(), Message: "hello"})
	refused(t, err, failure.InvalidState, "is a command")
	run = r.interrupt(run)
	equal(t, "exit code", run.GetExitCode(), 137)
	equal(t, "the file", must(r.fileOf(run, "file"))(t), "half\n")
}

func TestWorkWithoutEventsIsNoStall(t *testing.T) {
	const subagent = `@tool Agent {"description": "d", "subagent_type": "general-purpose", "prompt": "@run sleep 2\n@run sleep 2\n@run sleep 2\n@run sleep 2\n@run sleep 2"}`
	for name, script := range map[string]struct{ agent, direction string }{
		"a model that thinks": {agent("codex"), "@wait 10s"},
		"a subagent":          {agent("claude", "claude: {tools: [Bash, Agent]}"), subagent},
		"a sleep":             {agent("codex"), `@tool clock__sleep {"duration_ms": 10000}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newWorld(t, "queue: {lease_seconds: 3, stall_timeout_seconds: 8}\n"+script.agent).start()
			equal(t, "content", r.complete("s", script.direction, "@say done").GetContent(), "done")
		})
	}
}
