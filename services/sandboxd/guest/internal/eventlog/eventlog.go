// Package eventlog keeps a turn's events until they are acknowledged, and its result.
package eventlog

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// Capacity is how many bytes of events may wait before Append blocks.
	Capacity = 4 << 20
	// overhead is about what an event costs in memory beyond its wire size.
	overhead = 256
	// mergeLimit bounds the copying that merging a delta costs.
	mergeLimit = 8 << 10
)

// Log has any number of writers and readers. Events count from 1.
type Log struct {
	mu sync.Mutex
	// changed is closed and replaced at every change.
	changed chan struct{}
	// events holds those that are not acknowledged yet. Its first has the number acked+1.
	events []*apiv1.RunEvent
	acked  int64
	// read is the last event that a reader has had. Those up to it never change.
	read int64
	// stepEnd is the last event that belongs to work which has ended. No delta joins it.
	stepEnd int64
	bytes   int
	result  *guestv1.TurnResult
	// awaiting has the tool calls that await approval. Readers share it, so it is replaced and never changed.
	awaiting []*apiv1.ToolCall
}

// New returns an empty log.
func New() *Log { return &Log{changed: make(chan struct{})} }

func cost(event *apiv1.RunEvent) int { return proto.Size(event) + overhead }

func (l *Log) last() int64 { return l.acked + int64(len(l.events)) }

func (l *Log) notify() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// await gives up the lock until the next change, or until stop is closed.
func (l *Log) await(stop <-chan struct{}) {
	changed := l.changed
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-changed:
	case <-stop:
	}
}

// Append takes over the event, waiting while the log is full. A delta joins the
// one before it if nobody has read that yet.
func (l *Log) Append(event *apiv1.RunEvent) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.bytes >= Capacity {
		l.await(nil)
	}
	if l.last() > max(l.read, l.stepEnd) {
		tail := l.events[len(l.events)-1]
		if into, delta := deltas(tail, event); into != nil && len(into.Text)+len(delta.Text) <= mergeLimit {
			l.bytes -= cost(tail)
			into.Text += delta.Text
			l.bytes += cost(tail)
			return
		}
	}
	l.events = append(l.events, event)
	l.bytes += cost(event)
	if event.GetToolStarted() != nil || event.GetToolCompleted() != nil || event.GetMemberStarted() != nil || event.GetMemberCompleted() != nil {
		l.stepEnd = l.last()
	}
	l.notify()
}

// EndStep says that all events so far belong to work that has ended. A tool call says the same of the text before it.
func (l *Log) EndStep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stepEnd = l.last()
}

// LastStepEnd returns the number of the last such event. Any text after it belongs to a model call that is under way.
func (l *Log) LastStepEnd() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stepEnd
}

// deltas returns the texts of two events if they are deltas of one kind.
func deltas(a, b *apiv1.RunEvent) (first, second *apiv1.Text) {
	switch {
	case a.GetAgentId() != b.GetAgentId():
	case a.GetText() != nil && b.GetText() != nil:
		return a.GetText(), b.GetText()
	case a.GetReasoning() != nil && b.GetReasoning() != nil:
		return a.GetReasoning(), b.GetReasoning()
	}
	return nil, nil
}

// SetAwaiting replaces the tool calls that await approval.
func (l *Log) SetAwaiting(calls []*apiv1.ToolCall) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaiting = calls
	l.notify()
}

// Finish ends the log.
func (l *Log) Finish(result *guestv1.TurnResult) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.result = result
	l.stepEnd = l.last()
	l.notify()
}

// Reopen takes back the result, for a turn that goes on.
func (l *Log) Reopen() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.result = nil
}

// Result is nil until Finish.
func (l *Log) Result() *guestv1.TurnResult {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.result
}

// Next waits for the events that follow after, or for calls that await approval
// other than those shown. The batch that reaches the latest event has these calls, or the result.
func (l *Log) Next(ctx context.Context, after int64, shown ...*apiv1.ToolCall) (*guestv1.WatchTurnResponse, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for after == l.last() && l.result == nil && (len(l.awaiting) == 0 || slices.Equal(l.awaiting, shown)) && ctx.Err() == nil {
		l.await(ctx.Done())
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if after < l.acked || after > l.read {
		return nil, failure.Invalid("after_seq", "is %d, but must be from %d to %d", after, l.acked, l.read)
	}
	batch := &guestv1.WatchTurnResponse{FirstSeq: after + 1}
	size := 0
	for _, event := range l.events[after-l.acked:] {
		size += cost(event)
		if size > layout.MaxContent || len(batch.Events) == layout.MaxBatch {
			break
		}
		batch.Events = append(batch.Events, event)
	}
	end := after + int64(len(batch.Events))
	l.read = max(l.read, end)
	if end == l.last() {
		batch.Result = l.result
		batch.AwaitingApproval = l.awaiting
	}
	return batch, nil
}

// Ack forgets the events up to seq.
func (l *Log) Ack(seq int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if seq > l.read {
		return failure.Invalid("seq", "is %d, but only %d events have been sent", seq, l.read)
	}
	for ; l.acked < seq; l.acked++ {
		l.bytes -= cost(l.events[0])
		l.events[0] = nil
		l.events = l.events[1:]
	}
	l.notify()
	return nil
}
