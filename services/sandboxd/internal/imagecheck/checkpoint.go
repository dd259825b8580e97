package imagecheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// maxCheckpointBytes is far more than a conversation of a few turns needs.
const maxCheckpointBytes = 64 << 20

// checkpoint is a whole capture, which is kept in memory in place of a store.
type checkpoint struct {
	root snapshot.Hash
	// restoreStream has its objects in the order in which a guest restores them.
	restoreStream []byte
}

// receiveCheckpoint reads a capture that has no parent, and checks that its tree is complete.
func receiveCheckpoint(stream grpc.ServerStreamingClient[guestv1.CaptureResponse]) (checkpoint, error) {
	var captured []byte
	for {
		message, err := stream.Recv()
		if err != nil {
			return checkpoint{}, err
		}
		if err := untrusted.Capture(message); err != nil {
			return checkpoint{}, err
		}
		captured = append(captured, message.GetData()...)
		switch {
		case message.GetSkipped():
			return checkpoint{}, errors.New("the guest found nothing to save")
		case len(captured) > maxCheckpointBytes:
			return checkpoint{}, fmt.Errorf("a few short turns have left more than %d MiB to save", maxCheckpointBytes>>20)
		case len(message.GetRoot()) > 0:
			root := snapshot.Hash(message.GetRoot())
			ordered, err := orderForRestore(root, captured)
			return checkpoint{root, ordered}, err
		}
	}
}

// orderForRestore turns a capture stream, in which the root comes last, into a restore stream, in which it comes first.
func orderForRestore(root snapshot.Hash, captured []byte) ([]byte, error) {
	from, err := snapshot.NewStreamReader(bytes.NewReader(captured))
	if err != nil {
		return nil, err
	}
	objects := map[snapshot.Hash]snapshot.Object{}
	for objects[root].Kind != snapshot.KindRoot {
		o, err := from.Next(nil)
		if err != nil {
			return nil, err
		}
		objects[o.Hash] = o
	}

	var ordered bytes.Buffer
	to := snapshot.NewStreamWriter(&ordered, snapshot.Hash{})
	walker := snapshot.NewWalker(func(ref snapshot.Ref) (snapshot.Object, error) {
		o, ok := objects[ref.Hash]
		if !ok {
			return o, fmt.Errorf("%w: the capture lacks the object %s", snapshot.ErrDamaged, ref.Hash)
		}
		return o, to.Write(o)
	}, snapshot.Limits{Bytes: maxCheckpointBytes})
	top, err := walker.Root(root)
	if err != nil {
		return nil, err
	}
	for _, area := range []snapshot.Ref{top.Conversations, top.Workspace.Ref} {
		if err := walker.All(area); err != nil {
			return nil, err
		}
	}
	err = to.Flush()
	return ordered.Bytes(), err
}

func (c checkpoint) restore(ctx context.Context, to *trial.Computer) error {
	offset := 0
	for piece := range slices.Chunk(c.restoreStream, layout.MaxContent) {
		end := offset + len(piece)
		req := &guestv1.RestoreRequest{Fence: to.Fence, Root: c.root.Bytes(), Offset: int64(offset), Data: piece, Last: end == len(c.restoreStream)}
		if _, err := to.Guest.Restore(ctx, req); err != nil {
			return err
		}
		offset = end
	}
	return nil
}
