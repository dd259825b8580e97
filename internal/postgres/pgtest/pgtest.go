// Package pgtest gives each test a database of its own on a real Postgres.
package pgtest

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/stack/devdb"
)

const template = "migrated"

var (
	directory string
	cluster   *devdb.Cluster
	databases atomic.Int64
	// start runs on first use, so that tests without a database do not pay for one.
	start = sync.OnceValue(startCluster)
)

// Main runs a package's tests and then removes their cluster. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	directory, err = os.MkdirTemp("", "turnstead-pg-")
	if err != nil {
		panic(err)
	}
	code := m.Run()
	if cluster != nil {
		_ = cluster.Stop()
	}
	_ = os.RemoveAll(directory)
	os.Exit(code)
}

func startCluster() (err error) {
	if directory == "" {
		return fmt.Errorf("call pgtest.Main from TestMain")
	}
	ctx := context.Background()
	cluster, err = devdb.Start(ctx, devdb.Options{
		Dir:      directory,
		Settings: map[string]string{"fsync": "off", "max_connections": "400"},
	})
	if err != nil {
		return err
	}
	if err := admin(ctx, "CREATE DATABASE "+template); err != nil {
		return err
	}
	cfg, err := config.Parse("template", []byte("agents: [{id: coder, harness: claude}]"))
	if err != nil {
		return err
	}
	cfg.DatabaseUrl, cfg.Queue.Notify = urlOf(template), new(false)
	db, err := postgres.Open(ctx, cfg, slog.New(slog.DiscardHandler))
	if err == nil {
		db.Close()
	}
	return err
}

func admin(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, cluster.URL())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}

func urlOf(database string) string {
	u, err := url.Parse(cluster.URL())
	if err != nil {
		panic(err)
	}
	u.Path = "/" + database
	return u.String()
}

// URL returns a new database that holds the migrated schema `turnstead`.
func URL(tb testing.TB) string {
	tb.Helper()
	if err := start(); err != nil {
		tb.Fatalf("start Postgres: %v", err)
	}
	name := fmt.Sprintf("test_%d", databases.Add(1))
	if err := admin(tb.Context(), "CREATE DATABASE "+name+" TEMPLATE "+template); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := admin(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			tb.Error(err)
		}
	})
	return urlOf(name)
}

// Config parses yaml, which may be empty for one Claude agent named coder, and
// points it at a new database and a new store.
func Config(tb testing.TB, yaml string) *configv1.Config {
	tb.Helper()
	if yaml == "" {
		yaml = "agents: [{id: coder, harness: claude}]"
	}
	cfg, err := config.Parse("test.yaml", []byte(yaml))
	if err != nil {
		tb.Fatal(err)
	}
	cfg.DatabaseUrl = URL(tb)
	cfg.Checkpoints.Url = (&url.URL{Scheme: "file", Path: tb.TempDir()}).String()
	return cfg
}

// Open connects to cfg's database until the test ends.
func Open(tb testing.TB, cfg *configv1.Config) *postgres.DB {
	tb.Helper()
	db, err := postgres.Open(tb.Context(), cfg, Log(tb))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(db.Close)
	return db
}

// Log writes to the test's output.
func Log(tb testing.TB) *slog.Logger {
	return slog.New(slog.NewTextHandler(tb.Output(), nil))
}

// Eventually polls for a state that sends no signal, and fails the test if it does not come.
func Eventually(tb testing.TB, what string, reached func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(30 * time.Second); !reached(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
