package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/failure"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations lists the files in order; the schema's version is how many have been applied.
var migrations, _ = fs.Glob(migrationFiles, "migrations/*.sql")

// migrate applies what is missing in one transaction. Replicas that start
// together queue on a lock that ends with it, which also holds behind a pooler.
func (db *DB) migrate(ctx context.Context) error {
	return pgx.BeginTxFunc(ctx, db.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(raw pgx.Tx) error {
		tx := db.schema.on(raw)
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", db.schema.quoted); err != nil {
			return err
		}
		version, err := db.schemaVersion(ctx, tx)
		if err != nil {
			return err
		}
		if version > len(migrations) {
			return schemaMismatch(version)
		}
		for i, name := range migrations[version:] {
			statements, err := migrationFiles.ReadFile(name)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(ctx, string(statements)); err != nil {
				return fmt.Errorf("apply %s: %w", name, err)
			}
			if _, err := tx.Exec(ctx, "INSERT INTO turnstead.migrations (version) VALUES ($1)", version+i+1); err != nil {
				return err
			}
		}
		return nil
	})
}

// version returns 0 for a schema that is empty or absent, and fails for one that is not ours.
func (s *schema) version(ctx context.Context, conn Conn) (version int, exists bool, err error) {
	// Many frameworks have a table named migrations, so that alone does not make a schema ours.
	var hasVersions, hasTables bool
	err = conn.QueryRow(ctx, `
		SELECT to_regnamespace($1) IS NOT NULL,
		       to_regclass($1 || '.migrations') IS NOT NULL AND to_regclass($1 || '.installation') IS NOT NULL,
		       EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace($1))`,
		s.quoted).Scan(&exists, &hasVersions, &hasTables)
	switch {
	case err != nil:
	case hasVersions:
		err = conn.QueryRow(ctx, "SELECT coalesce(max(version), 0) FROM turnstead.migrations").Scan(&version)
	case hasTables:
		err = failure.New(failure.SchemaMismatch, "it holds tables that Turnstead did not make: set database_schema to an empty or new schema")
	}
	return version, exists, err
}

// schemaVersion creates only what is absent, so that a role which may not
// create schemas can use one made for it.
func (db *DB) schemaVersion(ctx context.Context, tx Conn) (int, error) {
	version, exists, err := db.schema.version(ctx, tx)
	if err != nil || version > 0 {
		return version, err
	}
	if !exists {
		if _, err := tx.Exec(ctx, "CREATE SCHEMA "+db.schema.quoted); err != nil {
			return 0, fmt.Errorf("%w: create the schema for this role, or grant it CREATE on the database", err)
		}
	}
	_, err = tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS turnstead.migrations (
		version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
	return 0, err
}

// checkSchema fails the next statement if the schema is no longer the one that this build knows.
func (tx *Tx) checkSchema() {
	tx.pipeline.held = append(tx.pipeline.held, statement{
		text: tx.schema.rewrite("SELECT coalesce(max(version), 0) FROM turnstead.migrations"),
		read: func(results pgx.BatchResults) error {
			var version int
			err := results.QueryRow().Scan(&version)
			if err == nil && version != len(migrations) {
				return schemaMismatch(version)
			}
			return err
		},
	})
}

func schemaMismatch(version int) error {
	remedy := "upgrade Turnstead to the release that wrote it"
	if version < len(migrations) {
		remedy = "restart this service to migrate it"
	}
	return failure.New(failure.SchemaMismatch, "the database schema is at version %d, but this build knows version %d: %s",
		version, len(migrations), remedy)
}
