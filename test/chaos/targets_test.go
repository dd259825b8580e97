//go:build integration && failpoints

package chaos

import (
	"fmt"

	"github.com/turnstead/turnstead/internal/component"
)

const (
	// savepointSeconds is shorter than most steps take, so that savepoints follow one another closely.
	savepointSeconds = 0.25
	maxResumes       = 2
)

// target is an agent, a team or a workflow to which clients submit runs.
type target struct {
	id string
	// kind is its component type.
	kind string
	// first is the agent that gets a run's message. second is a team's member, or a workflow's other agent.
	first, second string
	// resumes says whether it has max_resumes.
	resumes bool
}

// These are the targets of the directed tests.
var (
	coder  = target{id: "coder", kind: component.AgentType, first: "coder"}
	claude = target{id: "claude", kind: component.AgentType, first: "claude", resumes: true}
	// claudeLeads keeps no computer warm, so each of its runs parks a disk, where there are disks.
	claudeLeads = target{id: "claude_leads", kind: component.TeamType, first: "claude", second: "codex", resumes: true}
)

// targets are those that componentsConfig defines. Each client begins with the one at its own index.
var targets = []target{
	{id: "codex", kind: component.AgentType, first: "codex", resumes: true},
	{id: "flow", kind: component.WorkflowType, first: "claude", second: "codex", resumes: true},
	claude,
	claudeLeads,
	{id: "codex_asks", kind: component.AgentType, first: "codex_asks"},
	{id: "claude_asks", kind: component.AgentType, first: "claude_asks", resumes: true},
	{id: "codex_leads", kind: component.TeamType, first: "codex", second: "claude", resumes: true},
	coder,
}

// promptSeparator divides a workflow's message into the task's token and a prompt for each agent.
const promptSeparator = "====="

// The teams and the workflow take their savepoint_seconds and max_resumes from their agents.
var componentsConfig = fmt.Sprintf(`
agents:
  - {id: coder, harness: claude, savepoint_seconds: %[1]g}
  - {id: claude, harness: claude, savepoint_seconds: %[1]g, max_resumes: %[2]d}
  - {id: codex, harness: codex, savepoint_seconds: %[1]g, max_resumes: %[2]d}
  - {id: claude_asks, harness: claude, savepoint_seconds: %[1]g, max_resumes: %[2]d, claude: {permission_mode: default}, sandbox_profile: both}
  - {id: codex_asks, harness: codex, savepoint_seconds: %[1]g, codex: {approval_mode: untrusted}, sandbox_profile: spare}
teams:
  - {id: claude_leads, leader: claude, members: [codex], sandbox_profile: disk, warm_computer_seconds: 0}
  - {id: codex_leads, leader: codex, members: [claude], sandbox_profile: both, warm_computer_seconds: 1}
workflows:
  - id: flow
    steps:
      - {id: prepare, command: 'bash probe $1.prepare', args: ["${{ message.split('%[3]s')[0] }}"]}
      - {id: write, agent: claude, prompt: "${{ message.split('%[3]s')[1] }}"}
      - {id: check, agent: codex, prompt: "${{ message.split('%[3]s')[2] }}"}
      - {id: ship, command: 'bash probe $1.ship; sleep 0.3', args: ["${{ message.split('%[3]s')[0] }}"]}
`, savepointSeconds, maxResumes, promptSeparator)

func isCommandStep(id string) bool { return id == "prepare" || id == "ship" }

func (t target) isTeam() bool     { return t.kind == component.TeamType }
func (t target) isWorkflow() bool { return t.kind == component.WorkflowType }

// listeners returns the agents that a sent message can reach.
func (t target) listeners() []string {
	if t.isWorkflow() {
		return []string{t.first, t.second}
	}
	return []string{t.first}
}
