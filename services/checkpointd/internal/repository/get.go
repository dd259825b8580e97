package repository

import (
	"context"
	"errors"
	"io"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
)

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
	s.expect(walkAll)
	rootHash := s.root
	stream := snapshot.NewStreamWriter(w, snapshot.Hash{})
	// made holds the objects that take the place of the conversations.
	made := map[snapshot.Ref][]byte{}
	if withoutConversations {
		root, err := s.tree(ctx).Root(rootHash)
		if err != nil {
			return explain(err, failure.CheckpointDamaged, "workspace")
		}
		content := root.WithoutConversations().Encode()
		ref := snapshot.RefOf(snapshot.KindRoot, content)
		made[ref] = content
		made[snapshot.EmptyDir] = nil
		rootHash = ref.Hash
	}
	announce(rootHash)
	// send writes an object, and returns its content.
	send := func(ref snapshot.Ref) ([]byte, error) {
		if content, ok := made[ref]; ok {
			return content, stream.Write(snapshot.Seal(ref, content, nil))
		}
		o, content, err := s.read(ctx, ref)
		if err != nil {
			return nil, err
		}
		return content, stream.Write(o)
	}
	// The walk reads all objects but chunks by itself. Unlike a Walker it keeps only
	// hashes for the directories above it, so a deep tree costs little memory.
	sendAll := func(dir snapshot.Ref) error {
		return snapshot.Tree(send).ReachFrom(dir, func(ref snapshot.Ref) (bool, error) {
			if ref.Kind != snapshot.KindChunk {
				return true, nil
			}
			_, err := send(ref)
			return false, err
		})
	}

	root, err := snapshot.Tree(send).Root(rootHash)
	if err == nil {
		err = sendAll(root.Conversations)
	}
	if err != nil {
		return explain(err, failure.NativeStateMissing, "conversation")
	}
	if err := sendAll(root.Workspace.Ref); err != nil {
		return explain(err, failure.CheckpointDamaged, "workspace")
	}
	s.close()
	return stream.Flush()
}
