package repository

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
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
	row, err := r.q.CheckpointGet(ctx, id)
	if postgres.NoRows(err) {
		return nil, failure.New(failure.CheckpointNotFound, "checkpoint %s is no longer kept: `turnstead log` lists those that are", id)
	} else if err != nil {
		return nil, fmt.Errorf("look up checkpoint: %w", err)
	}
	root, err := snapshot.HashFromBytes(row.Root)
	if err != nil {
		return nil, fmt.Errorf("look up checkpoint: %w", err)
	}
	var unreadable []*packError
	c := r.cache.take(row.SessionUID, row.PackIds)
	if c == nil {
		if c, unreadable, err = r.load(ctx, row.PackIds); err != nil {
			return nil, err
		}
	}
	tree := r.tree(ctx, unreadable, c)
	view := &View{
		Tree: func(ref snapshot.Ref) ([]byte, error) {
			content, err := tree(ref)
			if err != nil {
				return nil, r.explainGet(ctx, err, failure.CheckpointDamaged, "workspace", id)
			}
			return content, nil
		},
		Close: func() {
			if len(unreadable) == 0 {
				r.cache.put(row.SessionUID, c, nil)
			}
		},
	}
	view.Root, err = view.Tree.Root(root)
	return view, err
}

// tree reads each object from the first catalog that has it.
func (r *Repository) tree(ctx context.Context, unreadable []*packError, catalogs ...*catalog) snapshot.Tree {
	readers := make([]*reader, len(catalogs))
	for i, c := range catalogs {
		readers[i] = newReader(r.store, c)
		readers[i].exact = exactReads
	}
	return func(ref snapshot.Ref) ([]byte, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, c := range catalogs {
			if at, ok := c.objects.Get(ref.Hash); ok {
				_, content, err := readers[i].read(ctx, ref.Hash, at)
				return content, err
			}
		}
		return nil, &lostError{ref.Hash, unreadable}
	}
}
