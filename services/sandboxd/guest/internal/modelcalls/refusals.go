package modelcalls

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

// Refusal is an answer that was not worth asking for again, and that its harness was given.
// Harnesses reword such answers, and some of their advice is wrong behind a relay.
type Refusal struct {
	// Status is 200 for an error within a stream, and for an answer that is no stream.
	Status int
	// Code is the vendor's name for the error, if it gave one.
	Code  string
	Words string
	// FromRelay says that Turnstead refused the call, and not the vendor.
	FromRelay bool
	// NoStream says that the answer was something else, such as a web page.
	NoStream bool
	// Declined says that the model has answered with a refusal in place of text.
	Declined bool
}

// outgrownWords are those in which vendors and gateways say that a request is over
// the model's window, or holds more images or documents than they take.
var outgrownWords = regexp.MustCompile(`(?i)context.?(length|window|limit)|(prompt|input) is too long|input tokens exceed|too many total text bytes|` +
	`too (many|much) (images|documents|media)|maximum (number of images|of \d+ (images|PDF pages))|total image size`)

// TooLarge reports whether the request was over the model's window, or had too many bytes or images.
func (r *Refusal) TooLarge() bool {
	isBadRequest := r.Status == http.StatusBadRequest || r.Status == http.StatusOK
	return r.Status == http.StatusRequestEntityTooLarge || isBadRequest && !r.FromRelay && !r.Declined && outgrownWords.MatchString(r.Code+" "+r.Words)
}

func (c complaint) refusal(status int) *Refusal {
	return &Refusal{Status: status, Code: cmp.Or(c.code(), c.Type), Words: c.words(), FromRelay: c.Type == relayError}
}

// apiOf returns the API that a path belongs to.
func apiOf(path string) *harnesses.API {
	if strings.HasSuffix(path, "/responses") {
		return harnesses.OpenAIResponses
	}
	return harnesses.AnthropicMessages
}

// forHarness returns the answer to give a harness for a refusal. Codex repeats a request
// that has too many bytes, and knows only OpenAI's own error for a full window. It is
// given that error in both cases, since it then shortens what it asks to have summarised.
func forHarness(api *harnesses.API, refused *Refusal, original *wholeAnswer) *wholeAnswer {
	if api != harnesses.OpenAIResponses || !refused.TooLarge() {
		return original
	}
	body, _ := json.Marshal(map[string]any{"error": map[string]string{
		"type": "invalid_request_error", "code": "context_length_exceeded", "message": refused.Words,
	}})
	return &wholeAnswer{http.StatusBadRequest, http.Header{"Content-Type": {"application/json"}}, body}
}
