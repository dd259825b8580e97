package computers

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
)

// numberedPieces serves streams of the pieces 0, 1 and so on. The first breaks at breakAt.
type numberedPieces struct {
	checkpointdv1.CheckpointServiceClient
	grpc.ClientStream
	count, breakAt, next, streams int
	// ctx is that of the last stream.
	ctx context.Context
}

func (n *numberedPieces) Get(ctx context.Context, _ *checkpointdv1.GetRequest, _ ...grpc.CallOption) (checkpointdv1.CheckpointService_GetClient, error) {
	n.ctx = ctx
	n.next = 0
	n.streams++
	return n, nil
}

func (n *numberedPieces) Recv() (*checkpointdv1.GetResponse, error) {
	if n.streams == 1 && n.next == n.breakAt {
		return nil, errors.New("checkpointd went away")
	} else if n.next == n.count {
		return nil, io.EOF
	}
	n.next++
	return &checkpointdv1.GetResponse{Data: []byte{byte(n.next - 1)}}, nil
}

func TestDownloadReadsAheadWithinItsRoom(t *testing.T) {
	for name, c := range map[string]struct{ count, breakAt, ahead, read, streams int }{
		"small":        {count: 3, breakAt: -1, ahead: 3, read: 3, streams: 1},
		"large":        {count: 50, breakAt: -1, ahead: piecesAhead, read: 50, streams: 1},
		"broken ahead": {count: 50, breakAt: 5, ahead: 5, read: 50, streams: 2},
		"given up":     {count: 50, breakAt: -1, ahead: piecesAhead, read: 2, streams: 1},
	} {
		t.Run(name, func(t *testing.T) {
			store := &numberedPieces{count: c.count, breakAt: c.breakAt}
			d := beginDownload(t.Context(), store, &checkpointdv1.GetRequest{})
			<-d.stopped
			if store.next != c.ahead {
				t.Errorf("read %d pieces ahead", store.next)
			}
			piece, err := d.first(t.Context())
			for i := range c.read {
				if err != nil || int(piece.GetData()[0]) != i {
					t.Fatalf("piece %d: %v, %v", i, piece, err)
				}
				piece, err = d.next()
			}
			if errors.Is(err, io.EOF) != (c.read == c.count) || store.streams != c.streams {
				t.Errorf("ended with %v, after %d streams", err, store.streams)
			}
			d.close()
			if !roomAhead.TryAcquire(piecesAhead) {
				t.Fatal("the room was not given back")
			}
			roomAhead.Release(piecesAhead)
		})
	}
}

func TestADownloadMakesWayWhileItsComputerIsSlow(t *testing.T) {
	for wait, streams := range map[time.Duration]int{idleLimit - time.Second: 1, idleLimit + time.Second: 2} {
		synctest.Test(t, func(t *testing.T) {
			store := &numberedPieces{count: 50, breakAt: -1}
			d := beginDownload(t.Context(), store, &checkpointdv1.GetRequest{})
			defer d.close()
			<-d.stopped
			time.Sleep(wait)
			if ended := store.ctx.Err() != nil; ended != (streams == 2) {
				t.Errorf("after %v, the stream's context says %v", wait, store.ctx.Err())
			}
			piece, err := d.first(t.Context())
			for i := range store.count {
				if err != nil || int(piece.GetData()[0]) != i {
					t.Fatalf("piece %d: %v, %v", i, piece, err)
				}
				time.Sleep(time.Second)
				piece, err = d.next()
			}
			if store.streams != streams || store.ctx.Err() != nil {
				t.Errorf("after %v, it took %d streams, and the last ended with %v", wait, store.streams, store.ctx.Err())
			}
		})
	}
}
