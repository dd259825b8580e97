package snapshot_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/internal/snapshot/snapshottest"
)

func TestCompareReadsOnlyWhatDiffers(t *testing.T) {
	s := snapshottest.NewStore()
	reads := 0
	tree := func(ref snapshot.Ref) ([]byte, error) {
		reads++
		return s.Content(ref.Hash)
	}
	for _, edits := range []int{0, 1, 3, 2000} {
		var before, after []snapshot.Entry
		var want, got []string
		edited := rand.New(rand.NewPCG(1, uint64(edits))).Perm(20_000)
		for i, rank := range edited {
			e := snapshot.Entry{Name: fmt.Sprintf("f%05d", i), Type: snapshot.TypeFile}
			if rank >= edits || rank%3 != 0 {
				before = append(before, e)
			}
			if rank < edits {
				want = append(want, e.Name)
				e.Mode = 1
			}
			if rank >= edits || rank%3 != 1 {
				after = append(after, e)
			}
		}
		reads = 0
		err := snapshot.Compare(tree, s.Dir("", before...).Ref, tree, s.Dir("", after...).Ref, func(a, b *snapshot.Entry) error {
			if a == nil {
				a = b
			}
			got = append(got, a.Name)
			return nil
		})
		if err != nil || !slices.Equal(got, want) || reads > 10*edits {
			t.Errorf("%d edits: found %d in %d reads: %v", edits, len(got), reads, err)
		}
	}
}

func TestCopyReadsAnyStretch(t *testing.T) {
	s := snapshottest.NewStore()
	content := snapshottest.Random(1, 1<<20)
	file := s.File("f", content)
	tree := snapshot.Tree(func(ref snapshot.Ref) ([]byte, error) { return s.Content(ref.Hash) })
	for _, c := range [][2]int64{{0, 0}, {0, 1 << 20}, {100_000, 300_001}, {1<<20 - 1, 1}} {
		var got bytes.Buffer
		if err := tree.Copy(&got, &file, c[0], c[1]); err != nil || !bytes.Equal(got.Bytes(), content[c[0]:c[0]+c[1]]) {
			t.Errorf("%v: got %d bytes, %v", c, got.Len(), err)
		}
	}
}
