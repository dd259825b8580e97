package repository

// Collection removes what no checkpoint needs any more.
//
// Checkpoints share packs: with their parents, and with forks in other sessions.
// So nothing deletes a pack directly. A pack goes through these states, each of
// which is recorded in Postgres, so that any replica can go on after a crash:
//
//  1. Released. A transaction that deletes a checkpoint's row, or replaces its list
//     of packs, also notes the old packs as released. That only means "look at these
//     again", and spares the collector a search through all packs.
//  2. Condemned. The collector locks the released packs, and then, in a later
//     statement, condemns those that no checkpoint of any session names. Whatever
//     adds a row that names a pack (a capture, an import, a fork or a repack) holds
//     a shared lock on the pack until it commits. If that lock came first, the
//     collector passes over the pack for now, or sees the new row. If the collector's
//     came first, the other side waits, and then sees that the pack is condemned.
//  3. In its grace period. The pack is still in the store, so a restore that read
//     its list a moment ago can finish. An upload that has relied on the pack all
//     along takes the condemnation back when it records its checkpoint (keepPacks).
//     A fork never needs to: it locks the row that it copies, and that row names the pack.
//  4. Being deleted. The collector commits this mark before it touches the store.
//     From then on nothing can take the pack back, and an upload that relied on it
//     must be repeated. A reader that misses the pack finds the mark, and so looks up
//     its checkpoint's new list instead of reporting damage.
//  5. Deleted. The file goes first and its row last. An upload works the other way
//     round, so the store never holds a file that Postgres does not know of.
//
// The packs of an upload that fails or times out were never named by a checkpoint.
// They are condemned directly, and an upload with a condemned pack cannot be recorded.
// An upload that fails also deletes them itself, with no grace period.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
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
	// SavepointTTL is how long a savepoint outlasts its run. 0 is for ever.
	SavepointTTL time.Duration
}

// Collect runs one round of collection. It is safe beside any other call, on
// any replica, and when cut short. A step that fails or panics does not keep the
// others from running.
func (r *Repository) Collect(ctx context.Context, policy Policy) error {
	r.cache.expire(time.Now().Add(-cacheIdle))
	return errors.Join(
		panics.Catch(func() error { return r.abandonUploads(ctx, policy) }),
		panics.Catch(func() error { return r.expireSavepoints(ctx, policy) }),
		panics.Catch(func() error { return r.compactSessions(ctx, policy) }),
		panics.Catch(func() error { return r.condemnReleased(ctx) }),
		panics.Catch(func() error { return r.deleteCondemned(ctx, policy) }),
	)
}

// abandonUploads gives up the uploads that are still unfinished or unpublished after the timeout.
func (r *Repository) abandonUploads(ctx context.Context, policy Policy) error {
	return r.db.Tx(ctx, "collect abandoned uploads", func(tx *postgres.Tx) error {
		q := catalog.New(tx)
		age := policy.UploadTimeout.Seconds()
		if err := q.CheckpointCollectUnpublished(ctx, age); err != nil {
			return err
		}
		return q.PackCondemnAbandoned(ctx, age)
	})
}

// expireSavepoints takes their savepoints from the runs that ended long enough ago. Compaction then removes the checkpoints.
func (r *Repository) expireSavepoints(ctx context.Context, policy Policy) error {
	age := policy.SavepointTTL.Seconds()
	if age == 0 {
		return nil
	}
	for {
		expired, err := r.q.SavepointListExpired(ctx, age)
		if err != nil || len(expired) == 0 {
			return err
		}
		for _, run := range expired {
			err := r.inSession(ctx, "expire savepoint", run.SessionUID, func(tx *postgres.Tx) error {
				return catalog.New(tx).SavepointExpire(ctx, catalog.SavepointExpireParams{RunID: run.ID, SessionUID: run.SessionUID, AgeSeconds: age})
			})
			if err != nil && !failure.Is(err, failure.SessionNotFound) {
				return err
			}
		}
	}
}

