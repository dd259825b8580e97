package execution

import (
	"errors"

	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
)

// explain turns whatever ended an execution into a failure with one of the reasons that runs have.
func explain(err error) *failure.Error {
	cause, ok := failure.From(err)
	switch {
	case !ok:
		return failure.New(failure.ComputerLost, "the computer could not be reached (%s): submit the run again, and it starts from the last checkpoint", describe(err))
	case !cause.Reason.EndsRuns():
		return failure.New(failure.ComputerFailed, "%s", cause.Message)
	}
	return cause
}

// describe drops gRPC's own prefix from an error's text.
func describe(err error) string {
	var remote interface{ GRPCStatus() *status.Status }
	if errors.As(err, &remote) {
		return remote.GRPCStatus().Message()
	}
	return err.Error()
}
