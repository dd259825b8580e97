package live

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// restorer makes directories and links as it reads the stream, and hands
// chunks to workers that verify and write them.
type restorer struct {
	tree   *Tree
	asRoot bool
	stream *snapshot.StreamReader
	source snapshot.Source
	walker *snapshot.Walker
	writes chan *batch
	batch  *batch
	// objects receives the hash of each list, listing and branch that is read.
	objects *[]snapshot.Hash
	// firstNames has the first name of each hard-linked file of the area.
	firstNames map[snapshot.Entry]*path
}

// batch gathers writes, so that workers mostly keep to different directories.
type batch struct {
	writes []write
	// bytes counts those of its chunks, which lie in data unless one is unusually large.
	bytes int
	data  [2 * batchBytes]byte
}

const batchWrites, batchBytes = 32, 256 << 10

var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch() *batch {
	b := batches.Get().(*batch)
	clear(b.writes)
	b.writes = b.writes[:0]
	b.bytes = 0
	return b
}

// write is one chunk for a file, or none if the file holds no data.
type write struct {
	file   *newFile
	offset int64
	chunk  snapshot.Object
}

// newFile is a file under construction. Its last user finishes it.
type newFile struct {
	dir   *openDir
	entry snapshot.Entry
	fd    int // negative until it is created
	users atomic.Int32
}

// restore builds the checkpoint want. disk is nil unless the workspace holds the files of an earlier computer.
func (t *Tree) restore(ctx context.Context, r io.Reader, want snapshot.Hash, disk *heldDisk) error {
	empty := []string{t.opts.Conversations}
	if disk == nil {
		empty = append(empty, t.opts.Workspace)
	}
	for _, area := range empty {
		if err := withDir(nil, area, func(at *openDir) error {
			names, err := at.names(0)
			if len(names) > 0 {
				return fmt.Errorf("%w: found %s", ErrNotEmpty, at.path.join(names[0]))
			}
			return err
		}); err != nil {
			return err
		}
	}
	t.base = nil
	t.setLast(&state{}, true)
	stream, err := snapshot.NewStreamReader(r)
	if err != nil {
		return err
	}
	rs := &restorer{tree: t, asRoot: t.uid == 0, stream: stream, writes: make(chan *batch, t.workers), batch: newBatch(), objects: new([]snapshot.Hash)}
	group, groupCtx := errgroup.WithContext(ctx)
	rs.source = func(ref snapshot.Ref) (snapshot.Object, error) {
		if err := groupCtx.Err(); err != nil {
			return snapshot.Object{}, err
		}
		if ref.Kind == snapshot.KindChunk {
			return stream.Next(rs.batch.data[rs.batch.bytes:])
		}
		*rs.objects = append(*rs.objects, ref.Hash)
		return stream.Next(nil)
	}
	rs.walker = snapshot.NewWalker(rs.source, t.opts.Limits)

	var root snapshot.Root
	next := &state{root: want}
	var links [2][]hardLink
	for range t.workers {
		group.Go(panics.Guard(func() error { return rs.work(groupCtx) }))
	}
	group.Go(func() (err error) {
		defer panics.Recover(&err)
		defer close(rs.writes)
		defer rs.flush(groupCtx)
		root, err = rs.walker.Root(want)
		if err != nil {
			return err
		}
		next.conversations, err = rs.area(groupCtx, t.opts.Conversations, root.Conversations, &links[0])
		if err != nil {
			return err
		}
		if disk == nil {
			next.workspace, err = rs.area(groupCtx, t.opts.Workspace, root.Workspace.Ref, &links[1])
		} else {
			next.workspace, err = disk.update(groupCtx, rs, root.Workspace.Ref, &links[1])
		}
		if err != nil {
			return err
		}
		return stream.End()
	})
	err = group.Wait()
	for abandoned := range rs.writes {
		rs.abandon(abandoned.writes)
	}
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	if disk != nil {
		if err := disk.rejoinLinks(rs, next.workspace); err != nil {
			return err
		}
	}
	for _, link := range slices.Concat(links[0], links[1]) {
		if err := link.make(); err != nil {
			return err
		}
	}
	helpers := newPool(t.workers)
	if err := rs.finishDir(helpers, nil, t.opts.Conversations, next.conversations, nil); err != nil {
		return err
	}
	if err := rs.finishDir(helpers, nil, t.opts.Workspace, next.workspace, &root.Workspace); err != nil {
		return err
	}
	if disk != nil {
		if err := disk.prove(ctx, t, next.workspace); err != nil {
			return err
		}
	}
	next.conversations.summarizeRestored(t.opts.Conversations, outsideGit)
	next.workspace.summarizeRestored(t.opts.Workspace, outsideGit)
	t.watcher.forget()
	next.conversationIDs = root.ConversationIDs
	next.taken = time.Now()
	next.diskStamp = t.stampDisk(next.workspace.ref, next.taken.UnixNano())
	t.setLast(next, true)
	return nil
}

