package repository

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
)

const (
	// rememberedPacks bounds how many verified packs are remembered, so that those which forks share are read once.
	rememberedPacks = 100_000
	// verifyTries is how often a session's verification starts again because it was repacked meanwhile.
	verifyTries = 20
)

// Verify re-reads the packs and trees of one session's published checkpoints and
// savepoints, or of every session's. It reports after each pack and session, and at the end.
func (r *Repository) Verify(ctx context.Context, only *uuid.UUID, report func(*apiv1.VerifyCheckpointsResponse) error) error {
	v := &verification{repository: r, send: report, whole: map[int64]bool{}, progress: &apiv1.VerifyProgress{TotalSessions: 1}}
	if only != nil {
		session, err := r.q.HistoryGetSession(ctx, *only)
		if postgres.NoRows(err) {
			return runs.ErrSessionGone
		}
		if err != nil {
			return fmt.Errorf("look up session: %w", err)
		}
		return v.session(ctx, *only, session.ID)
	}
	var err error
	v.progress.TotalSessions, err = r.q.SessionCount(ctx)
	if err != nil {
		return fmt.Errorf("count sessions: %w", err)
	}
	after := uuid.Nil
	for {
		sessions, err := r.q.SessionListAfter(ctx, after)
		if err != nil {
			return fmt.Errorf("list sessions: %w", err)
		}
		if len(sessions) == 0 {
			return v.report(&apiv1.VerifyCheckpointsResponse{})
		}
		for _, s := range sessions {
			if err := v.session(ctx, s.UID, s.ID); err != nil {
				return err
			}
			after = s.UID
		}
	}
}

type verification struct {
	repository *Repository
	send       func(*apiv1.VerifyCheckpointsResponse) error
	progress   *apiv1.VerifyProgress
	// whole has an entry for each pack that has been read, which is true if it was undamaged.
	whole map[int64]bool
}

func (v *verification) report(findings *apiv1.VerifyCheckpointsResponse) error {
	findings.Progress = proto.CloneOf(v.progress)
	return v.send(findings)
}

func (v *verification) session(ctx context.Context, uid uuid.UUID, id string) error {
	if len(v.whole) > rememberedPacks {
		clear(v.whole)
	}
	err := errCollected
	for try := 0; try < verifyTries && errors.Is(err, errCollected); try++ {
		err = v.checkpoints(ctx, uid, id)
	}
	return err
}

func (v *verification) checkpoints(ctx context.Context, uid uuid.UUID, id string) error {
	rows, err := v.repository.q.CheckpointList(ctx, uid)
	if err != nil {
		return fmt.Errorf("list checkpoints: %w", err)
	}
	rows = slices.DeleteFunc(rows, func(c checkpoint) bool { return !isKept(c) })
	var ids []int64
	for _, c := range rows {
		ids = union(ids, c.PackIds)
	}
	packs, err := v.repository.q.PackList(ctx, ids)
	if err != nil {
		return fmt.Errorf("list packs: %w", err)
	}
	for _, p := range packs {
		if _, done := v.whole[p.ID]; !done {
			if err := v.pack(ctx, p); err != nil {
				return err
			}
		}
	}

	findings := &apiv1.VerifyCheckpointsResponse{}
	k := checker{repository: v.repository, whole: v.whole}
	defer k.close()
	var good *uuid.UUID
	for _, c := range rows {
		switch err := k.check(ctx, c); {
		case err == nil && c.Published:
			good = &c.ID
		case err == nil:
		case isDamage(err):
			if c.Savepoint {
				err = fmt.Errorf("%w; it is the savepoint of run %s", err, c.RunID)
			}
			findings.DamagedCheckpoints = append(findings.DamagedCheckpoints,
				&apiv1.DamagedCheckpoint{SessionId: id, CheckpointId: c.ID.String(), RecoveryPoint: c.RecoveryPoint, Problem: err.Error()})
		default:
			return err
		}
	}
	for _, damaged := range findings.GetDamagedCheckpoints() {
		if good != nil {
			damaged.NewestGoodCheckpointId = good.String()
		}
		if damaged.GetRecoveryPoint() {
			damaged.Problem += "; " + remedy(id, good)
		}
	}
	v.progress.Sessions++
	v.progress.Checkpoints += int64(len(rows))
	return v.report(findings)
}

// pack reads a pack, and sets or clears its mark of damage.
func (v *verification) pack(ctx context.Context, p catalog.PackListRow) error {
	findings := &apiv1.VerifyCheckpointsResponse{}
	err := v.repository.recordDamage(ctx, v.repository.readWhole(ctx, p))
	if damage, ok := errors.AsType[*packError](err); ok {
		findings.DamagedPacks = []*apiv1.DamagedPack{{Key: p.Key, Problem: damage.cause.Error()}}
	} else if err != nil {
		return err
	} else if cleared, err := v.repository.q.PackClearDamage(ctx, p.ID); err != nil {
		return fmt.Errorf("record that pack %s is whole: %w", p.Key, err)
	} else if cleared > 0 {
		findings.RepairedPacks = []string{p.Key}
	}
	v.whole[p.ID] = err == nil
	v.progress.Packs++
	v.progress.Bytes += p.SizeBytes
	return v.report(findings)
}

// readWhole checks every byte of a pack.
func (r *Repository) readWhole(ctx context.Context, p pack) error {
	if err := readError(p, r.store.Check(ctx, p.Key, p.SizeBytes)); err != nil {
		return err
	}
	tail, err := r.readTail(ctx, p)
	if err != nil {
		return err
	}
	c := new(objectIndex)
	if err := c.addStoredPack(p, tail); err != nil {
		return err
	}
	objects := newReader(r.store, c)
	defer objects.close()
	objects.expectEveryBlock()
	for hash, at := range c.objects.All() {
		if _, _, err := objects.read(ctx, hash, at); err != nil {
			return err
		}
	}
	return nil
}
