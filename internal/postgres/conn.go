package postgres

import (
	"context"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Conn runs statements that are written for the schema `turnstead` against the
// configured one. Generated queries take it as their DBTX.
type Conn interface {
	Exec(ctx context.Context, statement string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, statement string, args ...any) pgx.Row
}

// schema rewrites statements rather than setting search_path, which a pooler
// in transaction mode would not keep.
type schema struct {
	quoted    string
	rewritten sync.Map // statement to statement
}

func newSchema(name string) *schema {
	return &schema{quoted: pgx.Identifier{name}.Sanitize()}
}

func (s *schema) rewrite(statement string) string {
	if known, ok := s.rewritten.Load(statement); ok {
		return known.(string)
	}
	result := strings.ReplaceAll(statement, "turnstead.", s.quoted+".")
	s.rewritten.Store(statement, result)
	return result
}

func (s *schema) on(conn Conn) Conn { return schemaConn{s, conn} }

type schemaConn struct {
	schema *schema
	conn   Conn
}

func (c schemaConn) Exec(ctx context.Context, statement string, args ...any) (pgconn.CommandTag, error) {
	return c.conn.Exec(ctx, c.schema.rewrite(statement), args...)
}

func (c schemaConn) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	return c.conn.Query(ctx, c.schema.rewrite(statement), args...)
}

func (c schemaConn) QueryRow(ctx context.Context, statement string, args ...any) pgx.Row {
	return c.conn.QueryRow(ctx, c.schema.rewrite(statement), args...)
}

// lastLine shortens the driver's list of every address that it tried.
func lastLine(err error) string {
	text := err.Error()
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}
