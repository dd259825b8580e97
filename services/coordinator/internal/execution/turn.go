package execution

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failpoint"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/rpc"
)

const (
	// The guest is told to forget stored events well before its buffer is full.
	ackBytes  = 256 << 10
	ackEvents = 512
	// readAhead messages wait while a batch is stored, and then become the next batch.
	readAhead      = 32
	maxBatchBytes  = 1 << 20
	reconnectDelay = 25 * time.Millisecond
)

func (x *execution) turnKey() *guestv1.TurnKey {
	return &guestv1.TurnKey{ExecutionId: x.ID.String(), Turn: x.Turn}
}

// follow starts the turn, unless it has started, and stores its events until
// it ends. It returns the result, and the last events, which are not stored yet.
func (x *execution) follow(ctx context.Context) (*guestv1.TurnResult, postgres.Batch, error) {
	for {
		// After a broken stream, the repeated start shows that the computer can still be reached.
		err := x.callGuest(ctx, func(ctx context.Context, guest guestv1.GuestServiceClient) error {
			if err := failpoint.Reach(ctx, failpoint.Start, x.SessionID); err != nil {
				return err
			}
			_, err := guest.StartTurn(ctx, &guestv1.StartTurnRequest{
				Fence: x.fence(), Key: x.turnKey(), RunId: x.lease.Run.String(), Agent: x.Agent,
				Prompt: x.Submission.GetMessage(), ConversationId: x.Conversations[x.Agent.GetId()],
			})
			return err
		})
		if err != nil {
			return nil, postgres.Batch{}, err
		}
		result, rest, err := x.watch(ctx, guestv1.NewGuestServiceClient(x.route.Conn()))
		if _, final := failure.From(err); err == nil || final || !rpc.Sleep(ctx, reconnectDelay) {
			return result, rest, err
		}
		x.log.Debug("watching the turn again", "error", describe(err))
	}
}

// watch reads one stream, from the last stored event.
func (x *execution) watch(ctx context.Context, guest guestv1.GuestServiceClient) (*guestv1.TurnResult, postgres.Batch, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ack := func() error {
		_, err := guest.AckTurn(ctx, &guestv1.AckTurnRequest{Fence: x.fence(), Key: x.turnKey(), Seq: x.TurnSeq})
		return err
	}
	if x.TurnSeq > 0 {
		if err := ack(); err != nil {
			return nil, postgres.Batch{}, err
		}
	}
	stream, err := guest.WatchTurn(ctx, &guestv1.WatchTurnRequest{Fence: x.fence(), Key: x.turnKey(), AfterSeq: x.TurnSeq})
	if err != nil {
		return nil, postgres.Batch{}, err
	}
	messages := make(chan *guestv1.WatchTurnResponse, readAhead)
	var streamErr error
	go func() {
		defer close(messages)
		for {
			var message *guestv1.WatchTurnResponse
			if message, streamErr = stream.Recv(); streamErr != nil {
				return
			}
			select {
			case messages <- message:
			case <-ctx.Done():
				streamErr = ctx.Err()
				return
			}
		}
	}()

	batch := postgres.Batch{Lease: x.lease, Turn: x.Turn, AgentID: x.Agent.GetId(), FirstSeq: x.TurnSeq + 1}
	var batchBytes, unackedBytes, unackedEvents int
	for message := range messages {
		if len(message.GetEvents()) > 0 {
			if message.GetFirstSeq() != batch.FirstSeq+int64(len(batch.Events)) {
				return nil, batch, brokenGuest("events out of order")
			}
			x.progressed()
		}
		for _, event := range message.GetEvents() {
			batch.Events = append(batch.Events, checkedEvent(event))
		}
		if message.GetResult() != nil {
			return message.GetResult(), batch, nil
		}
		if batchBytes += proto.Size(message); len(messages) > 0 && batchBytes < maxBatchBytes {
			continue
		}
		if err := x.store(ctx, batch); err != nil {
			return nil, batch, err
		}
		x.TurnSeq += int64(len(batch.Events))
		unackedBytes, unackedEvents = unackedBytes+batchBytes, unackedEvents+len(batch.Events)
		batch.FirstSeq, batch.Events, batchBytes = x.TurnSeq+1, nil, 0
		if unackedBytes >= ackBytes || unackedEvents >= ackEvents {
			if err := ack(); err != nil {
				return nil, batch, err
			}
			unackedBytes, unackedEvents = 0, 0
		}
	}
	return nil, batch, fmt.Errorf("watch turn: %w", streamErr)
}

func (x *execution) store(ctx context.Context, batch postgres.Batch) error {
	if len(batch.Events) == 0 {
		return nil
	}
	return x.persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Append, x.SessionID); err != nil {
			return err
		}
		return x.Appender.Append(ctx, batch)
	})
}
