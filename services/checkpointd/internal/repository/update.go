package repository

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// GetUpdate writes the stream that turns one checkpoint's workspace into another's. from is nil for an empty
// workspace. Before that, it announces the root of the result. Its work follows the change, and not the tree.
func (r *Repository) GetUpdate(ctx context.Context, memory *admission.Call, from *uuid.UUID, to uuid.UUID, limits snapshot.Limits, announce func(snapshot.Hash), w io.Writer) error {
	err := r.getUpdate(ctx, memory, from, to, limits, announce, w)
	switch {
	case errors.Is(err, errNoCheckpoint):
		return failure.New(failure.CheckpointNotFound, "a checkpoint of the update is no longer kept")
	case isDamage(err):
		return failure.New(failure.CheckpointDamaged, "a checkpoint of the update cannot be read (%v); run `turnstead checkpoints verify`", err)
	}
	return err
}

func (r *Repository) getUpdate(ctx context.Context, memory *admission.Call, from *uuid.UUID, to uuid.UUID, limits snapshot.Limits, announce func(snapshot.Hash), w io.Writer) error {
	// The session's cached index is that of its newest checkpoint, so only that borrows it.
	after, afterRoot, err := r.openSide(ctx, memory, to)
	if err != nil {
		return err
	}
	defer after.close()
	walk := &heldWalk{memory: memory}
	update := snapshot.Update{After: walk.source(ctx, after), Limits: limits, Dir: walk.dir}
	var beforeRoot *snapshot.Root
	if from != nil {
		before, err := r.openBefore(ctx, memory, *from, after)
		if err != nil {
			return err
		}
		root, err := before.tree(ctx).Root(before.root)
		if err != nil {
			return err
		}
		beforeRoot = &root
		update.Before = walk.source(ctx, before)
	}
	announce(afterRoot.WithoutConversations().Seal().Hash)
	return walk.dir(nil, nil, func() error { return snapshot.SendUpdate(w, beforeRoot, afterRoot, update) })
}

func (r *Repository) openSide(ctx context.Context, memory *admission.Call, id uuid.UUID) (*source, snapshot.Root, error) {
	if err := r.addTables(ctx, memory, id); err != nil {
		return nil, snapshot.Root{}, err
	}
	s, err := r.openSource(ctx, id, true)
	if err != nil {
		return nil, snapshot.Root{}, err
	}
	s.reader.exact = exactReads
	root, err := s.tree(ctx).Root(s.root)
	return s, root, err
}

// openBefore shares the index of the later checkpoint if that has all the packs of the earlier, as it does when it was built on it.
func (r *Repository) openBefore(ctx context.Context, memory *admission.Call, id uuid.UUID, after *source) (*source, error) {
	s := &source{repository: r, id: id}
	if err := s.lookUp(ctx); err != nil {
		return nil, err
	}
	lacksPack := slices.ContainsFunc(s.row.PackIds, func(id int64) bool { return !slices.Contains(after.row.PackIds, id) })
	if !lacksPack {
		s.reader = newReader(r.store, after.reader.index)
		s.unreadable = after.unreadable
	} else if err := r.addTables(ctx, memory, id); err != nil {
		return nil, err
	} else if err := s.load(ctx); err != nil {
		return nil, err
	}
	s.reader.exact = exactReads
	return s, nil
}

func (r *Repository) addTables(ctx context.Context, memory *admission.Call, id uuid.UUID) error {
	objects, err := r.q.CheckpointObjects(ctx, id)
	if err != nil {
		return fmt.Errorf("look up checkpoint: %w", err)
	}
	return memory.AddTables(objects * IndexBytesPerObject)
}

// heldWalk takes memory for the listings that a walk keeps, with one hold for each directory that it is in.
type heldWalk struct {
	memory *admission.Call
	// charge counts content, which is the listing that was read last, against the hold of the present directory.
	charge  snapshot.Tree
	content []byte
}

func (w *heldWalk) dir(_, _ *snapshot.Entry, inside func() error) error {
	held := w.memory.NewHold()
	defer held.Release()
	outer := w.charge
	defer func() { w.charge = outer }()
	// Each of the two sides keeps a listing.
	w.charge = held.Listings(held.Listings(func(snapshot.Ref) ([]byte, error) { return w.content, nil }))
	return inside()
}

func (w *heldWalk) source(ctx context.Context, s *source) snapshot.Source {
	return func(ref snapshot.Ref) (o snapshot.Object, err error) {
		o, w.content, err = s.read(ctx, ref)
		if err == nil && (ref.Kind == snapshot.KindListing || ref.Kind == snapshot.KindBranch) {
			_, err = w.charge(ref)
		}
		return o, err
	}
}
