package snapshot

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"
)

// specifiedDir builds a directory a whole level at a time, as the format's description does.
func specifiedDir(entries []Entry) Ref {
	if len(entries) == 0 {
		return EmptyDir
	}
	key := func(name string, level int) uint32 { return crc32.Checksum([]byte(name), castagnoli) >> (6 * level) }
	var spans []span
	for from, to := range groups(len(entries), func(i int) uint32 { return key(entries[i].Name, 0) }) {
		var content []byte
		for i := from; i < to; i++ {
			content = appendEntry(content, &entries[i])
		}
		spans = append(spans, span{RefOf(KindListing, content), entries[from].Name, entries[to-1].Name})
	}
	for level := 1; len(spans) > 1; level++ {
		var above []span
		for from, to := range groups(len(spans), func(i int) uint32 { return key(spans[i].last, level) }) {
			var content []byte
			for _, s := range spans[from:to] {
				content = appendSpan(content, s)
			}
			above = append(above, span{RefOf(KindBranch, content), spans[from].first, spans[to-1].last})
		}
		spans = above
	}
	return spans[0].Ref
}

func TestADirectoryIsCutAsSpecified(t *testing.T) {
	hashOnly := func(kind Kind, content []byte) (Ref, error) { return RefOf(kind, content), nil }
	random := rand.New(rand.NewPCG(1, 2))
	entries := make([]Entry, 30_000)
	for i := range entries {
		entries[i] = Entry{Name: fmt.Sprintf("%05d-%x", i, random.Uint32()), Type: TypeFile}
	}
	// A directory that ends exactly where a listing does is the delicate case, so every small size is tried.
	var sizes []int
	for size := range 450 {
		sizes = append(sizes, size)
	}
	for _, end := range groups(len(entries), func(i int) uint32 { return crc32.Checksum([]byte(entries[i].Name), castagnoli) }) {
		endsBranch := crc32.Checksum([]byte(entries[end-1].Name), castagnoli)>>6%groupOdds == groupOdds-1
		if endsBranch || random.IntN(40) == 0 {
			sizes = append(sizes, end, min(end+1, len(entries)))
		}
	}
	for _, size := range sizes {
		got, err := BuildDir(size, func(i int) *Entry { return &entries[i] }, hashOnly)
		if want := specifiedDir(entries[:size]); err != nil || got != want {
			t.Fatalf("%d entries gave %v (%v), want %v", size, got, err, want)
		}
	}
}
