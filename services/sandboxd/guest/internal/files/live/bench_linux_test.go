package live

import (
	"bytes"
	"fmt"
	"go/build"
	"io"
	"os"
	"testing"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// BenchmarkGoSource measures the guest's share of the work on Go's src tree.
func BenchmarkGoSource(b *testing.B) {
	c := newComputer(b, snapshot.Limits{})
	check(b, os.CopyFS(c.workspace, os.DirFS(build.Default.GOROOT+"/src")))
	store, saved, size := c.save(b, nil, CaptureOptions{})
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
			writeFile(b, c.workspace+"/net/http/changed.go", fmt.Sprint(turn))
			stream.Reset()
			_, err := c.Capture(b.Context(), &stream, CaptureOptions{Parent: c.Root()})
			check(b, err)
		}
		b.ReportMetric(float64(stream.Len()), "stream-bytes")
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
