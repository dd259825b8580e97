// Package leases gets leases from the queue and keeps them alive.
package leases

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/queuev1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/runs"
)

const (
	reconnectDelay = 100 * time.Millisecond
	// drainTimeout bounds the wait at shutdown for leases that are on their way.
	drainTimeout = 500 * time.Millisecond
)

// Claimer offers its free slots to the queue and drives each lease that it gets.
type Claimer struct {
	Holder string
	Slots  int32
	Queue  queuev1.QueueServiceClient
	Keeper *Keeper
	// Drive returns when the execution has ended, or soon after its context has.
	Drive func(context.Context, runs.Lease)
	Log   *slog.Logger

	mu sync.Mutex
	// stream is nil while slots cannot be offered.
	stream  queuev1.QueueService_ClaimClient
	busy    int32
	driving sync.WaitGroup
}

// Run returns once ctx has ended and every lease has been handed back.
func (c *Claimer) Run(ctx context.Context) {
	for ctx.Err() == nil {
		err := panics.Catch(func() error { return c.claim(ctx) })
		if ctx.Err() == nil {
			c.Log.Debug("reconnecting to the queue", "error", err)
		}
		background.Sleep(ctx, reconnectDelay)
	}
	c.driving.Wait()
}

func (c *Claimer) claim(ctx context.Context) error {
	streamCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	// At shutdown the stream stays open a little longer, so that leases on their way can be handed back.
	stopDraining := context.AfterFunc(ctx, func() {
		c.withdraw()
		time.AfterFunc(drainTimeout, cancel)
	})
	defer stopDraining()
	stream, err := c.Queue.Claim(streamCtx, grpc.WaitForReady(true))
	if err != nil {
		return err
	}
	defer c.withdraw()
	c.mu.Lock()
	c.stream = stream
	c.offer(c.Slots - c.busy)
	c.mu.Unlock()
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		for _, granted := range response.GetLeases() {
			run, runErr := uuid.Parse(granted.GetRunId())
			session, sessionErr := uuid.Parse(granted.GetSessionUid())
			if err := errors.Join(runErr, sessionErr); err != nil {
				return err
			}
			c.start(ctx, runs.Lease{Run: run, Session: session, Epoch: granted.GetEpoch()})
		}
	}
}

func (c *Claimer) start(ctx context.Context, lease runs.Lease) {
	c.mu.Lock()
	c.busy++
	c.mu.Unlock()
	c.driving.Go(func() {
		defer c.freeSlot(ctx)
		defer panics.Log()
		c.Keeper.Hold(ctx, lease, c.Drive)
	})
}

func (c *Claimer) freeSlot(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy--
	if ctx.Err() == nil {
		c.offer(1)
	}
}

// offer tells the queue of free slots. The caller must hold c.mu. If the send
// fails, so does the stream's Recv, and the next stream offers all free slots.
func (c *Claimer) offer(slots int32) {
	if c.stream != nil {
		_ = c.stream.Send(&queuev1.ClaimRequest{Holder: c.Holder, Slots: slots})
	}
}

func (c *Claimer) withdraw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stream != nil {
		_ = c.stream.CloseSend()
		c.stream = nil
	}
}
