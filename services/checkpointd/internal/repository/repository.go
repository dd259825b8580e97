// Package repository verifies, stores, reads and collects checkpoints, on a
// store of packs and the rows in Postgres that name them.
//
// A checkpoint's row lists the packs that hold its objects. Put (put.go) writes
// new packs and then adds such a row. Get (get.go) and Open (view.go) read through
// an index of the listed packs. Collect (collect.go) explains when a pack is deleted.
package repository

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

// Repository is safe for concurrent use, and beside other replicas.
type Repository struct {
	db    *postgres.DB
	q     *catalog.Queries
	store *store.Store
	cache *cache
	log   *slog.Logger
	// repackSpareBytes is the spare memory of the collector, which passes no gate. It follows the size of the cache.
	repackSpareBytes int64
}

// New returns a Repository with an empty cache of cacheBytes, if the store is the database's.
func New(ctx context.Context, db *postgres.DB, packs *store.Store, cacheBytes int, log *slog.Logger) (*Repository, error) {
	r := &Repository{db: db, q: catalog.New(db), store: packs, cache: newCache(cacheBytes), log: log, repackSpareBytes: int64(cacheBytes) / 2}
	return r, r.claimStore(ctx)
}

// pack is the row of a pack that has been written completely.
type pack = catalog.PackListRow

// packError is damage to one pack, as opposed to a store that cannot be reached.
type packError struct {
	pack  pack
	cause error
}

func (e *packError) Error() string { return fmt.Sprintf("pack %s: %v", e.pack.Key, e.cause) }

// readError turns the store's error about a pack into a *packError, if it shows damage.
func readError(p pack, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrMissing):
		return &packError{p, err}
	}
	return fmt.Errorf("read pack %s: %w", p.Key, err)
}

// detach is for bookkeeping that should happen even if the caller has gone.
func detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
}

// errCollected means that a list of packs was out of date: look it up again.
var errCollected = errors.New("a pack was collected while it was in use")

// recordDamage returns err, and if that is a *packError marks the pack as damaged,
// so that nothing more is built on it. If the pack turns out to be missing only
// because the collector is deleting it, it returns errCollected instead.
func (r *Repository) recordDamage(ctx context.Context, err error) error {
	damage, ok := errors.AsType[*packError](err)
	if !ok {
		return err
	}
	ctx, cancel := detach(ctx)
	defer cancel()
	switch marked, err := r.q.PackMarkDamaged(ctx, damage.pack.ID); {
	case err != nil:
		return fmt.Errorf("record the damage to pack %s: %w", damage.pack.Key, err)
	case marked == 0:
		return errCollected
	}
	r.log.Error("a pack is damaged", "pack", damage.pack.Key, "error", damage.cause)
	return err
}
