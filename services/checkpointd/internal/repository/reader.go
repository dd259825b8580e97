package repository

import (
	"container/list"
	"context"

	"github.com/turnstead/turnstead/internal/platform/scratch"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

const (
	blockSize   = 1 << 20
	readerBytes = 16 << 20
	// rereadAfter is how many small reads go to an evicted block before it is read
	// whole again. Duplicate files send a walk back to old blocks at random, and
	// reading a whole block for each would multiply the traffic.
	rereadAfter = 8
)

// reader reads an index's objects. A walk meets them in about the order in
// which they were stored, so it reads whole blocks and keeps the recent ones.
type reader struct {
	store  *store.Store
	index  *objectIndex
	opener snapshot.Opener
	stored []byte
	// exact is how many more reads take only what they need.
	exact int

	blocks map[blockID]*block
	loaded list.List // of *block, most recently used first
	bytes  int
}

type blockID struct{ pack, number uint32 }

type block struct {
	data    *scratch.Block[byte] // nil once evicted
	element *list.Element
	misses  int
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
		if err := r.fill(ctx, rest[:n], at.pack, offset); err != nil {
			return o, nil, readError(p, err)
		}
		rest = rest[n:]
		offset += uint32(n)
	}
	content, err := r.opener.Open(o)
	if err != nil {
		return o, nil, &packError{p, err}
	}
	return o, content, nil
}

func (r *reader) tree(ctx context.Context) snapshot.Tree {
	return func(ref snapshot.Ref) ([]byte, error) {
		at, ok := r.index.objects.Get(ref.Hash)
		if !ok {
			return nil, &lostError{hash: ref.Hash}
		}
		_, content, err := r.read(ctx, ref.Hash, at)
		return content, err
	}
}

// fill reads a stretch that lies within one block.
func (r *reader) fill(ctx context.Context, into []byte, position, offset uint32) error {
	p := r.index.packs[position]
	id := blockID{position, offset / blockSize}
	if r.exact > 0 {
		r.exact--
		return r.store.ReadAt(ctx, p.Key, into, int64(offset))
	}
	b := r.blocks[id]
	switch {
	case b == nil:
		b = new(block)
		r.blocks[id] = b
	case b.data != nil:
		r.loaded.MoveToFront(b.element)
	case b.misses < rereadAfter:
		b.misses++
		return r.store.ReadAt(ctx, p.Key, into, int64(offset))
	}
	if b.data == nil {
		start := int64(id.number) * blockSize
		data := r.allocate(int(min(blockSize, p.SizeBytes-snapshot.PackTailSize(int(p.Objects))-start)))
		if err := data.Use(func(b []byte) error { return r.store.ReadAt(ctx, p.Key, b, start) }); err != nil {
			return err
		}
		*b = block{data: data, element: r.loaded.PushFront(b)}
		r.bytes += data.Len()
	}
	b.data.CopyTo(into, int(offset%blockSize))
	return nil
}

// allocate makes room for a block, and reuses an evicted one's memory if it can.
func (r *reader) allocate(size int) *scratch.Block[byte] {
	var data *scratch.Block[byte]
	for r.bytes+size > readerBytes {
		oldest := r.loaded.Remove(r.loaded.Back()).(*block)
		data = oldest.data
		r.bytes -= oldest.data.Len()
		*oldest = block{}
	}
	if data == nil || data.Len() != size {
		return scratch.NewBlock[byte](size)
	}
	return data
}
