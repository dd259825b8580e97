package rpc

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
)

const (
	firstPause = 10 * time.Millisecond
	maxPause   = 500 * time.Millisecond
)

// Forever is a patience that never runs out.
const Forever = time.Duration(math.MaxInt64)

// Retry calls fn until it succeeds, fails with a reason, has been failing for
// longer than patience, or ctx ends. fn must be safe to repeat. A retry that
// lasts is logged: see retryLog.
func Retry(ctx context.Context, patience time.Duration, fn func() error) error {
	began := time.Now()
	var firstFailure time.Time
	// log is nil until the retry has lasted.
	var log *retryLog
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		err := fn()
		if _, final := failure.From(err); err == nil || final {
			if log != nil && err == nil {
				log.succeeded(time.Since(began))
			}
			return err
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		if time.Since(firstFailure) >= patience || ctx.Err() != nil {
			return err
		}
		if time.Since(began) >= longRetry {
			log = retryLogOfCaller()
			log.failed(time.Since(began), err)
		}
		if !background.Sleep(ctx, pause/2+rand.N(pause/2)) {
			return err
		}
	}
}

// Describe returns an error's text without gRPC's own prefix, for a message to a user.
func Describe(err error) string {
	var remote interface{ GRPCStatus() *status.Status }
	if errors.As(err, &remote) {
		return remote.GRPCStatus().Message()
	}
	return err.Error()
}
