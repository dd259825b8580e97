package repository

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
)

// catchUpRounds is how often a repack looks for checkpoints that were made while it worked.
const catchUpRounds = 4

type checkpoint = catalog.CheckpointListRow

// repack gives a session's checkpoints new lists of packs, without those that
// none of them reaches, and with sparse or small ones rewritten. It reads and
// names only packs that the session has already. Checkpoints that name a
// damaged pack are left as they are, since a backup may yet repair them.
func (r *Repository) repack(ctx context.Context, session uuid.UUID) error {
	rows, err := r.q.CheckpointList(ctx, session)
	if err != nil {
		return fmt.Errorf("list checkpoints: %w", err)
	}
	rows = slices.DeleteFunc(rows, func(c checkpoint) bool { return c.Damaged || !isKept(c) })
	at := headOf(rows)
	if at < 0 {
		return nil
	}
	ctx, endSpare := admission.WithSpare(ctx, r.repackSpareBytes)
	defer endSpare()
	p := &repacking{repository: r, session: session, head: rows[at], others: slices.Concat(rows[:at], rows[at+1:])}
	p.upload = r.newUpload(ctx, session, new(objectIndex))
	err = panics.Catch(func() error { return p.run(ctx) })
	err = r.recordDamage(ctx, err)
	if err != nil {
		p.upload.abandon()
	}
	if isDamage(err) {
		r.log.Warn("a session with a damaged checkpoint is not repacked", "session", session, "error", err)
		return nil
	}
	return err
}

// isKept tells the checkpoints that a session has from uploads, and from savepoints that have been replaced.
func isKept(c checkpoint) bool { return c.Published || c.Savepoint }

// headOf returns the position of the checkpoint that is likeliest to be built on or
// restored next, or -1. That is the savepoint of a running execution, or else the
// recovery point. A session without either has only savepoints, and the newest is taken.
func headOf(rows []checkpoint) int {
	if at := slices.IndexFunc(rows, func(c checkpoint) bool { return c.LiveSavepoint }); at >= 0 {
		return at
	}
	if slices.ContainsFunc(rows, func(c checkpoint) bool { return c.Published }) {
		return slices.IndexFunc(rows, func(c checkpoint) bool { return c.RecoveryPoint })
	}
	return len(rows) - 1
}

// repacking is one repack of one session.
type repacking struct {
	*packUsage
	repository *Repository
	session    uuid.UUID
	head       checkpoint
	others     []checkpoint
	upload     *upload
}

// run first finds which objects each checkpoint needs, and chooses the packs to keep.
// It then copies the needed objects of all other packs into new ones. The head's
// objects go into packs of their own, so that a restore reads nothing of the history.
// Last, it replaces the checkpoints' lists, which releases the old packs.
func (p *repacking) run(ctx context.Context) error {
	p.packUsage = p.repository.newPackUsage(new(objectIndex))
	// The head comes first, so that it keeps to its own copy of any object.
	if err := p.include(ctx, p.head, byHead); err != nil {
		return err
	}
	for _, c := range p.others {
		if err := p.include(ctx, c, byOthers); err != nil {
			return err
		}
	}
	// A fork copies nothing until it has a checkpoint of its own.
	mayCopy := p.head.Origin != "fork"
	headPacks := p.positions(func(position uint32) bool {
		// A pack that only other checkpoints need stays on the head's list for now,
		// since any change of that list empties the session's cache.
		return int(position) < len(p.head.PackIds) && (p.needed(byHead, position) || p.needed(byOthers, position))
	})
	if mayCopy {
		headPacks = p.worthKeeping(headPacks, byHead)
	}
	otherPacks := p.positions(func(position uint32) bool {
		return p.needed(byOthers, position) && !slices.Contains(headPacks, position)
	})
	if mayCopy {
		otherPacks = p.worthKeeping(otherPacks, byOthers)
	}

	if err := p.copy(ctx, byHead, headPacks); err != nil {
		return err
	}
	headList := union(p.ids(headPacks), idsOf(p.upload.written()))
	if err := p.copy(ctx, byOthers, slices.Concat(headPacks, otherPacks)); err != nil {
		return err
	}
	fullList := union(headList, p.ids(otherPacks), idsOf(p.upload.written()))

	var changes []catalog.CheckpointRelistParams
	for _, c := range p.others {
		if !contains(fullList, c.PackIds) {
			changes = append(changes, catalog.CheckpointRelistParams{ID: c.ID, OldIds: c.PackIds, NewIds: fullList})
		}
	}
	if slices.Equal(headList, p.head.PackIds) {
		return p.relist(ctx, changes, p.upload.written())
	}
	changes = append(changes, catalog.CheckpointRelistParams{ID: p.head.ID, OldIds: p.head.PackIds, NewIds: headList})
	if err := p.relist(ctx, changes, p.upload.written()); err != nil {
		return err
	}
	return p.catchUp(ctx, headList)
}

// include adds a checkpoint's packs and tree to the usage.
func (p *repacking) include(ctx context.Context, c checkpoint, as use) error {
	known := union(idsOf(p.index.packs))
	unknown := slices.DeleteFunc(slices.Clone(c.PackIds), func(id int64) bool { return contains(known, []int64{id}) })
	unreadable, err := p.repository.loadMore(ctx, p.index, unknown)
	if err != nil {
		return err
	}
	if len(unreadable) > 0 {
		return unreadable[0]
	}
	return p.mark(ctx, c.Root, as)
}

