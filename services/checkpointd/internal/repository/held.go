package repository

import (
	"context"
	"errors"
	"io"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// HeldRequest asks for a checkpoint, for a reader that has the workspace of another on a disk.
type HeldRequest struct {
	// The two may be equal, and may belong to different sessions.
	ID, Held             uuid.UUID
	WithoutConversations bool
	Limits               snapshot.Limits
	Memory               *admission.Call
}

// GetHeld is Get for such a reader. Of the workspace's chunks, it reads only those of files that differ.
func (r *Repository) GetHeld(ctx context.Context, req HeldRequest, announce func(snapshot.Hash), w io.Writer) error {
	err := r.getHeld(ctx, req, announce, w)
	switch {
	case errors.Is(err, errNoCheckpoint):
		return failure.New(failure.CheckpointNotFound, "checkpoint %s, or the one that the disk holds (%s), is no longer kept", req.ID, req.Held)
	case isDamage(err):
		return failure.New(failure.CheckpointDamaged, "checkpoint %s, or the one that the disk holds (%s), cannot be read (%v); run `turnstead checkpoints verify`", req.ID, req.Held, err)
	}
	return err
}

func (r *Repository) getHeld(ctx context.Context, req HeldRequest, announce func(snapshot.Hash), w io.Writer) error {
	want, wantRoot, err := r.openSide(ctx, req.Memory, req.ID)
	if err != nil {
		return err
	}
	defer want.close()
	held, heldRoot := want, wantRoot
	if req.Held != req.ID {
		held, err = r.openBefore(ctx, req.Memory, req.Held, want)
		if err != nil {
			return err
		}
		heldRoot, err = held.tree(ctx).Root(held.root)
		if err != nil {
			return err
		}
	}
	if req.WithoutConversations {
		wantRoot = wantRoot.WithoutConversations()
	}
	announce(wantRoot.Seal().Hash)

	stream := snapshot.NewHeldStream(w, heldRoot, wantRoot)
	if err := stream.Conversations(want.verified(ctx)); err != nil {
		return err
	}
	if err := stream.Outline(held.verified(ctx)); err != nil {
		return err
	}
	walk := &heldWalk{memory: req.Memory}
	update := snapshot.Update{Before: walk.source(ctx, held), After: walk.source(ctx, want), Limits: req.Limits, Dir: walk.dir}
	if err := walk.dir(nil, nil, func() error { return stream.Update(update) }); err != nil {
		return err
	}
	// The turn's Put needs the sizes of all that it does not change. Their listings have just been read, and the guest
	// is still checking its disk, so this is the cheapest time to compute them. If that fails, the Put will say why.
	_ = want.summarize(ctx, wantRoot.Workspace.Ref, req.Limits)
	return nil
}

// summarize computes the sizes of all that is in a directory, and keeps them in the index.
func (s *source) summarize(ctx context.Context, dir snapshot.Ref, limits snapshot.Limits) error {
	_, err := snapshot.Verifier{Holdings: sourceHoldings{ctx, s}, Limits: limits}.Summarize(dir)
	return err
}

// sourceHoldings is the snapshot.Holdings of a stored checkpoint. It keeps what it is told in the checkpoint's index.
type sourceHoldings struct {
	ctx    context.Context
	source *source
}

func (h sourceHoldings) Header(hash snapshot.Hash) (snapshot.Header, bool) {
	at, ok := h.source.reader.index.find(hash)
	return at.header(hash), ok
}

func (h sourceHoldings) Content(hash snapshot.Hash) ([]byte, error) {
	header, _ := h.Header(hash)
	return h.source.tree(h.ctx)(header.Ref)
}

func (h sourceHoldings) Summary(hash snapshot.Hash) (snapshot.Summary, bool) {
	return h.source.reader.index.summary(hash)
}

func (h sourceHoldings) Remember(hash snapshot.Hash, s snapshot.Summary) {
	h.source.reader.index.summaries.Add(hash, s)
}

func (s *source) verified(ctx context.Context) snapshot.Verified {
	return func(ref snapshot.Ref) (snapshot.Object, []byte, error) { return s.read(ctx, ref) }
}
