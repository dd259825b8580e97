package repository

import (
	"container/list"
	"context"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

const (
	blockSize   = store.BufferBytes
	readerBytes = 16 << 20
	// rereadAfter is how many small reads go to an evicted block before it is read
	// whole again. Duplicate files send a walk back to old blocks at random, and
	// reading a whole block for each would multiply the traffic.
	rereadAfter = 8
)

// reader reads an index's objects. A walk meets them in about the order in
// which they were stored, so it reads whole blocks and keeps the recent ones.
// From a remote store it also reads ahead, as readahead.go explains.
type reader struct {
	store  *store.Store
	index  *objectIndex
	opener snapshot.Opener
	stored []byte
	// exact is how many more reads take only what they need.
	exact int
	walk  walk

	blocks map[blockID]*block
	loaded list.List // of *block, most recently used first
	bytes  int

	// fetches are the blocks that have been asked for and not used yet, and expectedBytes is the sum of theirs.
	fetches       []*fetch
	expectedBytes int
	// walked counts the blocks that have been loaded and have had chunks read from them.
	walked int
	// The last read of a chunk, and how many in a row have each begun shortly after the one before.
	lastPack, lastOffset uint32
	readsInOrder         int
}

type blockID struct{ pack, number uint32 }

type block struct {
	data    *store.Buffer // nil unless it is loaded
	element *list.Element
	// exactLeft is how many more small reads go to it before it is loaded again.
	exactLeft int

	fetch  *fetch
	streak *streak
	// walked is set if a chunk has been read from it since it was loaded.
	walked bool
}

func newReader(packs *store.Store, c *objectIndex) *reader {
	return &reader{store: packs, index: c, blocks: map[blockID]*block{}}
}

// read returns a verified object and its content, both valid until the next read.
func (r *reader) read(ctx context.Context, h snapshot.Hash, at location) (snapshot.Object, []byte, error) {
	p := r.index.packs[at.pack]
	if cap(r.stored) < int(at.storedSize) {
		r.stored = make([]byte, max(int(at.storedSize), 2*cap(r.stored)))
	}
	o := snapshot.Object{Header: at.header(h), Stored: r.stored[:at.storedSize]}
	rest := o.Stored
	offset := at.offset
	for len(rest) > 0 {
		n := min(len(rest), int(blockSize-offset%blockSize))
		if err := r.fill(ctx, rest[:n], at, offset); err != nil {
			return o, nil, readError(p, err)
		}
		rest = rest[n:]
		offset += uint32(n)
	}
	content, err := r.opener.Open(o)
	if err != nil {
		return o, nil, &packError{p, err}
	}
	// A root is left out, since some walks pass over its conversations.
	namesOthers := at.kind != snapshot.KindChunk && at.kind != snapshot.KindRoot
	if namesOthers && r.walk != walkUnknown && r.store.IsRemote() {
		r.expect(ctx, o.Ref, content)
	}
	return o, content, nil
}

func (r *reader) tree(ctx context.Context) snapshot.Tree {
	return func(ref snapshot.Ref) ([]byte, error) {
		at, ok := r.index.find(ref.Hash)
		if !ok {
			return nil, &lostError{hash: ref.Hash}
		}
		_, content, err := r.read(ctx, ref.Hash, at)
		return content, err
	}
}

// fill reads a stretch of an object that lies within one block.
func (r *reader) fill(ctx context.Context, into []byte, of location, offset uint32) error {
	key := r.index.packs[of.pack].Key
	if r.exact > 0 {
		r.exact--
		return r.store.ReadAt(ctx, key, into, int64(offset))
	}
	id := blockID{of.pack, offset / blockSize}
	b := r.blocks[id]
	if b == nil {
		b = new(block)
		r.blocks[id] = b
	}
	if of.kind == snapshot.KindChunk && r.store.IsRemote() {
		r.noteChunk(ctx, id, b, offset)
	}
	switch {
	case b.data != nil:
		r.loaded.MoveToFront(b.element)
	case b.exactLeft > 0:
		b.exactLeft--
		return r.store.ReadAt(ctx, key, into, int64(offset))
	default:
		if err := r.load(ctx, id, b); err != nil {
			return err
		}
	}
	b.data.CopyTo(into, int(offset%blockSize))
	return nil
}

// load makes a block the most recent one. It reads it, unless that has been done ahead.
func (r *reader) load(ctx context.Context, id blockID, b *block) error {
	key, start, size := r.extent(id)
	r.makeRoom(size)
	var data *store.Buffer
	if b.fetch != nil {
		data = r.await(ctx, b.fetch)
	}
	if data == nil {
		data = store.NewBuffer(size)
		if err := data.Use(func(into []byte) error { return r.store.ReadAt(ctx, key, into, start) }); err != nil {
			return err
		}
	}
	b.data = data
	b.element = r.loaded.PushFront(b)
	r.bytes += size
	return nil
}

// makeRoom evicts the oldest blocks until one more of this size fits.
func (r *reader) makeRoom(size int) {
	for r.bytes+size > readerBytes {
		oldest := r.loaded.Remove(r.loaded.Back()).(*block)
		r.bytes -= oldest.data.Len()
		store.Recycle(oldest.data)
		*oldest = block{exactLeft: rereadAfter}
	}
}

// extent says where a block is in the store.
func (r *reader) extent(id blockID) (key string, start int64, size int) {
	p := r.index.packs[id.pack]
	start = int64(id.number) * blockSize
	return p.Key, start, int(min(blockSize, objectBytes(p)-start))
}

func (r *reader) blockCount(position uint32) uint32 {
	return uint32((objectBytes(r.index.packs[position]) + blockSize - 1) / blockSize)
}

// objectBytes is the size of a pack without its tail.
func objectBytes(p pack) int64 { return p.SizeBytes - snapshot.PackTailSize(int(p.Objects)) }
