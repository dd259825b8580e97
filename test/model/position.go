package model

import (
	"slices"
	"strings"
)

const (
	// resumeNotice starts the prompt that tells an agent that its run goes on from a savepoint.
	resumeNotice = "[Turnstead]"
	// Claude Code puts a message that is sent in mid-turn between these two.
	sentMessageStart = "The user sent a new message while you were working:\n"
	sentMessageEnd   = "\n\nThis is how Claude Code"
)

// message is one text from the user, and the tool results between it and the next.
type message struct {
	text string
	// joins is set if the message has come in the middle of a task, and not as a new one.
	joins   bool
	outputs []string
}

// position says which script a request is following, and how far it has come.
type position struct {
	prompt  string
	script  []direction
	outputs []string
}

// positionOf finds the last message that starts a script. A message that joins a task
// starts one only if it has directions.
func (m *Model) positionOf(c conversation) (position, error) {
	if len(c.messages) == 0 {
		return position{}, nil
	}
	var p position
	first := len(c.messages) - 1
	for ; ; first-- {
		script, err := parseScript(m.withDirections(c.messages[first].text))
		if err != nil {
			return p, err
		}
		if len(script) > 0 || !c.messages[first].joins || first == 0 {
			p = position{prompt: c.messages[first].text, script: script}
			break
		}
	}
	for _, msg := range c.messages[first:] {
		if strings.HasPrefix(msg.text, resumeNotice) {
			p.outputs = slices.DeleteFunc(p.outputs, isUnknownOutcome)
		}
		p.outputs = append(p.outputs, msg.outputs...)
	}
	return p, nil
}

// isUnknownOutcome recognises the result that a harness makes up for a call that its transcript leaves open.
func isUnknownOutcome(output string) bool {
	return output == "aborted" || strings.HasPrefix(output, "[Tool call interrupted")
}

// sentMessage finds a user's message within the text in which Claude Code wraps it.
func sentMessage(wrapped string) (text string, found bool) {
	_, text, found = strings.Cut(wrapped, sentMessageStart)
	text, _, _ = strings.Cut(text, sentMessageEnd)
	return text, found
}
