//go:build integration && failpoints

package chaos

import (
	"regexp"
	"slices"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

var messagePattern = regexp.MustCompile(`\[Turnstead\] note-[\w+]+-\d+!`)

// call is what one model request shows.
type call struct {
	// order is its place among all requests.
	order int
	agent string
	// tasks has the token of each prompt in its conversation. The last is the task at hand.
	tasks []string
	// messages counts each sent message in its conversation.
	messages map[string]int
	// findings are the tool results since its last prompt.
	findings []*finding
}

// parseCall returns a call with no tasks for a request that no task's prompt led to.
func parseCall(order int, request model.Request) call {
	c := call{order: order, messages: map[string]int{}}
	for _, text := range request.UserTexts() {
		for _, header := range headerPattern.FindAllStringSubmatch(text, -1) {
			c.tasks = append(c.tasks, header[1])
			c.agent = header[2]
		}
	}
	for _, text := range messagePattern.FindAll(request.Body, -1) {
		c.messages[string(text)]++
	}
	for _, output := range request.ToolOutputs() {
		if found := parseFinding(output); found != nil {
			c.findings = append(c.findings, found)
		}
	}
	return c
}

// checkConversations: every model call, warm or cold, had its agent's completed tasks behind it and nothing else.
func (k *checker) checkConversations(s *story, t *task) {
	history := s.history(t)
	for _, call := range k.calls[t.token] {
		var want []string
		got := slices.Clone(call.tasks)
		for _, earlier := range history {
			if s.mustHavePrompted(earlier, call.agent) || (!earlier.isCommand && slices.Contains(got, earlier.token)) {
				want = append(want, earlier.token)
			}
		}
		if s.target.isTeam() && call.agent == s.target.second {
			// A leader that is resumed gives out its open task again.
			got = slices.CompactFunc(got, func(a, b string) bool { return a == b && k.tasks[a].wasResumed() })
		}
		k.compareTasks(s, "conversation of "+call.agent+" in "+t.token, got, append(want, t.token))
	}
}

// mustHavePrompted reports whether a completed task is sure to be in an agent's conversation.
// An interrupt may have come before a member or a workflow's agent was prompted.
func (s *story) mustHavePrompted(t *task, agent string) bool {
	if t.isCommand {
		return false
	}
	if agent == s.target.first && !s.target.isWorkflow() {
		return true
	}
	return slices.ContainsFunc(t.steps, func(step taskStep) bool {
		return step.agent == agent && slices.ContainsFunc(s.log, func(mark string) bool { return stepOf(mark) == step.name })
	})
}

// compareTasks tells which guarantee a difference breaks.
func (k *checker) compareTasks(s *story, what string, got, want []string) {
	foreign := func(token string) bool { return !strings.HasPrefix(token, s.id+"r") && !slices.Contains(want, token) }
	k.require(10, !slices.ContainsFunc(got, foreign), "the %s holds another session's runs: %v", what, got)
	k.require(7, len(slices.Compact(slices.Clone(got))) == len(got), "the %s holds a run twice: %v", what, got)
	k.require(6, slices.Equal(got, want), "the %s holds %v, not %v", what, got, want)
}

// checkMessages: a call's conversation has each message that a completed task accepted exactly once.
// It may have those that its own task accepted, and has no other.
func (k *checker) checkMessages(s *story, t *task) {
	var earlier []string
	for _, completed := range s.history(t) {
		earlier = append(earlier, completed.acceptedMessages()...)
	}
	own := t.acceptedMessages()
	calls := k.calls[t.token]
	for _, call := range calls {
		listens := slices.Contains(s.target.listeners(), call.agent)
		for text, times := range call.messages {
			belongs := listens && (slices.Contains(own, text) || slices.Contains(earlier, text))
			k.requireOfSend(belongs, "%s has %s in %s, though it was refused, or was for another agent or a run that did not complete", call.agent, text, t.token)
			k.requireOfSend(times == 1, "%s has %s %d times in %s", call.agent, text, times, t.token)
		}
	}
	for _, text := range earlier {
		k.checkRemembered(s, t, text)
	}
	// An interrupted task calls the model no more, so only later tasks show its messages.
	if !t.completed() || t.last().interrupted() {
		return
	}
	for _, text := range own {
		heard := slices.ContainsFunc(calls, func(c call) bool { return c.messages[text] > 0 })
		k.requireOfSend(heard, "%s completed, but the model never got %s", t.token, text)
	}
}

// checkRemembered: exactly one agent has an earlier task's message, and has it in every call of this task.
func (k *checker) checkRemembered(s *story, t *task, text string) {
	with, without := map[string]bool{}, map[string]bool{}
	for _, call := range k.calls[t.token] {
		if call.messages[text] > 0 {
			with[call.agent] = true
		} else {
			without[call.agent] = true
		}
	}
	allLack := !slices.ContainsFunc(s.target.listeners(), func(agent string) bool { return !without[agent] })
	k.requireOfSend(!allLack, "%s was accepted, but is not in the conversation of %s", text, t.token)
	k.requireOfSend(len(with) <= 1, "%s is in the conversations of %v in %s", text, with, t.token)
}

// checkMessageEvents: each message that a run accepted is one event, and one that it refused is none.
func (k *checker) checkMessageEvents(e *entry) {
	for _, m := range e.messages {
		events := e.count(func(event *apiv1.RunEvent) bool { return event.GetMessageSent().GetText() == m.text })
		k.requireOfSend((m.accepted && events == 1) || (!m.accepted && events == 0), "%s is in %d events, and whether it was accepted is %v", m.text, events, m.accepted)
	}
}

func (t *task) acceptedMessages() (texts []string) {
	for _, e := range t.entries {
		for _, m := range e.messages {
			if m.accepted {
				texts = append(texts, m.text)
			}
		}
	}
	return texts
}
