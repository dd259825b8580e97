package claude

// Claude Code compacts by itself when a request is refused as too large. But it keeps the
// latest exchange whole, and so fails if that is the large part. We do not keep a failed
// turn, so every later one could fail alike. Its command /compact keeps nothing back, and
// drops images and PDFs. The driver therefore sends that, and has the model go on.

import (
	"cmp"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// maxRescues ends a turn whose model keeps reading what does not fit.
	maxRescues = 3
	// tooShort is the result of /compact for a conversation that is only a summary, or has no answer yet.
	tooShort = "Not enough messages to compact"

	goOnNotice = "[Turnstead] The conversation grew too large for one request, and was compacted. " +
		"Go on with the task. If you need images, PDFs or long files again, read fewer or less at a time."
)

// rescue is the state of that repair within one turn.
type rescue struct {
	count int
	// compacting is set while the command is under way, and worked if the model has answered since the last.
	compacting, worked bool
	// promptSeen is set once the model has answered at all.
	promptSeen bool
	// goingOn is set from the line that has the model go on until its result. A message
	// that was sent during the compaction is ahead of that line, and has its result first.
	goingOn bool
	// windowFull says that the vendor has cut the latest answer short at the end of the model's window.
	windowFull bool
}

func compactLine(id string) harness.Object {
	command := userLine(id, "/compact")
	delete(command, "client_composed")
	return command
}

// isOutgrown reports whether a result says that a request was too large. Claude Code ends
// with blocking_limit if it knows that beforehand.
func (s *stream) isOutgrown(l *line) bool {
	if !l.IsError {
		return false
	}
	if refused := s.turn.Refusal(); refused != nil && refused.TooLarge() {
		return true
	}
	return s.rescue.windowFull || l.TerminalReason == "prompt_too_long" || l.TerminalReason == "blocking_limit"
}

// tryRescue takes a result, and reports whether the turn goes on in spite of it.
func (s *stream) tryRescue(l *line) (goesOn bool, err error) {
	r := &s.rescue
	switch {
	case s.steering.wasInterrupted() && (r.compacting || s.isOutgrown(l)):
		l.TerminalReason = "aborted"
		return false, nil
	case r.compacting && l.Prompt != s.awaited:
		// A message that was waiting has met the same refusal. It is in the conversation.
		return true, nil
	case r.compacting && s.compaction == "" && strings.Contains(l.Result, layout.TokenLimitMarker):
		// The result of a command is never marked as an error. Marked, it stops the turn at its limit.
		l.IsError = true
		r.compacting = false
		return false, nil
	case r.compacting && s.compaction == "":
		return false, s.compactionFailure(l)
	case r.compacting:
		r.compacting = false
		r.goingOn = true
		s.awaited = uuid.NewString()
		if r.promptSeen {
			s.send(userLine(s.awaited, goOnNotice))
		} else {
			s.send(userLine(s.awaited, content(s.turn)))
		}
		return true, nil
	case !s.isOutgrown(l), r.count == maxRescues, r.count > 0 && !r.worked:
		return false, nil
	}
	*r = rescue{count: r.count + 1, compacting: true, promptSeen: r.promptSeen}
	s.compaction = ""
	s.awaited = uuid.NewString()
	s.send(compactLine(s.awaited))
	return true, nil
}

// compactionFailure explains the result of a /compact that has not compacted.
func (s *stream) compactionFailure(l *line) error {
	return s.modelFailure(cmp.Or(l.Result, "Claude Code did not compact the conversation"))
}
