package execution

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
)

// piecesAhead bounds the pieces, of up to 1 MiB, that all downloads hold for computers that are not ready yet.
const piecesAhead = 32

var roomAhead = semaphore.NewWeighted(piecesAhead)

// download reads the recovery point from checkpointd. It begins while the computer is being made.
type download struct {
	request *checkpointdv1.GetRequest
	cancel  context.CancelFunc
	// wanted ends the reading ahead. The fields below may be used once stopped is closed.
	wanted  atomic.Bool
	stopped chan struct{}

	stream checkpointdv1.CheckpointService_GetClient
	ahead  []*checkpointdv1.GetResponse
	// err follows the pieces in ahead.
	err error
}

// beginDownload returns a download that must be closed.
func (x *execution) beginDownload(ctx context.Context, withoutConversations bool) *download {
	d := &download{
		request: &checkpointdv1.GetRequest{CheckpointId: x.Checkpoint.String(), WithoutConversations: withoutConversations},
		stopped: make(chan struct{}),
	}
	ctx, d.cancel = context.WithCancel(ctx)
	go func() {
		defer close(d.stopped)
		d.stream, d.err = x.Checkpoints.Get(ctx, d.request)
		for d.err == nil && !d.wanted.Load() && roomAhead.TryAcquire(1) {
			var piece *checkpointdv1.GetResponse
			if piece, d.err = d.stream.Recv(); d.err != nil {
				roomAhead.Release(1)
				return
			}
			d.ahead = append(d.ahead, piece)
		}
	}()
	return d
}

// next must not be called before stopped is closed.
func (d *download) next() (piece *checkpointdv1.GetResponse, err error) {
	if len(d.ahead) > 0 {
		piece, d.ahead[0], d.ahead = d.ahead[0], nil, d.ahead[1:]
		roomAhead.Release(1)
		return piece, nil
	} else if d.err != nil {
		return nil, d.err
	}
	return d.stream.Recv()
}

// first ends the reading ahead. If that has failed, it starts over, since no computer has seen any of it.
func (d *download) first(ctx context.Context, from checkpointdv1.CheckpointServiceClient) (piece *checkpointdv1.GetResponse, err error) {
	d.wanted.Store(true)
	<-d.stopped
	if d.err != nil && !errors.Is(d.err, io.EOF) {
		d.close()
		ctx, d.cancel = context.WithCancel(ctx)
		d.stream, d.err = from.Get(ctx, d.request)
	}
	if piece, err = d.next(); err != nil {
		d.err = err
	}
	return piece, err
}

func (d *download) close() {
	d.cancel()
	<-d.stopped
	roomAhead.Release(int64(len(d.ahead)))
	d.ahead = nil
}

// restore pipes the recovery point into the new computer. A stream that breaks
// part-way cannot be taken up again, so its computer is given up.
func (x *execution) restore(ctx context.Context, d *download) (err error) {
	ctx, end := x.observePhase(ctx, telemetry.Restore)
	defer end(&err)
	defer x.clock(&x.report.Timing.RestoreMs)()
	var piece *checkpointdv1.GetResponse
	err = rpc.Retry(ctx, x.patience(), func() (err error) {
		if err = failpoint.Reach(ctx, failpoint.Restore, x.SessionID); err == nil {
			piece, err = d.first(ctx, x.Checkpoints)
		}
		return err
	})
	root := x.Root
	if d.request.GetWithoutConversations() {
		root = piece.GetRoot()
	}
	gather := providers.Of(x.Agent.GetSandbox()).RestoreBytes
	for offset := int64(0); err == nil; {
		request := &guestv1.RestoreRequest{Fence: x.fence(), Root: root, Offset: offset, Data: piece.GetData()}
		for piece, err = d.next(); err == nil && len(request.Data)+len(piece.GetData()) <= gather; piece, err = d.next() {
			request.Data = append(request.Data, piece.GetData()...)
		}
		if errors.Is(err, io.EOF) {
			request.Last = true
		} else if err != nil {
			break
		}
		err = x.callGuest(ctx, func(ctx context.Context, guest guestv1.GuestServiceClient) error {
			_, err := guest.Restore(ctx, request)
			return err
		})
		restoredBytes.Add(float64(len(request.GetData())))
		if request.GetLast() {
			break
		}
		offset += int64(len(request.GetData()))
		x.progressed()
	}
	return err
}
