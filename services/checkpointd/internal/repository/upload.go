package repository

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

// A pack is finished when it reaches packBytes, or holds packMemory in memory.
const (
	packBytes  = 32 << 20
	packMemory = 4 << 20
	// smallUpload is how large a pack may get before its writer's buffers are counted.
	// Most turns change less, and so never wait for room.
	smallUpload = 256 << 10
)

// upload writes one Put's packs. It is the snapshot.Holdings of that Put.
type upload struct {
	ctx                 context.Context
	repository          *Repository
	session, checkpoint uuid.UUID

	base   *objectIndex
	reader *reader // of base
	// added lists the packs of base and then the new ones, but has only new objects.
	added    *objectIndex
	open     *openPack
	finished int
	// commits are those of finished packs that are not durable yet. commitFailure is the first of their errors.
	commits       sync.WaitGroup
	commitFailure atomic.Pointer[error]
	// keys are those of its packs that Postgres or the store may know of.
	keys []string
	// importing is set if the session may not exist yet.
	importing bool
	// buffers is the memory of the open pack. It is nil for a repack, of which there is one at a time.
	buffers *admission.Hold
}

// openPack is the pack that is being written.
type openPack struct {
	pack
	file    *store.Writer
	writer  *snapshot.PackWriter
	headers snapshot.Table[location]
}

func (r *Repository) newUpload(ctx context.Context, session uuid.UUID, base *objectIndex) *upload {
	return &upload{
		ctx: ctx, repository: r, session: session, checkpoint: uuid.Must(uuid.NewV7()),
		base: base, reader: newReader(r.store, base), added: &objectIndex{packs: slices.Clip(base.packs)},
	}
}

func (u *upload) Header(h snapshot.Hash) (snapshot.Header, bool) {
	at, ok := u.base.find(h)
	if !ok && u.open != nil {
		at, ok = u.open.headers.Get(h)
	}
	if !ok {
		at, ok = u.added.objects.Get(h)
	}
	return at.header(h), ok
}

// Content is needed only for objects of base: new ones get their Summary on arrival.
func (u *upload) Content(h snapshot.Hash) ([]byte, error) {
	at, ok := u.base.find(h)
	if !ok {
		return nil, fmt.Errorf("%w: object %s is out of place", snapshot.ErrDamaged, h)
	}
	_, content, err := u.reader.read(u.ctx, h, at)
	return content, err
}

func (u *upload) Summary(h snapshot.Hash) (snapshot.Summary, bool) {
	if s, ok := u.base.summary(h); ok {
		return s, true
	}
	return u.added.summaries.Get(h)
}

func (u *upload) Remember(h snapshot.Hash, s snapshot.Summary) { u.added.summaries.Add(h, s) }

// add stores a verified object, unless it is held already.
func (u *upload) add(o snapshot.Object) error {
	if _, held := u.Header(o.Hash); held {
		return nil
	}
	if err := u.commitError(); err != nil {
		return err
	}
	if u.open == nil {
		if err := u.startPack(); err != nil {
			return err
		}
	}
	if u.open.writer.Size()+int64(len(o.Stored)) > smallUpload {
		// What a PackWriter holds is there twice for a moment, as it grows and as it finishes.
		if err := u.buffers.Set(2*packMemory + u.repository.store.WriterBytes()); err != nil {
			return err
		}
	}
	u.open.headers.Add(o.Hash, locate(o.Header, 0, 0))
	if err := u.open.writer.Add(o); err != nil {
		return err
	}
	if u.open.writer.Size() >= packBytes || u.open.writer.Held() >= packMemory {
		return u.finishPack(u.borrowForCommit())
	}
	return nil
}

// written returns the upload's own finished packs.
func (u *upload) written() []pack {
	return u.added.packs[len(u.added.packs)-u.finished:]
}

func (u *upload) keyPrefix() string { return "packs/" + u.session.String() + "/" }