func (rs *restorer) area(ctx context.Context, name string, ref snapshot.Ref, links *[]hardLink) (d *dir, err error) {
	rs.firstNames = map[snapshot.Entry]*path{}
	err = withDir(nil, name, func(at *openDir) (err error) {
		if err := at.grant(0o700); err != nil {
			return at.path.wrap("unlock", err)
		}
		d, err = rs.dir(ctx, at, ref, links)
		return err
	})
	return d, err
}

// dir fills a directory, which stays writable until finishDir.
func (rs *restorer) dir(ctx context.Context, at *openDir, ref snapshot.Ref, links *[]hardLink) (*dir, error) {
	d := &dir{ref: ref}
	rs.objects = &d.objects
	err := rs.walker.Dir(ref, func(e snapshot.Entry) (err error) {
		n := node{Entry: e}
		switch e.Type {
		case snapshot.TypeDir:
			if err := unix.Mkdirat(at.fd, e.Name, 0o700); err != nil {
				return at.path.join(e.Name).wrap("make", err)
			}
			err = withDir(at, e.Name, func(sub *openDir) (err error) {
				n.dir, err = rs.dir(ctx, sub, e.Ref, links)
				return err
			})
		case snapshot.TypeSymlink:
			err = at.path.join(e.Name).wrap("make", rs.symlink(at, e))
		case snapshot.TypeFile:
			err = rs.file(ctx, at, &n, links)
		}
		d.add(n)
		rs.objects = &d.objects
		return err
	})
	// The clone drops the slice's spare capacity, which would stay in memory.
	d.nodes = slices.Clone(d.nodes)
	return d, err
}

func (rs *restorer) symlink(at *openDir, e snapshot.Entry) error {
	if err := unix.Symlinkat(e.Target, at.fd, e.Name); err != nil {
		return err
	}
	if rs.asRoot {
		if err := unix.Fchownat(at.fd, e.Name, rs.tree.opts.UID, rs.tree.opts.GID, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
	}
	return setMTime(at.fd, e.Name, e.MTime)
}

func (rs *restorer) file(ctx context.Context, at *openDir, n *node, links *[]hardLink) error {
	if n.Ref.Kind == snapshot.KindList {
		n.parts = new(parts)
		rs.objects = &n.parts.lists
	}
	read := func(use func(offset int64, chunk snapshot.Object)) error {
		var offset int64
		return rs.walker.File(n.Entry, func(p snapshot.Piece, chunk snapshot.Object) error {
			if n.parts != nil {
				n.parts.pieces = append(n.parts.pieces, p)
			}
			if p.Kind == snapshot.KindChunk {
				use(offset, chunk)
			}
			offset += p.Size
			return nil
		})
	}
	if n.Link != 0 {
		identity := n.linkGroup()
		if first := rs.firstNames[identity]; first != nil {
			*links = append(*links, hardLink{from: first, to: at.path.join(n.Name)})
			return read(func(offset int64, chunk snapshot.Object) { rs.queue(ctx, write{nil, offset, chunk}) })
		}
		rs.firstNames[identity] = at.path.join(n.Name)
	}

	f := &newFile{dir: at.retain(), entry: n.Entry, fd: -1}
	f.users.Store(1)
	if n.Ref.Kind == snapshot.KindChunk {
		// The one write is the file's only user, so a worker does it all.
		var only snapshot.Object
		if err := read(func(_ int64, chunk snapshot.Object) { only = chunk }); err != nil {
			rs.abandon([]write{{file: f}})
			return err
		}
		rs.queue(ctx, write{f, 0, only})
		return nil
	}
	err := f.create()
	if err == nil {
		err = at.path.join(n.Name).wrap("size", unix.Ftruncate(f.fd, n.Size))
	}
	if err == nil {
		err = read(func(offset int64, chunk snapshot.Object) {
			f.users.Add(1)
			rs.queue(ctx, write{f, offset, chunk})
		})
	}
	if err != nil {
		// A worker must not finish the file: it may have no descriptor, and that error would hide this one.
		rs.abandon([]write{{file: f}})
		return err
	}
	rs.queue(ctx, write{file: f})
	return nil
}

func (rs *restorer) queue(ctx context.Context, w write) {
	b := rs.batch
	b.writes = append(b.writes, w)
	b.bytes += len(w.chunk.Stored)
	if len(b.writes) >= batchWrites || b.bytes >= batchBytes {
		rs.flush(ctx)
	}
}

func (rs *restorer) flush(ctx context.Context) {
	select {
	case rs.writes <- rs.batch:
	case <-ctx.Done():
		rs.abandon(rs.batch.writes)
	}
	rs.batch = newBatch()
}

// abandon closes what writes hold open, in a restore that has already failed.
func (rs *restorer) abandon(writes []write) {
	for _, w := range writes {
		if w.file != nil && w.file.users.Add(-1) == 0 {
			_ = w.file.close()
		}
	}
}

func (rs *restorer) work(ctx context.Context) error {
	var opener snapshot.Opener
	for b := range rs.writes {
		for i, w := range b.writes {
			if err := rs.write(&opener, w); err != nil {
				rs.abandon(b.writes[i:])
				return err
			}
			if w.file == nil || w.file.users.Add(-1) > 0 {
				continue
			}
			if err := rs.finishFile(w.file); err != nil {
				rs.abandon(b.writes[i+1:])
				return err
			}
		}
		batches.Put(b)
	}
	return ctx.Err()
}

func (rs *restorer) write(opener *snapshot.Opener, w write) error {
	if w.chunk.Kind == snapshot.KindNone {
		return nil
	}
	content, err := opener.Open(w.chunk)
	if err != nil || w.file == nil {
		return err
	}
	if w.file.fd < 0 {
		if err := w.file.create(); err != nil {
			return err
		}
	}
	for offset := w.offset; len(content) > 0; {
		n, err := unix.Pwrite(w.file.fd, content, offset)
		if err != nil {
			return w.file.dir.path.join(w.file.entry.Name).wrap("write", err)
		}
		content = content[n:]
		offset += int64(n)
	}
	return nil
}

func (f *newFile) create() (err error) {
	const flags = unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL | unix.O_NOFOLLOW | unix.O_CLOEXEC
	f.fd, err = unix.Openat(f.dir.fd, f.entry.Name, flags, 0o600)
	if err != nil {
		return f.dir.path.join(f.entry.Name).wrap("create", err)
	}
	return nil
}

func (f *newFile) close() error {
	if f.fd >= 0 {
		if err := unix.Close(f.fd); err != nil {
			_ = f.dir.release() // the first error is the cause
			return err
		}
	}
	return f.dir.release()
}

func (rs *restorer) finishFile(f *newFile) error {
	err := rs.setOwnerAndMode(f.fd, f.entry.Mode)
	if err == nil {
		err = setMTime(f.fd, "", f.entry.MTime)
	}
	if closeErr := f.close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return f.dir.path.join(f.entry.Name).wrap("finish", err)
	}
	return nil
}

