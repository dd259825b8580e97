package repository

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// noLimits is for stored trees, which met the limits of their day.
var noLimits = snapshot.Limits{Bytes: math.MaxInt64, Entries: math.MaxInt64, Depth: math.MaxInt}

// lostError is an object that no readable pack has.
type lostError struct {
	hash       snapshot.Hash
	unreadable []*packError
}

func (e *lostError) Error() string {
	switch len(e.unreadable) {
	case 0:
		return fmt.Sprintf("object %s is in none of its packs", e.hash)
	case 1:
		return e.unreadable[0].Error()
	}
	return fmt.Sprintf("%v; %d more packs are unreadable", e.unreadable[0], len(e.unreadable)-1)
}

// Get writes a checkpoint's restore stream to w, verifying each object first.
// Before that, it announces the root of the tree that the stream holds.
func (r *Repository) Get(ctx context.Context, id uuid.UUID, withoutConversations bool, announce func(snapshot.Hash), w io.Writer) error {
	row, err := r.q.CheckpointGet(ctx, id)
	if postgres.NoRows(err) {
		return failure.New(failure.NativeStateMissing, "checkpoint %s does not exist, so its conversation is lost; start a new session", id)
	}
	if err != nil {
		return fmt.Errorf("look up checkpoint: %w", err)
	}
	rootHash, err := snapshot.HashFromBytes(row.Root)
	if err != nil {
		return fmt.Errorf("look up checkpoint: %w", err)
	}
	// The indexes are read afresh, since a cache would hide their damage.
	r.cache.take(row.SessionUID, nil)
	c, unreadable, err := r.load(ctx, row.PackIds)
	if err != nil {
		return err
	}

	objects, stream := newReader(r.store, c), snapshot.NewStreamWriter(w, snapshot.Hash{})
	// made holds the objects that take the place of the conversations.
	made := map[snapshot.Ref]snapshot.Object{}
	if withoutConversations {
		root, err := r.tree(ctx, unreadable, c).Root(rootHash)
		if err != nil {
			return r.explainGet(ctx, err, failure.CheckpointDamaged, "workspace", id)
		}
		content := snapshot.Root{Workspace: root.Workspace, Conversations: snapshot.EmptyDir}.Encode()
		ref := snapshot.RefOf(snapshot.KindRoot, content)
		made[ref], made[snapshot.EmptyDir] = snapshot.Seal(ref, content, nil), snapshot.Seal(snapshot.EmptyDir, nil, nil)
		rootHash = ref.Hash
	}
	announce(rootHash)
	walker := snapshot.NewWalker(func(ref snapshot.Ref) (snapshot.Object, error) {
		if o, ok := made[ref]; ok {
			return o, stream.Write(o)
		}
		at, ok := c.objects.Get(ref.Hash)
		if !ok {
			return snapshot.Object{}, &lostError{ref.Hash, unreadable}
		}
		o, _, err := objects.read(ctx, ref.Hash, at)
		if err != nil {
			return o, err
		}
		return o, stream.Write(o)
	}, noLimits)

	root, err := walker.Root(rootHash)
	if err == nil {
		err = walker.All(root.Conversations)
	}
	if err != nil {
		return r.explainGet(ctx, err, failure.NativeStateMissing, "conversation", id)
	}
	if err := walker.All(root.Workspace.Ref); err != nil {
		return r.explainGet(ctx, err, failure.CheckpointDamaged, "workspace", id)
	}
	if len(unreadable) == 0 {
		r.cache.put(row.SessionUID, c, nil)
	}
	return stream.Flush()
}

func (r *Repository) explainGet(ctx context.Context, err error, reason failure.Reason, area string, id uuid.UUID) error {
	if damage, ok := errors.AsType[*packError](err); ok {
		if err := r.noteDamage(ctx, damage); err != nil {
			return err
		}
	} else if _, lost := errors.AsType[*lostError](err); !lost && !errors.Is(err, snapshot.ErrDamaged) {
		return err
	}
	return failure.New(reason, "the %s in checkpoint %s cannot be read (%v); check that checkpoints.url is the store that it was saved to, "+
		"put the pack back from a backup, or start a new session", area, id, err)
}
