package codex

// One of our turns is usually one of Codex's. But Codex fails a turn when the vendor
// refuses a request as too large, and would compact only before its next. We do not keep
// a failed turn, so there would be no next. The driver therefore compacts at once, and
// has Codex go on in a further turn.

import (
	"cmp"
	"errors"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

const (
	startTurn       = "turn/start"
	startCompaction = "thread/compact/start"
)

// converse takes the prompt, which has this id, to an answer or a stop.
func (c *codex) converse(s *stream, prompt string) error {
	sendPrompt := true
	compacted := false
	for {
		s.worked = false
		err := c.follow(s, startTurn, c.turnParams(s.turn, prompt, sendPrompt))
		switch {
		case errors.Is(err, errOutgrown) && (s.worked || !compacted):
			compacted = true
			if err := c.compact(s); err != nil || s.stopReason != "" {
				return err
			}
			s.out.Warn(harness.CompactedWarning)
			// A compaction shortens a long prompt and drops its images. If the model has not seen them, it gets them again.
			sendPrompt = sendPrompt && !s.worked
		case errors.Is(err, errOutgrown):
			return s.outgrown()
		case errors.Is(err, errSummaryRefused) && c.summaryMode(s.turn) != noSummary && s.turn.Agent.GetCodex().GetReasoningSummary() == "":
			// OpenAI gives summaries only to organisations that it has verified.
			c.summaryRefused = true
			s.out.Warn("the vendor refused to summarise the model's reasoning, so the run has none; set codex.reasoning_summary to none to stop asking")
			sendPrompt = !s.turn.Trail.Read(nil).Prompted
		case errors.Is(err, errSummaryRefused):
			return s.turn.ModelFailure(err.Error())
		default:
			return err
		}
	}
}

// compact has Codex replace the conversation with a summary. It shortens what it sends for that until the vendor takes it.
func (c *codex) compact(s *stream) error {
	s.compacting = true
	defer func() { s.compacting = false }()
	err := c.follow(s, startCompaction, harness.Object{"threadId": c.thread.id})
	switch {
	case errors.Is(err, errOutgrown):
		return s.outgrown()
	case errors.Is(err, errSummaryRefused):
		return s.turn.ModelFailure(err.Error())
	}
	return err
}

func (s *stream) outgrown() error {
	words := errOutgrown.Error()
	if refused := s.turn.Refusal(); refused != nil {
		words = cmp.Or(refused.Words, words)
	}
	return harness.Outgrown(words)
}

// follow sends a request that starts one of Codex's turns, and reads that turn to its end.
func (c *codex) follow(s *stream, method string, params harness.Object) error {
	if s.id != "" {
		// A message that the last turn had yet to take has been dropped, and is given again.
		sent := s.inputs.all()[1:]
		s.inputs.keepFirst(1 + len(s.turn.Trail.Read(sent).Messages))
	}
	s.id = ""
	s.request(method, params)
	defer func() { s.stopListening() }()
	for {
		l, done, err := c.next(s)
		if done {
			return err
		}
		if l.answers(method) && l.Error != nil {
			return l.Error.failure()
		}
	}
}
