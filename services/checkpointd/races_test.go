//go:build failpoints

package checkpointd

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs/runstest"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
)

// Failpoints are the whole process's, so these tests are not parallel.

// at runs act at the first arrival at a point whose subject holds the given text.
func at(t *testing.T, point failpoint.Point, subject string, act func() error) {
	var reached atomic.Bool
	disarm := failpoint.Arm(point, func(_ context.Context, found string) error {
		if !strings.Contains(found, subject) || reached.Swap(true) {
			return nil
		}
		return act()
	})
	t.Cleanup(func() {
		disarm()
		if !reached.Load() {
			t.Errorf("%s %s was never reached", point, subject)
		}
	})
}

// dueForCompaction returns a session that the next collection will prune and repack.
func dueForCompaction(t *testing.T) (*replica, *session) {
	r := start(t)
	s := r.newSession()
	r.commit(s, s.with(snapshottest.Random(4, 30_000)))
	r.history(s, 1, 7)
	return r, s
}

func TestACollectorMayDieAtAnyStep(t *testing.T) {
	for _, step := range []struct {
		point   failpoint.Point
		subject string
	}{
		{failpoint.Prune, ""}, {failpoint.Committed, "prune"}, {failpoint.Repack, ""}, {failpoint.StorePack, ""},
		{failpoint.Relist, ""}, {failpoint.Commit, "relist"}, {failpoint.Committed, "relist"},
		{failpoint.Condemn, ""}, {failpoint.Commit, "condemn"}, {failpoint.DeletePack, ""}, {failpoint.ForgetPack, ""},
	} {
		t.Run(string(step.point)+" "+step.subject, func(t *testing.T) {
			r, s := dueForCompaction(t)
			// Its connections go first, so it cannot clean up after itself.
			dying := (&replica{tb: t, cfg: r.cfg, db: runstest.Open(t, r.cfg)}).another()
			ctx, kill := context.WithCancel(t.Context())
			defer kill()
			at(t, step.point, step.subject, func() error {
				go dying.db.Close()
				pgtest.Eventually(t, "its pool to close", func() bool {
					_, err := dying.db.Exec(ctx, "SELECT")
					return err != nil
				})
				kill()
				return errors.New("killed")
			})
			if dying.repository.Collect(ctx, keep(2)) == nil {
				t.Fatal("the collector survived")
			}
			r.wantRestorable(s)
			r.history(s, 7, 8)

			_, err := r.db.Exec(t.Context(), "UPDATE turnstead.untidy_sessions SET due_at = due_at - interval '1 hour'")
			check(t, err)
			r.collect(repository.Policy{Keep: 2})
			r.wantRestorable(s)
			r.wantNoGarbage()
			if r.count("checkpoints") != 2 || r.listLength(s) > 5 {
				t.Errorf("%d checkpoints are left, the last in %d packs", r.count("checkpoints"), r.listLength(s))
			}
		})
	}
}

func TestReadersFollowARepack(t *testing.T) {
	for name, skip := range map[string]int32{"among the indexes": 0, "among the objects": 7} {
		t.Run("a restore "+name, func(t *testing.T) {
			r, s := dueForCompaction(t)
			var reads atomic.Int32
			defer failpoint.Arm(failpoint.StoreRead, func(context.Context, string) error {
				if reads.Add(1) == skip+1 {
					return r.repository.Collect(t.Context(), keep(1))
				}
				return nil
			})()
			r.wantRestorable(s)
			r.wantNoGarbage()
			if r.listLength(s) > 2 {
				t.Error("nothing was repacked")
			}
		})
	}
	t.Run("a view", func(t *testing.T) {
		r, s := dueForCompaction(t)
		view, err := r.repository.Open(t.Context(), uuid.MustParse(s.head))
		check(t, err)
		other, err := r.repository.Open(t.Context(), uuid.MustParse(s.head))
		check(t, err)
		r.collect(keep(1))
		_, err = other.Tree.Find(other.Root.Workspace.Ref, "turn")
		check(t, err)
		check(t, r.db.DeleteSession(t.Context(), s.uid))
		r.collect(keep(1))
		_, err = view.Tree.Root(s.root)
		wantReason(t, err, failure.CheckpointNotFound, "no longer kept")
	})
	t.Run("a verification", func(t *testing.T) {
		r, s := dueForCompaction(t)
		at(t, failpoint.StoreRead, "", func() error { return r.repository.Collect(t.Context(), keep(1)) })
		found, err := r.verify(&s.uid)
		if err != nil || len(found.GetDamagedPacks())+len(found.GetDamagedCheckpoints()) > 0 {
			t.Fatal(found, err)
		}
	})
}

