package checkpointd

import (
	"errors"
	"fmt"
	"go/build"
	"io"
	"os"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot/live"
)

// newTree returns a guest's tree on a tmpfs, and what removes it.
func newTree(b *testing.B) (tree *live.Tree, workspace string, destroy func()) {
	top, err := os.MkdirTemp("/dev/shm", "turnstead-bench-")
	check(b, err)
	check(b, errors.Join(os.Mkdir(top+"/w", 0o755), os.Mkdir(top+"/c", 0o755)))
	tree, err = live.Open(live.Options{Workspace: top + "/w", Conversations: top + "/c"})
	check(b, err)
	return tree, top + "/w", func() { check(b, errors.Join(tree.Close(), os.RemoveAll(top))) }
}

// BenchmarkGoSource runs guest and service together, through gRPC, on Go's src tree.
func BenchmarkGoSource(b *testing.B) {
	r := start(b)
	tree, workspace, destroy := newTree(b)
	defer destroy()
	check(b, os.CopyFS(workspace, os.DirFS(build.Default.GOROOT+"/src")))
	s := r.newSession()
	checkpoint := func(b *testing.B, full bool) {
		w := r.beginPut(b.Context(), s.header())
		captured, err := tree.Capture(b.Context(), w, live.CaptureOptions{Parent: s.root, Full: full})
		check(b, err)
		stored, err := w.end(nil, captured.Root)
		check(b, err)
		if !r.publish(s, stored) {
			b.Fatal("publish refused the checkpoint")
		}
	}
	checkpoint(b, true)
	b.Run("first checkpoint", func(b *testing.B) {
		for b.Loop() {
			checkpoint(b, true)
		}
	})
	b.Run("one changed line", func(b *testing.B) {
		for turn := 0; b.Loop(); turn++ {
			check(b, os.WriteFile(workspace+"/net/http/changed.go", fmt.Append(nil, turn), 0o644))
			checkpoint(b, false)
		}
	})
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			cold, _, destroy := newTree(b)
			from, to := io.Pipe()
			go func() { to.CloseWithError(r.getInto(to, s.head)) }()
			check(b, cold.Restore(b.Context(), from, s.root))
			b.StopTimer()
			destroy()
			b.StartTimer()
		}
	})
}

// BenchmarkWarmPut stores one small change, early and late in a session.
func BenchmarkWarmPut(b *testing.B) {
	for _, turns := range []int{2, 200, 1000} {
		b.Run(fmt.Sprint("turn ", turns), func(b *testing.B) {
			r := start(b)
			s := r.newSession()
			for n := range turns - 1 {
				r.commit(s, s.turn(n))
			}
			root := s.turn(turns)
			for b.Loop() {
				_, err := r.put(s.header(), s.increment(), root)
				check(b, err)
			}
		})
	}
}
