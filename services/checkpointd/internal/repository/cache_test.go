package repository

import (
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestCacheIsBoundedInSizeAndAge(t *testing.T) {
	one := func() *objectIndex { return &objectIndex{packs: []pack{{ID: 1}}} }
	c := newCache(2 * one().bytes())
	sessions := []uuid.UUID{uuid.New(), uuid.New(), uuid.New()}
	for _, session := range sessions {
		c.put(session, one(), nil)
	}
	if c.take(sessions[0], []int64{1}) != nil {
		t.Error("the oldest index outlived the cache's room")
	}
	if c.take(sessions[1], []int64{1}) == nil || c.take(sessions[1], []int64{1}) != nil {
		t.Error("an index must be handed out exactly once")
	}
	c.expire(time.Now().Add(time.Second))
	if c.take(sessions[2], []int64{1}) != nil || c.room != 2*one().bytes() {
		t.Error("an idle index was kept")
	}
}
