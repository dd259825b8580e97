package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files/live"
)

// CaptureOptions describe one capture.
type CaptureOptions struct {
	// Parent is the checkpoint that the receiver already holds, or zero.
	Parent snapshot.Hash
	// Full reads and sends everything, whatever Parent is.
	Full bool
	// Limits are the receiver's, or nil if it takes no partial capture.
	Limits *snapshot.Limits
	// StopWorkload is called with the lock held, and returns once no process can write to the files.
	StopWorkload func() error
}

// SavepointOptions describe a capture after which the workload goes on.
type SavepointOptions struct {
	Parent snapshot.Hash
	Limits *snapshot.Limits
	// Suspend is called with the lock held, and returns once no process can write to the files. It gives
	// the ids of the conversations that are under way, and what to call when the files have been read.
	Suspend func() (conversations map[string]string, resume func(), err error)
}

// LimitsOf reads the limits of a request. It returns nil if the request has none.
func LimitsOf(limits *guestv1.CheckpointLimits) *snapshot.Limits {
	if limits == nil {
		return nil
	}
	return &snapshot.Limits{Bytes: limits.GetBytes(), Entries: limits.GetEntries(), Depth: int(limits.GetDepth()), PathBytes: limits.GetPathBytes()}
}

// Capture makes a checkpoint of the files, and gives its stream to send in pieces.
func (f *Files) Capture(ctx context.Context, opts CaptureOptions, send func(piece []byte) error) (live.Captured, error) {
	return f.stream(ctx, func(w io.Writer) (live.Captured, error) { return f.capture(ctx, w, opts) }, send)
}

// Savepoint is Capture for a turn that has not settled. The files do not count as saved by it.
func (f *Files) Savepoint(ctx context.Context, opts SavepointOptions, send func(piece []byte) error) (live.Captured, error) {
	return f.stream(ctx, func(w io.Writer) (live.Captured, error) { return f.savepoint(ctx, w, opts) }, send)
}

// stream calls read with the lock held, and gives what it writes to send.
//
// The files are read in a goroutine of their own. If ctx ends, that goroutine gives
// up the lock even while send is blocked on a receiver that has stopped reading.
// A stalled coordinator therefore cannot hold up the one that takes over from it.
func (f *Files) stream(ctx context.Context, read func(io.Writer) (live.Captured, error), send func(piece []byte) error) (live.Captured, error) {
	stream := newPipe()
	defer stream.abandon()
	context.AfterFunc(ctx, stream.abandon)
	var captured live.Captured
	go func() {
		err := panics.Catch(func() (err error) {
			f.Lock()
			defer f.Unlock()
			if err := ctx.Err(); err != nil {
				return err
			}
			captured, err = read(stream)
			return err
		})
		stream.end(cmp.Or(err, io.EOF))
	}()
	for {
		piece, err := stream.next()
		switch {
		case ctx.Err() != nil:
			return live.Captured{}, ctx.Err()
		case errors.Is(err, io.EOF):
			return captured, nil
		case err != nil:
			return live.Captured{}, err
		}
		if err := send(piece); err != nil {
			return live.Captured{}, err
		}
	}
}

// capture writes the stream to w. The caller holds the lock.
func (f *Files) capture(ctx context.Context, w io.Writer, opts CaptureOptions) (live.Captured, error) {
	if err := opts.StopWorkload(); err != nil {
		return live.Captured{}, err
	}
	captured, err := f.tree.Capture(ctx, w, live.CaptureOptions{Parent: opts.Parent, Full: opts.Full, Limits: opts.Limits, ConversationIDs: f.Conversations.unsavedIDs()})
	if err != nil {
		return captured, f.explain("saved", err)
	}
	f.markSaved()
	f.rootMu.Lock()
	defer f.rootMu.Unlock()
	// If a turn has started meanwhile, it has cancelled ctx, and the root must stay forgotten.
	// It also must after a partial capture, so that the computer is never taken for a warm one.
	if ctx.Err() == nil && !captured.Partial {
		f.root = captured.Root
	}
	return captured, nil
}

// savepoint writes the stream to w. The caller holds the lock.
func (f *Files) savepoint(ctx context.Context, w io.Writer, opts SavepointOptions) (live.Captured, error) {
	underWay, resume, err := opts.Suspend()
	if err != nil {
		return live.Captured{}, err
	}
	defer resume()
	ids := f.Conversations.unsavedIDs()
	maps.Copy(ids, underWay)
	captured, err := f.tree.Capture(ctx, w, live.CaptureOptions{Parent: opts.Parent, Limits: opts.Limits, ConversationIDs: ids, Savepoint: true})
	if err != nil {
		return captured, f.explain("saved", err)
	}
	return captured, nil
}
