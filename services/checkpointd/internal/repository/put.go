package repository

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/snapshot"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

// PutRequest is a capture stream and what the coordinator knows about it.
type PutRequest struct {
	Session     uuid.UUID
	Run, Parent *uuid.UUID
	// Base is a savepoint of the session or a cached setup of its owner, which the stream may rely on in place of Parent.
	Base *uuid.UUID
	// Savepoint says that the checkpoint is to be one.
	Savepoint bool
	// The sizes of the mounts that a restore must fit in; 0 for no bound.
	WorkspaceBytes, RuntimeBytes int64
	// WorkspaceEntries is how many entries that mount has inodes for; 0 for no bound.
	WorkspaceEntries int64
	Limits           snapshot.Limits
	// Memory is what the call may hold beyond its share.
	Memory *admission.Call
	// Import is set for a stream that checkpointd made of an archive. It runs in
	// the transaction that records the checkpoint, and must call record once.
	Import func(tx *postgres.Tx, id uuid.UUID, record func() error) error
	// Full refuses a stream that relies on the parent's objects.
	Full   bool
	Stream io.Reader
	// ClaimedRoot is called once Stream has ended.
	ClaimedRoot func() []byte
}

// Stored is a verified, durable and unpublished checkpoint.
type Stored struct {
	ID              uuid.UUID
	Root            snapshot.Hash
	SizeBytes       int64
	ConversationIDs map[string]string
	// ChangedFiles is nil for an import or a savepoint.
	ChangedFiles *apiv1.FileChanges

	workspace snapshot.Ref
}

// Put verifies and stores a capture stream.
func (r *Repository) Put(ctx context.Context, req PutRequest) (Stored, error) {
	stored, err := r.put(ctx, req)
	err = r.recordDamage(ctx, err)
	if damage, ok := errors.AsType[*packError](err); ok {
		return stored, errParentDamaged(damage.Error())
	}
	switch {
	case errors.Is(err, snapshot.ErrLimit):
		err = failure.New(failure.CheckpointTooLarge, "%v", err)
	case errors.Is(err, snapshot.ErrVersion):
		err = failure.New(failure.GuestIncompatible, "%v", err)
	case errors.Is(err, snapshot.ErrDamaged):
		err = failure.New(failure.CheckpointFailed, "the sandbox's checkpoint was refused (%v); submit the run again", err)
	case errors.Is(err, store.ErrFull), errors.Is(err, store.ErrReadOnly):
		r.log.Error("the store refused a pack", "error", store.Detail(err))
		err = failure.New(failure.CheckpointFailed, "the checkpoint store takes no more (%v); its operator must free space in it, or correct its permissions", err)
	}
	return stored, err
}

func errParentDamaged(detail string) error {
	return failure.New(failure.CheckpointDamaged, "the session's last checkpoint cannot be built on (%s); only a full capture can follow it", detail)
}

func (r *Repository) put(ctx context.Context, req PutRequest) (_ Stored, err error) {
	stream, err := snapshot.NewStreamReader(req.Stream)
	if err != nil {
		return Stored{}, err
	}
	base, err := r.base(ctx, req, stream.Base)
	if err != nil {
		return Stored{}, err
	}
	u := r.newUpload(ctx, req.Session, base)
	u.reader.walk = walkNodes
	u.importing = req.Import != nil
	u.buffers = req.Memory.NewHold()
	// The parent's packs are checked in the background, while the upload waits on its own writes.
	var parentCheck errgroup.Group
	parentCheck.Go(panics.Guard(func() error { return r.checkPacks(ctx, base.packs) }))
	defer func() {
		// By now the check's error has been returned, or no longer matters.
		_ = parentCheck.Wait()
		if err != nil {
			u.abandon()
			u.added = nil
		}
		r.cache.put(req.Session, base, u.added)
	}()
	// This runs before the function above, which must see a panic as a failure.
	defer panics.Recover(&err)

	stored, err := receive(u, stream, req)
	if err != nil {
		return Stored{}, err
	}
	if err := u.finish(); err != nil {
		return Stored{}, err
	}
	rebased, err := u.rebase(cmp.Or(req.Base, req.Parent), stored.Root)
	if err == nil && !rebased {
		err = parentCheck.Wait()
	}
	if err != nil {
		return Stored{}, err
	}
	if req.Import == nil && !req.Savepoint {
		stored.ChangedFiles = r.changedFiles(ctx, req, stream.Base, u, stored)
	}
	return stored, r.record(ctx, req, stored, u)
}

