package previewing

import (
	"bytes"
	"context"
	"errors"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

// errNotBegun means that checkpointd has not answered for now, and that the computer has been sent nothing.
var errNotBegun = errors.New("checkpointd does not answer")

type fileStream = grpc.ServerStreamingClient[checkpointdv1.GetResponse]

// restore fills a new computer. It gets no conversation, since whoever opens a preview may not be allowed to read that.
func (h *holder) restore(ctx context.Context, checkpoint uuid.UUID) error {
	var broken error
	err := h.computer.call(ctx, func() error {
		err := h.load(ctx, false, func(ctx context.Context) (fileStream, error) {
			return h.Checkpoints.Get(ctx, &checkpointdv1.GetRequest{CheckpointId: checkpoint.String(), WithoutConversations: true})
		})
		if errors.Is(err, errNotBegun) {
			return err
		}
		broken = err
		return nil
	})
	return errors.Join(err, broken)
}

// update changes the computer's files in place.
func (h *holder) update(ctx context.Context, from *uuid.UUID, to uuid.UUID) error {
	return h.load(ctx, true, func(ctx context.Context) (fileStream, error) {
		return h.Checkpoints.GetUpdate(ctx, &checkpointdv1.GetUpdateRequest{FromId: previews.Text(from), ToId: to.String()})
	})
}

// load pipes a stream of checkpointd's into the computer.
func (h *holder) load(ctx context.Context, isUpdate bool, open func(context.Context) (fileStream, error)) error {
	select {
	case h.loading <- struct{}{}:
		defer func() { <-h.loading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var first *checkpointdv1.GetResponse
	stream, err := open(ctx)
	if err == nil {
		first, err = stream.Recv()
	}
	if _, isFinal := failure.From(err); err != nil && (!isFinal || failure.Is(err, failure.Overloaded)) {
		return errNotBegun
	} else if err != nil {
		return err
	}
	h.computer.hasNewFiles = isUpdate && !bytes.Equal(first.GetRoot(), h.computer.root)
	h.computer.root = first.GetRoot()
	return computers.SendPieces(first.GetData(), stream.Recv, 0, func(piece *guestv1.RestoreRequest) error {
		piece.Fence = h.computer.fence
		piece.Root = first.GetRoot()
		piece.Update = isUpdate
		return h.computer.call(ctx, func() error {
			_, err := h.computer.guest.Restore(ctx, piece)
			return err
		})
	})
}
