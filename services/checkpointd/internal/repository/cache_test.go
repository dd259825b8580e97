package repository

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/snapshot"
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

func TestASharedIndexCountsOnceAndForAsLongAsItIsKept(t *testing.T) {
	const room = 1 << 20
	c := newCache(room)
	packs := []int64{1}
	shared := &objectIndex{packs: []pack{{ID: 1}}}
	for i := range 200 {
		shared.objects.Add(snapshot.Hash{byte(i)}, location{})
	}
	setup, session := uuid.New(), uuid.New()
	c.share(setup, shared)
	first, second := c.take(setup, packs), c.take(setup, packs)
	if first == nil || second == nil || first == second {
		t.Fatal("each user of a setup must get an index of its own")
	}
	c.put(session, first, nil)
	if used := room - c.room; used != shared.bytes()+2*first.bytes() {
		t.Errorf("two entries count %d bytes", used)
	}
	if c.take(setup, []int64{2}) != nil {
		t.Error("got the index of other packs")
	}
	if used := room - c.room; used != shared.bytes()+first.bytes() {
		t.Errorf("the session alone counts %d bytes", used)
	}
	c.expire(time.Now().Add(time.Second))
	if c.room != room || len(c.sharers) > 0 {
		t.Error("the shared index outlived its users")
	}
}
