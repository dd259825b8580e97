package checkpointd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

var (
	// Neither compresses, so both can be found in a pack.
	code       = snapshottest.Random(1, 20_000)
	transcript = snapshottest.Random(2, 1000)
)

// turn builds a tree that keeps src/code and differs in one small file.
func (s *session) turn(n int) snapshot.Hash {
	return s.Root(s.Dir("", s.Dir("src", s.File("code", code)), s.File("turn", fmt.Append(nil, n))), transcript)
}

func testHistoryAcrossReplicas(t *testing.T, m medium) {
	first := startOn(t, m)
	second := first.another()
	s := first.newSession()
	var history []session
	for n, r := range []*replica{first, first, second, first, second, second} {
		root := s.turn(n)
		// An upload that is never published must leave nothing for the next to rely on.
		_, err := r.put(s.header(), s.increment(), root)
		check(t, err)
		stored := r.commit(s, root)
		if stored.GetSizeBytes() != int64(len(code)+len(transcript)+1) || stored.GetConversationIds()["coder"] != "native-1" {
			t.Fatalf("stored %v", stored)
		}
		history = append(history, *s)
	}
	if large := first.count("checkpoints WHERE added_bytes > 1024 AND published_at IS NOT NULL"); large != 1 {
		t.Errorf("%d checkpoints added more than their change", large)
	}
	first.collect(repository.Policy{Keep: 50})
	first.wantNoGarbage()
	packs := len(first.packs())
	for _, point := range history {
		first.wantRestorable(&point)
	}

	unchanged, err := first.put(s.header(), snapshottest.Stream(s.root, s.Objects[len(s.Objects)-1]), s.root)
	check(t, err)
	if !first.publish(s, unchanged) || len(first.packs()) != packs {
		t.Errorf("an unchanged tree was refused, or wrote a pack")
	}
	second.wantRestorable(s)
}

func testLargeTreeSpansPacks(t *testing.T, m medium) {
	r := startOn(t, m)
	s := r.newSession()
	// The copy sends the reader back to blocks that it has dropped.
	large := s.File("a", snapshottest.Random(3, 34<<20))
	twin := large
	twin.Name = "b"
	r.commit(s, s.Root(s.Dir("", large, twin), transcript))
	if len(r.packs()) != 2 {
		t.Errorf("%d packs", len(r.packs()))
	}
	r.wantRestorable(s)
}

func TestPutRefusesHostileTrees(t *testing.T) {
	t.Parallel()
	r := start(t)
	s := r.newSession()
	reasons := map[error]failure.Reason{snapshot.ErrDamaged: failure.CheckpointFailed, snapshot.ErrLimit: failure.CheckpointTooLarge}
	for _, h := range snapshottest.HostileTrees() {
		if _, err := r.put(s.header(), snapshottest.Stream(snapshot.Hash{}, h.Store.Objects...), h.Root); !failure.Is(err, reasons[h.Want]) {
			t.Errorf("%s: %v", h.Name, err)
		}
	}
	r.collect(repository.Policy{Keep: 50, UploadTimeout: time.Hour})
	if r.count("checkpoints")+r.count("packs")+len(r.packs()) > 0 {
		t.Error("a refused upload left something behind")
	}
}

