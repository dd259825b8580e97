//go:build integration && failpoints

package chaos

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// task is the work that a client asks for. It has one run, and one more for each resume by hand.
type task struct {
	// token names the task in its prompts and its marks.
	token string
	// message is the script of a command if isCommand is set, and otherwise has the model's directions.
	message   string
	isCommand bool
	steps     []taskStep
	// vendorFault is the kind of fault that the model's vendor has in the task, if any.
	vendorFault happening
	entries     []*entry
}

// taskStep is one call of the probe.
type taskStep struct {
	name string
	// agent is empty for a command.
	agent string
}

// vendorFaults has the directions for each kind of fault. A run outwaits the first two kinds.
// A refusal that asks for a longer wait than model_retry_seconds allows fails one execution, or two.
// One with status 400 fails a run of Codex, while Claude Code tries again by itself.
var vendorFaults = map[happening][]string{
	faultBeforeText: {"@status 500 1", "@status 429 1 1", "@busy 1", "@overload 1"},
	faultAfterText:  {"@status 500 1", "@status 429 1", "@overload 1", "@cut 1"},
	vendorRefusal:   {"@status 400 1", "@status 429 1 3600", "@status 429 2 3600", "@status 429 2 3600"},
}

// headerPattern finds the task and the agent in a prompt that header began.
var headerPattern = regexp.MustCompile(`(?m)^(s\d+r\d+)\nfor (\w+)$`)

func (t *task) header(agent string) string { return t.token + "\nfor " + agent + "\n" }

// addStep returns the shell command of a new step.
func (t *task) addStep(name any, agent string) string {
	step := taskStep{name: fmt.Sprint(t.token, ".", name), agent: agent}
	t.steps = append(t.steps, step)
	return "bash probe " + step.name
}

func (t *task) request(s *story) *apiv1.CreateRunRequest {
	request := &apiv1.CreateRunRequest{AgentId: s.target.id, SessionId: s.id, IdempotencyKey: t.token}
	if t.isCommand {
		request.Command = &apiv1.Command{Script: t.message}
	} else {
		request.Message = t.message
	}
	return request
}

// directedTask has an agent take so many steps. The directions follow the last one's shell command.
func directedTask(s *story, steps int, directions string) *task {
	t := &task{token: s.nextToken()}
	var lines []string
	for step := range steps {
		lines = append(lines, "@run "+t.addStep(step, s.target.first))
	}
	t.message = t.header(s.target.first) + strings.Join(lines, "\n") + directions + "\n@stream 12"
	return t
}

// randomTask returns a command, or a task of the session's kind.
func randomTask(s *story, random *rand.Rand) *task {
	t := &task{token: s.nextToken()}
	if random.IntN(8) == 0 {
		t.isCommand = true
		t.message = t.addStep("command", "") + "; sleep 0.3"
		return t
	}
	t.vendorFault = pick(random, []happening{"", "", "", "", "", "", "", faultBeforeText, faultAfterText, vendorRefusal})
	steps := pick(random, []int{1, 1, 1, 2, 3, 8})
	first, second := s.target.first, s.target.second
	switch s.target.kind {
	case component.AgentType:
		t.message = t.header(first) + t.randomSteps(random, first, steps, t.vendorFault) + "@stream 12"
	case component.TeamType:
		t.message = t.header(first) + t.randomSteps(random, first, steps, t.vendorFault)
		t.message += t.delegation(second)
		t.message += t.randomSteps(random, first, 1, "") + "@stream 12"
	case component.WorkflowType:
		faults := []happening{t.vendorFault, ""}
		random.Shuffle(2, func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		t.addStep("prepare", "")
		write := t.header(first) + t.randomSteps(random, first, steps, faults[0]) + "@say Written."
		check := t.header(second) + t.randomSteps(random, second, 1, faults[1]) + "@say Checked."
		t.addStep("ship", "")
		t.message = strings.Join([]string{t.token, write, check}, promptSeparator)
	}
	return t
}

// randomSteps returns the directions for so many steps of an agent. The vendor has the fault at one of them.
func (t *task) randomSteps(random *rand.Rand, agent string, count int, fault happening) string {
	var lines []string
	faultAt := random.IntN(count)
	for i := range count {
		say := fmt.Sprintf("@say Step %d.", len(t.steps))
		switch {
		case fault == "" || i != faultAt:
			lines = append(lines, say)
		case fault == faultAfterText:
			// The wait lets the harness pass the text on before the stream fails.
			lines = append(lines, say, "@wait 200ms", pick(random, vendorFaults[fault]))
		default:
			lines = append(lines, pick(random, vendorFaults[fault]), say)
		}
		run := "@run " + t.addStep(len(t.steps), agent)
		if random.IntN(25) == 0 {
			run += fmt.Sprintf("; sleep %.1f", random.Float64()*lease.Seconds())
		}
		lines = append(lines, run)
	}
	return strings.Join(lines, "\n") + "\n"
}

// delegation returns the direction with which a leader gives its member one step.
func (t *task) delegation(member string) string {
	prompt := t.header(member) + "@say Helping.\n@run " + t.addStep(len(t.steps), member) + "\n@say Helped."
	arguments := must(json.Marshal(map[string]string{"member_id": member, "task": prompt}))
	return "@tool mcp__team_tools__delegate_task_to_member " + string(arguments) + "\n"
}

// completed reports whether the task's last run completed.
func (t *task) completed() bool { return t.last().completed() }

func (t *task) last() *entry { return t.entries[len(t.entries)-1] }

// wasResumed reports whether the task has gone on in another computer, by hand or by itself.
func (t *task) wasResumed() bool {
	return len(t.entries) > 1 || t.entries[0].count(isResumed) > 0
}
