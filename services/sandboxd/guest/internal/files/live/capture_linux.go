package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/snapshot"
)

func (t *Tree) capture(ctx context.Context, w io.Writer, opts CaptureOptions) (_ Captured, err error) {
	last := t.last.Load()
	next := &state{conversationIDs: map[string]string{}, taken: time.Now()}
	maps.Copy(next.conversationIDs, t.settled.Load().conversationIDs)
	maps.Copy(next.conversationIDs, opts.ConversationIDs)
	maps.DeleteFunc(next.conversationIDs, func(_, id string) bool { return id == "" })

	// The parent is usually the last state. It is the one before if the last capture was never published.
	var base *state
	for _, candidate := range []*state{t.base, last} {
		if candidate != nil && !opts.Parent.IsZero() && candidate.root == opts.Parent {
			base = candidate
		}
	}
	held := &receiverObjects{}
	baseRoot := snapshot.Hash{}
	if base != nil && !opts.Full {
		held = newReceiverObjects(base, base == last)
		baseRoot = base.root
	}

	marks := t.watcher.begin()
	defer func() {
		if err == nil {
			marks = nil
		}
		t.watcher.end(marks)
	}()
	// This runs before the function above, which must give the marks back after a panic too.
	defer panics.Recover(&err)
	helpers := newPool(t.workers)
	scan := &scanner{tree: t, marks: marks, held: held, holdsLast: base == last && !opts.Full, racyFrom: last.taken.Add(-t.clockSlack), helpers: helpers}
	scan.leaveUnsavable = opts.Savepoint
	scan.writers = t.newWriters()
	var workspace, conversations node
	areas := []struct {
		path string
		old  *dir
		top  *node
	}{{t.opts.Conversations, last.conversations, &conversations}, {t.opts.Workspace, last.workspace, &workspace}}
	if err := scan.area(ctx, t.opts.Conversations, last.conversations, &conversations, bounds{Limits: t.opts.Limits}, nil); err != nil {
		return Captured{}, err
	}
	leftOut, err := t.scanWorkspace(ctx, scan, last.workspace, &workspace, opts.Limits)
	if err != nil {
		return Captured{}, err
	}

	send := &sender{stream: snapshot.NewStreamWriter(w, baseRoot), held: held, helpers: helpers, writers: scan.writers, settledUntil: next.taken.UnixNano()}
	send.blocksHideHoles = t.fileSystem != unix.TMPFS_MAGIC
	for _, area := range areas {
		if area.top.dir == area.old {
			continue
		}
		if err := send.dir(ctx, nil, area.path, area.top.dir, area.old); err != nil {
			return Captured{}, err
		}
	}
	workspace.Ref = workspace.dir.ref
	content := snapshot.Root{Workspace: workspace.Entry, Conversations: conversations.dir.ref, ConversationIDs: next.conversationIDs}.Encode()
	if _, err := snapshot.DecodeRoot(content); err != nil {
		return Captured{}, fmt.Errorf("record conversation ids: %w", err)
	}
	root, err := send.object(new(scratch), snapshot.KindRoot, content)
	if err != nil {
		return Captured{}, err
	}
	if err := send.stream.Flush(); err != nil {
		return Captured{}, err
	}

	next.root = root.Hash
	next.workspace = workspace.dir
	next.conversations = conversations.dir
	if !opts.Savepoint && leftOut == "" {
		next.diskStamp = t.stampDisk(workspace.Ref, send.settledUntil)
	}
	t.base = base
	t.setLast(next, !opts.Savepoint)
	captured := Captured{Root: root.Hash, Warnings: scan.removed.warnings(), Partial: leftOut != "", Stamp: next.diskStamp}
	if captured.Partial {
		captured.Warnings = slices.Insert(captured.Warnings, 0, leftOut)
	}
	return captured, nil
}

// scanWorkspace fills in top. If the workspace fits the receiver's limits only
// without some of what git ignores, it leaves that out, and returns a warning.
func (t *Tree) scanWorkspace(ctx context.Context, scan *scanner, old *dir, top *node, receiver *snapshot.Limits) (warning string, err error) {
	if receiver == nil {
		return "", scan.trackedArea(ctx, old, top, bounds{Limits: t.opts.Limits})
	}
	b := bounds{Limits: tighter(t.opts.Limits, *receiver), space: t.opts.WorkspaceBytes}
	tooLarge := scan.trackedArea(ctx, old, top, b)
	if !errors.Is(tooLarge, snapshot.ErrLimit) {
		return "", tooLarge
	}
	omit, warning, err := t.chooseOmissions(ctx, b)
	switch {
	case errors.Is(err, snapshot.ErrLimit):
		return "", err
	case err != nil:
		return "", fmt.Errorf("%w (what git ignores could not be left out: %w)", tooLarge, err)
	}
	return warning, scan.area(ctx, t.opts.Workspace, old, top, b, omit)
}

