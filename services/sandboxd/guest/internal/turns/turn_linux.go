package turns

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/eventlog"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// Turn is a caller's handle on a turn that is running or has ended. Its methods
// may be called from any goroutine.
type Turn struct {
	key       key
	req       *guestv1.StartTurnRequest
	log       *eventlog.Log
	approvals *harness.Approvals
	started   *startedCalls
	// steering is shared by all turns of the execution.
	steering *harness.Steering
	usage    *usageSum

	// mu guards round, and makes the turn's end and the arrival of a message one after the other.
	mu sync.Mutex
	// round is the latest.
	round *round
}

func newTurn(req *guestv1.StartTurnRequest, steering *harness.Steering) *Turn {
	log := eventlog.New()
	started := newStartedCalls()
	emit := func(event *apiv1.RunEvent) {
		log.Append(event)
		started.observe(event)
	}
	return &Turn{
		key: keyOf(req.GetKey()), req: req, log: log, approvals: harness.NewApprovals(log.SetAwaiting, req.GetAllowedCalls()...),
		started: started, steering: steering, usage: &usageSum{emit: emit},
	}
}

func (t *Turn) latestRound() *round {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.round
}

// Watch sends the events that follow the one that req names, in batches, and returns
// once it has sent the result. A batch also names the calls that await approval.
func (t *Turn) Watch(ctx context.Context, req *guestv1.WatchTurnRequest, send func(*guestv1.WatchTurnResponse) error) error {
	after := req.GetAfterSeq()
	var shown []*apiv1.ToolCall
	for {
		batch, err := t.nextBatch(ctx, req, after, shown)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return err
		}
		if !req.GetAcceptsWaiting() {
			rewordWaits(batch.GetEvents())
		}
		if err := send(batch); err != nil {
			return err
		}
		if batch.GetResult() != nil {
			return nil
		}
		after += int64(len(batch.GetEvents()))
		shown = batch.GetAwaitingApproval()
	}
}

// nextBatch returns an empty batch, which is a heartbeat, if the turn has been at work for a while without an event.
func (t *Turn) nextBatch(ctx context.Context, req *guestv1.WatchTurnRequest, after int64, shown []*apiv1.ToolCall) (*guestv1.WatchTurnResponse, error) {
	if !req.GetAcceptsWaiting() {
		return t.log.Next(ctx, after, shown...)
	}
	heartbeat := time.Duration(req.GetHeartbeatSeconds() * float64(time.Second))
	for {
		steps := t.latestRound().steps()
		quiet, cancel := context.WithTimeout(ctx, heartbeat)
		batch, err := t.log.Next(quiet, after, shown...)
		timedOut := quiet.Err() != nil && ctx.Err() == nil
		cancel()
		if err == nil || !timedOut {
			return batch, err
		}
		if now := t.latestRound(); now.steps() > steps || now.waitsOnPurpose() {
			return &guestv1.WatchTurnResponse{FirstSeq: after + 1}, nil
		}
	}
}

// rewordWaits replaces `waiting` events with warnings, for services that do not know the kind.
func rewordWaits(events []*apiv1.RunEvent) {
	for i, event := range events {
		if wait := event.GetWaiting(); wait != nil {
			text := fmt.Sprintf("%s; trying again in %.0f s", wait.GetCause(), wait.GetWaitSeconds())
			events[i] = &apiv1.RunEvent{AgentId: event.GetAgentId(), Kind: &apiv1.RunEvent_Warning{Warning: &apiv1.Text{Text: text}}}
		}
	}
}

// Ack lets the turn forget its events up to seq, which the coordinator has stored.
func (t *Turn) Ack(seq int64) error { return t.log.Ack(seq) }

// Decide answers tool calls that await approval. A decision that is delivered again is ignored.
func (t *Turn) Decide(decisions []*apiv1.Decision) { t.approvals.Decide(decisions) }

// Result is nil while the turn is running.
func (t *Turn) Result() *guestv1.TurnResult { return t.log.Result() }
