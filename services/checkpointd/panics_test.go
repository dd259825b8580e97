//go:build failpoints

package checkpointd

import (
	"context"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/files"
)

func bug() error { panic("a bug") }

func TestPanicInOneSessionSparesTheOthers(t *testing.T) {
	for _, point := range []failpoint.Point{failpoint.Prune, failpoint.Repack, failpoint.Relist} {
		t.Run(string(point), func(t *testing.T) {
			// This session has waited longest, so the round takes it first.
			r, unlucky := dueForCompaction(t)
			other := r.newSession()
			r.history(other, 0, 7)
			at(t, point, unlucky.uid.String(), bug)

			wantReason(t, r.repository.Collect(t.Context(), keep(2)), failure.InternalError, "bug")
			if n := r.count("checkpoints WHERE session_uid = '" + other.uid.String() + "'"); n != 2 {
				t.Errorf("the other session still has %d checkpoints", n)
			}
			r.wantRestorable(unlucky)

			r.collect(keep(2))
			r.wantRestorable(unlucky)
			r.wantNoGarbage()
			if n := r.count("checkpoints"); n != 4 {
				t.Errorf("the next round left %d checkpoints", n)
			}
		})
	}
}

func TestCollectionGoesOnAfterAPanic(t *testing.T) {
	for _, point := range []failpoint.Point{failpoint.Condemn, failpoint.DeletePack} {
		t.Run(string(point), func(t *testing.T) {
			r, s := dueForCompaction(t)
			check(t, r.db.DeleteSession(t.Context(), s.uid))
			r.cfg.Checkpoints.CollectIntervalSeconds = 0.01
			r.cfg.Checkpoints.GraceSeconds = new(0.0)
			at(t, point, "", bug)

			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			ended := make(chan error, 1)
			go func() { ended <- r.Run(ctx) }()
			pgtest.Eventually(t, "the packs to be deleted", func() bool { return r.count("packs") == 0 })
			stop()
			check(t, <-ended)
			r.wantNoGarbage()
		})
	}
}

func TestPanicInAParallelReadFailsOnlyItsCall(t *testing.T) {
	r, s := dueForCompaction(t)
	at(t, failpoint.StoreRead, "", bug)
	wantReason(t, r.getInto(new(strings.Builder), s.head), failure.InternalError, "bug")
	r.wantRestorable(s)
	r.wantNoGarbage()
}

func TestPanicInAnUploadLeavesNothing(t *testing.T) {
	r := start(t)
	s := r.newSession()
	root := s.with(snapshottest.Random(4, 30_000))
	at(t, failpoint.Record, "", bug)
	_, err := r.put(s.header(), s.increment(), root)
	wantReason(t, err, failure.InternalError, "bug")
	r.collect(keep(1))
	r.wantNoGarbage()
	r.commit(s, root)
	r.wantRestorable(s)
}

func TestPanicInTheUnpackerFailsOnlyItsImport(t *testing.T) {
	r, s := dueForCompaction(t)
	var panicked atomic.Bool
	// The unpacker reads the old workspace. The upload beside it reads the store too, and is left alone.
	defer failpoint.Arm(failpoint.StoreRead, func(context.Context, string) error {
		if strings.Contains(string(debug.Stack()), "archive.Import") && !panicked.Swap(true) {
			return bug()
		}
		return nil
	})()
	importFile := func() error {
		call, err := checkpointdv1.NewWorkspaceServiceClient(r.conn).ImportWorkspace(t.Context())
		check(t, err)
		check(t, call.Send(&checkpointdv1.ImportWorkspaceRequest{
			SessionUid: s.uid.String(), Request: &apiv1.ImportWorkspaceRequest{Data: files.Tar("a=1")},
		}))
		_, err = call.CloseAndRecv()
		return err
	}
	wantReason(t, importFile(), failure.InternalError, "bug")
	check(t, importFile())
}
