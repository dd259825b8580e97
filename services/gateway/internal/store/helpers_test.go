package store

import (
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// filled returns a database with so many sessions, spread over users named u0, u1 and so on.
// Each session has two runs with their tickets and usage, and a published component.
// Many rows share a time or a name, so that every order has ties.
func filled(t *testing.T, sessions, users int) (*postgres.DB, *configv1.Config) {
	t.Parallel()
	cfg := pgtest.Config(t, "")
	db := pgtest.Open(t, cfg)
	must(db.Exec(t.Context(), `
		INSERT INTO turnstead.sessions (uid, id, component_id, user_id, name, created_at, updated_at)
		SELECT gen_random_uuid(), 's' || i, 'a' || i % 2, 'u' || i % $2, 'Name ' || i % 5,
		       now() - i / 4 * interval '1 hour', now() - i * 7 % $1 / 4 * interval '1 second'
		FROM generate_series(1, $1::integer) i`, sessions, users))
	for _, statement := range []string{
		`INSERT INTO turnstead.runs (id, session_uid, session_seq, status, submission, created_at)
		 SELECT gen_random_uuid(), uid, seq, (ARRAY['completed', 'failed'])[seq], '', created_at
		 FROM turnstead.sessions, generate_series(1, 2) seq ORDER BY created_at`,
		`INSERT INTO turnstead.tickets (run_id, session_uid, session_seq, user_id, status, ready, max_attempts, created_at, updated_at, ended_at)
		 SELECT r.id, s.uid, r.session_seq, s.user_id, r.status, false, 1, r.created_at, s.updated_at, now()
		 FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid`,
		`INSERT INTO turnstead.usage (execution_id, run_id, user_id, component_id, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, cost_usd, ended_at)
		 SELECT run_id, run_id, user_id, '', 1, 1, 1, 1, 1, 1, created_at FROM turnstead.tickets`,
		`INSERT INTO turnstead.components (user_id, id, type, name, description, current_version, created_at)
		 SELECT user_id, id, 'agent', id, '', 1, created_at FROM turnstead.sessions`,
		`INSERT INTO turnstead.component_versions (component_uid, version, published, config, summary, label, notes)
		 SELECT uid, 1, true, '', '', '', '' FROM turnstead.components`,
		`ANALYZE`,
	} {
		must(db.Exec(t.Context(), statement))
	}
	return db, cfg
}
