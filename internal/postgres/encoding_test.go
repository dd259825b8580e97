package postgres_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

// initdb chooses SQL_ASCII where no locale is set.
func TestDatabaseThatIsNotUTF8(t *testing.T) {
	cfg, ctx := pgtest.Config(t, ""), t.Context()
	conn, err := pgx.Connect(ctx, cfg.GetDatabaseUrl())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	name := conn.Config().Database + "_ascii"
	if _, err := conn.Exec(ctx, "CREATE DATABASE "+name+" ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0"); err != nil {
		t.Fatal(err)
	}
	address, _ := url.Parse(cfg.GetDatabaseUrl())
	address.Path = "/" + name
	cfg.DatabaseUrl = address.String()
	if _, err := postgres.Open(ctx, cfg, pgtest.Log(t)); err == nil || !strings.Contains(err.Error(), "encoding is SQL_ASCII") {
		t.Errorf("got %v", err)
	}
}
