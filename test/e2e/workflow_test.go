//go:build integration

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const profile = "sandboxes: {default: {image: IMAGE}}\n"

func (r *replica) submitTo(id, session string, lines ...string) *apiv1.Run {
	r.t.Helper()
	return must(r.Submit(r.t.Context(), &apiv1.CreateRunRequest{AgentId: id, SessionId: session, Message: strings.Join(lines, "\n")}))(r.t)
}

// course writes a run's steps as "id/iteration=output".
func course(run *apiv1.Run) string {
	var steps []string
	for _, step := range run.GetSteps() {
		result := strings.TrimSpace(step.GetOutput()) + step.GetStopReason()
		if step.GetSkipped() {
			result = "skipped"
		} else if step.GetExitCode() != 0 {
			result += fmt.Sprint("!", step.GetExitCode())
		}
		steps = append(steps, fmt.Sprintf("%s/%d=%s", step.GetStepId(), step.GetIteration(), result))
	}
	return strings.Join(steps, " ")
}

func TestWorkflowPassesOutputsAsData(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile+`
agents: [{id: judge, harness: codex, codex: {output_schema: {type: object, properties: {score: {type: integer}}}}}]
workflows:
  - id: flow
    steps:
      - {id: echo, command: 'printf %s "$1"; cat .agno/uploads/*/note', args: ["${{ message }}"]}
      - {id: keep, command: cat > kept; exit 3, stdin: "${{ previous.output }}"}
      - {id: never, command: touch never, if: steps.keep.exit_code == 0}
      - {id: judge, agent: judge, prompt: '@say {"score": ${{ steps.keep.exit_code }}}'}
      - id: retry
        loop:
          until: steps.try.exit_code == 0
          max_iterations: 2
          steps: [{id: try, command: 'echo $1 | tee -a tries; false', args: ["${{ iteration + steps.judge.data.score }}"]}]
      - {id: last, command: 'ls; echo $1', args: ["${{ steps.retry.stop_reason }}"]}
  - id: broken
    steps: [{command: touch lost}, {id: bad, agent: judge, prompt: "${{ previous.data.absent }}"}]
`).start()
	const hostile = "$(touch pwned) `touch pwned` '; touch pwned; ' ${{ 1 }} "
	run := r.await(must(r.Submit(t.Context(), &apiv1.CreateRunRequest{
		AgentId: "flow", SessionId: "s", Message: hostile, Attachments: []*apiv1.Attachment{{Name: "note", Data: []byte("attached")}},
	}))(t), statusCompleted)
	equal(t, "the steps", course(run), "echo/0="+hostile+`attached keep/0=!3 never/0=skipped judge/0={"score":3} try/1=4!1 try/2=5!1 retry/0=max_iterations`+
		" last/0=kept\ntries\nmax_iterations")
	equal(t, "content", run.GetContent(), "kept\ntries\nmax_iterations\n")
	equal(t, "stop reason", run.GetStopReason(), "max_iterations")
	contains(t, "warnings", strings.Join(run.GetMetadata().GetWarnings(), "\n"), "the loop retry stopped at its bound of 2")
	equal(t, "checkpoints", len(must(r.Workspaces.ListCheckpoints(t.Context(), &apiv1.ListCheckpointsRequest{SessionId: "s"}))(t).GetCheckpoints()), 1)
	var turns []string
	for _, event := range r.events(run) {
		if event.GetStepOutput() != nil {
			turns = append(turns, fmt.Sprint(event.GetTurn(), event.GetStepId(), "@", event.GetAgentId()))
		}
	}
	equal(t, "turns", strings.Join(turns, " "), "1echo@flow 2keep@flow 3judge@judge 4try@flow 5try@flow 6last@flow")

	got := r.cli("exec", "--session", "s", "--file", writeFile(t, "more", "!"), "cat kept .agno/uploads/*/more").result()
	equal(t, "a command in the workflow's session", got, result{stdout: hostile + "attached!"})

	failed := r.await(r.submitTo("broken", "t", "go"), statusFailed)
	equal(t, "reason", failed.GetFailure().GetReason(), "step_failed")
	contains(t, "message", failed.GetFailure().GetMessage(), "step bad", "`prompt`", "absent")
	equal(t, "steps before the failure", course(failed), "step_1/0=")
	equal(t, "what the failed run left", r.cli("exec", "--session", "t", "ls").result(), result{})
}