// sender is the second half of a capture. It reads stale files and writes each
// object that the receiver lacks, after all that the object names.
type sender struct {
	helpers pool
	writers *writers
	// blocksHideHoles is set on a disk, where a file's blocks include those of its extents and extended
	// attributes. On tmpfs, only a file with fewer blocks than its size needs can have holes.
	blocksHideHoles bool
	held            *receiverObjects

	mu     sync.Mutex
	stream *snapshot.StreamWriter
	// settledUntil is a change time up to which no file has a writer.
	settledUntil int64
}

// scratch is one goroutine's working memory.
type scratch struct {
	chunker snapshot.Chunker
	sealed  []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *sender) object(work *scratch, kind snapshot.Kind, content []byte) (snapshot.Ref, error) {
	ref := snapshot.RefOf(kind, content)
	if !s.held.lacks(ref.Hash, len(content)) {
		return ref, nil
	}
	o := snapshot.Seal(ref, content, work.sealed)
	work.sealed = o.Stored
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.held.add(ref.Hash) {
		return ref, nil
	}
	return ref, s.stream.Write(o)
}

// dir completes d, which the scan made afresh, and sends what is new in it.
func (s *sender) dir(ctx context.Context, parent *openDir, name string, d, old *dir) error {
	var stale []*node
	for i := range d.nodes {
		if d.nodes[i].stale {
			stale = append(stale, &d.nodes[i])
		}
	}
	if len(stale) > 0 {
		if err := withDir(parent, name, func(at *openDir) error {
			return s.helpers.each(len(stale), func(i int) error { return s.node(ctx, at, stale[i], old) })
		}); err != nil {
			return err
		}
	}
	d.summarize()
	s.held.learnDir(old)
	if d.sameEntries(old) && s.held.has(old.ref.Hash) {
		d.ref = old.ref
		d.objects = old.objects
		return nil
	}
	work := scratches.Get().(*scratch)
	defer scratches.Put(work)
	return d.encode(func(kind snapshot.Kind, content []byte) (snapshot.Ref, error) { return s.object(work, kind, content) })
}

func (s *sender) node(ctx context.Context, at *openDir, n *node, oldParent *dir) error {
	n.stale = false
	before := oldParent.find(n.Name)
	if n.dir == nil {
		s.held.learnFile(before)
		if err := s.file(ctx, at, n); err != nil {
			return at.path.join(n.Name).wrap("save", err)
		}
		return nil
	}
	var old *dir
	if before != nil {
		old = before.dir
	}
	err := s.dir(ctx, at, n.Name, n.dir, old)
	n.Ref = n.dir.ref
	return err
}

func (s *sender) file(ctx context.Context, at *openDir, n *node) error {
	n.Ref = snapshot.Ref{}
	n.parts = nil
	var st unix.Stat_t
	fd, err := at.openFile(n.Name, &st)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	if inodeOf(&st) != n.inode || st.Size < n.Size {
		return errChanged
	}
	if s.writers.has(fd, n.Name) {
		// Its writer can change it unseen. With this time it never counts as unchanged.
		n.ctime = 0
		s.mu.Lock()
		s.settledUntil = min(s.settledUntil, st.Ctim.Nano()-1)
		s.mu.Unlock()
	}

	work := scratches.Get().(*scratch)
	defer scratches.Put(work)
	var file parts
	sink := func(kind snapshot.Kind, content []byte) (snapshot.Ref, error) {
		if err := ctx.Err(); err != nil {
			return snapshot.Ref{}, err
		}
		ref, err := s.object(work, kind, content)
		if kind == snapshot.KindList {
			file.lists = append(file.lists, ref.Hash)
		}
		return ref, err
	}
	for offset := int64(0); offset < n.Size; {
		start, end := offset, n.Size
		if s.blocksHideHoles || st.Blocks*512 < st.Size {
			start, end, err = nextData(fd, offset, n.Size)
			if err != nil {
				return err
			}
		}
		if start > offset {
			file.pieces = append(file.pieces, snapshot.Piece{Size: start - offset})
		}
		file.pieces, err = work.chunker.Split(file.pieces, &fileReader{fd, start}, end-start, sink)
		if err != nil {
			return err
		}
		offset = end
	}
	n.Ref, err = snapshot.BuildFile(file.pieces, sink)
	if len(file.pieces) > 1 {
		n.parts = &parts{file.pieces, file.lists}
	}
	return err
}

// nextData finds the first stretch of data at or after offset. It is empty if
// only a hole is left.
func nextData(fd int, offset, size int64) (start, end int64, err error) {
	start, err = unix.Seek(fd, offset, unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) {
		return size, size, nil
	}
	if err == nil {
		end, err = unix.Seek(fd, start, unix.SEEK_HOLE)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("find holes: %w", err)
	}
	return min(start, size), min(end, size), nil
}
