package checkpointd

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

// getHeld returns the stream, and the root that it announces.
func (r *replica) getHeld(req *checkpointdv1.GetRequest) (stream, root []byte, err error) {
	call, err := r.client.Get(r.tb.Context(), req)
	for err == nil {
		var message *checkpointdv1.GetResponse
		message, err = call.Recv()
		stream = append(stream, message.GetData()...)
		root = append(root, message.GetRoot()...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return stream, root, err
}

func TestGetForAHeldDisk(t *testing.T) {
	t.Parallel()
	r := start(t)
	large := snapshottest.Random(1, 1<<20)
	commit := func(s *session, note string) *session {
		r.commit(s, s.Root(s.Dir("", s.Dir("dir", s.File("large", large), s.File("note", []byte(note))), s.Dir("empty")), []byte("said "+note)))
		return new(*s)
	}
	s := r.newSession()
	older, newer, foreign := commit(s, "older"), commit(s, "newer"), commit(r.newSession(), "foreign")

	for name, pair := range map[string][2]*session{"equal": {newer, newer}, "behind": {older, newer}, "ahead": {newer, older}, "of another session": {foreign, newer}} {
		held, want := pair[0], pair[1]
		for _, replica := range []*replica{r, r.another()} {
			stream, root, err := replica.getHeld(&checkpointdv1.GetRequest{CheckpointId: want.head, HeldId: held.head})
			check(t, err)
			if !bytes.Equal(root, want.root[:]) || !bytes.Equal(stream, want.GetHeld(want.root, held.Store, held.root)) || len(stream) > 8<<10 {
				t.Errorf("%s: got another stream, of %d bytes", name, len(stream))
			}
		}
	}

	stream, root, err := r.getHeld(&checkpointdv1.GetRequest{CheckpointId: newer.head, HeldId: older.head, WithoutConversations: true})
	check(t, err)
	content, err := s.Content(newer.root)
	check(t, err)
	whole, err := snapshot.DecodeRoot(content)
	check(t, err)
	bare := snapshottest.NewStore()
	for _, o := range s.Objects {
		content, err := s.Content(o.Hash)
		check(t, err)
		bare.Add(o.Kind, content)
	}
	bareRoot := bare.Add(snapshot.KindRoot, whole.WithoutConversations().Encode()).Hash
	if !bytes.Equal(root, bareRoot[:]) || !bytes.Equal(stream, bare.GetHeld(bareRoot, older.Store, older.root)) {
		t.Error("got another stream without conversations")
	}

	// A Put relies on the sizes that the Get has left in the cache.
	cold := r.another()
	_, _, err = cold.getHeld(&checkpointdv1.GetRequest{CheckpointId: newer.head, HeldId: newer.head})
	check(t, err)
	stored := cold.commit(s, s.Root(whole.Workspace, []byte("more")))
	if want := int64(len(large) + len("newer") + len("more")); stored.GetSizeBytes() != want {
		t.Errorf("the next checkpoint has %d bytes, not %d", stored.GetSizeBytes(), want)
	}
}

func TestGetForAHeldDiskWhoseCheckpointIsLost(t *testing.T) {
	t.Parallel()
	r := start(t)
	held := r.newSession()
	r.commit(held, held.Root(held.Dir("", held.File("a", []byte("held"))), nil))
	heldPacks := r.packs()
	want := r.newSession()
	r.commit(want, want.Root(want.Dir("", want.File("a", []byte("wanted"))), nil))

	_, _, err := r.getHeld(&checkpointdv1.GetRequest{CheckpointId: want.head, HeldId: uuid.NewString()})
	wantReason(t, err, failure.CheckpointNotFound, "no longer kept")
	r.write(heldPacks[0], nil)
	_, _, err = r.getHeld(&checkpointdv1.GetRequest{CheckpointId: want.head, HeldId: held.head})
	wantReason(t, err, failure.CheckpointDamaged, held.head)
}