// compactSessions visits each session whose recovery point or savepoints changed before the round began.
// It goes on past a session that fails, and returns the last such error.
func (r *Repository) compactSessions(ctx context.Context, policy Policy) error {
	began, err := r.q.CollectNow(ctx)
	if err != nil {
		return fmt.Errorf("read the database's clock: %w", err)
	}
	var lastErr error
	for {
		claim, err := r.q.CompactionClaim(ctx, catalog.CompactionClaimParams{DueBefore: began, ClaimSeconds: policy.UploadTimeout.Seconds()})
		if postgres.NoRows(err) {
			return lastErr
		}
		if err != nil {
			return errors.Join(lastErr, fmt.Errorf("find a session to compact: %w", err))
		}
		if err := r.compact(ctx, claim, policy); err != nil {
			lastErr = fmt.Errorf("compact session %s: %w", claim.SessionUID, err)
		}
	}
}

// compact removes the checkpoints that a session does not keep, and repacks the rest.
// The session stays due for the next round if that fails or panics, or if its
// recovery point moves meanwhile.
func (r *Repository) compact(ctx context.Context, claim catalog.CompactionClaimRow, policy Policy) error {
	err := panics.Catch(func() error {
		if err := r.prune(ctx, claim.SessionUID, policy.Keep); err != nil {
			return err
		}
		return r.repack(ctx, claim.SessionUID)
	})
	ctx, cancel := detach(ctx)
	defer cancel()
	var finished int64
	if err == nil {
		finished, err = r.q.CompactionFinish(ctx, catalog.CompactionFinishParams(claim))
	}
	if errors.Is(err, errCollected) || failure.Is(err, failure.SessionNotFound) {
		// The session's deletion or another collector came first, which is no failure.
		err = nil
	}
	if finished == 0 {
		err = errors.Join(err, r.q.CompactionRelease(ctx, claim.SessionUID))
	}
	return err
}

// prune deletes a session's old checkpoints, and the savepoints that are no longer a run's. It keeps
// the newest, the recovery point, and the checkpoints from which their diffs and those of savepoints start.
func (r *Repository) prune(ctx context.Context, session uuid.UUID, keep int32) error {
	if count, err := r.q.CheckpointCount(ctx, session); err != nil || count.Published <= int64(keep) && count.Savepoints == 0 {
		return err
	}
	if err := failpoint.Reach(ctx, failpoint.Prune, session.String()); err != nil {
		return err
	}
	return r.inSession(ctx, "prune checkpoints", session, func(tx *postgres.Tx) error {
		if err := catalog.New(tx).CheckpointPruneSavepoints(ctx, session); err != nil {
			return err
		}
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
// name them. If one was condemned while an upload relied on it, that is undone.
// It fails with errCollected if a pack's deletion has begun.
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
	uncondemned, err := q.PackUncondemn(ctx, condemned)
	if err == nil && uncondemned < int64(len(condemned)) {
		return errCollected
	}
	return err
}

// condemnReleased condemns the released packs that no checkpoint names.
func (r *Repository) condemnReleased(ctx context.Context) error {
	for more := true; more; {
		err := r.db.Tx(ctx, "condemn packs", func(tx *postgres.Tx) error {
			q := catalog.New(tx)
			ids, err := q.ReleasedTake(ctx, releasedPerTransaction)
			// Packs that are locked are passed over, so even a batch that is not full may have more behind it.
			more = len(ids) > releasedPerTransaction/2
			if err != nil || len(ids) == 0 {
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

// deleteCondemned deletes the packs whose grace period is over. It goes on past a
// pack that fails, and returns the last such error.
func (r *Repository) deleteCondemned(ctx context.Context, policy Policy) error {
	var lastErr error
	next := catalog.PackBeginDeletingParams{GraceSeconds: policy.Grace.Seconds()}
	for {
		packs, err := r.q.PackBeginDeleting(ctx, next)
		if err != nil {
			return errors.Join(lastErr, fmt.Errorf("list condemned packs: %w", err))
		}
		if len(packs) == 0 {
			return lastErr
		}
		for _, p := range packs {
			next.After = max(next.After, p.ID)
			err := panics.Catch(func() error { return r.deletePack(ctx, p) })
			if errors.Is(err, store.ErrUnavailable) {
				return err
			}
			if err != nil {
				lastErr = fmt.Errorf("delete pack %s: %w", p.Key, err)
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