// startPack commits the pack's row before it creates its file, so that the collector can find every file.
func (u *upload) startPack() error {
	key := u.keyPrefix() + uuid.NewString() + ".pack"
	u.keys = append(u.keys, key)
	id, err := u.repository.q.PackCreate(u.ctx, catalog.PackCreateParams{Key: key, SessionUID: u.session, CheckpointID: u.checkpoint, Importing: u.importing})
	if postgres.NoRows(err) {
		return failure.New(failure.SessionNotFound, "the session was deleted before its checkpoint was stored")
	}
	if err != nil {
		return fmt.Errorf("announce pack: %w", err)
	}
	file, err := u.repository.store.Create(u.ctx, key)
	if err != nil {
		return fmt.Errorf("create pack: %w", err)
	}
	u.open = &openPack{pack: pack{ID: id, Key: key}, file: file, writer: snapshot.NewPackWriter(file)}
	return nil
}

// finish makes all of the upload's packs durable. Only then may they be read or recorded.
func (u *upload) finish() error {
	if err := u.finishPack(nil); err != nil {
		return err
	}
	u.commits.Wait()
	return u.commitError()
}

// borrowForCommit returns the memory that a pack's writer keeps until its commit is over, or nil.
func (u *upload) borrowForCommit() *admission.Loan {
	if !u.repository.store.IsRemote() {
		return nil
	}
	return admission.SpareOf(u.ctx).Borrow(u.repository.store.WriterBytes())
}

// finishPack ends the open pack, if there is one. With a loan, the pack is committed while the next is written.
func (u *upload) finishPack(loan *admission.Loan) error {
	open := u.open
	if open == nil {
		return nil
	}
	// Large uploads take turns, a pack at a time.
	defer u.buffers.Release()
	tail, err := open.writer.Finish()
	if err != nil {
		loan.Release()
		return err
	}
	u.open = nil
	prefix := u.keyPrefix()
	firstInDirectory := !slices.ContainsFunc(u.added.packs, func(p pack) bool { return strings.HasPrefix(p.Key, prefix) })
	// The commit must not keep the PackWriter, whose memory is no longer counted by then.
	file := open.file
	commit := func() {
		defer loan.Release()
		if err := panics.Catch(func() error { return file.Commit(firstInDirectory) }); err != nil {
			u.commitFailure.CompareAndSwap(nil, new(fmt.Errorf("store pack: %w", err)))
		}
	}
	if loan == nil {
		commit()
	} else {
		u.commits.Go(commit)
	}
	if err := u.commitError(); err != nil {
		return err
	}
	open.SizeBytes = open.writer.Size()
	open.Objects = int32(open.writer.Objects())
	u.finished++
	return u.added.addPack(open.pack, tail)
}

func (u *upload) commitError() error {
	if failure := u.commitFailure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// abandon deletes a failed upload's packs, so that their space is free when its caller hears of
// the failure. They need no grace period, since no checkpoint has ever named them.
// Whatever it cannot delete in the time that it has is left to the collector.
func (u *upload) abandon() {
	if u.open != nil {
		u.open.file.Abort()
	}
	// Commits are left to end by themselves. The store might carry out one that was
	// cancelled after its pack had been deleted, and no row would then name the file.
	u.commits.Wait()
	if len(u.keys) == 0 {
		return
	}
	ctx, cancel := detach(u.ctx)
	defer cancel()
	err := u.repository.q.PackCondemnUpload(ctx, catalog.PackCondemnUploadParams{SessionUID: u.session, CheckpointID: u.checkpoint, Keys: u.keys})
	if err != nil {
		u.repository.log.Warn("cannot condemn the packs of a failed upload; they will be collected later", "error", err)
		return
	}
	if err := u.deletePacks(ctx); err != nil {
		u.repository.log.Warn("cannot delete the packs of a failed upload; they will be collected later", "error", store.Detail(err))
	}
}

func (u *upload) deletePacks(ctx context.Context) error {
	packs, err := u.repository.q.PackBeginDeletingUpload(ctx, u.checkpoint)
	if err != nil {
		return err
	}
	var deletions errgroup.Group
	deletions.SetLimit(parallelReads)
	for _, p := range packs {
		deletions.Go(panics.Guard(func() error { return u.repository.deletePack(ctx, catalog.PackBeginDeletingRow(p)) }))
	}
	return deletions.Wait()
}
