package computers

import (
	"context"
	"errors"
	"io"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/services/coordinator/internal/progress"
)

var restoredBytes = telemetry.CheckpointBytes.WithLabelValues(string(telemetry.Restore))

// restore pipes the recovery point into a new computer. A stream that breaks
// part-way cannot be taken up again, so its computer must then be given up.
// held is nil unless the computer's disk has files already.
func restore(ctx context.Context, r Request, computer *Computer, d *download, held *guestv1.HeldFiles) (stamp []byte, err error) {
	defer r.Tracker.Clock(&r.Tracker.Timing.RestoreMs)()
	err = progress.Phase(ctx, telemetry.Restore, func(ctx context.Context) error {
		var first *checkpointdv1.GetResponse
		err := computer.holder.Retry(ctx, computer.patience, func() (err error) {
			if err := failpoint.Reach(ctx, failpoint.Restore, r.Execution.SessionID); err != nil {
				return err
			}
			first, err = d.first(ctx)
			return err
		})
		if err != nil {
			return err
		}
		root := r.Execution.Root
		if d.request.GetWithoutConversations() {
			// The stream then holds another tree than the recovery point's, and names it.
			root = first.GetRoot()
		}
		// Where each call is slow, the provider asks for several pieces in one.
		joinUpTo := providers.Of(r.Agent.GetSandbox()).RestoreBytes
		return SendPieces(first.GetData(), d.next, joinUpTo, func(piece *guestv1.RestoreRequest) error {
			defer r.Tracker.Progressed()
			piece.Fence = computer.Fence()
			piece.Root = root
			piece.Held = held
			return computer.Call(ctx, func(guest guestv1.GuestServiceClient) error {
				restored, err := guest.Restore(ctx, piece)
				stamp = restored.GetStamp()
				return err
			})
		})
	})
	return stamp, err
}

// SendPieces sends data, and then what next gives, as the pieces of one restore. It joins them up to joinUpTo
// bytes. The guest must be told which is the last, so each is sent only once the piece after it has been read.
func SendPieces(data []byte, next func() (*checkpointdv1.GetResponse, error), joinUpTo int, send func(*guestv1.RestoreRequest) error) error {
	var offset int64
	for {
		following, err := next()
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		if !last && len(data)+len(following.GetData()) <= joinUpTo {
			data = append(data, following.GetData()...)
			continue
		}
		err = send(&guestv1.RestoreRequest{Offset: offset, Data: data, Last: last})
		restoredBytes.Add(float64(len(data)))
		if err != nil || last {
			return err
		}
		offset += int64(len(data))
		data = following.GetData()
	}
}
