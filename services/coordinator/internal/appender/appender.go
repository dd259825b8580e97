// Package appender stores the events of many runs in shared transactions.
package appender

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/postgres"
)

// maxCommitBytes keeps one transaction's locks brief.
const maxCommitBytes = 8 << 20

type request struct {
	batch  postgres.Batch
	bytes  int
	result chan error
}

// Appender commits whatever arrived during its last commit, so a lone run waits for nobody.
type Appender struct {
	db       *postgres.DB
	requests chan request
}

// New returns an appender that must be run.
func New(db *postgres.DB) *Appender { return &Appender{db: db, requests: make(chan request)} }

// Append returns once the batch is stored. It is safe to repeat, and a lease's
// holder must not call it concurrently.
func (a *Appender) Append(ctx context.Context, batch postgres.Batch) error {
	r := request{batch: batch, result: make(chan error, 1)}
	for _, event := range batch.Events {
		r.bytes += proto.Size(event)
	}
	select {
	case a.requests <- r:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-r.result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Run serves until ctx ends.
func (a *Appender) Run(ctx context.Context) {
	for {
		select {
		case first := <-a.requests:
			a.commit(ctx, a.gather(first))
		case <-ctx.Done():
			return
		}
	}
}

func (a *Appender) gather(first request) []request {
	group := []request{first}
	for bytes := first.bytes; bytes < maxCommitBytes; {
		select {
		case next := <-a.requests:
			group, bytes = append(group, next), bytes+next.bytes
		default:
			return group
		}
	}
	return group
}

func (a *Appender) commit(ctx context.Context, group []request) {
	batches := make([]postgres.Batch, len(group))
	for i, r := range group {
		batches[i] = r.batch
	}
	results, err := a.db.Append(ctx, batches)
	// One run's event must not cost the others theirs.
	if postgres.Refused(err) && len(group) > 1 {
		for i := range group {
			a.commit(ctx, group[i:i+1])
		}
		return
	}
	for i, r := range group {
		if err != nil {
			results[i] = err
		}
		r.result <- results[i]
	}
}
