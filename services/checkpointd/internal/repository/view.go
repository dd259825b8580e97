package repository

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// exactReads is how many objects a tree reads one by one before it reads whole
// blocks, so that a look at one path costs only that path.
const exactReads = 24

// View reads the objects of one checkpoint. It is not safe for concurrent use.
type View struct {
	// Tree fails with checkpoint_damaged for an object that cannot be read.
	Tree snapshot.Tree
	Root snapshot.Root
	// Close gives back what the View borrowed.
	Close func()
}

// Open returns a View, which lasts as long as ctx.
func (r *Repository) Open(ctx context.Context, id uuid.UUID) (*View, error) {
	explain := func(err error) error {
		switch {
		case errors.Is(err, errNoCheckpoint):
			return failure.New(failure.CheckpointNotFound, "checkpoint %s is no longer kept: `turnstead log` lists those that are", id)
		case isDamage(err):
			return failure.New(failure.CheckpointDamaged, "checkpoint %s cannot be read (%v); put the pack back from a backup, "+
				"or run `turnstead checkpoints verify` to find a good checkpoint", id, err)
		}
		return err
	}
	s, err := r.openSource(ctx, id, true)
	if err != nil {
		return nil, explain(err)
	}
	s.reader.exact = exactReads
	view := &View{Close: s.close, Tree: func(ref snapshot.Ref) ([]byte, error) {
		_, content, err := s.read(ctx, ref)
		return content, explain(err)
	}}
	view.Root, err = view.Tree.Root(s.root)
	return view, err
}

// tree reads each object from the first index that has it.
func (r *Repository) tree(ctx context.Context, unreadable []*packError, indexes ...*objectIndex) snapshot.Tree {
	readers := make([]*reader, len(indexes))
	for i, c := range indexes {
		readers[i] = newReader(r.store, c)
		readers[i].exact = exactReads
	}
	return func(ref snapshot.Ref) ([]byte, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, c := range indexes {
			if at, ok := c.find(ref.Hash); ok {
				_, content, err := readers[i].read(ctx, ref.Hash, at)
				return content, err
			}
		}
		return nil, &lostError{ref.Hash, unreadable}
	}
}
