// Package execution says what is running on a computer. Nothing leaves a
// sandbox unless an execution is live on it.
package execution

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// databaseWait is how long a call is held while Postgres does not answer.
	databaseWait = time.Minute
	// checkInterval is how soon While notices the end of a run.
	checkInterval = time.Second
)

// ErrNotLive is what a Lookup returns for a computer with no live execution.
var ErrNotLive = errors.New("no run is executing on this computer")

// Execution is a turn, a clone or a setup that has started, and has not ended.
type Execution struct {
	Session, Run uuid.UUID
	// User is empty for a run that has none.
	User  string
	Agent *configv1.AgentSpec
	// Secret is the computer's own, which its guest has too.
	Secret []byte
}

// Lookup returns the execution that is live on a computer.
type Lookup func(ctx context.Context, computer string) (Execution, error)

// Await is a lookup that outlasts a restart of Postgres.
func (l Lookup) Await(ctx context.Context, computer string) (e Execution, err error) {
	err = RetryQuery(ctx, func(ctx context.Context) (err error) {
		e, err = l(ctx, computer)
		return err
	})
	return e, err
}

// While returns a context that ends when the computer no longer executes this run.
func (l Lookup) While(ctx context.Context, computer string, run uuid.UUID) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		// After a panic the context ends too, so no connection stays open unwatched.
		defer cancel()
		defer panics.Log()
		for background.Sleep(ctx, checkInterval) {
			if e, err := l.Await(ctx, computer); err != nil || e.Run != run {
				return
			}
		}
	}()
	return ctx, cancel
}

// RetryQuery repeats a query through a restart of Postgres, which a harness's
// own retries would not outlast. ErrNotLive is final.
func RetryQuery(ctx context.Context, query func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, databaseWait)
	defer cancel()
	for {
		if err := query(ctx); err == nil || errors.Is(err, ErrNotLive) || !background.Sleep(ctx, 250*time.Millisecond) {
			return err
		}
	}
}
