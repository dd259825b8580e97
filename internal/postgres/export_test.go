package postgres

import (
	"log/slog"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// OpenExplaining returns a DB with one connection, which sends each executed plan to onPlan.
func OpenExplaining(t *testing.T, cfg *configv1.Config, onPlan pgconn.NoticeHandler) *DB {
	db, err := Open(t.Context(), cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	config := db.pool.Config()
	config.MaxConns, config.ConnConfig.OnNotice = 1, onPlan
	db.pool.Close()
	if db.pool, err = pgxpool.NewWithConfig(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	db.Conn = db.schema.on(db.pool)
	_, err = db.Exec(t.Context(), `LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0;
		SET auto_explain.log_analyze = on; SET auto_explain.log_format = json; SET auto_explain.log_level = notice`)
	if err != nil {
		t.Fatal(err)
	}
	return db
}
