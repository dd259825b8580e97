package computers

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

// piecesAhead bounds the pieces, of up to 1 MiB, that all downloads hold for computers that are not ready yet.
const piecesAhead = 32

// idleLimit is how long an unfinished stream waits for its computer. checkpointd serves only
// so many at once, so one whose computer is slow to start is ended, and later started over.
const idleLimit = 15 * time.Second

var roomAhead = semaphore.NewWeighted(piecesAhead)

// download reads a checkpoint from checkpointd. A computer takes a while to
// start, so a goroutine reads ahead meanwhile. The first call for a piece stops
// that goroutine, and from then on the caller reads the stream itself.
type download struct {
	from    checkpointdv1.CheckpointServiceClient
	request *checkpointdv1.GetRequest
	cancel  context.CancelFunc
	// wanted tells the goroutine to stop. The fields below are its own until stopped is closed.
	wanted  atomic.Bool
	stopped chan struct{}
	// idle ends a stream that the goroutine has left unfinished. It is nil if there is none.
	idle *time.Timer

	stream checkpointdv1.CheckpointService_GetClient
	ahead  []*checkpointdv1.GetResponse
	// err is what the stream gave after the pieces in ahead.
	err error
}

// beginDownload returns a download that must be closed.
func beginDownload(ctx context.Context, from checkpointdv1.CheckpointServiceClient, request *checkpointdv1.GetRequest) *download {
	d := &download{from: from, request: request, stopped: make(chan struct{})}
	ctx, d.cancel = context.WithCancel(ctx)
	go d.readAhead(ctx, d.cancel)
	return d
}

func (d *download) readAhead(ctx context.Context, cancel context.CancelFunc) {
	defer close(d.stopped)
	defer panics.Recover(&d.err)
	d.stream, d.err = d.from.Get(ctx, d.request)
	for d.err == nil && !d.wanted.Load() && roomAhead.TryAcquire(1) {
		piece, err := d.stream.Recv()
		if err != nil {
			d.err = err
			roomAhead.Release(1)
			return
		}
		d.ahead = append(d.ahead, piece)
	}
	d.idle = time.AfterFunc(idleLimit, cancel)
}

// first returns the first piece, and may be called again if it fails. A stream
// that has broken by now is started over, since no computer has seen any of it.
func (d *download) first(ctx context.Context) (*checkpointdv1.GetResponse, error) {
	d.wanted.Store(true)
	<-d.stopped
	wasEnded := d.idle != nil && !d.idle.Stop()
	d.idle = nil
	if wasEnded || d.err != nil && !errors.Is(d.err, io.EOF) {
		d.close()
		ctx, d.cancel = context.WithCancel(ctx)
		d.stream, d.err = d.from.Get(ctx, d.request)
	}
	piece, err := d.next()
	if err != nil {
		d.err = err
	}
	return piece, err
}

// next returns each piece after the first, and then io.EOF.
func (d *download) next() (*checkpointdv1.GetResponse, error) {
	if len(d.ahead) > 0 {
		piece := d.ahead[0]
		d.ahead[0] = nil
		d.ahead = d.ahead[1:]
		roomAhead.Release(1)
		return piece, nil
	}
	if d.err != nil {
		return nil, d.err
	}
	return d.stream.Recv()
}

func (d *download) close() {
	d.cancel()
	<-d.stopped
	roomAhead.Release(int64(len(d.ahead)))
	d.ahead = nil
}
