package workspace

import (
	"context"
	"fmt"
	"time"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
)

// stallTimeout is how long one message may take to come or go. A peer that has stalled keeps a share from others.
const stallTimeout = 2 * time.Minute

// admitRead waits until there is memory for a call that reads a session. The session's owner takes turns with other users.
func (s *Server) admitRead(ctx context.Context, sessionUID string) (*admission.Call, error) {
	uid, err := parseSession(sessionUID)
	if err != nil {
		return nil, err
	}
	owner, err := catalog.New(s.DB).SessionOwner(ctx, uid)
	// A session that is gone is left for the call itself to explain.
	if err != nil && !postgres.NoRows(err) {
		return nil, fmt.Errorf("look up session: %w", err)
	}
	return s.Gates.Reads.Enter(ctx, owner)
}

// unlessStalled sends or receives one message, and gives up after stallTimeout. gRPC
// cannot interrupt either, so the handler must then return, which ends the transfer too.
func unlessStalled[T any](transfer func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		done <- panics.Catch(func() (err error) {
			result, err = transfer()
			return err
		})
	}()
	select {
	case err := <-done:
		return result, err
	case <-time.After(stallTimeout):
		var none T
		return none, fmt.Errorf("the transfer was given up, since the client moved no data for %v", stallTimeout)
	}
}

// sendInTime sends a message, unless the peer has stalled.
func sendInTime[T any](stream interface{ Send(*T) error }, message *T) error {
	_, err := unlessStalled(func() (struct{}, error) { return struct{}{}, stream.Send(message) })
	return err
}
