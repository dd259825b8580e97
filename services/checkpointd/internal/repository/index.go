package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/scratch"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// IndexBytesPerObject is about what an index takes of scratch memory for each of its objects.
const IndexBytesPerObject = 74

// objectIndex says where the objects of a set of packs are, and which of them are
// known to be complete within that set. All of it can be rebuilt from the store.
type objectIndex struct {
	packs     []pack
	objects   snapshot.Table[location]
	summaries snapshot.Table[snapshot.Summary]
	// shared is nil, or the index of a cached setup, whose packs are the first of these. The tables
	// above then lack what it has. Many indexes lie over it at once, so it never changes.
	shared *objectIndex
}

// indexOver returns an index that has all of shared, and may grow without changing that.
func indexOver(shared *objectIndex) *objectIndex {
	return &objectIndex{packs: slices.Clip(shared.packs), shared: shared}
}

func (c *objectIndex) find(h snapshot.Hash) (location, bool) {
	at, ok := c.objects.Get(h)
	if !ok && c.shared != nil {
		return c.shared.find(h)
	}
	return at, ok
}

func (c *objectIndex) summary(h snapshot.Hash) (snapshot.Summary, bool) {
	s, ok := c.summaries.Get(h)
	if !ok && c.shared != nil {
		return c.shared.summary(h)
	}
	return s, ok
}

// location is an object's Header, less the hash, and its place.
type location struct {
	pack                          uint32 // a position in objectIndex.packs
	offset, size, storedSize, crc uint32
	kind                          snapshot.Kind
}

func locate(h snapshot.Header, pack int, offset uint32) location {
	return location{uint32(pack), offset, h.Size, h.StoredSize, h.CRC, h.Kind}
}

func (l location) header(h snapshot.Hash) snapshot.Header {
	return snapshot.Header{Ref: snapshot.Ref{Kind: l.kind, Hash: h}, Size: l.size, StoredSize: l.storedSize, CRC: l.crc}
}

// addPack appends a pack, and the objects in its tail if that is sound.
func (c *objectIndex) addPack(p pack, tail []byte) error {
	c.packs = append(c.packs, p)
	return snapshot.ReadPackIndex(tail, p.SizeBytes, func(h snapshot.Header, offset uint32) {
		c.objects.Add(h.Hash, locate(h, len(c.packs)-1, offset))
	})
}

// addStoredPack is addPack for a tail from the store, which may be damaged.
func (c *objectIndex) addStoredPack(p pack, tail *scratch.Block[byte]) error {
	if err := tail.Use(func(b []byte) error { return c.addPack(p, b) }); err != nil {
		return &packError{p, err}
	}
	return nil
}

// covers reports whether the index is of exactly these packs.
func (c *objectIndex) covers(ids []int64) bool {
	return slices.EqualFunc(c.packs, ids, func(p pack, id int64) bool { return p.ID == id })
}

// extend adds what an upload on top of c learnt.
func (c *objectIndex) extend(added *objectIndex) *objectIndex {
	if len(c.packs) == 0 {
		return added
	}
	c.packs = added.packs
	for h, l := range added.objects.All() {
		c.objects.Add(h, l)
	}
	for h, s := range added.summaries.All() {
		c.summaries.Add(h, s)
	}
	return c
}

// bytes estimates the index's memory, without what it shares. c may be nil.
func (c *objectIndex) bytes() int {
	if c == nil {
		return 0
	}
	return 1024 + 160*len(c.packs) + IndexBytesPerObject*c.objects.Len() + 106*c.summaries.Len()
}

// load reads the indexes of packs. It goes on past those that are damaged,
// since a checkpoint may need nothing from them, and returns them too.
func (r *Repository) load(ctx context.Context, ids []int64) (*objectIndex, []*packError, error) {
	c := new(objectIndex)
	unreadable, err := r.loadMore(ctx, c, ids)
	return c, unreadable, err
}

// readTail reads a pack's index and trailer.
func (r *Repository) readTail(ctx context.Context, p pack) (*scratch.Block[byte], error) {
	size := snapshot.PackTailSize(int(p.Objects))
	tail := scratch.NewBlock[byte](int(size))
	err := tail.Use(func(b []byte) error { return r.store.ReadAt(ctx, p.Key, b, p.SizeBytes-size) })
	return tail, readError(p, err)
}

// loadMore is load for an index that has other packs already.
func (r *Repository) loadMore(ctx context.Context, c *objectIndex, ids []int64) (unreadable []*packError, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	packs, err := r.q.PackList(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("list packs: %w", err)
	}
	if len(packs) < len(ids) {
		return nil, errCollected
	}
	largest := slices.MaxFunc(packs, func(a, b pack) int { return cmp.Compare(a.Objects, b.Objects) })
	width, release := r.parallelism(ctx, len(packs), snapshot.PackTailSize(int(largest.Objects)))
	defer release()
	for batch := range slices.Chunk(packs, width) {
		tails := make([]*scratch.Block[byte], len(batch))
		errs := make([]error, len(batch))
		var reads sync.WaitGroup
		for i, p := range batch {
			reads.Go(func() {
				defer panics.Recover(&errs[i])
				tails[i], errs[i] = r.readTail(ctx, p)
			})
		}
		reads.Wait()
		for i, p := range batch {
			err := errs[i]
			if err == nil {
				err = c.addStoredPack(p, tails[i])
			}
			err = r.recordDamage(ctx, err)
			if damage, ok := errors.AsType[*packError](err); ok {
				unreadable = append(unreadable, damage)
			} else if err != nil {
				return nil, err
			}
		}
	}
	return unreadable, nil
}
