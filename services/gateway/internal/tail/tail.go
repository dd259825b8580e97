// Package tail follows runs through Postgres. Each watcher reads its own pages
// at its own pace, so a slow one holds up nobody and nothing piles up for it.
package tail

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/rpc"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

const (
	pollInterval = 250 * time.Millisecond
	// patience lets a stream outlast a restart or failover of Postgres.
	patience = 2 * time.Minute
)

// Tailer wakes watchers on hints, and polls for all of them in one query.
type Tailer struct {
	db *postgres.DB

	mu       sync.Mutex
	watchers map[uuid.UUID]int
}

// New returns a tailer that must be run.
func New(db *postgres.DB) *Tailer { return &Tailer{db: db, watchers: map[uuid.UUID]int{}} }

// Run makes up for lost hints until ctx ends.
func (t *Tailer) Run(ctx context.Context, log *slog.Logger) {
	var before map[uuid.UUID]int32
	rpc.Every(ctx, log, "poll watched runs", pollInterval, nil, func(ctx context.Context) error {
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
			}
		}
		before = counts
		return nil
	})
}

// follow calls step with the run's state now and after each change, until step is done or fails.
func (t *Tailer) follow(ctx context.Context, run uuid.UUID, step func(store.RunState) (done bool, err error)) error {
	changed, unsubscribe := t.db.Hints.Subscribe(postgres.RunChanged(run))
	defer unsubscribe()
	t.count(run, 1)
	defer t.count(run, -1)
	for {
		var state store.RunState
		err := rpc.Retry(ctx, patience, func() (err error) {
			state, err = store.GetRunState(ctx, t.db, run)
			return err
		})
		if err != nil {
			return err
		}
		if done, err := step(state); done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (t *Tailer) count(run uuid.UUID, change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.watchers[run] += change; t.watchers[run] == 0 {
		delete(t.watchers, run)
	}
}

// Wait returns when the run has ended or is paused.
func (t *Tailer) Wait(ctx context.Context, run uuid.UUID) error {
	return t.follow(ctx, run, func(state store.RunState) (bool, error) { return state.Ended || state.Paused, nil })
}

// Watch sends the run's events from index next, and returns after its last.
func (t *Tailer) Watch(ctx context.Context, run uuid.UUID, next int32, send func(*apiv1.RunEvent) error) error {
	return t.follow(ctx, run, func(state store.RunState) (bool, error) {
		for next < state.EventCount {
			var events []*apiv1.RunEvent
			err := rpc.Retry(ctx, patience, func() (err error) {
				events, err = postgres.ReadEvents(ctx, t.db, run, next)
				return err
			})
			if err != nil {
				return false, err
			}
			if len(events) == 0 || events[0].GetIndex() != next {
				return false, t.missing(ctx, run)
			}
			for _, event := range events {
				event.SessionId = state.SessionID
				if err := send(event); err != nil {
					return false, err
				}
				next++
			}
		}
		return state.Ended, nil
	})
}

// missing explains a gap in the log: the run was deleted, or retention has passed.
func (t *Tailer) missing(ctx context.Context, run uuid.UUID) error {
	state, err := store.GetRunState(ctx, t.db, run)
	if err != nil {
		return err
	}
	return failure.New(failure.EventsExpired,
		"the events of run %s are older than queue.event_retention_seconds: read the run itself, or watch from index %d", run, state.FirstEvent)
}