func TestLaterStepsKeepChangesToAttachments(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile+`
workflows:
  - id: flow
    agents: [{id: a, harness: claude}]
    steps:
      - {command: 'cd .agno/uploads/*; echo edited > note; rm secret'}
      - {agent: a, prompt: "@run cd .agno/uploads/*; ls; cat note"}
      - {agent: a, prompt: "@recall"}
`).start()
	run := r.await(must(r.Submit(t.Context(), &apiv1.CreateRunRequest{
		AgentId: "flow", Message: "go", Attachments: []*apiv1.Attachment{{Name: "note", Data: []byte("sent")}, {Name: "secret", Data: []byte("sent")}},
	}))(t), statusCompleted)
	contains(t, "what the agent found", course(run), "step_2/0=note\nedited")
	contains(t, "what it was told", run.GetContent(), `/note" (7 bytes)`)
	equal(t, "whether it was told of the removed file", strings.Contains(run.GetContent(), "secret"), false)
}

func TestWorkflowPausesRetriesAndGuardsConversations(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile+`
queue: {max_attempts: 3, retry_delay_seconds: 0}
agents: [{id: coder, harness: claude, model_retry_seconds: 0}, {id: careful, harness: claude, claude: {permission_mode: default}}]
workflows:
  - {id: asks, steps: [{command: echo once >> log}, {agent: careful, prompt: "@run echo asked >> log"}, {command: cat log}]}
  - {id: talks, steps: [{agent: coder, prompt: "@say one"}, {agent: coder, prompt: "${{ message }}"}]}
  - {id: acts, steps: [{command: "true"}, {id: second, agent: coder, prompt: "${{ message }}"}]}
  - {id: meddles, steps: [{agent: coder}, {command: "truncate -s 9 /runtime/conversations/coder/projects/*/*.jsonl"}]}
`).start()
	paused := r.await(r.submitTo("asks", "a", "go"), apiv1.RunStatus_RUN_STATUS_PAUSED)
	must(r.Runs.ContinueRun(t.Context(), &apiv1.ContinueRunRequest{
		RunId: paused.GetId(), Decisions: []*apiv1.Decision{{ToolCallId: paused.GetAwaitingApproval()[0].GetId(), Approved: true}},
	}))(t)
	equal(t, "after the approval", r.await(paused, statusCompleted).GetContent(), "once\nasked\n")

	retried := r.await(r.submitTo("talks", "b", "@status 500 1", "@recall"), statusCompleted)
	equal(t, "attempts", retried.GetAttempt(), 2)
	equal(t, "the second attempt", course(retried), "step_1/0=one step_2/0=@say one")

	failed := r.await(r.submitTo("acts", "c", "@status 500"), statusFailed)
	equal(t, "attempts once a command has started", failed.GetAttempt(), 1)
	contains(t, "message", failed.GetFailure().GetMessage(), "step second: ")
	equal(t, "reason", r.await(r.submitTo("meddles", "d", "hi"), statusFailed).GetFailure().GetReason(), "native_state_missing")
}

