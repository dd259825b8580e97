package memory

import (
	"context"
	"slices"
	"sync"
)

// Budget hands out shares of a number of bytes, and makes callers wait while
// it has none left.
//
// It has two lanes, so that an ordinary request never waits behind large ones.
// A quarter is kept for shares of up to a sixty-fourth of the whole, and the
// rest is for larger ones. A share that is larger than its lane is given the
// whole lane, so it runs alone and is never refused.
//
// In each lane the owners take turns, and one owner's callers go in the order
// in which they came. An owner that holds part of a lane gets no more than three
// quarters of it, which leaves room for others even if its callers stall.
//
// A caller must not wait for a share while it holds one of the same budget, since
// several such callers could wait for each other.
type Budget struct {
	mu           sync.Mutex
	small, large lane
	largestSmall int64
}

// NewBudget returns a budget of size bytes.
func NewBudget(size int64) *Budget {
	return &Budget{small: newLane(size / 4), large: newLane(size - size/4), largestSmall: size / 64}
}

// NewSlots returns a budget with one lane, for things that all cost about the same.
// The size may count bytes, or things that each take a share of 1.
func NewSlots(size int64) *Budget { return &Budget{large: newLane(max(size, 1)), largestSmall: -1} }

// Share is a part of a budget. A nil Share holds nothing.
type Share struct {
	budget *Budget
	lane   *lane
	owner  string
	size   int64
	// granted is closed when the share's bytes are its own.
	granted chan struct{}
}

// Take waits until the owner can have size bytes. The owner is a user, or
// whatever else should not be able to starve its like. Take fails only if ctx ends.
func (b *Budget) Take(ctx context.Context, owner string, size int64) (*Share, error) {
	share := b.newShare(owner, size)
	b.mu.Lock()
	share.lane.enqueue(share)
	b.mu.Unlock()
	select {
	case <-share.granted:
		return share, nil
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if share.isGranted() {
		return share, nil
	}
	share.lane.withdraw(share)
	return nil, ctx.Err()
}

// TryTake is Take for a caller that will not wait. It returns nil if it would have to.
func (b *Budget) TryTake(owner string, size int64) *Share {
	share := b.newShare(owner, size)
	b.mu.Lock()
	defer b.mu.Unlock()
	share.lane.enqueue(share)
	if share.isGranted() {
		return share
	}
	share.lane.withdraw(share)
	return nil
}

// Used returns the bytes that are held, and the number of callers that wait.
func (b *Budget) Used() (bytes int64, waiting int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.small.used + b.large.used, b.small.waiters + b.large.waiters
}

func (b *Budget) newShare(owner string, size int64) *Share {
	lane := &b.large
	if size <= b.largestSmall {
		lane = &b.small
	}
	return &Share{budget: b, lane: lane, owner: owner, size: min(max(size, 0), lane.size), granted: make(chan struct{})}
}

func (s *Share) isGranted() bool {
	select {
	case <-s.granted:
		return true
	default:
		return false
	}
}

// Release gives the share back. It may be called more than once.
func (s *Share) Release() { s.Shrink(0) }

// Shrink gives back what the share has above size, for a caller that had to
// take room for the worst case and now knows better.
func (s *Share) Shrink(size int64) {
	if s == nil {
		return
	}
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	if size >= s.size {
		return
	}
	s.lane.add(s.owner, size-s.size)
	s.size = size
	s.lane.grant()
}

// IsWanted reports whether giving the share back would help a caller that waits.
func (s *Share) IsWanted() bool {
	if s == nil {
		return false
	}
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	return s.size > 0 && (len(s.lane.waitingOf[s.owner]) > 0 || slices.ContainsFunc(s.lane.turns, s.lane.mayHaveMore))
}

// IsWantedByOthers is IsWanted for the callers of other owners.
func (s *Share) IsWantedByOthers() bool {
	if s == nil {
		return false
	}
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	return s.size > 0 && slices.ContainsFunc(s.lane.turns, func(owner string) bool { return owner != s.owner && s.lane.mayHaveMore(owner) })
}

// lane is a part of a budget with its own queue. The budget's mutex guards it.
type lane struct {
	size, used int64
	heldBy     map[string]int64
	waitingOf  map[string][]*Share
	waiters    int
	// turns lists the owners that have callers waiting, the next to be served first.
	turns []string
}

func newLane(size int64) lane {
	return lane{size: size, heldBy: map[string]int64{}, waitingOf: map[string][]*Share{}}
}

func (l *lane) add(owner string, bytes int64) {
	l.used += bytes
	l.heldBy[owner] += bytes
	if l.heldBy[owner] == 0 {
		delete(l.heldBy, owner)
	}
}

func (l *lane) enqueue(share *Share) {
	if len(l.waitingOf[share.owner]) == 0 {
		l.turns = append(l.turns, share.owner)
	}
	l.waitingOf[share.owner] = append(l.waitingOf[share.owner], share)
	l.waiters++
	l.grant()
}

// withdraw takes a share out of the queue, which may let those behind it go.
func (l *lane) withdraw(share *Share) {
	l.dequeue(share)
	l.grant()
}

func (l *lane) dequeue(share *Share) {
	rest := slices.DeleteFunc(l.waitingOf[share.owner], func(other *Share) bool { return other == share })
	l.waitingOf[share.owner] = rest
	l.waiters--
	if len(rest) == 0 {
		delete(l.waitingOf, share.owner)
		l.turns = slices.DeleteFunc(l.turns, func(owner string) bool { return owner == share.owner })
	}
}

// grant serves the queue until the next share does not fit. That one is not
// passed over, or smaller shares could keep it waiting for ever.
func (l *lane) grant() {
	for {
		turn := slices.IndexFunc(l.turns, l.mayHaveMore)
		if turn < 0 {
			return
		}
		owner := l.turns[turn]
		share := l.waitingOf[owner][0]
		if l.used+share.size > l.size {
			return
		}
		l.turns = append(slices.Delete(l.turns, turn, turn+1), owner)
		l.dequeue(share)
		l.add(owner, share.size)
		close(share.granted)
	}
}

func (l *lane) mayHaveMore(owner string) bool {
	held := l.heldBy[owner]
	return held == 0 || held+l.waitingOf[owner][0].size <= l.size/4*3
}
