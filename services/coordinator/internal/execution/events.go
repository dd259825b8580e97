package execution

import (
	"context"
	"errors"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const maxRefusals = 4

var errEventsRefused = failure.New(failure.PersistenceFailed,
	"Postgres refused the run's events: see the coordinator's log, or turn strict_persistence off to go on without them")

// store appends a batch. Events that Postgres refuses fail the run, or are
// dropped unnumbered if the agent allows that.
func (x *execution) store(ctx context.Context, batch runs.Batch) error {
	if len(batch.Events) == 0 {
		return nil
	}
	err := x.append(ctx, batch, maxRefusals)
	if !errors.Is(err, errEventsRefused) || x.Agent.GetStrictPersistence() {
		return err
	}
	for _, event := range batch.Events {
		one := batch
		one.Events = []*apiv1.RunEvent{event}
		if err = x.append(ctx, one, 1); errors.Is(err, errEventsRefused) {
			// Its number is still recorded, so that a new holder does not ask the guest for it.
			x.dropped, one.Events[0] = x.dropped+1, nil
			err = x.append(ctx, one, 1)
		}
		if err != nil && !errors.Is(err, errEventsRefused) {
			return err
		}
		batch.FirstSeq++
	}
	return nil
}

// append waits for as long as Postgres is out of reach, and gives up once it has refused this often.
func (x *execution) append(ctx context.Context, batch runs.Batch, refusals int) error {
	return x.persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Append, x.SessionID); err != nil {
			return err
		}
		err := x.Appender.Append(ctx, batch)
		if postgres.Refused(err) {
			if refusals--; refusals == 0 {
				x.log.Error("Postgres refuses a run's events", "error", err)
				return errEventsRefused
			}
		}
		return err
	})
}
