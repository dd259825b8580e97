package codex

import (
	"github.com/google/uuid"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/caller"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// answerOwnQuestion replies at once to a question that the model has asked with Codex's own tool. That tool
// cannot be turned off, and does not wait: the model is told to sleep until it has an answer, which would never come.
func (s *stream) answerOwnQuestion() {
	reply := "Nobody can answer a question during this turn, so do not wait. Go on by your best judgement, and say what you assumed. If you cannot, end the turn with your question."
	if caller.CanAsk(s.turn.Agent) {
		reply = "That question has reached nobody. Ask it with the tool " + caller.AskTool + ", which waits for the answer."
	}
	id := uuid.NewString()
	s.send(harness.Object{"id": id, "method": "turn/steer", "params": harness.Object{
		"threadId": s.thread.id, "expectedTurnId": s.id, "clientUserMessageId": id, "input": []harness.Object{{"type": "text", "text": reply}},
	}})
}
