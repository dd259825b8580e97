package harness

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/modelcalls"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

var (
	// policyWords are those in which vendors say that their rules on content forbid a prompt or an answer.
	policyWords = regexp.MustCompile(`(?i)content.?(filter|policy|management policy)|usage polic|(cyber|bio|misalignment).?policy`)
	// unknownModelWords are those in which they say that a model is not to be had.
	unknownModelWords = regexp.MustCompile(`(?i)model.?not.?found|(unknown|invalid|unsupported) model|model .*(does not exist|is invalid|not supported)`)
)

// Brief makes a harness's or a vendor's words fit into a message.
func Brief(words string) string {
	return truncate.Bytes(strings.Join(strings.Fields(words), " "), 1000)
}

// ModelFailure explains a turn that a model call has ended. detail is the harness's account of it.
func (t Turn) ModelFailure(detail string) error {
	detail = Brief(detail)
	if _, why, gaveUp := strings.Cut(detail, layout.GaveUpMarker); gaveUp {
		return failure.New(failure.ModelError, "%s; try again later, and if it keeps failing check models.%s and the vendor's status", why, t.Agent.GetModelProvider())
	}
	if refused := t.Refusal(); refused != nil {
		return t.explain(refused)
	}
	if policyWords.MatchString(detail) {
		return ModelRefused(detail)
	}
	return failure.New(failure.ModelError, "the model's answer could not be used (%s); send the message again", detail)
}

// explain names a setting only where the refusal points at it.
func (t Turn) explain(r *modelcalls.Refusal) error {
	entry := "models." + t.Agent.GetModelProvider()
	credentials := cmp.Or(t.Route.GetCredentials(), "the key in "+cmp.Or(t.KeyEnv, "its variable"))
	said := r.Code + " " + r.Words
	final := func(format string, args ...any) error {
		e := failure.New(failure.ModelError, format, args...)
		e.Retryable = false
		return e
	}
	switch {
	case r.TooLarge():
		return Outgrown(r.Words)
	case r.NoStream:
		return final("the answer to a model call was not the stream that was asked for (%.200s); check %s.base_url", r.Words, entry)
	// The relay answers a vendor's 401 in its own words, since the vendor's may quote the key.
	case r.Status == http.StatusUnauthorized && t.KeyEnv != "":
		return final("the model's API refused the key (HTTP 401); put a valid key in %s where turnstead runs, and restart it", t.KeyEnv)
	case r.Status == http.StatusUnauthorized:
		return final("the model's API refused the credentials (HTTP 401: %s); check %s", r.Words, credentials)
	case r.FromRelay:
		return final("Turnstead's relay refused the model call (HTTP %d): %s", r.Status, r.Words)
	case policyWords.MatchString(said):
		return ModelRefused(r.Words)
	case r.Status == http.StatusForbidden:
		return final("the model call was forbidden (HTTP 403: %s); check the permissions that go with %s", r.Words, credentials)
	case r.Status == http.StatusPaymentRequired:
		return final("the model call was refused (HTTP 402: %s); check the account's billing at the vendor", r.Words)
	case r.Status == http.StatusOK:
		return final("the model's API ended its answer with an error (%s), which a repeat would not mend; correct that, and send the message again", r.Words)
	case unknownModelWords.MatchString(said):
		return final("the model call was refused (HTTP %d: %s); check the agent's model", r.Status, r.Words)
	case r.Status == http.StatusNotFound:
		return final("the model call was refused (HTTP 404: %s); check the agent's model and %s.base_url", r.Words, entry)
	case r.Status < http.StatusBadRequest, r.Status == http.StatusMethodNotAllowed:
		return final("the model call got an answer that no model's API gives (HTTP %d: %s); check %s.base_url", r.Status, r.Words, entry)
	}
	return final("the model call was refused (HTTP %d: %s); correct what that names, and send the message again", r.Status, r.Words)
}

// ModelRefused is the failure for a request that the vendor's rules on content forbid.
func ModelRefused(why string) error {
	return failure.New(failure.ModelRefused, "the model's vendor declined the request (%s); reword the message, or give the agent another model", Brief(why))
}

// Outgrown is the failure for a request that is too large, when compacting has not helped.
func Outgrown(why string) error {
	return failure.New(failure.TooLarge, "the request is too large for the model, and compacting the conversation did not help (%s); "+
		"send a shorter message or fewer images and PDFs, attach long text as a file, or use a model with a larger window", Brief(why))
}

// ConversationLost is the failure for a conversation that cannot be trusted.
func ConversationLost(cause string) error {
	return failure.New(failure.NativeStateMissing,
		"%s; send the message again to go on from the last completed run, or start a new session if this repeats", cause)
}

// ResumeError is a ConversationLost that came before the turn began.
type ResumeError struct{ Cause string }

// Unresumable returns a *ResumeError.
func Unresumable(cause string) error { return &ResumeError{cause} }

func (e *ResumeError) Error() string { return e.Unwrap().Error() }

func (e *ResumeError) Unwrap() error { return ConversationLost(e.Cause) }
