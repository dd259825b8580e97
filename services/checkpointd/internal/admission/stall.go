package admission

import (
	"fmt"
	"time"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// StallTimeout is how long one message may take to come or go. A peer that has stalled keeps a share from others.
const StallTimeout = 2 * time.Minute

var errStalled = fmt.Errorf("the transfer was given up, since the client moved no data for %v: repeat it", StallTimeout)

// UnlessStalled sends or receives one message, and gives up after StallTimeout. gRPC
// cannot interrupt either, so the handler must then return, which ends the transfer too.
func UnlessStalled(transfer func() error) error {
	done := make(chan error, 1)
	go func() { done <- panics.Catch(transfer) }()
	select {
	case err := <-done:
		return err
	case <-time.After(StallTimeout):
		return errStalled
	}
}

// LimitSends is an interceptor that gives each message of each stream StallTimeout to be sent.
func LimitSends(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return handler(server, &limitedStream{ServerStream: stream})
}

type limitedStream struct {
	grpc.ServerStream
	// err keeps a message from being sent beside one that was given up.
	err error
}

func (s *limitedStream) SendMsg(message any) error {
	if s.err == nil {
		s.err = UnlessStalled(func() error { return s.ServerStream.SendMsg(message) })
	}
	return s.err
}