// setOwnerAndMode works in that order because chown clears the set-id bits.
func (rs *restorer) setOwnerAndMode(fd int, mode uint16) error {
	if rs.asRoot {
		if err := unix.Fchown(fd, rs.tree.opts.UID, rs.tree.opts.GID); err != nil {
			return err
		}
	}
	return unix.Fchmod(fd, uint32(mode))
}

// finishDir runs when all files exist. It notes their stats for the next
// capture, starts to watch them, and gives the directory the mode and time of
// e, unless that is nil. It passes over the directories that a held disk had right already.
func (rs *restorer) finishDir(helpers pool, parent *openDir, name string, d *dir, e *snapshot.Entry) error {
	return withDir(parent, name, func(at *openDir) error {
		d.watch = rs.tree.watch(at)
		var subdirs []*node
		for i := range d.nodes {
			switch n := &d.nodes[i]; n.Type {
			case snapshot.TypeDir:
				if !n.dir.isOnDisk() {
					subdirs = append(subdirs, n)
				}
			case snapshot.TypeFile:
				var st unix.Stat_t
				if err := unix.Fstatat(at.fd, n.Name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
					return at.path.join(n.Name).wrap("stat", err)
				}
				n.setIdentity(&st)
			case snapshot.TypeSymlink:
			}
		}
		if err := helpers.each(len(subdirs), func(i int) error {
			return rs.finishDir(helpers, at, subdirs[i].Name, subdirs[i].dir, &subdirs[i].Entry)
		}); err != nil || e == nil || !at.ours() {
			return err
		}
		at.granted = false
		if err := setMTime(at.fd, "", e.MTime); err != nil {
			return at.path.wrap("finish", err)
		}
		var st unix.Stat_t
		err := rs.setOwnerAndMode(at.fd, e.Mode)
		if err == nil {
			err = unix.Fstat(at.fd, &st)
		}
		d.stamp = stampOf(&st)
		return at.path.wrap("finish", err)
	})
}

// hardLink is a further name for a file that the restore has made.
type hardLink struct{ from, to *path }

func (l hardLink) make() error {
	return descend(nil, l.from.parent.components(), func(from *openDir) error {
		return descend(nil, l.to.parent.components(), func(to *openDir) error {
			if err := to.grant(0o700); err != nil {
				return to.path.wrap("unlock", err)
			}
			return l.to.wrap("link", unix.Linkat(from.fd, l.from.name, to.fd, l.to.name, 0))
		})
	})
}

func descend(at *openDir, names []string, use func(*openDir) error) error {
	if len(names) == 0 {
		return use(at)
	}
	return withDir(at, names[0], func(sub *openDir) error { return descend(sub, names[1:], use) })
}
