package turns

import (
	"context"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/eventlog"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
)

// Turn is a caller's handle on a turn that is running or has ended. Its methods
// may be called from any goroutine.
type Turn struct {
	key       key
	log       *eventlog.Log
	approvals *harness.Approvals
}

func newTurn(req *guestv1.StartTurnRequest) *Turn {
	log := eventlog.New()
	return &Turn{key: keyOf(req.GetKey()), log: log, approvals: harness.NewApprovals(log.SetAwaiting)}
}

// Watch sends the events that follow the one numbered after, in batches, and
// returns once it has sent the result. A batch also names the calls that await approval.
func (t *Turn) Watch(ctx context.Context, after int64, send func(*guestv1.WatchTurnResponse) error) error {
	var shown []*apiv1.ToolCall
	for {
		batch, err := t.log.Next(ctx, after, shown...)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return err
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

// Ack lets the turn forget its events up to seq, which the coordinator has stored.
func (t *Turn) Ack(seq int64) error { return t.log.Ack(seq) }

// Decide answers tool calls that await approval. A decision that is delivered again is ignored.
func (t *Turn) Decide(decisions []*apiv1.Decision) { t.approvals.Decide(decisions) }

// Result is nil while the turn is running.
func (t *Turn) Result() *guestv1.TurnResult { return t.log.Result() }