// builtOn returns the checkpoint that a stream may rely on: its base, or else its parent. It is empty if there is neither.
func (r *Repository) builtOn(ctx context.Context, req PutRequest) (row catalog.CheckpointGetRow, err error) {
	if req.Parent != nil {
		row, err = r.q.CheckpointGet(ctx, *req.Parent)
		if err != nil && !postgres.NoRows(err) {
			return row, fmt.Errorf("look up parent: %w", err)
		}
		if !row.Published || row.SessionUID != req.Session {
			return row, failure.Invalid("parent_id", "is not a published checkpoint of this session")
		}
	}
	if req.Base != nil {
		row, err = r.q.CheckpointGet(ctx, *req.Base)
		if err != nil && !postgres.NoRows(err) {
			return row, fmt.Errorf("look up savepoint: %w", err)
		}
		if row.Savepoint && row.SessionUID == req.Session {
			return row, nil
		}
		cached, err := r.q.CheckpointIsCachedFor(ctx, catalog.CheckpointIsCachedForParams{CacheUID: row.SessionUID, SessionUID: req.Session})
		if err != nil {
			return row, fmt.Errorf("look up cached setup: %w", err)
		}
		if !cached {
			return row, failure.Invalid("base_id", "is not a savepoint of this session, nor a cached setup of its owner")
		}
	}
	return row, nil
}

// base returns the objects that a stream may name without sending them: those
// in the packs of the checkpoint that it builds on, or none for a full stream.
func (r *Repository) base(ctx context.Context, req PutRequest, reliesOn snapshot.Hash) (*objectIndex, error) {
	parent, err := r.builtOn(ctx, req)
	if err != nil {
		return nil, err
	}
	cached := r.cache.take(req.Session, parent.PackIds)
	switch {
	case reliesOn.IsZero():
		return new(objectIndex), nil
	case req.Full:
		return nil, fmt.Errorf("%w: it relies on checkpoint %s, but had to be full", snapshot.ErrDamaged, reliesOn)
	case !bytes.Equal(reliesOn[:], parent.Root):
		return nil, fmt.Errorf("%w: it relies on checkpoint %s, which is not its parent", snapshot.ErrDamaged, reliesOn)
	case len(parent.UnusablePacks) > 0:
		return nil, errParentDamaged("pack " + parent.UnusablePacks[0] + " is damaged")
	case cached != nil:
		return cached, nil
	}
	// Only the cached setup of the same owner gets past builtOn with another session.
	if parent.SessionUID != req.Session {
		if index := r.setupIndex(ctx, *req.Base, req.Limits); index != nil {
			return index, nil
		}
	}
	loaded, unreadable, err := r.load(ctx, parent.PackIds)
	switch {
	case err != nil:
		return nil, err
	case len(unreadable) > 0:
		return nil, errParentDamaged(unreadable[0].Error())
	}
	return loaded, nil
}

// setupIndex returns an index of a cached setup's checkpoint that knows the sizes of its whole tree.
// The sessions that start from the setup share one. It returns nil after any failure, which
// the Put then meets by itself, if it needs what could not be read.
func (r *Repository) setupIndex(ctx context.Context, id uuid.UUID, limits snapshot.Limits) *objectIndex {
	s, err := r.openSource(ctx, id, true)
	if err != nil {
		return nil
	}
	if s.reader.index.shared != nil {
		return s.reader.index
	}
	s.expect(walkNodes)
	root, err := s.tree(ctx).Root(s.root)
	if err == nil {
		err = errors.Join(s.summarize(ctx, root.Workspace.Ref, limits), s.summarize(ctx, root.Conversations, limits))
	}
	s.reader.close()
	if err != nil || len(s.unreadable) > 0 {
		return nil
	}
	r.cache.share(s.row.SessionUID, s.reader.index)
	return indexOver(s.reader.index)
}

// checkPacks makes sure that the store has each pack, with the right size.
func (r *Repository) checkPacks(ctx context.Context, packs []pack) error {
	width, release := r.parallelism(ctx, len(packs), 0)
	defer release()
	var checks errgroup.Group
	checks.SetLimit(width)
	for _, p := range packs {
		checks.Go(panics.Guard(func() error { return readError(p, r.store.Check(ctx, p.Key, p.SizeBytes)) }))
	}
	return checks.Wait()
}

