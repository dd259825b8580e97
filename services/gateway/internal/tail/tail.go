// Package tail follows runs through Postgres. Each watcher asks for more at its
// own pace, so a slow one holds up nobody and nothing piles up for it.
package tail

import (
	"context"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/coalesce"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

const (
	pollInterval    = 250 * time.Millisecond
	watchersPerRead = 256
	readTimeout     = 5 * time.Second
	// patience lets a stream outlast a restart or failover of Postgres.
	patience = 2 * time.Minute
)

// Tailer follows runs for all of a gateway's watchers.
//
// A watcher reads what is new, and then sleeps until a hint says that its run
// has changed. Reads that are due at the same time share one query. A hint can
// be lost, so Run also polls the event counts of all watched runs, in one
// query, and wakes the watchers of each run whose count has moved.
type Tailer struct {
	db    *postgres.DB
	reads coalesce.Rounds[runs.Position, *runs.Update]

	mu       sync.Mutex
	watchers map[uuid.UUID]int
}

// New returns a tailer that must be run.
func New(db *postgres.DB) *Tailer {
	t := &Tailer{db: db, watchers: map[uuid.UUID]int{}}
	t.reads.Size = watchersPerRead
	t.reads.Timeout = readTimeout
	t.reads.Serve = func(ctx context.Context, positions []runs.Position) ([]*runs.Update, error) {
		return runs.NewReader(db).ReadUpdates(ctx, positions)
	}
	return t
}

// Run polls until ctx ends, for the changes whose hints were lost.
func (t *Tailer) Run(ctx context.Context, log *slog.Logger) {
	var before map[uuid.UUID]int32
	background.Every(ctx, log, "poll watched runs", pollInterval, nil, func(ctx context.Context) error {
		t.mu.Lock()
		ids := slices.Collect(maps.Keys(t.watchers))
		t.mu.Unlock()
		if len(ids) == 0 {
			return nil
		}
		counts, err := store.EventCounts(ctx, t.db, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			count, exists := counts[id]
			if last, seen := before[id]; !exists || !seen || last != count {
				t.db.Hints.Wake(postgres.RunChanged(id))
				t.db.Hints.Wake(postgres.RunStopped(id))
			}
		}
		before = counts
		return nil
	})
}

// follow calls step with the update at a position, now and after each hint, until step is done or fails.
func (t *Tailer) follow(ctx context.Context, hint postgres.Hint, at *runs.Position, step func(*runs.Update) (done bool, err error)) error {
	changed, unsubscribe := t.db.Hints.Subscribe(hint)
	defer unsubscribe()
	t.addWatchers(at.Run, 1)
	defer t.addWatchers(at.Run, -1)
	for {
		var update *runs.Update
		err := rpc.Retry(ctx, patience, func() (err error) {
			update, err = t.reads.Do(ctx, *at)
			return err
		})
		if err != nil {
			return err
		}
		if update == nil {
			return runs.RunNotFound(at.Run)
		}
		if done, err := step(update); done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (t *Tailer) addWatchers(run uuid.UUID, change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watchers[run] += change
	if t.watchers[run] == 0 {
		delete(t.watchers, run)
	}
}

// Wait returns when the run has ended or is paused.
func (t *Tailer) Wait(ctx context.Context, run uuid.UUID) error {
	// A position past every event makes each read bring only the run's state.
	beyond := &runs.Position{Run: run, Index: math.MaxInt32}
	return t.follow(ctx, postgres.RunStopped(run), beyond, func(update *runs.Update) (bool, error) { return update.Ended || update.Paused, nil })
}

// Watch sends the run's events from a position, less their session id, and returns after its last.
func (t *Tailer) Watch(ctx context.Context, next runs.Position, send func(*apiv1.RunEvent) error) error {
	return t.follow(ctx, postgres.RunChanged(next.Run), &next, func(update *runs.Update) (bool, error) {
		events, err := update.Events()
		for err == nil {
			for _, event := range events {
				if err := send(event); err != nil {
					return false, err
				}
				next.Index++
			}
			if next.Index >= update.EventCount {
				admission.From(ctx).Idle()
				return update.Ended, nil
			}
			events, err = t.readMissed(ctx, next)
		}
		return false, err
	})
}

// readMissed reads events for a watcher that is further behind than one shared read brings.
func (t *Tailer) readMissed(ctx context.Context, from runs.Position) (events []*apiv1.RunEvent, err error) {
	err = rpc.Retry(ctx, patience, func() (err error) {
		events, err = admission.Fetch(ctx, admission.Read[[]*apiv1.RunEvent]{
			Read:  func() ([]*apiv1.RunEvent, error) { return runs.NewReader(t.db).ReadEvents(ctx, from.Run, from.Index) },
			Weigh: weighEvents,
			// Without users, the readers of one run still must not hold up those of another.
			Patient: true, Owner: from.Run.String(),
		})
		return err
	})
	if err == nil && (len(events) == 0 || events[0].GetIndex() != from.Index) {
		return nil, t.explainGap(ctx, from.Run)
	}
	return events, err
}

// weighEvents returns what a page costs while its events are sent, which is one at a time.
func weighEvents(events []*apiv1.RunEvent) int64 {
	const bytesPerEvent = 400
	var held, sending int64
	for _, event := range events {
		held += bytesPerEvent + int64(proto.Size(event))
		sending = max(sending, admission.Weigh(event))
	}
	return held + sending
}

// explainGap returns the error for events that are not there: the run was deleted, or retention has passed.
func (t *Tailer) explainGap(ctx context.Context, run uuid.UUID) error {
	state, err := store.GetRunState(ctx, t.db, run)
	if err != nil {
		return err
	}
	return failure.New(failure.EventsExpired,
		"the events of run %s are older than queue.event_retention_seconds: read the run itself, or watch from index %d", run, state.FirstEvent)
}
