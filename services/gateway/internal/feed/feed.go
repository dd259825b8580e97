// Package feed follows the changes to all runs and sessions. One poll serves all of
// a gateway's watchers, and only one that has fallen behind reads Postgres for itself.
package feed

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/postgres"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

const (
	pollInterval   = 200 * time.Millisecond
	expiryInterval = time.Minute
	// cursorInterval is how often a watcher that gets no item is told how far it has come, so that its cursor does not expire.
	cursorInterval = 30 * time.Second
	// pageItems are read at a time, and as many are kept in memory.
	pageItems = 512
	// itemBytes is about what an item with the longest ids takes.
	itemBytes = 2 << 10
	// patience lets a stream outlast a restart or failover of Postgres.
	patience = 2 * time.Minute
)

var errExpired = failure.New(failure.EventsExpired,
	"the feed no longer has that cursor, which is older than gateway.feed_retention_seconds or from before a restore: watch without one, and then list what you need")

// Feed is one gateway's view.
type Feed struct {
	db *postgres.DB

	mu       sync.Mutex
	watchers int
	// recent has the items up to newest, with no gap. It is replaced, and never changed.
	recent []*apiv1.FeedItem
	newest int64
	// advanced is closed when newest has risen.
	advanced chan struct{}
}

// New returns a feed that must be run.
func New(db *postgres.DB) *Feed { return &Feed{db: db, advanced: make(chan struct{})} }

// Run polls, and removes the items that are older than so many seconds, until ctx ends.
func (f *Feed) Run(ctx context.Context, log *slog.Logger, retentionSeconds float64) {
	var jobs sync.WaitGroup
	jobs.Go(func() { background.Every(ctx, log, "poll the feed", pollInterval, nil, f.poll) })
	background.Every(ctx, log, "expire the feed", expiryInterval, nil, func(ctx context.Context) error {
		if _, err := store.PlaceFeed(ctx, f.db); err != nil {
			return err
		}
		return store.ExpireFeed(ctx, f.db, retentionSeconds)
	})
	jobs.Wait()
}

func (f *Feed) poll(ctx context.Context) error {
	f.mu.Lock()
	watchers, known, recent := f.watchers, f.newest, f.recent
	f.mu.Unlock()
	if watchers == 0 {
		return nil
	}
	newest, err := store.PlaceFeed(ctx, f.db)
	if err != nil || newest == known {
		return err
	}
	added, err := store.ReadFeed(ctx, f.db, max(known, newest-pageItems), newest)
	if err != nil {
		return err
	}
	if int64(len(added)) != newest-known {
		recent = nil
	}
	recent = slices.Concat(recent, added)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent = recent[max(len(recent)-pageItems, 0):]
	f.newest = newest
	close(f.advanced)
	f.advanced = make(chan struct{})
	return nil
}

// Watch sends a cursor, and then each wanted item after it, until ctx ends. after is nil for now. The items are shared, and must not be changed.
func (f *Feed) Watch(ctx context.Context, after *int64, wanted func(*apiv1.FeedItem) bool, send func(*apiv1.FeedItem) error) error {
	f.addWatchers(1)
	defer f.addWatchers(-1)
	at, err := f.start(ctx, after)
	if err != nil {
		return err
	}
	tell := time.NewTicker(cursorInterval)
	defer tell.Stop()
	err = send(cursorItem(at))
	for err == nil {
		var items []*apiv1.FeedItem
		var advanced <-chan struct{}
		items, advanced, err = f.itemsAfter(ctx, at)
		for _, item := range items {
			at = item.GetCursor()
			if wanted(item) && err == nil {
				err = send(item)
			}
		}
		if len(items) > 0 || err != nil {
			continue
		}
		admission.From(ctx).Idle()
		select {
		case <-advanced:
		case <-tell.C:
			err = send(cursorItem(at))
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func cursorItem(at int64) *apiv1.FeedItem { return &apiv1.FeedItem{Cursor: at, Type: "cursor"} }

// start returns the position that a watcher begins after. It refuses one that has expired before anything is sent.
func (f *Feed) start(ctx context.Context, after *int64) (int64, error) {
	newest, err := store.PlaceFeed(ctx, f.db)
	if err != nil || after == nil || *after == newest {
		return newest, err
	}
	next, err := store.ReadFeed(ctx, f.db, *after, *after+1)
	if err == nil && len(next) == 0 {
		err = errExpired
	}
	return *after, err
}

func (f *Feed) addWatchers(change int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchers += change
}

// itemsAfter returns the next items. If there are none yet, advanced is closed once there may be.
func (f *Feed) itemsAfter(ctx context.Context, at int64) (items []*apiv1.FeedItem, advanced <-chan struct{}, err error) {
	f.mu.Lock()
	recent, newest, advanced := f.recent, f.newest, f.advanced
	f.mu.Unlock()
	behind := max(newest-at, 0)
	if behind <= int64(len(recent)) {
		return recent[int64(len(recent))-behind:], advanced, nil
	}
	count := min(behind, pageItems)
	err = rpc.Retry(ctx, patience, func() (err error) {
		items, err = admission.Fetch(ctx, admission.Read[[]*apiv1.FeedItem]{
			Read:    func() ([]*apiv1.FeedItem, error) { return store.ReadFeed(ctx, f.db, at, at+count) },
			Weigh:   func(items []*apiv1.FeedItem) int64 { return int64(len(items)) * itemBytes },
			Patient: true,
		})
		return err
	})
	if err == nil && int64(len(items)) != count {
		return nil, nil, errExpired
	}
	return items, advanced, err
}
