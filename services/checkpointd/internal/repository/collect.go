package repository

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/turnstead/turnstead/internal/postgres/sql"
)

// Collect condemns the packs of uploads that have gone unpublished for
// abandonedAfter, and deletes those that were condemned at least grace ago. It
// is safe beside any other call, on any replica, and when cut short.
func (r *Repository) Collect(ctx context.Context, abandonedAfter, grace time.Duration) error {
	r.cache.expire(time.Now().Add(-cacheIdle))
	if err := r.q.CheckpointCollectUnpublished(ctx, abandonedAfter.Seconds()); err != nil {
		return fmt.Errorf("collect unpublished checkpoints: %w", err)
	}
	if err := r.q.PackCondemnAbandoned(ctx, abandonedAfter.Seconds()); err != nil {
		return fmt.Errorf("condemn abandoned packs: %w", err)
	}
	// One pack that cannot be deleted must not keep the others.
	var stuck error
	for next := (sql.PackListCondemnedParams{GraceSeconds: grace.Seconds()}); ; {
		packs, err := r.q.PackListCondemned(ctx, next)
		if err != nil {
			return errors.Join(stuck, fmt.Errorf("list condemned packs: %w", err))
		}
		if len(packs) == 0 {
			return stuck
		}
		for _, p := range packs {
			next.After = p.ID
			if err := r.store.Delete(p.Key); err != nil {
				stuck = fmt.Errorf("delete pack %s: %w", p.Key, err)
			} else if err := r.q.PackDelete(ctx, p.ID); err != nil {
				return fmt.Errorf("forget pack %s: %w", p.Key, err)
			}
		}
	}
}
