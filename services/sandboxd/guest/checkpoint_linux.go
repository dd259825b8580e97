package guest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/live"
)

// restore is the one restore that a computer may have, before its first turn.
type restore struct {
	root snapshot.Hash
	// err may be read once done is closed.
	done chan struct{}
	err  error

	mu    sync.Mutex
	pipe  *pieces
	taken int64
}

func (r *restore) succeeded() bool {
	select {
	case <-r.done:
		return r.err == nil
	default:
		return false
	}
}

func (g *guest) Restore(ctx context.Context, req *guestv1.RestoreRequest) (*guestv1.RestoreResponse, error) {
	r, err := g.restoreFor(req)
	if err != nil {
		return nil, err
	}
	more, err := r.take(req)
	if err != nil || more {
		return &guestv1.RestoreResponse{}, err
	}
	select {
	case <-ctx.Done():
		return nil, whyEnded(ctx)
	case <-r.done:
		return &guestv1.RestoreResponse{}, r.err
	}
}

func (g *guest) restoreFor(req *guestv1.RestoreRequest) (*restore, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.admit(req.GetFence()); err != nil {
		return nil, err
	}
	root, err := snapshot.HashFromBytes(req.GetRoot())
	switch {
	case err != nil || root.IsZero():
		return nil, failure.Invalid("root", "must be a SHA-256 hash")
	case g.restore != nil && g.restore.root == root:
		return g.restore, nil
	case g.restore != nil || g.turn != nil:
		return nil, failure.New(failure.InvalidState, "only a new computer can be restored")
	}
	r := &restore{root: root, done: make(chan struct{}), pipe: newPieces()}
	g.restore = r
	go func() {
		defer close(r.done)
		defer r.pipe.abandon()
		g.files.Lock()
		defer g.files.Unlock()
		defer g.trim.Reset(trimDelay)
		if err := g.tree.Restore(context.Background(), r.pipe, root); err != nil {
			r.err = checkpointFailure("restored", err)
			return
		}
		g.noteSaved()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.root = root
	}()
	return r, nil
}

// take passes on what is new in a piece, and says whether more should follow.
func (r *restore) take(req *guestv1.RestoreRequest) (more bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if req.GetOffset() < 0 || req.GetOffset() > r.taken {
		return false, failure.Invalid("offset", "is %d, but the restore has taken %d bytes", req.GetOffset(), r.taken)
	}
	if seen := r.taken - req.GetOffset(); seen < int64(len(req.GetData())) {
		r.taken = req.GetOffset() + int64(len(req.GetData()))
		if !r.pipe.put(req.GetData()[seen:]) {
			// The restore has ended, and its own error says why.
			return false, nil
		}
	}
	if req.GetLast() {
		r.pipe.end(io.EOF)
		return false, nil
	}
	return true, nil
}

func (g *guest) Capture(req *guestv1.CaptureRequest, stream guestv1.GuestService_CaptureServer) error {
	parent, err := snapshot.HashFromBytes(req.GetParentRoot())
	if err != nil {
		return failure.Invalid("parent_root", "must be empty or a SHA-256 hash")
	}
	ctx, cancel, err := g.beginCapture(stream.Context(), req.GetFence())
	if err != nil {
		return err
	}
	defer cancel()

	// The pipe lets a cancelled capture give up the files while a caller that
	// has stopped reading keeps this handler in Send.
	pipe := newPieces()
	context.AfterFunc(ctx, pipe.abandon)
	var captured live.Captured
	go func() {
		var err error
		captured, err = g.capture(ctx, pipe, live.CaptureOptions{Parent: parent, Full: req.GetFull()})
		pipe.end(cmp.Or(err, io.EOF))
	}()
	for {
		piece, err := pipe.next()
		switch {
		case ctx.Err() != nil:
			return whyEnded(ctx)
		case errors.Is(err, io.EOF):
			return stream.Send(&guestv1.CaptureResponse{Root: captured.Root.Bytes(), Warnings: captured.Warnings})
		case err != nil:
			return err
		}
		if err := stream.Send(&guestv1.CaptureResponse{Data: piece}); err != nil {
			return err
		}
	}
}

// beginCapture admits a capture, which replaces any that is under way.
func (g *guest) beginCapture(ctx context.Context, fence *guestv1.Fence) (context.Context, context.CancelFunc, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.admit(fence); err != nil {
		return nil, nil, err
	}
	if err := g.sound(); err != nil {
		return nil, nil, err
	}
	g.stopCapture()
	ctx, g.stopCapture = g.whileHolder(ctx)
	return ctx, g.stopCapture, nil
}

func (g *guest) capture(ctx context.Context, w io.Writer, opts live.CaptureOptions) (live.Captured, error) {
	g.files.Lock()
	defer g.files.Unlock()
	g.trim.Stop()
	defer g.trim.Reset(trimDelay)
	if err := ctx.Err(); err != nil {
		return live.Captured{}, err
	}
	if err := g.settle(); err != nil {
		return live.Captured{}, err
	}
	opts.ConversationIDs = map[string]string{}
	for id, a := range g.agents {
		if a.unsaved != "" {
			opts.ConversationIDs[id] = a.unsaved
		}
	}
	captured, err := g.tree.Capture(ctx, w, opts)
	if err != nil {
		return captured, checkpointFailure("saved", err)
	}
	g.noteSaved()
	g.mu.Lock()
	defer g.mu.Unlock()
	// A turn that has started meanwhile has ended ctx.
	if ctx.Err() == nil {
		g.root = captured.Root
	}
	return captured, nil
}

// noteSaved records that a checkpoint holds the conversations as they are now.
// The caller holds files.
func (g *guest) noteSaved() {
	for _, a := range g.agents {
		a.unsaved, a.afresh = "", false
	}
	// An agent that is missed here fails the check before its next turn.
	g.savedSizes = g.conversationSizes()
}

// treeSize sums the sizes of the files that can be seen under dir.
func treeSize(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

func checkpointFailure(verb string, err error) error {
	switch {
	case errors.Is(err, snapshot.ErrLimit):
		return failure.New(failure.CheckpointTooLarge, "the session's files could not be %s: %v", verb, err)
	case errors.Is(err, live.ErrNoSpace):
		return failure.New(failure.WorkspaceFull, "the session's files do not fit in the sandbox; raise sandbox.workspace_bytes or sandbox.runtime_bytes")
	case errors.Is(err, snapshot.ErrVersion):
		return failure.New(failure.GuestIncompatible, "the image's guest cannot read the checkpoint (%v); run `turnstead image build` with this version of turnstead", err)
	case errors.Is(err, snapshot.ErrDamaged):
		return failure.New(failure.CheckpointDamaged, "the session's files could not be %s (%v); check the checkpoint store", verb, err)
	}
	return failure.New(failure.CheckpointFailed, "the session's files could not be %s (%v); send the message again", verb, err)
}