func TestSecondWorkflowOnASocketLeavesTheFirstAlone(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile+`
workflows: [{id: flow, agents: [{id: a, harness: claude}], steps: [{id: talk, agent: a}, {id: end, command: cat, stdin: "${{ previous.output }}"}]}]
`).start()
	conn, _, err := websocket.Dial(t.Context(), "ws"+strings.TrimPrefix(r.url, "http")+"/workflows/ws", nil)
	check(t, err)
	defer func() { _ = conn.CloseNow() }()
	start := func(session, message string) {
		check(t, wsjson.Write(t.Context(), conn, map[string]string{"action": "start-workflow", "workflow_id": "flow", "session_id": session, "message": message}))
	}
	names, counts := map[string][]string{}, map[string]int{}
	readUntilEnd := func(session string) (content string) {
		for {
			var frame struct {
				Event, Content string
				Session        string `json:"session_id"`
				Index          *int   `json:"event_index"`
			}
			check(t, wsjson.Read(t.Context(), conn, &frame))
			if frame.Index == nil {
				continue
			}
			equal(t, "index in "+frame.Session, *frame.Index, counts[frame.Session])
			counts[frame.Session]++
			if strings.HasPrefix(frame.Event, "Step") || strings.HasPrefix(frame.Event, "Workflow") {
				names[frame.Session] = append(names[frame.Session], frame.Event)
			}
			if frame.Session == session && slices.Contains([]string{"WorkflowCompleted", "WorkflowError"}, frame.Event) {
				return frame.Content
			}
		}
	}
	start("first", "@say one\n@hold first")
	r.arrival("first")
	start("second", "@say two")
	equal(t, "the second", readUntilEnd("second"), "two")
	r.model.Release("first")
	equal(t, "the first", readUntilEnd("first"), "one")
	for session, got := range names {
		equal(t, session, strings.Join(got, " "), "WorkflowStarted"+strings.Repeat(" StepStarted StepOutput StepCompleted", 2)+" WorkflowCompleted")
	}
}

func TestApplyRunAndRollBack(t *testing.T) {
	t.Parallel()
	r := newWorld(t, profile).start()
	file := func(word string) string {
		return writeFile(t, "c.yaml", "workflows:\n  - id: flow\n    steps: [{command: echo noise}, {agent: sayer, prompt: '@say "+word+"'}]\nagents: [{id: sayer, harness: claude}]\n")
	}
	for _, c := range []struct{ args, stdout string }{
		{"apply -f " + file("one"), "agent sayer: version 1 published\nworkflow flow: version 1 published\n"},
		{"apply -f " + file("two"), "agent sayer: version 1 is unchanged\nworkflow flow: version 2 published\n"},
		{"run -a flow -s s go", "two\n"},
		{"run -s s --version 1 go", "one\n"},
	} {
		got := r.cli(strings.Fields(c.args)...).result()
		equal(t, c.args+": "+got.stderr, got.stdout, c.stdout)
	}
	var c struct {
		Current int `json:"current_version"`
	}
	check(t, json.Unmarshal([]byte(r.cli("components", "rollback", "flow", "1", "--json").result().stdout), &c))
	equal(t, "the current version", c.Current, 1)
	shown := writeFile(t, "shown.yaml", r.cli("components", "show", "flow").result().stdout)
	equal(t, "what show prints", r.cli("apply", "-f", shown).result().stdout, "workflow flow: version 1 is unchanged\n")
	contains(t, "a bad file", r.cli("apply", "-f", writeFile(t, "c.yaml", "agents:\n- {id: x, harness: claude, sandbox: {}}")).result().stderr, "c.yaml:2", "sandbox_profile")

	r.succeed("apply", "--user", "bob", "-f", file("bob"))
	contains(t, "the list of agents", strings.Join(strings.Fields(r.succeed("agents").stdout), " "), "sayer agent - 1", "sayer agent bob 1")

	// The first run keeps the workflow that it began with, and the second finds it gone.
	check(t, r.cli("apply", "-f", writeFile(t, "c.yaml", "workflows: [{id: flow, steps: [{agent: sayer}, {command: echo end}]}]")).Run())
	begun, waiting := r.submitTo("flow", "s", "@hold step"), r.submitTo("flow", "s", "late")
	r.arrival("step")
	check(t, r.cli("components", "delete", "flow").Run())
	r.stop()
	r = r.start()
	r.model.Release("step")
	equal(t, "the run that had begun", r.await(begun, statusCompleted).GetContent(), "end\n")
	equal(t, "the run that was waiting", r.await(waiting, statusFailed).GetFailure().GetReason(), "component_deleted")
}
