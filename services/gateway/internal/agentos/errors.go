package agentos

import (
	"cmp"
	"fmt"
	"net/http"

	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

// details holds the texts that AgentOS clients may compare against.
var details = map[failure.Reason]string{
	failure.AgentNotFound:   "Agent not found",
	failure.RunNotFound:     "Run not found",
	failure.SessionNotFound: "Session not found",
	failure.QueueFull:       "Job queue is full",
}

var titles = map[string]string{component.AgentType: "Agent", component.TeamType: "Team", component.WorkflowType: "Workflow"}

// httpError is an answer that has no gRPC counterpart.
type httpError struct {
	code   int
	detail any
}

func (e *httpError) Error() string { return fmt.Sprint(e.detail) }

func badRequest(format string, args ...any) error {
	return &httpError{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// invalidField has the shape of FastAPI's validation errors. place is body or query.
func invalidField(kind, place, field, message string) error {
	return &httpError{http.StatusUnprocessableEntity, []object{{"type": kind, "loc": []string{place, field}, "msg": message, "input": nil}}}
}

func missingField(place, field string) error {
	return invalidField("missing", place, field, "Field required")
}

func writeError(w http.ResponseWriter, r *http.Request, err error) {
	cause, hasReason := failure.From(err)
	if hasReason && cause.Reason == failure.InvalidArgument && cause.Field != "" {
		place := "body"
		if r.URL.Query().Has(cause.Field) {
			place = "query"
		}
		err = invalidField("value_error", place, cause.Field, cause.Message)
	}
	if own, ok := err.(*httpError); ok { //nolint:errorlint // never wrapped
		edge.WriteJSON(w, own.code, object{"detail": own.detail})
		return
	}
	body := object{"detail": status.Convert(err).Message()}
	if hasReason {
		body = object{"detail": cmp.Or(details[cause.Reason], cause.Message), "error_type": cause.Reason, "message": cause.Message}
		if kind := kindOf(r); kind != "" && cause.Reason == failure.AgentNotFound {
			body["detail"] = titles[kind] + " not found"
		}
	}
	edge.WriteJSON(w, edge.Status(w.Header(), err), body)
}

// errorText is an error as the `error` event of a stream or socket carries it.
func errorText(err error) object {
	if cause, ok := failure.From(err); ok {
		return object{"error": cmp.Or(details[cause.Reason], cause.Message), "error_type": cause.Reason, "message": cause.Message}
	}
	return object{"error": status.Convert(err).Message()}
}
