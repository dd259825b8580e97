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
func restore(ctx context.Context, r Request, computer *Computer, d *download) error {
	defer r.Tracker.Clock(&r.Tracker.Timing.RestoreMs)()
	return progress.Phase(ctx, telemetry.Restore, func(ctx context.Context) error {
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
		return sendPieces(ctx, r, computer, root, first.GetData(), d)
	})
}

// sendPieces sends data, and then the rest of the download. The guest must be told
// which call is the last, so each is sent only once the piece after it has been read.
func sendPieces(ctx context.Context, r Request, computer *Computer, root, data []byte, d *download) error {
	// Where each call is slow, the provider asks for several pieces in one.
	joinUpTo := providers.Of(r.Agent.GetSandbox()).RestoreBytes
	var offset int64
	for {
		following, err := d.next()
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		if !last && len(data)+len(following.GetData()) <= joinUpTo {
			data = append(data, following.GetData()...)
			continue
		}
		request := &guestv1.RestoreRequest{Fence: computer.Fence(), Root: root, Offset: offset, Data: data, Last: last}
		err = computer.Call(ctx, func(guest guestv1.GuestServiceClient) error {
			_, err := guest.Restore(ctx, request)
			return err
		})
		restoredBytes.Add(float64(len(data)))
		if err != nil || last {
			return err
		}
		r.Tracker.Progressed()
		offset += int64(len(data))
		data = following.GetData()
	}
}
