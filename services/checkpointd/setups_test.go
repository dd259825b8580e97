package checkpointd

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

func testSessionsShareASetupsIndex(t *testing.T, r farReplica) {
	setup := r.newSession()
	var dirs []snapshot.Entry
	for n := range 20 {
		dirs = append(dirs, setup.Dir(fmt.Sprint(100+n), setup.File("file", snapshottest.Random(byte(10+n), 1000))))
	}
	installed := setup.Dir("installed", dirs...)
	r.commit(setup, setup.Root(setup.Dir("", installed), transcript))
	_, err := r.db.Exec(t.Context(), "INSERT INTO turnstead.setup_caches (session_uid, user_id, key, details) VALUES ($1, '', 'key', '')", setup.uid)
	check(t, err)
	r.replica = r.another()

	withNote := func(s *session, note string) snapshot.Hash {
		return s.Root(s.Dir("", installed, s.File("note", []byte(note))), transcript)
	}
	newSession := func() *session {
		s := &session{Store: setup.Only(setup.root), uid: r.newSession().uid, root: setup.root}
		s.sent = len(s.Objects)
		return s
	}
	// putOn is a Put that relies on base, which is the checkpoint of s.root.
	putOn := func(base string, s *session, root snapshot.Hash, savepoint bool) (*checkpointdv1.PutResponse, error) {
		header := s.header()
		header.BaseId = base
		header.Savepoint = savepoint
		return r.put(header, s.increment(), root)
	}
	first := newSession()
	_, err = putOn(setup.head, first, withNote(first, "first"), false)
	check(t, err)

	// A savepoint lists no changed files, so the first of these Puts needs nothing of the setup's pack.
	setupPack := r.packKeys()[0]
	var reads atomic.Int64
	countReads := func(_ http.ResponseWriter, req *http.Request) bool {
		if req.Method == http.MethodGet && strings.HasSuffix(req.URL.Path, setupPack) {
			reads.Add(1)
		}
		return false
	}
	r.proxy.SetHook(countReads)
	second := newSession()
	_, err = putOn(setup.head, second, withNote(second, "second"), true)
	check(t, err)
	if n := reads.Load(); n > 0 {
		t.Errorf("a later session's first Put read the setup's pack %d times", n)
	}

	// A turn with a savepoint compares its files with those of its parent.
	s := newSession()
	prepared, err := putOn(setup.head, s, withNote(s, "prepared"), false)
	check(t, err)
	r.publish(s, prepared)
	reads.Store(0)
	root := withNote(s, "under way")
	savepoint, err := putOn("", s, root, true)
	check(t, err)
	_, err = r.db.Exec(t.Context(), "UPDATE turnstead.checkpoints SET savepoint = true WHERE id = $1", uuid.MustParse(savepoint.GetCheckpointId()))
	check(t, err)
	s.root = root
	s.sent = len(s.Objects)
	stored, err := putOn(savepoint.GetCheckpointId(), s, withNote(s, "done"), false)
	check(t, err)
	if n, changed := reads.Load(), stored.GetChangedFiles(); n > 0 || len(changed.GetFiles()) != 1 || changed.GetTruncated() {
		t.Errorf("the first turn read the setup's pack %d times, and changed %v", n, changed)
	}
	if want := int64(20*1000 + len("done") + len(transcript)); stored.GetSizeBytes() != want {
		t.Errorf("the turn's checkpoint has %d bytes, not %d", stored.GetSizeBytes(), want)
	}
	r.publish(s, stored)
	r.wantRestorable(s)

	// What one session has added is not there for the next.
	next := newSession()
	next.File("note", []byte("done"))
	next.sent = len(next.Objects)
	_, err = putOn(setup.head, next, withNote(next, "done"), false)
	wantReason(t, err, failure.CheckpointFailed, "neither in the upload nor in its parent")

	stranger := newSession()
	_, err = r.db.Exec(t.Context(), "UPDATE turnstead.sessions SET user_id = 'stranger' WHERE uid = $1", stranger.uid)
	check(t, err)
	_, err = putOn(setup.head, stranger, withNote(stranger, "stranger"), false)
	if err == nil || !strings.Contains(err.Error(), "cached setup of its owner") {
		t.Errorf("another owner's Put got %v", err)
	}
}