func TestPutRefusesBadRequests(t *testing.T) {
	t.Parallel()
	r := start(t)
	s := r.newSession()
	r.commit(s, s.turn(0))
	root := s.turn(1)
	stream := s.increment()
	unpublished, err := r.put(s.header(), stream, root)
	check(t, err)
	altered := func(i int) []byte {
		b := bytes.Clone(stream)
		b[i] ^= 2
		return b
	}
	type header = checkpointdv1.PutHeader
	uid := s.uid.String()
	for _, tc := range []struct {
		header   *header
		stream   []byte
		root     snapshot.Hash
		reason   failure.Reason
		mentions string
	}{
		{nil, stream, root, failure.InvalidArgument, "header"},
		{&header{SessionUid: "x"}, stream, root, failure.InvalidArgument, "session_uid"},
		{&header{SessionUid: uuid.NewString()}, snapshottest.Stream(snapshot.Hash{}, s.Objects...), root, failure.SessionNotFound, "deleted"},
		{&header{SessionUid: uid, ParentId: unpublished.GetCheckpointId()}, stream, root, failure.InvalidArgument, "parent_id"},
		{&header{SessionUid: uid}, stream, root, failure.CheckpointFailed, "not its parent"},
		{&header{SessionUid: uid, ParentId: s.head, Full: true}, stream, root, failure.CheckpointFailed, "had to be full"},
		{&header{SessionUid: uid, ParentId: s.head, WorkspaceBytes: 24575, RuntimeBytes: 1 << 20}, stream, root, failure.CheckpointTooLarge, "workspace mount"},
		{&header{SessionUid: uid, ParentId: s.head, WorkspaceBytes: 1 << 20, RuntimeBytes: 4095}, stream, root, failure.CheckpointTooLarge, "runtime mount"},
		{s.header(), stream, s.root, failure.CheckpointFailed, "did not claim"},
		{s.header(), stream[:len(stream)-1], root, failure.CheckpointFailed, "ends early"},
		{s.header(), append(bytes.Clone(stream), 0), root, failure.CheckpointFailed, "goes on"},
		{s.header(), altered(len(stream) - 1), root, failure.CheckpointFailed, "checksum"},
		{s.header(), altered(8), root, failure.GuestIncompatible, "rebuild"},
		// The cache has just seen these objects, but the parent lacks them.
		{s.header(), snapshottest.Stream(s.root, s.Objects[len(s.Objects)-1]), root, failure.CheckpointFailed, "neither in the upload"},
	} {
		_, err := r.put(s.header(), stream, root)
		check(t, err)
		_, err = r.put(tc.header, tc.stream, tc.root)
		wantReason(t, err, tc.reason, tc.mentions)
	}
	r.commit(s, root)
	r.wantRestorable(s)
}

func TestSessionsShareNoObjects(t *testing.T) {
	t.Parallel()
	r := start(t)
	owner, other := r.newSession(), r.newSession()
	r.commit(owner, owner.turn(0))
	r.commit(other, other.Root(other.Dir(""), nil))
	for _, borrowed := range []snapshot.Entry{owner.File("code", code), owner.Dir("src", owner.File("code", code))} {
		other.sent = len(other.Objects)
		root := other.Root(other.Dir("", borrowed), nil)
		_, err := r.put(other.header(), other.increment(), root)
		wantReason(t, err, failure.CheckpointFailed, borrowed.Ref.Hash.String()+" is neither")

		_, err = r.put(other.header(), snapshottest.Stream(owner.root, other.Objects...), root)
		wantReason(t, err, failure.CheckpointFailed, "not its parent")

		header := other.header()
		header.ParentId = owner.head
		_, err = r.put(header, snapshottest.Stream(owner.root, other.Objects...), root)
		wantReason(t, err, failure.InvalidArgument, "parent_id")
	}
}

func testDamageIsNamedAndHealedByAFullCapture(t *testing.T, m medium) {
	flip := func(find func(pack []byte) int) func([]byte) []byte {
		return func(pack []byte) []byte {
			pack[find(pack)] ^= 1
			return pack
		}
	}
	for name, tc := range map[string]struct {
		damage     func(pack []byte) []byte
		reason     failure.Reason
		putNotices bool
	}{
		"in a file":         {flip(func(p []byte) int { return bytes.Index(p, code) }), failure.CheckpointDamaged, false},
		"in the transcript": {flip(func(p []byte) int { return bytes.Index(p, transcript) }), failure.NativeStateMissing, false},
		"in the index":      {flip(func(p []byte) int { return len(p) - 50 }), failure.NativeStateMissing, false},
		"truncated":         {func(p []byte) []byte { return p[:100] }, failure.NativeStateMissing, true},
		"removed":           {func([]byte) []byte { return nil }, failure.NativeStateMissing, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := startOn(t, m)
			s := r.newSession()
			r.commit(s, s.turn(0))
			path := r.packs()[0]
			r.commit(s, s.turn(1))
			root := s.turn(2)
			before, err := r.put(s.header(), s.increment(), root)
			check(t, err)
			r.write(path, tc.damage(r.read(path)))

			if tc.putNotices {
				_, err = r.put(s.header(), s.increment(), root)
				wantReason(t, err, failure.CheckpointDamaged, filepath.Base(path))
			}
			wantReason(t, r.another().getInto(io.Discard, s.head), tc.reason, filepath.Base(path))
			_, err = r.put(s.header(), s.increment(), root)
			wantReason(t, err, failure.CheckpointDamaged, filepath.Base(path))
			if r.publish(s, before) {
				t.Fatal("published a checkpoint that needs a damaged pack")
			}

			s.Store = snapshottest.NewStore()
			s.root = snapshot.Hash{}
			s.sent = 0
			r.commit(s, s.turn(2))
			r.commit(s, s.turn(3))
			r.wantRestorable(s)
		})
	}
}

