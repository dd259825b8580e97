package postgres

import (
	"context"

	"github.com/turnstead/turnstead/internal/failure"
)

const undefinedTable = "42P01"

// Version is what a schema records about itself.
//
// A build's version is the number of migrations that it has. It can use a
// schema that has had all of those, and later ones too, unless one of them has
// raised Oldest beyond it. So a migration that only adds things stops nobody,
// and replicas can be replaced one at a time.
type Version struct {
	// Applied is the number of migrations that the schema has had. It is 0 for one that is empty or absent.
	Applied int
	// Oldest is the oldest version of a build that can use the schema.
	Oldest int
}

// Despite its name, the table migrations does not list what has been applied. Its
// highest row is Oldest, because builds of version 4 refuse any row above their own.
const readVersion = "SELECT version, (SELECT max(version) FROM turnstead.migrations) FROM turnstead.schema_version"

// version reads any schema's version, and fails for a schema that is not ours.
func (s *schema) version(ctx context.Context, conn Conn) (Version, error) {
	// Many frameworks have a table named migrations, so that alone does not make a schema ours.
	var ours, hasVersionTable, hasTables bool
	err := conn.QueryRow(ctx, `
		SELECT to_regclass($1 || '.migrations') IS NOT NULL AND to_regclass($1 || '.installation') IS NOT NULL,
		       to_regclass($1 || '.schema_version') IS NOT NULL,
		       EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace($1))`,
		s.quoted).Scan(&ours, &hasVersionTable, &hasTables)
	var found Version
	switch {
	case err != nil:
	case ours && hasVersionTable:
		err = conn.QueryRow(ctx, readVersion).Scan(&found.Applied, &found.Oldest)
	case ours:
		// Up to version 4, each migration shut out all older builds.
		err = conn.QueryRow(ctx, "SELECT coalesce(max(version), 0) FROM turnstead.migrations").Scan(&found.Oldest)
		found.Applied = found.Oldest
	case hasTables:
		err = failure.New(failure.SchemaMismatch, "it holds tables that Turnstead did not make: set database_schema to an empty or new schema")
	}
	return found, err
}

// admits fails if the schema has moved beyond a build of this version.
func (v Version) admits(build int) error {
	if v.Oldest <= build {
		return nil
	}
	return failure.New(failure.SchemaMismatch,
		"the database schema needs a build of version %d or newer, but this build knows version %d: upgrade Turnstead to the release that wrote it", v.Oldest, build)
}

// CheckSchema fails if this build can no longer use the schema. A newer build
// may have migrated it since Open, or an older backup may have been restored.
func (tx *Tx) CheckSchema(ctx context.Context) error {
	var found Version
	err := tx.QueryRow(ctx, readVersion).Scan(&found.Applied, &found.Oldest)
	if err != nil && !hasCode(err, undefinedTable) {
		return err
	}
	if found.Applied < len(migrationNames) {
		return failure.New(failure.SchemaMismatch,
			"the database schema is older than version %d, which this build needs: restart this service to migrate it", len(migrationNames))
	}
	return found.admits(len(migrationNames))
}
