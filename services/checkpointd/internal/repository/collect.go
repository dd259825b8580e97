package repository

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

const releasedPerTransaction = 500

// Policy says what collection keeps, and for how long.
type Policy struct {
	// Keep is how many of a session's newest checkpoints stay.
	Keep int32
	// UploadTimeout is the age at which an unpublished upload is abandoned.
	UploadTimeout time.Duration
	// Grace is how long a condemned pack waits for its deletion.
	Grace time.Duration
}

// Collect runs one round of collection. It is safe beside any other call, on
// any replica, and when cut short. A step that fails does not keep the others.
func (r *Repository) Collect(ctx context.Context, policy Policy) error {
	r.cache.expire(time.Now().Add(-cacheIdle))
	return errors.Join(r.abandonUploads(ctx, policy), r.tidySessions(ctx, policy), r.condemnReleased(ctx), r.deleteCondemned(ctx, policy))
}

func (r *Repository) abandonUploads(ctx context.Context, policy Policy) error {
	return r.db.Tx(ctx, "collect abandoned uploads", func(tx *postgres.Tx) error {
		q, age := catalog.New(tx), policy.UploadTimeout.Seconds()
		if err := q.CheckpointCollectUnpublished(ctx, age); err != nil {
			return err
		}
		return q.PackCondemnAbandoned(ctx, age)
	})
}

// tidySessions visits each session whose recovery point moved before the round began.
func (r *Repository) tidySessions(ctx context.Context, policy Policy) error {
	began, err := r.q.CollectNow(ctx)
	if err != nil {
		return fmt.Errorf("read the database's clock: %w", err)
	}
	var stuck error
	for {
		claim, err := r.q.UntidyClaim(ctx, catalog.UntidyClaimParams{DueBefore: began, ClaimSeconds: policy.UploadTimeout.Seconds()})
		if postgres.NoRows(err) {
			return stuck
		} else if err != nil {
			return errors.Join(stuck, fmt.Errorf("find a session to tidy: %w", err))
		}
		if err := r.tidy(ctx, claim, policy); err != nil {
			stuck = fmt.Errorf("tidy session %s: %w", claim.SessionUID, err)
		}
	}
}

// tidy leaves the session for the next round if it fails, or if the session moves on meanwhile.
func (r *Repository) tidy(ctx context.Context, claim catalog.UntidyClaimRow, policy Policy) error {
	err := r.prune(ctx, claim.SessionUID, policy.Keep)
	if err == nil {
		err = r.repack(ctx, claim.SessionUID)
	}
	ctx, cancel := detach(ctx)
	defer cancel()
	var finished int64
	if err == nil {
		finished, err = r.q.UntidyFinish(ctx, catalog.UntidyFinishParams(claim))
	}
	if errors.Is(err, errCollected) || failure.Is(err, failure.SessionNotFound) {
		err = nil // a deletion or another collector came first
	}
	if finished == 0 {
		err = errors.Join(err, r.q.UntidyRelease(ctx, claim.SessionUID))
	}
	return err
}

func (r *Repository) prune(ctx context.Context, session uuid.UUID, keep int32) error {
	if published, err := r.q.CheckpointCountPublished(ctx, session); err != nil || published <= int64(keep) {
		return err
	}
	if err := failpoint.Reach(ctx, failpoint.Prune, session.String()); err != nil {
		return err
	}
	return r.inSession(ctx, "prune checkpoints", session, func(tx *postgres.Tx) error {
		return catalog.New(tx).CheckpointPrune(ctx, catalog.CheckpointPruneParams{SessionUID: session, Keep: keep})
	})
}

// inSession runs fn under a session's lock.
func (r *Repository) inSession(ctx context.Context, name string, session uuid.UUID, fn func(*postgres.Tx) error) error {
	return r.db.Tx(ctx, name, func(tx *postgres.Tx) error {
		if err := runs.NewSessions(tx).Lock(ctx, session); err != nil {
			return err
		}
		return fn(tx)
	})
}

// keepPacks keeps packs from being condemned until tx ends, by when a row must
// name them. One that was condemned while an upload relied on it is spared.
func keepPacks(ctx context.Context, tx *postgres.Tx, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	q := catalog.New(tx)
	held, err := q.HistoryHoldPacks(ctx, ids)
	if err != nil || len(held) == len(ids) {
		return err
	}
	condemned := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return slices.Contains(held, id) })
	spared, err := q.PackReprieve(ctx, condemned)
	if err == nil && spared < int64(len(condemned)) {
		return errCollected
	}
	return err
}

func (r *Repository) condemnReleased(ctx context.Context) error {
	for more := true; more; {
		err := r.db.Tx(ctx, "condemn packs", func(tx *postgres.Tx) error {
			q := catalog.New(tx)
			ids, err := q.ReleasedTake(ctx, releasedPerTransaction)
			if more = len(ids) > releasedPerTransaction/2; err != nil || len(ids) == 0 {
				return err
			}
			if err := failpoint.Reach(ctx, failpoint.Condemn, ""); err != nil {
				return err
			}
			return q.PackCondemnUnnamed(ctx, ids)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Repository) deleteCondemned(ctx context.Context, policy Policy) error {
	var stuck error
	for next := (catalog.PackBeginDeletingParams{GraceSeconds: policy.Grace.Seconds()}); ; {
		packs, err := r.q.PackBeginDeleting(ctx, next)
		if err != nil {
			return errors.Join(stuck, fmt.Errorf("list condemned packs: %w", err))
		}
		if len(packs) == 0 {
			return stuck
		}
		for _, p := range packs {
			next.After = max(next.After, p.ID)
			if err := r.deletePack(ctx, p); errors.Is(err, store.ErrAway) {
				return err
			} else if err != nil {
				stuck = fmt.Errorf("delete pack %s: %w", p.Key, err)
			}
		}
	}
}

func (r *Repository) deletePack(ctx context.Context, p catalog.PackBeginDeletingRow) error {
	if err := failpoint.Reach(ctx, failpoint.DeletePack, p.Key); err != nil {
		return err
	}
	if err := r.store.Delete(ctx, p.Key); err != nil {
		return err
	}
	if err := failpoint.Reach(ctx, failpoint.ForgetPack, p.Key); err != nil {
		return err
	}
	return r.q.PackForget(ctx, p.ID)
}
