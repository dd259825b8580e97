//go:build bench

package bench

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// minimalQueue is one table, and one statement for each of enqueue, claim and
// finish. Its workers hear of each job in memory, so no claim comes back empty.
type minimalQueue struct {
	ctx  context.Context
	pool *pgxpool.Pool
	// slots and jobs hold a token for each.
	slots, jobs chan struct{}
	claimed     chan func() string
}

// newMinimalQueue uses q's Postgres, and as many workers and connections as q has in all.
func newMinimalQueue(q *queueService) *minimalQueue {
	settings := must(pgxpool.ParseConfig(q.postgres.URL()))
	settings.MaxConns = int32(2 * q.connections)
	m := &minimalQueue{
		ctx: q.t.Context(), slots: make(chan struct{}, q.slots), jobs: make(chan struct{}, queueRound), claimed: make(chan func() string),
	}
	m.pool = must(pgxpool.NewWithConfig(m.ctx, settings))
	q.t.Cleanup(m.pool.Close)
	must(m.pool.Exec(m.ctx, `
		CREATE TABLE jobs (id bigserial PRIMARY KEY, session text NOT NULL, message text NOT NULL, status text NOT NULL DEFAULT 'pending');
		CREATE INDEX ON jobs (id) WHERE status = 'pending'`))
	for range q.slots {
		go m.work()
	}
	return m
}

func (m *minimalQueue) enqueue(session string) {
	must(m.pool.Exec(m.ctx, "INSERT INTO jobs (session, message) VALUES ($1, $2)", session, queueMessage))
	m.jobs <- struct{}{}
}

func (m *minimalQueue) offer(slots int) {
	for range slots {
		m.slots <- struct{}{}
	}
}

func (m *minimalQueue) claim() []func() string { return []func() string{<-m.claimed} }

func (m *minimalQueue) take(tokens <-chan struct{}) bool {
	select {
	case <-tokens:
		return true
	case <-m.ctx.Done():
		return false
	}
}

func (m *minimalQueue) work() {
	for m.take(m.slots) && m.take(m.jobs) {
		var id int64
		var session string
		must(0, m.pool.QueryRow(m.ctx, `
			UPDATE jobs SET status = 'running'
			WHERE id = (SELECT id FROM jobs WHERE status = 'pending' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
			RETURNING id, session`).Scan(&id, &session))
		m.claimed <- func() string {
			must(m.pool.Exec(m.ctx, "UPDATE jobs SET status = 'completed' WHERE id = $1", id))
			return session
		}
	}
}
