// Package appender stores the events of many runs in shared transactions.
package appender

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	// maxCommitBytes keeps one transaction's locks brief.
	maxCommitBytes = 8 << 20
	// A commit that several runs shared is followed by a pause. Otherwise their
	// trickle would keep Postgres and every gateway busy with commits of a few events.
	pausePerRun = time.Millisecond
	maxPause    = 12 * time.Millisecond
)

type request struct {
	batch  runs.Batch
	bytes  int
	result chan error
}

// Appender commits whatever arrived during its last commit, so a lone run waits for nobody.
type Appender struct {
	holder   *runs.Holder
	requests chan request
}

// New returns an appender that must be run.
func New(holder *runs.Holder) *Appender {
	return &Appender{holder: holder, requests: make(chan request)}
}

// Append returns once the batch is stored. It is safe to repeat, and a lease's
// holder must not call it concurrently.
func (a *Appender) Append(ctx context.Context, batch runs.Batch) error {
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
			group, full := a.takeWaiting(first)
			a.commit(ctx, group)
			if !full && len(group) > 1 {
				background.Sleep(ctx, min(time.Duration(len(group))*pausePerRun, maxPause))
			}
		case <-ctx.Done():
			return
		}
	}
}

// takeWaiting returns first and the requests that wait behind it. full says that it left some for the next commit.
func (a *Appender) takeWaiting(first request) (group []request, full bool) {
	group = []request{first}
	for bytes := first.bytes; bytes < maxCommitBytes; {
		select {
		case next := <-a.requests:
			group = append(group, next)
			bytes += next.bytes
		default:
			return group, false
		}
	}
	return group, true
}

func (a *Appender) commit(ctx context.Context, group []request) {
	batches := make([]runs.Batch, len(group))
	for i, r := range group {
		batches[i] = r.batch
	}
	var results []error
	err := panics.Catch(func() (err error) {
		results, err = a.holder.Append(ctx, batches)
		return err
	})
	// One run's event must not cost the others theirs, so each is tried again alone.
	mayBeOneRunsFault := postgres.Refused(err) || failure.Is(err, failure.InternalError)
	if mayBeOneRunsFault && len(group) > 1 {
		for i := range group {
			a.commit(ctx, group[i:i+1])
		}
		return
	}
	for i, r := range group {
		if err != nil {
			r.result <- err
		} else {
			r.result <- results[i]
		}
	}
}
