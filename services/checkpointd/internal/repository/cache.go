package repository

import (
	"container/list"
	"sync"
	"time"

	"github.com/google/uuid"
)

// cacheIdle outlasts a warm computer's default life.
const cacheIdle = 6 * time.Minute

// cache keeps each recent session's index. A user takes the index out and
// puts it back, so indexes need no lock, and a second user just loads its own.
//
// The index of a cached setup stays in the cache instead, and each user gets an index that lies
// over it. It counts against the cache's room once, for as long as any entry lies over it.
type cache struct {
	mu       sync.Mutex
	room     int
	sessions map[uuid.UUID]*list.Element
	byAge    list.List // of *cached, newest first
	// sharers counts the entries that lie over each shared index.
	sharers map[*objectIndex]int
}

type cached struct {
	session uuid.UUID
	base    *objectIndex
	// added is the last upload on top of base. It stays apart until the next
	// upload shows whether it was published.
	added *objectIndex
	// isSetup is set if the session is that of a cached setup. base then has nothing but what it shares.
	isSetup bool
	bytes   int
	used    time.Time
}

func newCache(bytes int) *cache {
	return &cache{room: bytes, sessions: map[uuid.UUID]*list.Element{}, sharers: map[*objectIndex]int{}}
}

// take removes the session's index, and returns it if it is of exactly these packs. It leaves that of a cached setup.
func (c *cache) take(session uuid.UUID, packIDs []int64) *objectIndex {
	c.mu.Lock()
	entry := c.remove(c.sessions[session])
	stays := entry != nil && entry.isSetup && entry.base.covers(packIDs)
	if stays {
		c.add(entry)
	}
	c.mu.Unlock()
	switch {
	case entry == nil:
		return nil
	case stays:
		return indexOver(entry.base.shared)
	case entry.added != nil && entry.added.covers(packIDs):
		return entry.base.extend(entry.added)
	case entry.base.covers(packIDs):
		return entry.base
	}
	return nil
}

// put gives up the caller's use of base and added, which may be nil.
func (c *cache) put(session uuid.UUID, base, added *objectIndex) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if present := c.sessions[session]; present == nil || !present.Value.(*cached).isSetup {
		c.add(&cached{session: session, base: base, added: added})
	}
}

// share keeps the index of a cached setup, which nobody may change from now on.
func (c *cache) share(session uuid.UUID, index *objectIndex) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(&cached{session: session, base: indexOver(index), isSetup: true})
}

// add makes an entry the newest, in place of its session's, and drops the oldest until the rest fit.
func (c *cache) add(entry *cached) {
	c.remove(c.sessions[entry.session])
	entry.bytes = entry.base.bytes() + entry.added.bytes()
	entry.used = time.Now()
	c.sessions[entry.session] = c.byAge.PushFront(entry)
	c.room -= entry.bytes
	if shared := entry.base.shared; shared != nil {
		c.sharers[shared]++
		if c.sharers[shared] == 1 {
			c.room -= shared.bytes()
		}
	}
	for c.room < 0 {
		c.remove(c.byAge.Back())
	}
}

// expire drops what was last used before the given time.
func (c *cache) expire(before time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for oldest := c.byAge.Back(); oldest != nil && oldest.Value.(*cached).used.Before(before); oldest = c.byAge.Back() {
		c.remove(oldest)
	}
}

func (c *cache) remove(element *list.Element) *cached {
	if element == nil {
		return nil
	}
	entry := c.byAge.Remove(element).(*cached)
	delete(c.sessions, entry.session)
	c.room += entry.bytes
	if shared := entry.base.shared; shared != nil {
		c.sharers[shared]--
		if c.sharers[shared] == 0 {
			delete(c.sharers, shared)
			c.room += shared.bytes()
		}
	}
	return entry
}
