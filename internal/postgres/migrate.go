package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrationNames lists the files in order. Their number is this build's version.
var migrationNames, _ = fs.Glob(migrationFiles, "migrations/*.sql")

const (
	// oldestHeader is the first line of a migration. It names the oldest version
	// whose builds can go on running once the migration has been applied.
	oldestHeader = "-- Oldest version that can use the schema: %d\n"
	// firstWithHeader is the first migration that has one. Those before it shut out all older builds.
	firstWithHeader = 5
	// beginMigration keeps a replica that is cut off while it migrates from holding the others up for ever.
	beginMigration = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '1min'"
)

// migrate applies what is missing in one transaction. Replicas that start
// together queue on a lock that ends with it, which also holds behind a pooler.
func (db *DB) migrate(ctx context.Context) error {
	ctx = patiently(ctx)
	return db.pool.transact(ctx, beginMigration, func(raw pgx.Tx) error {
		tx := db.schema.on(raw)
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", db.schema.quoted); err != nil {
			return err
		}
		found, err := db.schema.version(ctx, tx)
		if err != nil {
			return err
		}
		known := len(migrationNames)
		if err := found.admits(known); err != nil {
			return err
		}
		if found.Applied >= known {
			return nil
		}
		if found.Applied == 0 {
			if err := db.schema.create(ctx, tx); err != nil {
				return err
			}
		}
		for version := found.Applied + 1; version <= known; version++ {
			if err := applyMigration(ctx, tx, version); err != nil {
				return fmt.Errorf("apply %s: %w", migrationNames[version-1], err)
			}
		}
		_, err = tx.Exec(ctx, "UPDATE turnstead.schema_version SET version = $1", known)
		return err
	})
}

// create makes only what is absent, so that a role which may not create schemas
// can use one that was made for it.
func (s *schema) create(ctx context.Context, tx Conn) error {
	var exists bool
	if err := tx.QueryRow(ctx, "SELECT to_regnamespace($1) IS NOT NULL", s.quoted).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		if _, err := tx.Exec(ctx, "CREATE SCHEMA "+s.quoted); err != nil {
			return fmt.Errorf("%w: create the schema for this role, or grant it CREATE on the database", err)
		}
	}
	_, err := tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS turnstead.migrations (
		version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
	return err
}

func applyMigration(ctx context.Context, tx Conn, version int) error {
	statements, oldest, err := readMigration(version)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, statements); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "INSERT INTO turnstead.migrations (version) VALUES ($1) ON CONFLICT DO NOTHING", oldest)
	return err
}

// readMigration returns a migration's statements, and the oldest version that can use the schema after them.
func readMigration(version int) (statements string, oldest int, err error) {
	text, err := migrationFiles.ReadFile(migrationNames[version-1])
	if err != nil || version < firstWithHeader {
		return string(text), version, err
	}
	_, err = fmt.Sscanf(string(text), oldestHeader, &oldest)
	if err != nil || oldest > version {
		return "", 0, fmt.Errorf("its first line must be %q, with a version up to its own", oldestHeader)
	}
	return string(text), oldest, nil
}
