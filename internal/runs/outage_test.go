package runs_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// meetOutage has a call of db lose its server.
func meetOutage(t *testing.T, db postgres.Conn) {
	if _, err := db.Exec(t.Context(), "SELECT pg_terminate_backend(pg_backend_pid())"); err == nil {
		t.Fatal("the connection outlived its backend")
	}
}

func TestAnOutageCostsNoAdoptions(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	id := r.start("s").Lease.Run
	for range 25 {
		meetOutage(t, r.db.DB)
		r.expireLeases()
		r.Claim()
	}
	equal(t, "status", r.get(id).GetStatus(), apiv1.RunStatus_RUN_STATUS_RUNNING)
	equal(t, "tickets with an adoption", r.count("tickets WHERE adoptions > 0"), 0)
}

func TestAPauseOfPostgresCostsNoAdoption(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("s")
	r.exec("UPDATE turnstead.bindings SET lease_expires_at = now() - interval '1s'")
	r.cfg.Queue.LeaseSeconds = 2
	expired := make(chan error, 1)
	must(t, r.db.Tx(t.Context(), "pause", func(tx *postgres.Tx) error {
		_, err := tx.Exec(t.Context(), "LOCK turnstead.bindings")
		go func() { expired <- r.db.Expire(t.Context()) }()
		pgtest.Eventually(t, "the queue has waited for half a lease", func() bool {
			var waited bool
			must(t, r.db.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_stat_activity
				WHERE datname = current_database() AND wait_event_type = 'Lock' AND query_start < now() - interval '1.1s')`).Scan(&waited))
			return waited
		})
		return err
	}))
	must(t, <-expired)
	equal(t, "tickets offered with no adoption", r.count("tickets WHERE ready AND adoptions = 0"), 1)
}

func TestAHoldersPatienceOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	const patience = 500 * time.Millisecond
	r := newRig(t, "")
	holder := runs.NewHolder(r.db.DB, r.cfg.GetQueue())
	// The other service stays away for good, and Postgres for a while.
	outageEnds := time.Now().Add(3 * patience)
	var lastOutage time.Time
	err := holder.Retry(t.Context(), patience, func() error {
		if time.Now().Before(outageEnds) {
			lastOutage = time.Now()
			meetOutage(t, r.db.DB)
		}
		return io.EOF
	})
	if !errors.Is(err, io.EOF) || time.Now().Before(outageEnds) || time.Since(lastOutage) < patience {
		t.Errorf("it gave up %v after the outage, with %v", time.Since(outageEnds), err)
	}
}
