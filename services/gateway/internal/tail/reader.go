package tail

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/postgres"
)

const (
	maxPositions = 256
	// readTimeout keeps one dead connection from holding up every watcher.
	readTimeout = 5 * time.Second
)

// reader asks in one query for all that was wanted during its last, so a lone watcher waits for nobody.
type reader struct {
	db *postgres.DB

	mu sync.Mutex
	// waiting holds the queries that have yet to be sent.
	waiting []*query
	busy    bool
}

type query struct {
	positions map[postgres.Position]struct{}
	done      chan struct{}
	news      map[postgres.Position]postgres.News
	err       error
}

// read returns what a query finds that begins after the call.
func (r *reader) read(ctx context.Context, from postgres.Position) (postgres.News, error) {
	q := r.join(from)
	select {
	case <-q.done:
	case <-ctx.Done():
		return postgres.News{}, ctx.Err()
	}
	news, exists := q.news[from]
	if q.err == nil && !exists {
		return news, postgres.RunNotFound(from.Run)
	}
	return news, q.err
}

func (r *reader) join(from postgres.Position) *query {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == 0 || len(r.waiting[len(r.waiting)-1].positions) == maxPositions {
		r.waiting = append(r.waiting, &query{positions: map[postgres.Position]struct{}{}, done: make(chan struct{})})
	}
	q := r.waiting[len(r.waiting)-1]
	q.positions[from] = struct{}{}
	if !r.busy {
		r.busy = true
		go r.drain()
	}
	return q
}

func (r *reader) drain() {
	for q := r.next(); q != nil; q = r.next() {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		q.news, q.err = postgres.ReadNews(ctx, r.db, slices.Collect(maps.Keys(q.positions)))
		cancel()
		close(q.done)
	}
}

func (r *reader) next() *query {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.busy = len(r.waiting) > 0; !r.busy {
		return nil
	}
	q := r.waiting[0]
	r.waiting = slices.Delete(r.waiting, 0, 1)
	return q
}
