package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// Inspection describes a database on which Open would succeed.
type Inspection struct {
	Address               string
	Major, MaxConnections int
	Pooled                bool
	// Applied counts the migrations that the schema has had, and Known those of this build.
	Applied, Known int
	// Installation is zero before the first migration, and Store until a checkpointd has started.
	Installation, Store uuid.UUID
}

// Inspect only reads. It fails, with the remedy, where it can tell that Open would.
func Inspect(ctx context.Context, cfg *configv1.Config) (*Inspection, error) {
	poolConfig, err := poolConfigFor(cfg)
	if err != nil {
		return nil, err
	}
	settings := poolConfig.ConnConfig
	// This works behind any pooler.
	settings.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	found := &Inspection{Address: fmt.Sprintf("%s:%d", settings.Host, settings.Port), Known: len(migrations)}
	if found.Pooled, err = behindPooler(ctx, settings); err != nil {
		return nil, unreachable(settings, err)
	}
	raw, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return nil, unreachable(settings, err)
	}
	defer func() { _ = raw.Close(ctx) }()
	schema := newSchema(cfg.GetDatabaseSchema())
	if err := found.read(ctx, schema, schema.on(raw)); Refused(err) {
		return nil, fmt.Errorf("schema %q: %w: connect as the role that owns it", cfg.GetDatabaseSchema(), err)
	} else if err != nil {
		return nil, fmt.Errorf("schema %q: %w", cfg.GetDatabaseSchema(), err)
	}
	return found, nil
}

func (found *Inspection) read(ctx context.Context, schema *schema, conn Conn) error {
	var readOnly, mayCreate, hasStore bool
	err := conn.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000, current_setting('max_connections')::int,
		       current_setting('transaction_read_only')::bool,
		       coalesce(has_schema_privilege(to_regnamespace($1)::oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE')),
		       to_regclass($1 || '.store') IS NOT NULL`,
		schema.quoted).Scan(&found.Major, &found.MaxConnections, &readOnly, &mayCreate, &hasStore)
	if err == nil {
		found.Applied, _, err = schema.version(ctx, conn)
	}
	switch {
	case err != nil:
		return err
	case readOnly:
		return errors.New("Postgres is read-only: point database_url at the primary")
	case found.Applied > found.Known:
		return schemaMismatch(found.Applied)
	case found.Applied < found.Known && !mayCreate:
		return errors.New("this role may not set it up: create the schema for this role, or grant it CREATE on the database")
	case found.Applied == 0:
		return nil
	}
	if found.Installation, err = sql.New(conn).InstallationID(ctx); err == nil && hasStore {
		if found.Store, err = sql.New(conn).StoreGet(ctx); NoRows(err) {
			return nil
		}
	}
	return err
}
