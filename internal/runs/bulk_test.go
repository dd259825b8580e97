//go:build !race

package runs_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs"
)

// planNode is a node of auto_explain's JSON.
type planNode struct {
	Type     string  `json:"Node Type"`
	Index    string  `json:"Index Name"`
	Relation string  `json:"Relation Name"`
	Rows     float64 `json:"Actual Rows"`
	Filtered float64 `json:"Rows Removed by Filter"`
	Loops    float64 `json:"Actual Loops"`
	Plans    []planNode
}

// work is how some statements reached their tables, and how many rows they read there.
type work struct {
	scans []string
	rows  float64
}

func (w *work) add(node planNode) {
	if strings.HasSuffix(node.Type, "Scan") && node.Relation+node.Index != "" {
		rows := (node.Rows + node.Filtered) * node.Loops
		w.scans = append(w.scans, fmt.Sprint(node.Type, " ", node.Relation, " ", node.Index, ": ", rows))
		w.rows += rows
	}
	for _, child := range node.Plans {
		w.add(child)
	}
}

// openExplaining returns a DB with one connection, which sends each executed plan to onPlan.
func openExplaining(t *testing.T, cfg *configv1.Config, onPlan pgconn.NoticeHandler) *postgres.DB {
	pool, err := pgxpool.ParseConfig(cfg.GetDatabaseUrl())
	must(t, err)
	pool.MaxConns = 1
	pool.ConnConfig.OnNotice = onPlan
	db, err := postgres.OpenPool(t.Context(), pool, cfg, pgtest.Log(t))
	must(t, err)
	t.Cleanup(db.Close)
	_, err = db.Exec(t.Context(), `LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0;
		SET auto_explain.log_analyze = on; SET auto_explain.log_format = json; SET auto_explain.log_level = notice`)
	must(t, err)
	return db
}

func TestBulkBacklogCostsNothing(t *testing.T) {
	r := newRig(t, "max_queue_depth: 0, notify: false")
	r.exec("ALTER TABLE turnstead.tickets SET (autovacuum_enabled = off); ALTER TABLE turnstead.runs SET (autovacuum_enabled = off)")
	var current *work
	// The same connection serves throughout, so it keeps the plans that it cached for small tables.
	db := openExplaining(t, r.cfg, func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		var explained struct{ Plan planNode }
		if _, plan, ok := strings.Cut(notice.Message, "plan:\n"); ok && current != nil {
			must(t, json.Unmarshal([]byte(plan), &explained))
			current.add(explained.Plan)
		}
	})
	watched := r.on(db)
	watched.enqueue("blocked")
	blocker := watched.Claim()
	cycle := func() map[string]*work {
		steps := map[string]*work{}
		measure := func(name string, step func()) {
			steps[name] = &work{}
			current = steps[name]
			step()
			current = nil
		}
		measure("enqueue", func() { watched.get(watched.enqueue("blocked")) })
		r.enqueue("free")
		var leases []runs.Lease
		measure("claim", func() { leases = watched.claim(32) })
		equal(t, "leases", len(leases), 1)
		r.Hold(leases[0]).Publish("")
		measure("publish", func() { blocker.Publish("") })
		measure("claim of the next head", func() { leases = watched.claim(1) })
		blocker = watched.Hold(leases[0])
		return steps
	}
	for range 8 {
		cycle()
	}
	small := cycle()
	// Checking foreign keys would take most of the time.
	r.exec(`SET LOCAL session_replication_role = replica;
		WITH s AS (UPDATE turnstead.sessions SET last_seq = last_seq + 100000 WHERE id = 'blocked' RETURNING uid, last_seq),
		run AS (
			INSERT INTO turnstead.runs (id, session_uid, session_seq, status, submission)
			SELECT gen_random_uuid(), uid, generate_series(last_seq - 99999, last_seq), 'pending', '' FROM s RETURNING *)
		INSERT INTO turnstead.tickets (run_id, session_uid, session_seq, user_id, status, ready, max_attempts)
		SELECT id, session_uid, session_seq, '', 'pending', false, 1 FROM run`)
	compare := func(when string) {
		for name, got := range cycle() {
			want := small[name]
			t.Logf("%s %s: %g rows, and %g with no backlog", name, when, got.rows, want.rows)
			if strings.HasPrefix(name, "claim") {
				equal(t, name+" "+when, got, want)
			}
			// The other steps may reach a table of a few rows by another index.
			if want.rows == 0 || got.rows > want.rows+10 {
				t.Errorf("%s %s read %g rows, and %g with no backlog: %q", name, when, got.rows, want.rows, got.scans)
			}
		}
	}
	compare("with cached plans")
	_, err := db.Exec(t.Context(), "DISCARD PLANS")
	must(t, err)
	compare("with new plans")
	r.exec("ANALYZE turnstead.tickets, turnstead.runs, turnstead.sessions, turnstead.bindings")
	compare("after ANALYZE")
}

func TestBulkClaimReadsOnlyTheFrontOfEachLine(t *testing.T) {
	r := newRig(t, "max_queue_depth: 0, notify: false")
	r.exec("ALTER TABLE turnstead.tickets SET (autovacuum_enabled = off)")
	var claim work
	watched := r.on(openExplaining(t, r.cfg, func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		var explained struct{ Plan planNode }
		if _, plan, ok := strings.Cut(notice.Message, "plan:\n"); ok {
			must(t, json.Unmarshal([]byte(plan), &explained))
			claim.add(explained.Plan)
		}
	}))
	for range 8 {
		r.enqueueAs("", "ann")
		r.Hold(watched.claim(1)[0]).Publish("")
	}
	r.exec(`SET LOCAL session_replication_role = replica;
		WITH s AS (
			INSERT INTO turnstead.sessions (uid, id, component_id, user_id, name)
			SELECT gen_random_uuid(), n::text, 'coder', 'user' || n % 3, '' FROM generate_series(1, 40000) AS n RETURNING *),
		b AS (INSERT INTO turnstead.bindings (session_uid) SELECT uid FROM s),
		run AS (INSERT INTO turnstead.runs (id, session_uid, session_seq, status, submission) SELECT uid, uid, 1, 'pending', '' FROM s)
		INSERT INTO turnstead.tickets (run_id, session_uid, session_seq, user_id, status, ready, max_attempts, ended_at)
		SELECT uid, uid, 1, user_id, CASE WHEN id::int % 2 = 0 THEN 'pending' ELSE 'completed' END, id::int % 2 = 0, 1,
		       CASE WHEN id::int % 2 = 1 THEN now() END FROM s`)
	for _, before := range []string{"SELECT", "DISCARD PLANS", "ANALYZE"} {
		watched.exec(before)
		claim = work{}
		equal(t, "leases", len(watched.claim(2)), 2)
		if claim.rows > 300 {
			t.Errorf("after %s, a claim among 20,000 ready runs of three users read %g rows: %q", before, claim.rows, claim.scans)
		}
	}
}
