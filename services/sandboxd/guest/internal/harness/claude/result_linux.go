package claude

import (
	"cmp"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// result takes the line with which Claude Code ends its work on the prompt or on a message.
func (s *stream) result(l *line) error {
	if err := s.reportServers(nil); err != nil {
		return err
	}
	detail := cmp.Or(l.Result, strings.Join(l.Errors, "; "))
	switch {
	case l.StartupFailure == "resume_target_not_found":
		return harness.Unresumable("Claude Code cannot read the conversation's transcript")
	case s.turn.Compact && strings.HasPrefix(detail, tooShort):
		s.out.Warn("the conversation is as short as it can be, so there was nothing to compact")
	case s.turn.Compact && s.compaction == "":
		return s.compactionFailure(l)
	case strings.HasPrefix(l.TerminalReason, "aborted") && s.steering.wasInterrupted():
		s.outcome.StopReason = cmp.Or(s.outcome.StopReason, harness.Interrupted)
		// What the model had said so far stays in the conversation.
		s.open = false
	case (s.turn.Quiet || s.turn.Compact) && !l.IsError:
	case l.TerminalReason == "max_turns":
		s.outcome.StopReason = harness.MaxTurns
	case l.TerminalReason == "budget_exhausted":
		s.outcome.StopReason = harness.MaxBudget
	case l.IsError && strings.Contains(detail, layout.TokenLimitMarker):
		s.outcome.StopReason = harness.MaxTokens
	// The subtype says "success" for most failures.
	case l.IsError || l.TerminalReason != "completed":
		return s.failureOf(l, detail)
	}
	if l.Conversation != s.outcome.ConversationID {
		return harness.ConversationLost("Claude Code went on in another conversation")
	}
	s.retractUnfinished()
	// The answer becomes the closing message, as it is with a harness that has no tool for it.
	if len(l.Answer) > 0 && l.Answer[0] == '{' {
		s.outcome.Answer = string(l.Answer)
		s.out.BeginMessage()
		s.out.Text(s.outcome.Answer)
	}
	return nil
}

func (s *stream) failureOf(l *line, detail string) error {
	switch {
	case l.TerminalReason == "structured_output_retry_exhausted":
		return failure.New(failure.InvalidOutput, "the answer does not fit the output schema (%s); send the message again, or loosen the schema", harness.Brief(detail))
	case l.StopReason == "refusal":
		return harness.ModelRefused(cmp.Or(s.refusal, detail))
	// A compaction that has failed for another cause ends like this too.
	case strings.Contains(detail, layout.GaveUpMarker):
		return s.modelFailure(detail)
	case s.isOutgrown(l) && s.turn.Refusal() == nil:
		return harness.Outgrown(detail)
	case l.TerminalReason == "api_error", l.Status != 0, s.turn.Refusal() != nil:
		return s.modelFailure(detail)
	}
	return failure.New(failure.HarnessFailed, "Claude Code ended the turn with %q (%s); send the message again",
		cmp.Or(l.TerminalReason, l.StartupFailure), harness.Brief(detail))
}

func (s *stream) modelFailure(detail string) error {
	// Claude Code's own advice would point at the relay's address.
	detail, _, _ = strings.Cut(strings.TrimPrefix(detail, "API Error: "), ". This is ")
	return s.turn.ModelFailure(detail)
}
