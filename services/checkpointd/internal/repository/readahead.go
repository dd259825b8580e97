package repository

import (
	"context"
	"slices"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

// A reader of a remote store asks for blocks before they are needed, in two ways.
//
// It guesses. Chunks were stored in the order of a walk, so a reader that has taken
// chunks from some blocks in a row, a streak, will probably want the next ones. It asks
// for fewer blocks than the streak has used, so a wrong guess at most doubles the bytes.
// A guest saves several files or directories at once, and their chunks then alternate
// in the packs. So a walk may pass over the same blocks again, in a new streak.
//
// And it expects. A walk of a whole tree is sure to read what a listing names. After many
// turns that lies in many small packs, where no streak can form, so those are asked for together.
//
// Reading ahead changes only when bytes arrive. A block that could not be read ahead is
// read again when it is needed, and only that read can fail a call or mark a pack as damaged.
const (
	// maxStreak is how many blocks are asked for ahead of one streak. That hides 50 ms at about 400 MB a second.
	maxStreak = 24
	// maxExpectedBytes bounds the expected blocks, which may wait for long, and must leave memory for guesses.
	maxExpectedBytes = 16 << 20
	// nodeBlocks is how many blocks at a pack's end are asked for with its first. They
	// hold the lists and listings, which a walk needs before the chunks that they name.
	nodeBlocks = 2
	// A guess is given up when its streak is passedBy blocks beyond it, or when
	// the reader has taken chunks from staleAfter other blocks since it was made.
	passedBy   = 3
	staleAfter = 4 * maxStreak
)

// walk says what a reader's user is sure to read of the objects that a list, listing or branch names.
type walk int

const (
	walkUnknown walk = iota
	// walkNodes reads all but the chunks.
	walkNodes
	walkAll
)

// streak is a series of blocks from which chunks were read in order.
type streak struct {
	// length is the number of its blocks, less the guesses that were wrong, and at most maxStreak.
	length int
}

// fetch is a block that has been asked for, and not used yet.
type fetch struct {
	id   blockID
	loan *admission.Loan
	stop func()
	// expectedBytes is what it counts against maxExpectedBytes. It is 0 for a guess.
	expectedBytes int
	// madeAt is the reader's count of walked blocks at the time.
	madeAt int

	// data may be read once done is closed. It is nil if the read has failed.
	done chan struct{}
	data *store.Buffer
}

// noteChunk is told of each read of a chunk from a block, before it happens.
func (r *reader) noteChunk(ctx context.Context, id blockID, b *block, offset uint32) {
	movesOn := id.pack == r.lastPack && offset > r.lastOffset && offset-r.lastOffset <= blockSize
	r.lastPack = id.pack
	r.lastOffset = offset
	r.readsInOrder++
	if !movesOn {
		r.readsInOrder = 0
	}
	if r.readsInOrder >= rereadAfter {
		// These are no stray duplicates, but a new pass over evicted blocks.
		b.exactLeft = 0
	}
	if !b.walked && b.exactLeft == 0 {
		r.guess(ctx, id, b)
	}
}

// guess adds a block to a streak, and asks for the blocks that this leads to.
func (r *reader) guess(ctx context.Context, id blockID, b *block) {
	r.walked++
	b.walked = true
	before := r.blocks[blockID{id.pack, id.number - 1}]
	if b.streak == nil && before != nil && before.walked {
		b.streak = before.streak
	}
	if b.streak == nil {
		b.streak = new(streak)
	}
	s := b.streak
	s.length = min(s.length+1, maxStreak)
	r.dropWrongGuesses(id, s)

	for range s.length - 1 {
		next, ok := r.blockAfter(id)
		if !ok || !r.ask(ctx, next, s) {
			return
		}
		if next.number == 0 {
			count := r.blockCount(next.pack)
			for number := count - min(count, nodeBlocks); number < count; number++ {
				r.ask(ctx, blockID{next.pack, number}, s)
			}
		}
		id = next
	}
}

// expectEveryBlock is for a new reader that will read its first pack from start to end. Its streak is long from the start.
func (r *reader) expectEveryBlock() {
	r.blocks[blockID{}] = &block{streak: &streak{length: maxStreak}}
}

// blockAfter goes on to the next pack only from one that may have been finished for being full.
// The pack after any other is that of another turn.
func (r *reader) blockAfter(id blockID) (blockID, bool) {
	if id.number+1 < r.blockCount(id.pack) {
		return blockID{id.pack, id.number + 1}, true
	}
	next := id.pack + 1
	mayBeFull := r.index.packs[id.pack].SizeBytes >= packMemory
	return blockID{next, 0}, mayBeFull && int(next) < len(r.index.packs) && r.blockCount(next) > 0
}

// dropWrongGuesses frees the memory of guesses that will hardly be used, now that a streak has reached a block.
func (r *reader) dropWrongGuesses(reached blockID, s *streak) {
	for _, f := range slices.Clone(r.fetches) {
		guesser := r.blocks[f.id].streak
		if f.expectedBytes > 0 || f.id == reached {
			continue
		}
		inEarlierPack := f.id.pack < reached.pack && reached.number >= passedBy
		earlierInPack := f.id.pack == reached.pack && f.id.number+passedBy <= reached.number
		passed := guesser == s && (inEarlierPack || earlierInPack)
		if passed || r.walked-f.madeAt > staleAfter {
			guesser.length = max(guesser.length-1, 0)
			r.drop(f)
		}
	}
}

// expect asks for the blocks of what a list, listing or branch names, as far as the reader's walk is sure to read it.
func (r *reader) expect(ctx context.Context, node snapshot.Ref, content []byte) {
	only := snapshot.Tree(func(snapshot.Ref) ([]byte, error) { return content, nil })
	// A node that cannot be decoded is reported by the walk itself.
	_ = only.ReachFrom(node, func(ref snapshot.Ref) (bool, error) {
		if ref == node {
			return true, nil
		}
		at, ok := r.index.find(ref.Hash)
		id := blockID{at.pack, at.offset / blockSize}
		if ok && r.blocks[id] == nil && r.isWorthExpecting(at) {
			r.ask(ctx, id, nil)
		}
		return false, nil
	})
}

func (r *reader) isWorthExpecting(at location) bool {
	switch {
	case at.storedSize == 0:
		return false
	case r.walk == walkNodes:
		return at.kind != snapshot.KindChunk
	}
	// Streaks cover the larger packs, and ask for each block only shortly before its use.
	return r.index.packs[at.pack].SizeBytes < smallPackBytes
}

// ask starts to read a block for a streak, or with nil as an expected one. It passes over a block
// that is loaded or asked for already. It returns false if there is no memory for it.
func (r *reader) ask(ctx context.Context, id blockID, s *streak) bool {
	if b := r.blocks[id]; b != nil && (b.data != nil || b.fetch != nil) {
		return true
	}
	key, start, size := r.extent(id)
	expectedBytes := 0
	if s == nil {
		expectedBytes = max(size, admission.LeastLoan)
	}
	if r.expectedBytes+expectedBytes > maxExpectedBytes {
		return false
	}
	loan := admission.SpareOf(ctx).Borrow(int64(size))
	if loan == nil {
		return false
	}
	f := &fetch{id: id, loan: loan, expectedBytes: expectedBytes, madeAt: r.walked, done: make(chan struct{})}
	packs := r.store
	f.stop = loan.Go(func(ctx context.Context) {
		defer close(f.done)
		defer panics.Log()
		data := store.NewBuffer(size)
		if data.Use(func(b []byte) error { return packs.ReadAt(ctx, key, b, start) }) == nil {
			f.data = data
		}
	})
	r.expectedBytes += expectedBytes
	r.fetches = append(r.fetches, f)
	r.blocks[id] = &block{fetch: f, streak: s}
	return true
}

// await returns a fetch's block, or nil if it could not be read.
func (r *reader) await(ctx context.Context, f *fetch) *store.Buffer {
	select {
	case <-f.done:
	case <-ctx.Done():
	}
	r.finish(f)
	return f.data
}

// drop gives a fetch up.
func (r *reader) drop(f *fetch) {
	r.finish(f)
	store.Recycle(f.data)
}

// finish stops a fetch if it is still under way, and gives back its loan.
func (r *reader) finish(f *fetch) {
	f.stop()
	f.loan.Release()
	r.expectedBytes -= f.expectedBytes
	r.fetches = slices.DeleteFunc(r.fetches, func(other *fetch) bool { return other == f })
	r.blocks[f.id].fetch = nil
}

// close gives up what the reader has asked for. The end of its call does that too, so
// close is for a call that goes on with other readers. r may be nil.
func (r *reader) close() {
	for r != nil && len(r.fetches) > 0 {
		r.drop(r.fetches[0])
	}
}
