package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Inspection describes a database on which Open would succeed.
type Inspection struct {
	Address               string
	Major, MaxConnections int
	Pooled                bool
	Version
	// Known is this build's version.
	Known int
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
	connector := newConnector(settings, cfg, slog.New(slog.DiscardHandler))
	stopWatchdog := connector.watchdog.start()
	defer stopWatchdog()
	found := &Inspection{Address: strings.Join(addresses(settings), ", "), Known: len(migrationNames)}
	found.Pooled, err = connector.greet(ctx, cfg)
	if err != nil {
		return nil, err
	}
	raw, err := connector.connect(ctx)
	if err != nil {
		return nil, connector.unreachable(err)
	}
	defer func() { _ = raw.Close(ctx) }()
	schema := newSchema(cfg.GetDatabaseSchema())
	err = found.read(ctx, schema, schema.on(raw))
	if Refused(err) {
		return nil, fmt.Errorf("schema %q: %w: connect as the role that owns it", cfg.GetDatabaseSchema(), err)
	}
	if err != nil {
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
		found.Version, err = schema.version(ctx, conn)
	}
	switch {
	case err != nil:
		return err
	case readOnly:
		return errReadOnly
	case found.Oldest > found.Known:
		return found.admits(found.Known)
	case found.Applied < found.Known && !mayCreate:
		return errors.New("this role may not set it up: create the schema for this role, or grant it CREATE on the database")
	case found.Applied == 0:
		return nil
	}
	found.Installation, err = installationID(ctx, conn)
	if err != nil || !hasStore {
		return err
	}
	err = conn.QueryRow(ctx, "SELECT id FROM turnstead.store").Scan(&found.Store)
	if NoRows(err) {
		return nil
	}
	return err
}