// receive verifies each object as it arrives, and adds it to the upload. All
// that an object names comes before it, so nothing needs to be kept for later.
func receive(u *upload, stream *snapshot.StreamReader, req PutRequest) (Stored, error) {
	limits := req.Limits.WithDefaults()
	if mounts := req.WorkspaceBytes + req.RuntimeBytes; mounts > 0 {
		limits.Bytes = min(limits.Bytes, mounts)
	}
	verifier := snapshot.Verifier{Holdings: u, Limits: limits}
	// These bound a stream of objects that no tree names. They leave room for one
	// object for each entry, for files whose every other page is a hole, and for listings.
	objectsLeft := limits.Entries*5/4 + limits.Bytes/8192
	bytesLeft := 2*limits.Bytes + 512*limits.Entries

	var opener snapshot.Opener
	var o snapshot.Object
	var content []byte
	for o.Kind != snapshot.KindRoot {
		var err error
		o, err = stream.Next(o.Stored)
		if err != nil {
			return Stored{}, err
		}
		objectsLeft--
		bytesLeft -= int64(o.Size)
		if objectsLeft < 0 || bytesLeft < 0 {
			return Stored{}, fmt.Errorf("%w: the upload is larger than any tree within the limits; keep fewer files in the workspace", snapshot.ErrLimit)
		}
		content, err = opener.Open(o)
		if err != nil {
			return Stored{}, err
		}
		if err := verifier.Verify(o.Ref, content); err != nil {
			return Stored{}, err
		}
		if err := u.add(o); err != nil {
			return Stored{}, err
		}
	}
	if err := stream.End(); err != nil {
		return Stored{}, err
	}
	if !bytes.Equal(req.ClaimedRoot(), o.Hash[:]) {
		return Stored{}, fmt.Errorf("%w: its root is %s, which the sandbox did not claim", snapshot.ErrDamaged, o.Hash)
	}

	root, err := snapshot.DecodeRoot(content)
	if err != nil {
		return Stored{}, err
	}
	stored := Stored{ID: u.checkpoint, Root: o.Hash, ConversationIDs: root.ConversationIDs, workspace: root.Workspace.Ref}
	for _, area := range []struct {
		ref   snapshot.Ref
		mount mount
	}{
		{root.Workspace.Ref, mount{"workspace", req.WorkspaceBytes, req.WorkspaceEntries}},
		{root.Conversations, mount{"runtime", req.RuntimeBytes, 0}},
	} {
		summary, err := verifier.Summarize(area.ref)
		if err != nil {
			return Stored{}, err
		}
		if req.Import != nil {
			// A guest's links were on the mount already. It counts only files when it chooses what to leave out.
			summary.Space += summary.LinkSpace
		}
		if err := area.mount.check(summary); err != nil {
			return Stored{}, err
		}
		stored.SizeBytes += summary.Bytes
	}
	return stored, nil
}

// mount is where an area is restored. A zero is no bound.
type mount struct {
	name           string
	bytes, entries int64
}

func (m mount) check(area snapshot.Summary) error {
	switch {
	case m.bytes > 0 && area.Space > m.bytes:
		return fmt.Errorf("%w: its files need %d bytes, hard links counted in full, and the %s mount has %d; make the mount larger",
			snapshot.ErrLimit, area.Space, m.name, m.bytes)
	case m.entries > 0 && area.Entries > m.entries:
		return fmt.Errorf("%w: it has %d files, directories and links, and the %s mount has inodes for %d; send fewer, since only a larger mount can have more",
			snapshot.ErrLimit, area.Entries, m.name, m.entries)
	}
	return nil
}

// record commits the upload's packs and its unpublished checkpoint together.
func (r *Repository) record(ctx context.Context, req PutRequest, stored Stored, u *upload) error {
	if err := failpoint.Reach(ctx, failpoint.Record, req.Session.String()); err != nil {
		return err
	}
	conversations, err := proto.Marshal(&storedv1.Conversations{Ids: stored.ConversationIDs})
	if err != nil {
		return err
	}
	row := catalog.CheckpointRecordParams{
		ID: stored.ID, SessionUID: req.Session, RunID: req.Run, ParentID: req.Parent,
		Root: stored.Root[:], SizeBytes: stored.SizeBytes, Origin: "run", Conversations: conversations,
	}
	for _, p := range u.written() {
		row.NewIds = append(row.NewIds, p.ID)
		row.NewSizes = append(row.NewSizes, p.SizeBytes)
		row.NewObjects = append(row.NewObjects, p.Objects)
	}
	row.PackIds = union(idsOf(u.base.packs), row.NewIds)
	return r.db.Tx(ctx, "record checkpoint", func(tx *postgres.Tx) error {
		record := func() error {
			if err := keepPacks(ctx, tx, idsOf(u.base.packs)); err != nil {
				return err
			}
			recorded, err := catalog.New(tx).CheckpointRecord(ctx, row)
			if err == nil && recorded == 0 {
				return errors.New("the upload took so long that its packs were collected")
			}
			return err
		}
		if req.Import == nil {
			return record()
		}
		row.Origin = "import"
		return req.Import(tx, stored.ID, record)
	})
}
