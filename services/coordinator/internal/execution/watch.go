package execution

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// The guest is told to forget stored events well before its buffer is full.
	ackBytes  = 256 << 10
	ackEvents = 512
	// readAhead messages, with maxBatchBytes between them, may wait while a batch is stored. They then become the next batch.
	readAhead     = 32
	maxBatchBytes = 1 << 20
)

// watch reads one stream of the turn, from the last stored event, and stores
// what it brings. The events that come with the result are not flushed.
func (f *follower) watch(ctx context.Context) (*guestv1.TurnResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f.events.discardUnstored()
	if f.events.stored > 0 {
		if err := f.ack(ctx); err != nil {
			return nil, err
		}
	}
	stream, err := f.computer.Guest().WatchTurn(ctx, &guestv1.WatchTurnRequest{
		Fence: f.computer.Fence(), Key: f.key, AfterSeq: f.events.stored, HeartbeatSeconds: f.x.tracker.Heartbeat().Seconds(),
	})
	if err != nil {
		return nil, err
	}
	messages := make(chan *guestv1.WatchTurnResponse, readAhead)
	room := semaphore.NewWeighted(maxBatchBytes)
	// streamErr may be read once messages is closed.
	var streamErr error
	go func() {
		defer close(messages)
		streamErr = receive(ctx, stream, messages, room)
	}()

	var batchBytes, unackedBytes int
	acked := f.events.stored
	for message := range messages {
		room.Release(weigh(message))
		f.x.tracker.Progressed()
		if err := markMembers(f.turn.agent, message.GetEvents()); err != nil {
			return nil, err
		}
		f.tools.observe(ctx, message)
		f.events.add(message.GetEvents())
		if message.GetResult() != nil {
			return message.GetResult(), nil
		}
		batchBytes += proto.Size(message)
		awaiting := message.GetAwaitingApproval()
		batchCanGrow := len(awaiting) == 0 && len(messages) > 0 && batchBytes < maxBatchBytes
		if batchCanGrow {
			continue
		}
		if err := f.events.flush(ctx); err != nil {
			return nil, err
		}
		if len(awaiting) > 0 {
			return nil, &awaitingApproval{calls: awaiting, denyAfterSeconds: f.turn.agent.GetApprovalTimeoutSeconds()}
		}
		unackedBytes += batchBytes
		batchBytes = 0
		if unackedBytes >= ackBytes || f.events.stored-acked >= ackEvents {
			if err := f.ack(ctx); err != nil {
				return nil, err
			}
			unackedBytes = 0
			acked = f.events.stored
		}
	}
	return nil, fmt.Errorf("watch turn: %w", streamErr)
}

// weigh returns the room that a message takes while it waits. The largest wait alone.
func weigh(message *guestv1.WatchTurnResponse) int64 {
	return int64(min(proto.Size(message), maxBatchBytes))
}

// receive passes on the stream's messages, each once there is room for it, until the stream fails or ctx ends.
func receive(ctx context.Context, stream guestv1.GuestService_WatchTurnClient, messages chan<- *guestv1.WatchTurnResponse, room *semaphore.Weighted) (err error) {
	defer panics.Recover(&err)
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		if err := room.Acquire(ctx, weigh(message)); err != nil {
			return err
		}
		select {
		case messages <- message:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// ack lets the guest forget the events that are stored.
func (f *follower) ack(ctx context.Context) error {
	_, err := f.computer.Guest().AckTurn(ctx, &guestv1.AckTurnRequest{Fence: f.computer.Fence(), Key: f.key, Seq: f.events.stored})
	return err
}

// markMembers gives the events of a team's members their depth, and refuses those of anyone else.
func markMembers(leader *configv1.AgentSpec, events []*apiv1.RunEvent) error {
	for _, event := range events {
		if event.GetAgentId() == "" {
			continue
		}
		isMember := slices.ContainsFunc(leader.GetMembers(), func(member *configv1.AgentSpec) bool { return member.GetId() == event.GetAgentId() })
		if !isMember {
			return failure.New(failure.ComputerFailed, "the guest sent an event of an agent that is not in the team: submit the run again, and rebuild the image if this recurs")
		}
		event.Depth = 1
	}
	return nil
}
