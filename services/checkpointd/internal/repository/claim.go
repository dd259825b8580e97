package repository

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

// claimStore refuses a store that is not the one that the database knows. If
// it knows none yet, this one becomes it. Replicas may call it together.
func (r *Repository) claimStore(ctx context.Context) error {
	known, err := r.q.StoreGet(ctx)
	if postgres.NoRows(err) {
		var refusal error
		err = r.db.Tx(ctx, "claim store", func(tx *postgres.Tx) error {
			// This transaction may be idle for long: it waits on the store, and holds no lock that a run needs.
			if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '5min'"); err != nil {
				return err
			}
			q := catalog.New(tx)
			if err := tx.Lock(ctx, "store"); err != nil {
				return err
			}
			known, err = q.StoreGet(ctx)
			if !postgres.NoRows(err) {
				return err
			}
			known, refusal = r.markStore(ctx)
			if refusal != nil {
				// Tx would put its name in front of this message, which is for the operator.
				return nil
			}
			return q.StoreCreate(ctx, known)
		})
		if refusal != nil {
			return refusal
		}
	}
	if err != nil {
		return fmt.Errorf("look up the checkpoint store: %w", err)
	}
	found, err := r.readMarker(ctx, known)
	if err == nil {
		r.store.Expect(found)
	}
	return err
}

// markStore writes a marker, unless a replica did that and then died.
func (r *Repository) markStore(ctx context.Context) (uuid.UUID, error) {
	found, err := r.readMarker(ctx, uuid.Nil)
	if err != nil || found.Store != uuid.Nil {
		return found.Store, err
	}
	// The id derives from the store's location, so a stalled replica that writes late writes the same marker.
	marker := store.Marker{Installation: r.db.Installation, Store: uuid.NewSHA1(r.db.Installation, []byte(r.store.Location()))}
	if err := r.store.WriteMarker(ctx, marker); err != nil {
		return uuid.Nil, fmt.Errorf("write to the checkpoint store: %w; point checkpoints.url at a directory or a bucket that exists and may be written to", err)
	}
	return marker.Store, failpoint.Reach(ctx, failpoint.ClaimStore, r.store.Location())
}

func (r *Repository) readMarker(ctx context.Context, known uuid.UUID) (store.Marker, error) {
	found, err := r.store.ReadMarker(ctx)
	if err != nil {
		return found, fmt.Errorf("read the checkpoint store: %w; check checkpoints.url, and the credentials or permissions for it", err)
	}
	return found, MatchStore(r.store.Location(), found, r.db.Installation, known)
}

// MatchStore refuses a store whose marker does not fit a database. known is zero if that has no store yet.
func MatchStore(location string, found store.Marker, installation, known uuid.UUID) error {
	switch {
	case found.Store != uuid.Nil && found.Installation != installation:
		return fmt.Errorf("%s holds the checkpoints of another database (installation %s, not %s): set checkpoints.url to this database's own "+
			"directory or prefix, or correct database_url and database_schema", location, found.Installation, installation)
	case known == uuid.Nil || found.Store == known:
		return nil
	case found.Store == uuid.Nil:
		return fmt.Errorf("this database's checkpoints are not in %s, which has no %s: mount the store there, or set checkpoints.url to the one that "+
			"every other checkpointd uses; if it is lost for good, see \"A lost store\" in docs/operate/storage.md", location, store.MarkerKey)
	}
	return fmt.Errorf("%s is store %s, but this database's checkpoints are in store %s: set checkpoints.url to the store whose %s says so",
		location, found.Store, known, store.MarkerKey)
}