func TestCapturesBesideARepack(t *testing.T) {
	patient := repository.Policy{Keep: 1, UploadTimeout: time.Hour, Grace: time.Hour}
	settled := func(r *replica, s *session, packs int) {
		r.tb.Helper()
		if n := r.listLength(s); n > packs {
			r.tb.Errorf("the new checkpoint names %d packs", n)
		}
		r.collect(keep(1))
		r.wantRestorable(s)
		r.wantNoGarbage()
	}
	t.Run("one that it overtakes moves to the new packs", func(t *testing.T) {
		r, s := dueForCompaction(t)
		at(t, failpoint.StorePack, "", func() error { return r.repository.Collect(t.Context(), patient) })
		r.history(s, 7, 8)
		settled(r, s, 3)
	})
	t.Run("one that overtakes it is moved", func(t *testing.T) {
		r, s := dueForCompaction(t)
		at(t, failpoint.Relist, "", func() error {
			r.history(s, 7, 8)
			// It relies on an object that the repack has left out.
			r.commit(s, s.Root(s.Dir("", s.File("old", []byte("1"))), transcript))
			return nil
		})
		r.collect(keep(1))
		settled(r, s, 4)
	})
	t.Run("one that relies on dropped objects spares their packs", func(t *testing.T) {
		r, s := dueForCompaction(t)
		at(t, failpoint.StorePack, "", func() error { return r.repository.Collect(t.Context(), patient) })
		r.commit(s, s.Root(s.Dir("", s.File("old", []byte("1"))), transcript))
		settled(r, s, 8)
	})
	t.Run("one whose packs are deleted may be repeated", func(t *testing.T) {
		r, s := dueForCompaction(t)
		at(t, failpoint.Record, "", func() error { return r.repository.Collect(t.Context(), keep(1)) })
		root := s.turn(7)
		_, err := r.put(s.header(), s.increment(), root)
		wantRepeatable(t, "Put", err)
		r.commit(s, root)
		settled(r, s, 3)
	})
	for _, point := range []failpoint.Point{failpoint.StorePack, failpoint.Record} {
		t.Run("an import that it overtakes at "+string(point)+" is accepted", func(t *testing.T) {
			r, s := dueForCompaction(t)
			at(t, point, "", func() error { return r.repository.Collect(t.Context(), patient) })
			root := s.turn(7)
			parent := new(uuid.MustParse(s.head))
			stored, err := r.repository.Put(t.Context(), repository.PutRequest{
				Session: s.uid, Parent: parent, Stream: bytes.NewReader(s.increment()), ClaimedRoot: root.Bytes,
				Import: func(tx *postgres.Tx, id uuid.UUID, record func() error) error {
					return catalog.Import{Session: s.uid, Checkpoint: id, Parent: parent, Record: record}.Publish(t.Context(), tx)
				},
			})
			check(t, err)
			s.head = stored.ID.String()
			s.root = root
			settled(r, s, 8)
		})
	}
	t.Run("one that stalls past its collection leaves nothing", func(t *testing.T) {
		r := start(t)
		s := r.newSession()
		at(t, failpoint.StorePack, "", func() error { return r.repository.Collect(t.Context(), repository.Policy{Keep: 1}) })
		root := s.turn(0)
		_, err := r.put(s.header(), snapshottest.Stream(snapshot.Hash{}, s.Objects...), root)
		wantRepeatable(t, "Put", err)
		r.collect(keep(1))
		r.wantNoGarbage()
	})
}

func TestHistoryChangesBesideACollector(t *testing.T) {
	for _, point := range []failpoint.Point{failpoint.Prune, failpoint.Repack, failpoint.Relist, failpoint.DeletePack} {
		t.Run("a fork and a delete at "+string(point), func(t *testing.T) {
			r, s := dueForCompaction(t)
			var fork *session
			at(t, point, "", func() error {
				fork = r.fork(s)
				return r.db.DeleteSession(t.Context(), s.uid)
			})
			r.collect(keep(1))
			r.collect(keep(1))
			r.wantRestorable(fork)
			r.wantNoGarbage()
		})
	}
	t.Run("a fork that has yet to commit", func(t *testing.T) {
		r, s := dueForCompaction(t)
		r.collect(keep(1))
		_, err := r.db.Exec(t.Context(), "INSERT INTO turnstead.released_packs (pack_id) SELECT id FROM turnstead.packs")
		check(t, err)
		at(t, failpoint.Commit, "fork", func() error { return r.repository.Collect(t.Context(), keep(1)) })
		r.wantRestorable(r.fork(s))
		if r.count("released_packs") == 0 {
			t.Error("the collector judged packs that a fork held")
		}
	})
	for _, point := range []failpoint.Point{failpoint.Prune, failpoint.Relist} {
		t.Run("a rewind at "+string(point), func(t *testing.T) {
			r := start(t)
			s := r.newSession()
			points := r.history(s, 0, 7)
			target := points[map[failpoint.Point]int{failpoint.Prune: 0, failpoint.Relist: 5}[point]]
			at(t, point, "", func() error {
				_, err := catalog.Rewind(t.Context(), r.db.DB, s.uid, uuid.MustParse(target.head))
				return err
			})
			r.collect(keep(2))
			r.collect(keep(1))
			r.wantRestorable(target)
			r.wantNoGarbage()
			wantReason(t, r.getInto(io.Discard, points[2].head), failure.NativeStateMissing, "does not exist")
		})
	}
}

func TestAStoreIsClaimedAfterACrash(t *testing.T) {
	cfg := pgtest.Config(t, "")
	r := &replica{tb: t, cfg: cfg, db: runstest.Open(t, cfg)}
	at(t, failpoint.ClaimStore, "", func() error { return errors.New("killed") })
	if _, err := New(t.Context(), cfg, r.db.DB, pgtest.Log(t)); err == nil || r.count("store") != 0 {
		t.Fatalf("the claim went through: %v", err)
	}
	s := r.newSession()
	r.another().history(s, 0, 1)
}
