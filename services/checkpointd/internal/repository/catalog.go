package repository

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// catalog says where the objects of a set of packs are, and which of them are
// known to be complete within that set. The store can give all of it back.
type catalog struct {
	packs     []pack // by id
	objects   snapshot.Table[location]
	summaries snapshot.Table[snapshot.Summary]
}

// location is an object's Header, less the hash, and its place.
type location struct {
	pack                          uint32 // a position in catalog.packs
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
func (c *catalog) addPack(p pack, tail []byte) error {
	c.packs = append(c.packs, p)
	return snapshot.ReadPackIndex(tail, p.SizeBytes, func(h snapshot.Header, offset uint32) {
		c.objects.Add(h.Hash, locate(h, len(c.packs)-1, offset))
	})
}

func (c *catalog) covers(ids []int64) bool {
	return slices.EqualFunc(c.packs, ids, func(p pack, id int64) bool { return p.ID == id })
}

// extend adds what an upload on top of c learnt.
func (c *catalog) extend(added *catalog) *catalog {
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

// bytes estimates the catalog's memory. c may be nil.
func (c *catalog) bytes() int {
	if c == nil {
		return 0
	}
	return 1024 + 160*len(c.packs) + 66*c.objects.Len() + 90*c.summaries.Len()
}

// load reads the indexes of packs. It goes on past those that are damaged,
// since a checkpoint may need nothing from them, and returns them too.
func (r *Repository) load(ctx context.Context, ids []int64) (*catalog, []*packError, error) {
	packs, err := r.q.PackList(ctx, ids)
	if err != nil {
		return nil, nil, fmt.Errorf("list packs: %w", err)
	}
	if len(packs) < len(ids) {
		return nil, nil, errCollected
	}
	c := new(catalog)
	var damage []*packError
	var tail []byte
	for _, p := range packs {
		size := snapshot.PackTailSize(int(p.Objects))
		tail = slices.Grow(tail[:0], int(size))[:size]
		err := blame(p, r.store.ReadAt(ctx, p.Key, tail, p.SizeBytes-size))
		if err == nil {
			if err = c.addPack(p, tail); err != nil {
				err = &packError{p, err}
			}
		}
		if damaged, ok := errors.AsType[*packError](err); ok {
			damage, err = append(damage, damaged), r.noteDamage(ctx, damaged)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return c, damage, nil
}
