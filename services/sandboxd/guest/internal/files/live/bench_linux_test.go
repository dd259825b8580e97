package live

import (
	"bytes"
	"flag"
	"fmt"
	"go/build"
	"io"
	"os"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
)

var benchTrees = flag.Int("trees", 1, "how many copies of Go's src the benchmark's workspace holds")

// BenchmarkGoSource measures the guest's share of the work on Go's src tree.
func BenchmarkGoSource(b *testing.B) {
	c := newComputer(b, snapshot.Limits{})
	for i := range *benchTrees {
		check(b, os.CopyFS(fmt.Sprint(c.workspace, "/", i), os.DirFS(build.Default.GOROOT+"/src")))
	}
	store, saved, size := c.save(b, nil, CaptureOptions{})
	b.Run("parked", func(b *testing.B) {
		stream := store.GetHeld(saved.Root, store, saved.Root)
		for b.Loop() {
			b.StopTimer()
			stamp := c.Stamp()
			c.park(b)
			b.StartTimer()
			check(b, c.RestoreHeld(b.Context(), bytes.NewReader(stream), saved.Root, stamp))
		}
		b.ReportMetric(float64(len(stream)), "stream-bytes")
	})
	b.Run("first capture", func(b *testing.B) {
		for b.Loop() {
			_, err := c.Capture(b.Context(), io.Discard, CaptureOptions{})
			check(b, err)
		}
		b.ReportMetric(float64(size), "stream-bytes")
	})
	b.Run("one changed line", func(b *testing.B) {
		var stream bytes.Buffer
		for turn := 0; b.Loop(); turn++ {
			writeFile(b, c.workspace+"/0/net/http/changed.go", fmt.Sprint(turn))
			stream.Reset()
			_, err := c.Capture(b.Context(), &stream, CaptureOptions{Parent: c.Root()})
			check(b, err)
		}
		b.ReportMetric(float64(stream.Len()), "stream-bytes")
	})
	b.Run("a temporary file", func(b *testing.B) {
		for b.Loop() {
			writeFile(b, c.workspace+"/temporary", "")
			check(b, os.Remove(c.workspace+"/temporary"))
			_, err := c.Capture(b.Context(), io.Discard, CaptureOptions{Parent: c.Root()})
			check(b, err)
		}
	})
	b.Run("restore", func(b *testing.B) {
		stream := store.Get(saved.Root)
		for b.Loop() {
			cold := newComputer(b, snapshot.Limits{})
			check(b, cold.Restore(b.Context(), bytes.NewReader(stream), saved.Root))
			b.StopTimer()
			cold.destroy(b)
			b.StartTimer()
		}
	})
}
