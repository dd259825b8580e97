package previews_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/previews"
	"github.com/turnstead/turnstead/internal/runs"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnUpdateDoesNotDeadlockWithTheDeletionOfItsSession(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cfg := pgtest.Config(t, "agents: [{id: coder, harness: claude}]")
	db := pgtest.Open(t, cfg)
	store := previews.Store{DB: db, Config: cfg}
	var session uuid.UUID
	check(t, db.Tx(ctx, "create session", func(tx *postgres.Tx) (err error) {
		session, err = runs.NewSessions(tx).Create(ctx, runs.NewSession{ID: "s", AgentID: "coder"})
		return err
	}))
	_, err := store.Start(ctx, previews.Spec{Session: session, Name: "web", Submission: &storedv1.Submission{}})
	check(t, err)
	leases, err := store.Claim(ctx, 1)
	check(t, err)
	check(t, leases[0].Show(ctx, "", new(uuid.New())))

	awaitWaiters := func(want int) {
		pgtest.Eventually(t, "the calls wait for locks", func() bool {
			var waiters int
			check(t, db.QueryRow(ctx, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&waiters))
			return waiters == want
		})
	}
	// The update waits for the preview's row, and the deletion begins meanwhile.
	results := make(chan error, 2)
	check(t, db.Tx(ctx, "hold up the update", func(tx *postgres.Tx) error {
		_, err := tx.Exec(ctx, "SELECT FROM turnstead.previews FOR NO KEY UPDATE")
		go func() { results <- leases[0].Show(ctx, "", new(uuid.New())) }()
		awaitWaiters(1)
		go func() {
			_, err := db.Exec(ctx, "DELETE FROM turnstead.sessions")
			results <- err
		}()
		awaitWaiters(2)
		return err
	}))
	check(t, errors.Join(<-results, <-results))

	if err := leases[0].Show(ctx, "", nil); !errors.Is(err, previews.ErrLeaseLost) {
		t.Errorf("an update after the deletion gave %v", err)
	}
}
