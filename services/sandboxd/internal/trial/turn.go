package trial

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// maxTurnBytes bounds what is kept of a turn. No event is acknowledged, so an honest guest stalls well below it.
const maxTurnBytes = 16 << 20

// Turn is one that has started, and is being watched.
type Turn struct {
	Key *guestv1.TurnKey
	// Awaiting receives the first tool call that awaits approval.
	Awaiting chan *apiv1.ToolCall
	// Ended is closed once Wait would not block.
	Ended chan struct{}

	outcome Outcome
	err     error
}

// Outcome is all that a turn has given.
type Outcome struct {
	*guestv1.TurnResult
	Events []*apiv1.RunEvent
}

// StartTurn gives a request its fence and its ids, starts the turn, and watches it for as long as ctx lasts.
func (c *Computer) StartTurn(ctx context.Context, req *guestv1.StartTurnRequest) (*Turn, error) {
	id := uuid.NewString()
	t := &Turn{Key: &guestv1.TurnKey{ExecutionId: id, Turn: 1}, Awaiting: make(chan *apiv1.ToolCall, 1), Ended: make(chan struct{})}
	// Each execution comes with a lease of its own, and so with a higher epoch.
	c.Fence = proto.CloneOf(c.Fence)
	c.Fence.Epoch++
	req.Fence = c.Fence
	req.Key = t.Key
	req.RunId = id
	if _, err := c.Guest.StartTurn(ctx, req); err != nil {
		return nil, err
	}
	stream, err := c.Guest.WatchTurn(ctx, &guestv1.WatchTurnRequest{Fence: c.Fence, Key: t.Key})
	if err != nil {
		return nil, fmt.Errorf("watch the turn: %w", err)
	}
	go func() {
		defer close(t.Ended)
		t.err = panics.Catch(func() error { return t.watch(stream) })
	}()
	return t, nil
}

func (t *Turn) watch(stream guestv1.GuestService_WatchTurnClient) error {
	size := 0
	for t.outcome.TurnResult == nil {
		message, err := stream.Recv()
		if err != nil {
			return fmt.Errorf("watch the turn: %w", err)
		}
		if err := untrusted.Batch(message, int64(len(t.outcome.Events))); err != nil {
			return err
		}
		size += proto.Size(message)
		if size > maxTurnBytes {
			return untrusted.Violation("too many events")
		}
		t.outcome.Events = append(t.outcome.Events, message.GetEvents()...)
		t.outcome.TurnResult = message.GetResult()
		if calls := message.GetAwaitingApproval(); len(calls) > 0 && len(t.Awaiting) == 0 {
			t.Awaiting <- calls[0]
		}
	}
	if failed := t.outcome.GetFailure(); failed != nil {
		return failure.FromProto(failed)
	}
	return nil
}

// Wait returns the turn's outcome, or its failure as an error.
func (t *Turn) Wait() (Outcome, error) {
	<-t.Ended
	return t.outcome, t.err
}

// Command runs a script. Its output is the outcome's content.
func (c *Computer) Command(ctx context.Context, agent *configv1.AgentSpec, script string) (Outcome, error) {
	t, err := c.StartTurn(ctx, &guestv1.StartTurnRequest{Agent: agent, Command: &apiv1.Command{Script: script}})
	if err != nil {
		return Outcome{}, err
	}
	return t.Wait()
}
