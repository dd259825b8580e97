// Package failure holds the errors that users see: each has a stable reason, a
// retryable flag, and a message that names the cause and the remedy. They keep
// all three across gRPC.
package failure

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const domain = "turnstead"

// Error is a final answer. Between services, any other error means that the
// call may be repeated.
type Error struct {
	Reason  Reason
	Message string
	// Retryable says that submitting the same request again may succeed.
	Retryable bool
	// Field names the request field at fault, if there is one.
	Field string
	// RetryAfter is how long the caller should wait, if that is known.
	RetryAfter time.Duration
}

// New returns an error that is retryable if its reason usually is.
func New(reason Reason, format string, args ...any) *Error {
	message := strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD")
	return &Error{Reason: reason, Message: message, Retryable: reason.traits().retryable}
}

// Invalid blames one field of a request.
func Invalid(field, format string, args ...any) *Error {
	e := New(InvalidArgument, "%s %s", field, fmt.Sprintf(format, args...))
	e.Field = field
	return e
}

func (e *Error) Error() string { return e.Message }

// Within returns the error of one part of a run, such as a step, as the run's own.
func (e *Error) Within(part string) *Error {
	return &Error{Reason: e.Reason, Retryable: e.Retryable, Message: part + ": " + e.Message}
}

// Proto returns the form that a run stores.
func (e *Error) Proto() *apiv1.Failure {
	return &apiv1.Failure{Reason: string(e.Reason), Message: e.Message, Retryable: e.Retryable}
}

// FromProto is the inverse of Proto.
func FromProto(f *apiv1.Failure) *Error {
	return &Error{Reason: Reason(f.GetReason()), Message: f.GetMessage(), Retryable: f.GetRetryable()}
}

// GRPCStatus lets a gRPC handler return the error as it is, or wrapped.
func (e *Error) GRPCStatus() *status.Status {
	details := []protoadapt.MessageV1{&errdetails.ErrorInfo{
		Domain:   domain,
		Reason:   string(e.Reason),
		Metadata: map[string]string{"retryable": strconv.FormatBool(e.Retryable)},
	}}
	if e.Field != "" {
		details = append(details, &errdetails.BadRequest{
			FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: e.Field, Description: e.Message}},
		})
	}
	if e.RetryAfter > 0 {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(e.RetryAfter)})
	}
	plain := status.New(e.Reason.traits().code, e.Message)
	if detailed, err := plain.WithDetails(details...); err == nil {
		return detailed
	}
	return plain
}

// From finds the Error in err, whether it was made here or came over gRPC.
func From(err error) (*Error, bool) {
	if e, ok := errors.AsType[*Error](err); ok {
		return e, true
	}
	var remote interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &remote) {
		return nil, false
	}
	e := &Error{Message: remote.GRPCStatus().Message()}
	for _, detail := range remote.GRPCStatus().Details() {
		switch d := detail.(type) {
		case *errdetails.ErrorInfo:
			if d.GetDomain() == domain {
				e.Reason, e.Retryable = Reason(d.GetReason()), d.GetMetadata()["retryable"] == "true"
			}
		case *errdetails.BadRequest:
			for _, violation := range d.GetFieldViolations() {
				e.Field = violation.GetField()
			}
		case *errdetails.RetryInfo:
			e.RetryAfter = d.GetRetryDelay().AsDuration()
		}
	}
	if e.Reason == "" {
		return nil, false
	}
	return e, true
}

// Is reports whether err carries this reason.
func Is(err error, reason Reason) bool {
	e, ok := From(err)
	return ok && e.Reason == reason
}
