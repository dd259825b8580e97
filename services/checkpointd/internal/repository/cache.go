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
type cache struct {
	mu       sync.Mutex
	room     int
	sessions map[uuid.UUID]*list.Element
	byAge    list.List // of *cached, newest first
}

type cached struct {
	session uuid.UUID
	base    *objectIndex
	// added is the last upload on top of base. It stays apart until the next
	// upload shows whether it was published.
	added *objectIndex
	bytes int
	used  time.Time
}

func newCache(bytes int) *cache { return &cache{room: bytes, sessions: map[uuid.UUID]*list.Element{}} }

// take removes the session's index, and returns it if it is of exactly these packs.
func (c *cache) take(session uuid.UUID, packIDs []int64) *objectIndex {
	c.mu.Lock()
	entry := c.remove(c.sessions[session])
	c.mu.Unlock()
	switch {
	case entry == nil:
		return nil
	case entry.added != nil && entry.added.covers(packIDs):
		return entry.base.extend(entry.added)
	case entry.base.covers(packIDs):
		return entry.base
	}
	return nil
}

// put gives up the caller's use of base and added, which may be nil.
func (c *cache) put(session uuid.UUID, base, added *objectIndex) {
	entry := &cached{session, base, added, base.bytes() + added.bytes(), time.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(c.sessions[session])
	c.sessions[session] = c.byAge.PushFront(entry)
	c.room -= entry.bytes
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
	return entry
}