// copy writes the objects of one use that are in none of the kept packs.
func (p *repacking) copy(ctx context.Context, as use, kept []uint32) error {
	stays := make([]bool, len(p.index.packs))
	for _, position := range kept {
		stays[position] = true
	}
	for i := range p.order[as].Len() {
		hash, at := p.index.objects.At(int(p.order[as].At(i)))
		if stays[at.pack] {
			continue
		}
		if p.upload.open == nil {
			if err := failpoint.Reach(ctx, failpoint.Repack, p.session.String()); err != nil {
				return err
			}
			// No object comes twice, so the finished packs' indexes are of no use.
			p.upload.added.objects = snapshot.Table[location]{}
		}
		o, _, err := p.reader.read(ctx, hash, at)
		if err == nil {
			err = p.upload.add(o)
		}
		if err != nil {
			return err
		}
	}
	return p.upload.finish()
}

// catchUp moves the checkpoints that were built on the head's old
// packs to its new ones. Otherwise a busy session would outrun every repack.
func (p *repacking) catchUp(ctx context.Context, headList []int64) error {
	done := map[uuid.UUID]bool{p.head.ID: true}
	for _, c := range p.others {
		done[c.ID] = true
	}
	dropped := slices.DeleteFunc(slices.Clone(p.head.PackIds), func(id int64) bool { return slices.Contains(headList, id) })
	for range catchUpRounds {
		rows, err := p.repository.q.CheckpointList(ctx, p.session)
		if err != nil {
			return fmt.Errorf("list checkpoints: %w", err)
		}
		var changes []catalog.CheckpointRelistParams
		for _, c := range rows {
			if done[c.ID] || c.Damaged || !contains(c.PackIds, dropped) {
				continue
			}
			done[c.ID] = true
			if err := p.include(ctx, c, byNewer); err != nil {
				return err
			}
			own := p.ids(p.positions(func(position uint32) bool { return p.needed(byNewer, position) }))
			changes = append(changes, catalog.CheckpointRelistParams{ID: c.ID, OldIds: c.PackIds, NewIds: union(headList, own)})
		}
		if err := p.relist(ctx, changes, nil); err != nil || len(changes) == 0 {
			return err
		}
	}
	return nil
}

// relist records the written packs, and changes each list that is still as the repack read it.
func (p *repacking) relist(ctx context.Context, changes []catalog.CheckpointRelistParams, written []pack) error {
	if len(changes)+len(written) == 0 {
		return nil
	}
	if err := failpoint.Reach(ctx, failpoint.Relist, p.session.String()); err != nil {
		return err
	}
	var named, released []int64
	for _, change := range changes {
		named = union(named, change.NewIds)
		released = union(released, change.OldIds)
	}
	return p.repository.inSession(ctx, "relist packs", p.session, func(tx *postgres.Tx) error {
		q := catalog.New(tx)
		for _, w := range written {
			recorded, err := q.PackRecord(ctx, catalog.PackRecordParams{ID: w.ID, SizeBytes: w.SizeBytes, Objects: w.Objects})
			if err != nil {
				return err
			}
			if recorded == 0 {
				return errors.New("the repack outlasted checkpoints.upload_timeout_seconds")
			}
		}
		if err := keepPacks(ctx, tx, named); err != nil {
			return err
		}
		for _, change := range changes {
			if err := q.CheckpointRelist(ctx, change); err != nil {
				return err
			}
		}
		// The new packs are released too: if a list could not be replaced, nothing may name them.
		return q.ReleasedAdd(ctx, union(named, released, idsOf(written)))
	})
}

// rebase moves an upload to its parent's new packs, if those were changed
// meanwhile and hold all that it relies on. It reports whether it did.
func (u *upload) rebase(parent *uuid.UUID, root snapshot.Hash) (bool, error) {
	if len(u.base.packs) == 0 {
		return false, nil
	}
	r := u.repository
	row, err := r.q.CheckpointGet(u.ctx, *parent)
	if postgres.NoRows(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("look up parent: %w", err)
	}
	if u.base.covers(row.PackIds) || len(row.UnusablePacks) > 0 {
		return false, nil
	}
	fresh, unreadable, err := r.load(u.ctx, row.PackIds)
	if err != nil || len(unreadable) > 0 {
		return false, err
	}
	var seen snapshot.Table[struct{}]
	err = r.tree(u.ctx, nil, u.added, fresh).Reach(root, func(ref snapshot.Ref) (bool, error) {
		_, added := u.added.objects.Get(ref.Hash)
		if _, inherited := fresh.objects.Get(ref.Hash); !added && !inherited {
			return false, &lostError{hash: ref.Hash}
		}
		return ref.Kind != snapshot.KindChunk && seen.Add(ref.Hash, struct{}{}), nil
	})
	if _, lost := errors.AsType[*lostError](err); lost {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	u.base = fresh
	return true, nil
}

func idsOf(packs []pack) (ids []int64) {
	for _, p := range packs {
		ids = append(ids, p.ID)
	}
	return ids
}

// union returns a list of pack ids in the order in which rows hold them.
func union(lists ...[]int64) []int64 {
	ids := slices.Concat(lists...)
	slices.Sort(ids)
	return slices.Compact(ids)
}

// contains reports whether sorted holds every one of ids.
func contains(sorted, ids []int64) bool {
	return !slices.ContainsFunc(ids, func(id int64) bool {
		_, found := slices.BinarySearch(sorted, id)
		return !found
	})
}