func TestGetOfUnknownCheckpoint(t *testing.T) {
	t.Parallel()
	wantReason(t, start(t).getInto(io.Discard, uuid.NewString()), failure.NativeStateMissing, "does not exist")
}

func TestCollection(t *testing.T) {
	t.Parallel()
	r := start(t)
	s := r.newSession()
	r.commit(s, s.turn(0))
	kept := r.packs()
	root := s.turn(1)
	stream := s.increment()
	unpublished, err := r.put(s.header(), stream, root)
	check(t, err)
	stalled := r.beginPut(t.Context(), s.header())
	_, err = stalled.Write(stream[:len(stream)-1])
	check(t, err)
	for len(r.packs()) < 3 {
		runtime.Gosched() // the only sign of an upload in progress is its temporary file
	}
	if r.count("packs") != 3 {
		t.Fatal("a pack has bytes but no row")
	}

	r.collect(repository.Policy{Keep: 50, UploadTimeout: time.Hour})
	if r.count("packs WHERE condemned_at IS NULL") != 3 {
		t.Fatal("condemned a recent upload")
	}
	r.collect(repository.Policy{Keep: 50, Grace: time.Hour})
	if r.count("packs WHERE condemned_at IS NOT NULL") != 2 || len(r.packs()) != 3 {
		t.Fatal("old uploads must be condemned, and kept for the grace period")
	}
	if r.publish(s, unpublished) {
		t.Error("published a collected checkpoint")
	}
	_, err = stalled.end(stream[len(stream)-1:], root)
	if _, final := failure.From(err); err == nil || final {
		t.Errorf("a condemned upload must fail in a way that may be repeated: %v", err)
	}

	// What a killed process leaves.
	for _, path := range r.packs() {
		if path != kept[0] {
			check(t, os.Rename(filepath.Join(r.dir(), path), filepath.Join(r.dir(), path+".18a.tmp")))
		}
	}
	_, err = r.db.Exec(t.Context(), "UPDATE turnstead.packs SET condemned_at = condemned_at - interval '1 day' WHERE condemned_at IS NOT NULL")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- r.Run(ctx) }()
	for r.count("packs") > 1 {
		runtime.Gosched()
	}
	stop()
	check(t, <-done)
	if !slices.Equal(r.packs(), kept) {
		t.Errorf("the store holds %v", r.packs())
	}
	r.commit(s, root)
	r.wantRestorable(s)
}

func TestPublishChecksSessionParentAndPacks(t *testing.T) {
	t.Parallel()
	r := start(t)
	s := r.newSession()
	r.commit(s, s.turn(0))
	root := s.turn(1)
	stored, err := r.put(s.header(), s.increment(), root)
	check(t, err)
	if r.publish(&session{uid: r.newSession().uid, head: s.head}, stored) || r.publish(&session{uid: s.uid}, stored) {
		t.Error("published for another session, or on another parent")
	}
	_, err = r.db.Exec(t.Context(), "UPDATE turnstead.packs SET condemned_at = now() WHERE checkpoint_id = $1", uuid.MustParse(s.head))
	check(t, err)
	if r.publish(s, stored) {
		t.Error("published on a condemned pack")
	}
}

func TestNewExplainsABadStore(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"", "gs://bucket", "s3://", "s3://key:secret@bucket", "s3://127.0.0.1:9000/bucket", "file://relative/path", "file:///tmp/a?b=c", "file:///dev/null/store"} {
		_, err := New(t.Context(), &configv1.Config{Checkpoints: &configv1.Checkpoints{Url: url}}, nil, nil)
		if err == nil || !strings.Contains(err.Error(), "checkpoints.url") {
			t.Errorf("%q: %v", url, err)
		}
	}
}
