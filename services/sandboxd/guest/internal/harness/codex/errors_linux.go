package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// These two end one of Codex's turns in a way that the driver may be able to mend.
var (
	errOutgrown       = errors.New("the conversation is too large for the model")
	errSummaryRefused = errors.New("the vendor gives no reasoning summary")
)

// refusal is Codex's error for a request.
type refusal struct {
	Message string
	Data    struct {
		Code string `json:"input_error_code"`
	}
}

func (r *refusal) Error() string { return r.Message }

func (r *refusal) failure() error {
	if r.Data.Code == "input_too_large" {
		return failure.New(failure.TooLarge, "the message, with the list of its attachments, is too long for Codex (%s); shorten it, or attach the text as a file", harness.Brief(r.Message))
	}
	return failure.New(failure.HarnessFailed, "Codex could not start the turn (%s); correct what that names, and send the message again", harness.Brief(r.Message))
}

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a name, or an object that holds an HTTP status.
	CodexErrorInfo json.RawMessage
}

// name is empty if the error has an HTTP status in its place.
func (e turnError) name() (name string) {
	_ = json.Unmarshal(e.CodexErrorInfo, &name)
	return name
}

// fromModel reports whether Codex says that a model call failed.
func (e turnError) fromModel() bool {
	hasStatus := strings.HasPrefix(string(e.CodexErrorInfo), "{")
	isNamed := e.name() != "" && e.name() != "other" && e.name() != "sandboxError"
	// The message of a refused call is the API's own body.
	return hasStatus || isNamed || json.Valid([]byte(e.Message)) || strings.HasPrefix(e.Message, "stream disconnected")
}

// words returns the message without what only wraps it.
func (e turnError) words() string {
	// The URL is cut off, since it is the relay's and would mislead.
	detail, _, _ := strings.Cut(e.Message, ", url: ")
	var body struct{ Error refusal }
	_ = json.Unmarshal([]byte(detail), &body)
	return cmp.Or(body.Error.Message, detail)
}

// result takes the end of one of Codex's turns.
func (s *stream) result(status string, e turnError) error {
	if status == "interrupted" && s.turn.Steering.IsInterrupted() {
		s.stopReason = harness.Interrupted
		return nil
	}
	if status != "completed" && !s.turn.Compact && strings.Contains(e.Message, layout.TokenLimitMarker) {
		status = "completed"
		s.stopReason = harness.MaxTokens
	}
	refused := s.turn.Refusal()
	switch {
	// Codex drops the words with which a model declines, and completes its turn.
	case refused != nil && refused.Declined:
		return harness.ModelRefused(refused.Words)
	case status == "completed":
		s.retractUnfinished()
		return nil
	case strings.Contains(e.Message, layout.GaveUpMarker):
		return s.turn.ModelFailure(e.words())
	case e.name() == "contextWindowExceeded", refused != nil && refused.TooLarge():
		s.retractUnfinished()
		return errOutgrown
	case refused != nil && strings.Contains(strings.ToLower(refused.Words), "summar"):
		return errSummaryRefused
	// Of some refusals, such as a prompt that the vendor has flagged, Codex passes on only the words.
	case e.fromModel(), refused != nil:
		s.retractFiltered(e)
		return s.turn.ModelFailure(e.words())
	}
	return failure.New(failure.HarnessFailed, "Codex ended the turn as %q (%s); send the message again", status, harness.Brief(e.Message))
}
