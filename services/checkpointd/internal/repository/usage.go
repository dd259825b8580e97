package repository

import (
	"cmp"
	"context"
	"slices"

	"github.com/turnstead/turnstead/internal/platform/scratch"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// A restore takes two more requests for each pack, and reads whole blocks. These
// limits keep it within twice a fresh checkpoint's bytes, and twice its requests plus 8.
const (
	// A pack is small if it has under half of what would have finished it.
	smallPackBytes  = packBytes / 2
	smallPackMemory = packMemory / 2
	// The head may have minSmallPacks, and one more for each bytesPerSmallPack.
	minSmallPacks     = 5
	maxSmallPacks     = 16
	bytesPerSmallPack = 8 << 20
)

// use says which of a session's checkpoints need an object. It is 0 if none does.
// The head is the checkpoint that headOf chooses.
type use uint8

const (
	// byHead objects are in the head.
	byHead use = iota + 1
	// byOthers objects are only in the session's other checkpoints.
	byOthers
	// byNewer objects are in checkpoints that were made during the repack, and not in the head.
	byNewer
)

// packUsage finds out how much of each pack a session's checkpoints need.
type packUsage struct {
	index  *objectIndex
	reader *reader
	uses   scratch.Array[use] // by position in the index
	// order lists the positions of each use's objects, as a restore meets them.
	order [byNewer + 1]scratch.Array[uint32]
	// needs says what each use takes from each pack, by its position.
	needs [byNewer + 1]map[uint32]need
}

// need is the size of some objects in a pack, and the part of it that a writer holds in memory.
type need struct{ bytes, held int64 }

func (r *Repository) newPackUsage(c *objectIndex) *packUsage {
	objects := newReader(r.store, c)
	objects.walk = walkNodes
	return &packUsage{index: c, reader: objects, needs: [byNewer + 1]map[uint32]need{byHead: {}, byOthers: {}, byNewer: {}}}
}

// mark gives a use to each object of a tree, and adds its size to that use's needs.
// It passes over what the head needs, and what it has marked with this use before.
func (u *packUsage) mark(ctx context.Context, root []byte, as use) error {
	hash, err := snapshot.HashFromBytes(root)
	if err != nil {
		return err
	}
	for u.uses.Len() < u.index.objects.Len() {
		u.uses.Append(0)
	}
	return u.reader.tree(ctx).Reach(hash, func(ref snapshot.Ref) (bool, error) {
		position, ok := u.index.objects.Position(ref.Hash)
		if !ok {
			return false, &lostError{hash: ref.Hash}
		}
		if marked := u.uses.At(position); marked == byHead || marked == as {
			return false, nil
		}
		u.uses.Set(position, as)
		u.order[as].Append(uint32(position))
		_, at := u.index.objects.At(position)
		indexEntry := snapshot.PackTailSize(1) - snapshot.PackTailSize(0)
		n := u.needs[as][at.pack]
		n.bytes += indexEntry + int64(at.storedSize)
		n.held += indexEntry
		if at.kind != snapshot.KindChunk {
			n.held += int64(at.storedSize)
		}
		u.needs[as][at.pack] = n
		return true, ctx.Err()
	})
}

// positions returns the positions of the packs that want accepts.
func (u *packUsage) positions(want func(uint32) bool) (found []uint32) {
	for position := range uint32(len(u.index.packs)) {
		if want(position) {
			found = append(found, position)
		}
	}
	return found
}

func (u *packUsage) ids(positions []uint32) (ids []int64) {
	for _, position := range positions {
		ids = append(ids, u.index.packs[position].ID)
	}
	return ids
}

func (u *packUsage) needed(by use, position uint32) bool { return u.needs[by][position].bytes > 0 }

// worthKeeping returns those of the packs that need no rewriting for one use.
// That is all of them, unless a third of their bytes is waste or too many are small.
// In that case the packs that are over a quarter waste are rewritten, and the
// smallest packs are merged in with them.
func (u *packUsage) worthKeeping(packs []uint32, as use) []uint32 {
	size := func(position uint32) int64 { return u.index.packs[position].SizeBytes - snapshot.PackTailSize(0) }
	var kept, small []uint32
	var total, used, rewritten int64
	var smallOnes int
	for _, position := range packs {
		n := u.needs[as][position]
		total += size(position)
		used += n.bytes
		isSmall := size(position) < smallPackBytes && n.held < smallPackMemory
		if isSmall {
			smallOnes++
		}
		switch {
		case 4*n.bytes < 3*size(position):
			rewritten += n.bytes
		case isSmall:
			small = append(small, position)
		default:
			kept = append(kept, position)
		}
	}
	allowed := maxSmallPacks
	if as == byHead {
		allowed = min(allowed, minSmallPacks+int(used/bytesPerSmallPack))
	}
	if smallOnes <= allowed && 2*(total-used) <= used {
		return packs
	}
	// A small pack stays if it is more than twice the size of what is being merged,
	// unless too many would be left. So no byte is copied often.
	slices.SortFunc(small, func(a, b uint32) int { return cmp.Compare(size(a), size(b)) })
	for len(small) > 0 && (len(small) > allowed/2 || size(small[0]) <= 2*rewritten) {
		rewritten += size(small[0])
		small = small[1:]
	}
	return append(kept, small...)
}
