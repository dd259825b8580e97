package repository

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// noLimits is for stored trees, which met the limits of their day.
var noLimits = snapshot.Limits{Bytes: math.MaxInt64, Entries: math.MaxInt64, Depth: math.MaxInt}

// Get writes a checkpoint's restore stream to w, verifying each object first.
// Before that, it announces the root of the tree that the stream holds.
func (r *Repository) Get(ctx context.Context, id uuid.UUID, withoutConversations bool, announce func(snapshot.Hash), w io.Writer) error {
	s, err := r.openSource(ctx, id, false)
	if err == nil {
		err = s.stream(ctx, withoutConversations, announce, w)
	}
	if errors.Is(err, errNoCheckpoint) {
		return failure.New(failure.NativeStateMissing, "checkpoint %s does not exist, so its conversation is lost; start a new session", id)
	}
	return err
}

func (s *source) stream(ctx context.Context, withoutConversations bool, announce func(snapshot.Hash), w io.Writer) error {
	explain := func(err error, reason failure.Reason, area string) error {
		if !isDamage(err) {
			return err
		}
		return failure.New(reason, "the %s in checkpoint %s cannot be read (%v); %s", area, s.id, err, s.repository.damageAdvice(ctx, s.row.SessionUID, s.id))
	}
	rootHash := s.root
	stream := snapshot.NewStreamWriter(w, snapshot.Hash{})
	// made holds the objects that take the place of the conversations.
	made := map[snapshot.Ref]snapshot.Object{}
	if withoutConversations {
		root, err := s.tree(ctx).Root(rootHash)
		if err != nil {
			return explain(err, failure.CheckpointDamaged, "workspace")
		}
		content := snapshot.Root{Workspace: root.Workspace, Conversations: snapshot.EmptyDir}.Encode()
		ref := snapshot.RefOf(snapshot.KindRoot, content)
		made[ref] = snapshot.Seal(ref, content, nil)
		made[snapshot.EmptyDir] = snapshot.Seal(snapshot.EmptyDir, nil, nil)
		rootHash = ref.Hash
	}
	announce(rootHash)
	walker := snapshot.NewWalker(func(ref snapshot.Ref) (o snapshot.Object, err error) {
		o, ok := made[ref]
		if !ok {
			o, _, err = s.read(ctx, ref)
			if err != nil {
				return o, err
			}
		}
		return o, stream.Write(o)
	}, noLimits)

	root, err := walker.Root(rootHash)
	if err == nil {
		err = walker.All(root.Conversations)
	}
	if err != nil {
		return explain(err, failure.NativeStateMissing, "conversation")
	}
	if err := walker.All(root.Workspace.Ref); err != nil {
		return explain(err, failure.CheckpointDamaged, "workspace")
	}
	s.close()
	return stream.Flush()
}
