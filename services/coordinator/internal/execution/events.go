package execution

import (
	"context"
	"errors"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const maxRefusals = 4

var errEventsRefused = failure.New(failure.PersistenceFailed,
	"Postgres refused the run's events: see the coordinator's log, or turn strict_persistence off to go on without them")

// eventWriter stores one turn's events, in batches. One goroutine may use it at a time.
type eventWriter struct {
	x *execution
	// turn, agent and step say whose events these are.
	turn  int32
	agent *configv1.AgentSpec
	step  string
	// stored is the guest's number for the last event that Postgres has.
	stored   int64
	unstored []*apiv1.RunEvent
	// dropped counts the events that Postgres refused.
	dropped int
}

func (w *eventWriter) add(events []*apiv1.RunEvent) { w.unstored = append(w.unstored, events...) }

// discardUnstored forgets the events that a new stream will bring again.
func (w *eventWriter) discardUnstored() { w.unstored = nil }

// flush stores the events that have been added. Those that Postgres refuses
// fail the run, or are dropped if the agent allows that.
func (w *eventWriter) flush(ctx context.Context) error {
	if len(w.unstored) == 0 {
		return nil
	}
	err := w.write(ctx, w.stored+1, w.unstored, maxRefusals)
	if errors.Is(err, errEventsRefused) && !w.agent.GetStrictPersistence() {
		err = w.writeOneByOne(ctx)
	}
	if err != nil {
		return err
	}
	w.stored += int64(len(w.unstored))
	w.unstored = nil
	return nil
}

// writeOneByOne finds the events that Postgres refuses, and stores the others.
func (w *eventWriter) writeOneByOne(ctx context.Context) error {
	for i, event := range w.unstored {
		seq := w.stored + 1 + int64(i)
		err := w.write(ctx, seq, []*apiv1.RunEvent{event}, 1)
		if errors.Is(err, errEventsRefused) {
			w.dropped++
			// Its number is still recorded, so that a new holder does not ask the guest for it.
			err = w.write(ctx, seq, []*apiv1.RunEvent{nil}, 1)
		}
		if err != nil && !errors.Is(err, errEventsRefused) {
			return err
		}
	}
	return nil
}

// write waits for as long as Postgres is out of reach, and gives up once it has refused this often.
func (w *eventWriter) write(ctx context.Context, firstSeq int64, events []*apiv1.RunEvent, refusals int) error {
	batch := runs.Batch{Lease: w.x.lease, Turn: w.turn, AgentID: w.agent.GetId(), StepID: w.step, FirstSeq: firstSeq, Events: events}
	if w.x.claimed.Preparation.GetConversationOf() != "" {
		// The turn runs under the id of the agent whose conversation this fork has taken over.
		batch.AgentID = w.x.claimed.AgentID
	}
	return persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Append, w.x.claimed.SessionID); err != nil {
			return err
		}
		err := w.x.Appender.Append(ctx, batch)
		if !postgres.Refused(err) {
			return err
		}
		refusals--
		if refusals > 0 {
			return err
		}
		w.x.log.Error("Postgres refuses a run's events", "error", err)
		return errEventsRefused
	})
}
