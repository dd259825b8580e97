package checkpointd

import (
	"bytes"
	"context"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

// keep is a policy with no grace, under which every race is as close as it can be.
func keep(n int32) repository.Policy { return repository.Policy{Keep: n, UploadTimeout: time.Hour} }

// with builds a turn's tree with one more file.
func (s *session) with(content []byte) snapshot.Hash {
	return s.Root(s.Dir("", s.File("extra", content), s.Dir("src", s.File("code", code))), transcript)
}

// verify returns every finding, and the last totals.
func (r *replica) verify(only *uuid.UUID) (*apiv1.VerifyCheckpointsResponse, error) {
	all := &apiv1.VerifyCheckpointsResponse{}
	return all, r.repository.Verify(r.tb.Context(), only, func(found *apiv1.VerifyCheckpointsResponse) error {
		proto.Merge(all, found)
		return nil
	})
}

func testRetention(t *testing.T, m medium) {
	r := startOn(t, m)
	s := r.newSession()
	imported := snapshottest.Random(4, 30_000)
	removed := snapshottest.Random(5, 30_000)
	r.commit(s, s.with(imported))
	_, err := r.db.Exec(t.Context(), "UPDATE turnstead.checkpoints SET origin = 'import', base_id = id")
	check(t, err)
	base := *s
	r.commit(s, s.with(removed))
	points := r.history(s, 0, 12)
	_, err = catalog.Rewind(t.Context(), r.db.DB, s.uid, uuid.MustParse(points[2].head))
	check(t, err)

	r.collect(repository.Policy{Keep: 3, UploadTimeout: time.Hour, Grace: time.Hour})
	if len(r.holding(removed)) != 1 {
		t.Error("a pack was deleted within its grace")
	}
	r.collect(keep(3))
	r.wantNoGarbage()
	for _, kept := range []*session{&base, points[2], points[9], points[10], points[11]} {
		r.wantRestorable(kept)
	}
	if n := r.count("checkpoints"); n != 5 {
		t.Errorf("%d checkpoints are left, not the newest 3, the recovery point and the import", n)
	}
	if len(r.holding(removed)) > 0 {
		t.Error("the store holds a file that no checkpoint has")
	}
	if n := r.count("untidy_sessions") + r.count("released_packs"); n > 0 {
		t.Errorf("%d rows would keep an idle collector busy", n)
	}

	// The guest that holds the recovery point sends only its change, to any replica.
	s = points[2]
	s.sent = len(s.Objects)
	r.history(s, 20, 21)
	r.another().history(s, 21, 22)
	r.wantRestorable(s)
}

func testDeletionSparesWhatAForkNeeds(t *testing.T, m medium) {
	r := startOn(t, m)
	s := r.newSession()
	unrelated := r.newSession()
	private := snapshottest.Random(4, 30_000)
	r.history(unrelated, 0, 7)
	points := r.history(s, 0, 7)
	r.commit(s, s.with(private))
	r.collect(keep(50))
	before := len(r.packs())
	fork := r.fork(points[3])
	r.collect(keep(50))
	if len(r.packs()) != before {
		t.Error("a fork copied data")
	}

	check(t, r.db.DeleteSession(t.Context(), s.uid))
	r.collect(keep(50))
	r.wantNoGarbage()
	r.wantRestorable(fork)
	if len(r.holding(private)) > 0 {
		t.Error("a file that only the deleted session had is still stored")
	}
	r.history(fork, 10, 17)
	r.collect(keep(1))
	r.wantRestorable(fork)
	if n := r.count("checkpoints c, turnstead.packs p WHERE p.id = ANY (c.pack_ids) AND (c.session_uid = '" +
		unrelated.uid.String() + "') <> (p.session_uid = '" + unrelated.uid.String() + "')"); n > 0 {
		t.Errorf("unrelated sessions share packs %d times", n)
	}

	check(t, r.db.DeleteSession(t.Context(), fork.uid))
	check(t, r.db.DeleteSession(t.Context(), unrelated.uid))
	r.collect(keep(50))
	if left := r.packs(); len(left)+r.count("packs") > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// flip damages the one pack that holds content, and returns its key and how it was.
func (r *replica) flip(content []byte) (key string, whole []byte) {
	key = r.holding(content)[0]
	whole = r.read(key)
	broken := bytes.Clone(whole)
	broken[bytes.Index(broken, content)] ^= 1
	r.write(key, broken)
	return key, whole
}

func testVerify(t *testing.T, m medium) {
	r := startOn(t, m)
	s := r.newSession()
	other := r.newSession()
	file := snapshottest.Random(4, 30_000)
	r.history(other, 0, 1)
	good := r.history(s, 0, 2)[1]
	r.commit(s, s.with(file))
	r.commit(s, s.Root(s.Dir("", s.File("moved", file)), transcript))
	found, err := r.verify(nil)
	check(t, err)
	if p := found.GetProgress(); p.GetSessions() != 2 || p.GetCheckpoints() != 5 || p.GetPacks() != 5 ||
		len(found.GetDamagedPacks())+len(found.GetDamagedCheckpoints())+len(found.GetRepairedPacks()) > 0 {
		t.Fatalf("a sound store: %v", found)
	}

	key, whole := r.flip(file)
	found, err = r.verify(&s.uid)
	check(t, err)
	packs := found.GetDamagedPacks()
	checkpoints := found.GetDamagedCheckpoints()
	if len(packs) != 1 || packs[0].GetKey() != key || len(checkpoints) != 2 || checkpoints[0].GetRecoveryPoint() ||
		checkpoints[1].GetCheckpointId() != s.head || !checkpoints[1].GetRecoveryPoint() || checkpoints[1].GetNewestGoodCheckpointId() != good.head {
		t.Fatalf("a flipped bit: %v", found)
	}
	wantReason(t, r.getInto(io.Discard, s.head), failure.CheckpointDamaged, "`turnstead rewind "+s.uid.String()+" "+good.head+"`")
	root := s.turn(5)
	_, err = r.put(s.header(), s.increment(), root)
	wantReason(t, err, failure.CheckpointDamaged, key)
	r.collect(keep(50))

	r.write(key, whole)
	found, err = r.verify(nil)
	check(t, err)
	if len(found.GetRepairedPacks()) != 1 || len(found.GetDamagedPacks())+len(found.GetDamagedCheckpoints()) > 0 {
		t.Fatalf("a pack from a backup: %v", found)
	}
	r.commit(s, root)
	r.wantRestorable(s)
}

func testOnlyAConversationIsDamaged(t *testing.T, m medium) {
	r := startOn(t, m)
	s := r.newSession()
	r.history(s, 0, 2)
	r.flip(transcript)
	wantReason(t, r.getInto(io.Discard, s.head), failure.NativeStateMissing, "no good checkpoint")

	var stream bytes.Buffer
	var announced snapshot.Hash
	check(t, r.repository.Get(t.Context(), uuid.MustParse(s.head), true, func(root snapshot.Hash) { announced = root }, &stream))
	content, err := s.Content(s.root)
	check(t, err)
	root, err := snapshot.DecodeRoot(content)
	check(t, err)
	bare := s.Add(snapshot.KindRoot, snapshot.Root{Workspace: root.Workspace, Conversations: s.Add(snapshot.KindListing, nil)}.Encode())
	if announced != bare.Hash || !bytes.Equal(stream.Bytes(), s.Get(bare.Hash)) {
		t.Error("Get did not serve the workspace alone")
	}
}

func TestSessionsOutliveTwoCollectors(t *testing.T) {
	t.Parallel()
	first := start(t)
	replicas := []*replica{first, first.another()}
	ctx, stop := context.WithCancel(t.Context())
	var collectors sync.WaitGroup
	defer collectors.Wait()
	defer stop()
	for _, r := range replicas {
		collectors.Go(func() {
			for ctx.Err() == nil {
				if err := r.repository.Collect(t.Context(), keep(2)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	s := first.newSession()
	for n := range 40 {
		r := replicas[n/3%2]
		root := s.turn(n)
		// With no grace, a coordinator may have to repeat a capture.
		pgtest.Eventually(t, "a capture to be accepted", func() bool {
			stored, err := r.put(s.header(), s.increment(), root)
			if _, final := failure.From(err); final || err == nil && !r.publish(s, stored) {
				t.Fatalf("turn %d was refused: %v", n, err)
			}
			return err == nil
		})
		if n%4 == 3 {
			r.wantRestorable(s)
		}
		if n%8 == 7 {
			fork := r.fork(s)
			check(t, r.db.DeleteSession(t.Context(), s.uid))
			s = fork
		}
	}
	stop()
	collectors.Wait()
	first.collect(keep(2))
	first.wantRestorable(s)
	first.wantNoGarbage()
}

func TestIdleSessionsExpire(t *testing.T) {
	t.Parallel()
	r := start(t)
	coordinator := runstest.NewCoordinator(t, r.db)
	idle, forked, ended, open := r.newSession(), r.newSession(), r.newSession(), r.newSession()
	r.history(idle, 0, 1)
	r.history(forked, 0, 1)
	submit := func(s *session) {
		_, err := r.db.Enqueue(t.Context(), runs.Submission{
			RunID: uuid.New(), SessionID: s.uid.String(), AgentID: "coder", Body: &storedv1.Submission{Message: "hello"},
		})
		check(t, err)
	}
	submit(ended)
	coordinator.Claim().Begin().Fail(failure.ComputerLost, "gone")
	submit(open)
	_, err := r.db.Exec(t.Context(), "UPDATE turnstead.sessions SET updated_at = now() - interval '2 hours'")
	check(t, err)
	r.fork(forked)

	check(t, r.db.ExpireSessions(t.Context(), 3600))
	if r.count("sessions") != 4 || r.count("sessions WHERE uid = '"+idle.uid.String()+"'") != 0 {
		t.Error("only the idle session may expire")
	}
	check(t, r.db.ExpireSessions(t.Context(), 0))
	r.collect(keep(50))
	if r.count("sessions") != 1 || r.count("runs WHERE ended_at IS NULL") != 1 || len(r.packs()) > 0 {
		t.Error("only the session with an open run may stay")
	}
}
