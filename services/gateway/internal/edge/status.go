package edge

import (
	"math"
	"net/http"
	"strconv"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
)

// Status returns the HTTP status for an error, and sets the headers that go with it.
func Status(header http.Header, err error) int {
	code := status.Code(err)
	cause, hasReason := failure.From(err)
	if hasReason && cause.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(cause.RetryAfter.Seconds()))))
	}
	switch {
	case code == codes.Unauthenticated:
		header.Set("WWW-Authenticate", "Bearer")
	case failure.Is(err, failure.TooLarge), code == codes.ResourceExhausted && !hasReason:
		return http.StatusRequestEntityTooLarge
	}
	return runtime.HTTPStatusFromCode(code)
}
