//go:build integration

package queue_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

// startPgBouncer returns a URL that reaches the same database through a pool in transaction mode.
func startPgBouncer(t *testing.T, databaseURL string) string {
	direct, err := pgx.ParseConfig(databaseURL)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().(*net.TCPAddr)
	must(t, listener.Close())
	// Round robin gives each transaction another server connection than the last.
	settings := filepath.Join(t.TempDir(), "pgbouncer.ini")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
pooled = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
log_connections = 0
log_disconnections = 0
`, direct.Host, direct.Port, direct.Database, direct.User, direct.Password, address.Port), 0o600))

	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer"
	}
	cmd := exec.CommandContext(t.Context(), program, settings)
	if os.Geteuid() == 0 {
		cmd.Args = []string{program, "--user=nobody", settings}
	}
	cmd.Env, cmd.Stderr = []string{}, t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatalf("start PgBouncer: %v: install the package pgbouncer", err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	pgtest.Eventually(t, "PgBouncer listens", func() bool {
		conn, err := net.Dial("tcp", address.String())
		return err == nil && conn.Close() == nil
	})
	return fmt.Sprintf("postgres://test@%s/pooled?sslmode=disable", address)
}

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	cfg := configWith(t, "poll_interval_seconds: 20ms, lease_seconds: 1h, max_running_per_user: 5")
	// A new schema, so that the migrations go through the pooler too.
	cfg.DatabaseUrl, cfg.DatabaseSchema = startPgBouncer(t, cfg.GetDatabaseUrl()), "pooled"
	front := startReplica(t, cfg)
	cycle(t, front, startReplica(t, cfg))

	for range 6 {
		var left int
		must(t, front.db.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM pg_listening_channels()) +
			(SELECT count(*) FROM pg_prepared_statements) + (current_setting('enable_seqscan') = 'off')::int`).Scan(&left))
		if left > 0 {
			t.Fatal("a listener, a prepared statement or a setting was left on a shared connection")
		}
	}
}
