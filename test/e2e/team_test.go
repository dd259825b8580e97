//go:build integration

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/model"
)

func team(leader, sandbox string) string {
	return fmt.Sprintf(`
teams:
  - id: crew
    %s
    leader: lead
    members: [writer, checker]
    agents:
      - {id: lead, harness: %s}
      - {id: writer, harness: claude, description: Writes code., claude: {permission_mode: default, allowed_tools: ["Bash(echo *)", "Bash(cat *)"]}}
      - {id: checker, harness: codex, codex: {sandbox_mode: read-only}}
`, sandbox, leader)
}

func delegate(member string, lines ...string) string {
	arguments, _ := json.Marshal(map[string]string{"member_id": member, "task": strings.Join(lines, "\n")})
	return "@tool mcp__team_tools__delegate_task_to_member " + string(arguments)
}

// answers returns what the leader got from each delegation.
func answers(run *apiv1.Run) (all []string) {
	for _, call := range run.GetToolCalls() {
		if call.GetName() == "delegate_task_to_member" {
			all = append(all, call.GetResult())
		}
	}
	return all
}

func TestTeam(t *testing.T) {
	eachHarness(t, func(t *testing.T, leader string) {
		r := newWorld(t, team(leader, "sandbox: {image: IMAGE}")).start()
		run := r.await(r.submitTo("crew", "s", "@run echo plan > plan",
			delegate("writer", "@run cat plan", "@say written"), delegate("checker", "@run cat plan; touch no 2>&- || echo refused"),
			delegate("writer", "@recall"), "@say all done"), statusCompleted)
		equal(t, "answers", fmt.Sprintf("%q", answers(run)), `["written" "plan\nrefused" "@run cat plan\n@say written"]`)
		equal(t, "content", run.GetContent(), "all done")
		equal(t, "input tokens", run.GetUsage().GetInputTokens(), int64(len(r.model.Requests())*model.DefaultInputTokens))
		contains(t, "the leader's request", string(r.model.Requests()[0].Body), "writer: Writes code.")

		var outline []string
		for _, event := range r.events(run) {
			for mark, is := range map[string]bool{"[": event.GetMemberStarted() != nil, "]": event.GetMemberCompleted() != nil, "text:": event.GetText() != nil} {
				if is {
					outline = append(outline, fmt.Sprint(mark, event.GetAgentId(), event.GetDepth()))
				}
			}
		}
		equal(t, "events", strings.Join(slices.Compact(outline), " "),
			"[writer1 text:writer1 ]writer1 [checker1 text:checker1 ]checker1 [writer1 text:writer1 ]writer1 text:lead0")

		// A member's failure fails the run, so its half-written conversation is never kept.
		failed := r.await(r.submitTo("crew", "s", delegate("checker", "@status 400"), "@say unreached"), statusFailed)
		equal(t, "reason", failed.GetFailure().GetReason(), "model_error")
		contains(t, "message", failed.GetFailure().GetMessage(), "member checker: ")

		// On a new computer each member remembers its own tasks, and can ask for approval.
		paused := r.await(r.submitTo("crew", "s", delegate("checker", "@recall"), delegate("writer", "@run touch made", "@say allowed"), "@run ls"), apiv1.RunStatus_RUN_STATUS_PAUSED)
		must(r.Runs.ContinueRun(t.Context(), &apiv1.ContinueRunRequest{
			RunId: paused.GetId(), Decisions: []*apiv1.Decision{{ToolCallId: paused.GetAwaitingApproval()[0].GetId(), Approved: true}},
		}))(t)
		cold := r.await(paused, statusCompleted)
		equal(t, "answers on a new computer", fmt.Sprintf("%q", answers(cold)), `["@run cat plan; touch no 2>&- || echo refused" "allowed"]`)
		equal(t, "the workspace", cold.GetContent(), "made\nplan")

		warm := r.await(r.submitTo("crew", "s", delegate("checker", "@say again")), statusCompleted)
		equal(t, "warm", resumed(warm), true)
		equal(t, "the answer on a warm computer", fmt.Sprint(answers(warm)), "[again]")
	})
}

func TestTeamOnAgentCore(t *testing.T) {
	t.Parallel()
	r := newWorld(t, team("claude", onAgentCore)).withAgentCore(agentcore.Options{}).start()
	equal(t, "answers", fmt.Sprint(answers(r.await(r.submitTo("crew", "s", delegate("checker", "@say checked")), statusCompleted))), "[checked]")
}
