package repository

import (
	"cmp"
	"context"
	"slices"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// A restore takes two more requests for each pack, and reads whole blocks. These
// keep it within twice a fresh checkpoint's bytes, and twice its requests plus 8.
const (
	// A pack is small if it has under half of what would have finished it.
	smallPackBytes  = packBytes / 2
	smallPackMemory = packMemory / 2
	// The recovery point may have minSmallPacks, and one more for each bytesPerSmallPack.
	minSmallPacks     = 5
	maxSmallPacks     = 16
	bytesPerSmallPack = 8 << 20
)

// use says which of a session's checkpoints reach an object. It is 0 if none does.
type use uint8

const (
	// hot objects are the recovery point's.
	hot use = iota + 1
	// cold objects belong only to other published checkpoints.
	cold
	// late objects are in checkpoints that follow the recovery point, and not in it.
	late
)

// survey finds out how much of each pack a session's checkpoints need.
type survey struct {
	index  *objectIndex
	reader *reader
	uses   []use // by position in the index
	// order lists the positions of each use's objects, as a restore meets them.
	order [late + 1][]uint32
	// needs says what each use takes from each pack, by its position.
	needs [late + 1]map[uint32]need
}

// need is the size of some objects in a pack, and the part of it that a writer holds in memory.
type need struct{ bytes, held int64 }

func (r *Repository) newSurvey(c *objectIndex) *survey {
	return &survey{index: c, reader: newReader(r.store, c), needs: [late + 1]map[uint32]need{hot: {}, cold: {}, late: {}}}
}

// mark gives a use to each object of a tree that is neither hot nor of that use already.
func (s *survey) mark(ctx context.Context, root []byte, as use) error {
	hash, err := snapshot.HashFromBytes(root)
	if err != nil {
		return err
	}
	s.uses = append(s.uses, make([]use, s.index.objects.Len()-len(s.uses))...)
	return s.reader.tree(ctx).Reach(hash, func(ref snapshot.Ref) (bool, error) {
		position, ok := s.index.objects.Position(ref.Hash)
		if !ok {
			return false, &lostError{hash: ref.Hash}
		}
		if s.uses[position] == hot || s.uses[position] == as {
			return false, nil
		}
		s.uses[position], s.order[as] = as, append(s.order[as], uint32(position))
		_, at := s.index.objects.At(position)
		n, entry := s.needs[as][at.pack], snapshot.PackTailSize(1)-snapshot.PackTailSize(0)
		n.bytes, n.held = n.bytes+entry+int64(at.storedSize), n.held+entry
		if at.kind != snapshot.KindChunk {
			n.held += int64(at.storedSize)
		}
		s.needs[as][at.pack] = n
		return true, ctx.Err()
	})
}

// positions returns the positions of the packs that want accepts.
func (s *survey) positions(want func(uint32) bool) (found []uint32) {
	for position := range uint32(len(s.index.packs)) {
		if want(position) {
			found = append(found, position)
		}
	}
	return found
}

func (s *survey) ids(positions []uint32) (ids []int64) {
	for _, position := range positions {
		ids = append(ids, s.index.packs[position].ID)
	}
	return ids
}

func (s *survey) needed(by use, position uint32) bool { return s.needs[by][position].bytes > 0 }

// worthKeeping returns those of the packs that need no rewriting for one use.
// That is all of them, unless a third of their bytes is waste or too many are small.
func (s *survey) worthKeeping(packs []uint32, as use) []uint32 {
	size := func(position uint32) int64 { return s.index.packs[position].SizeBytes - snapshot.PackTailSize(0) }
	var kept, small []uint32
	var total, used, rewritten int64
	var smallOnes int
	for _, position := range packs {
		n := s.needs[as][position]
		total, used = total+size(position), used+n.bytes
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
	if as == hot {
		allowed = min(allowed, minSmallPacks+int(used/bytesPerSmallPack))
	}
	if smallOnes <= allowed && 2*(total-used) <= used {
		return packs
	}
	// A pack that dwarfs what is being merged stays, so no byte is copied often.
	slices.SortFunc(small, func(a, b uint32) int { return cmp.Compare(size(a), size(b)) })
	for len(small) > 0 && (len(small) > allowed/2 || size(small[0]) <= 2*rewritten) {
		rewritten, small = rewritten+size(small[0]), small[1:]
	}
	return append(kept, small...)
}
