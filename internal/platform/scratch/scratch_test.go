package scratch

import (
	"bytes"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"testing"
)

func fill(t *testing.T, n int) *Array[[3]int64] {
	t.Helper()
	var a Array[[3]int64]
	for i := range int64(n) {
		a.Append([3]int64{i, -i, 7})
	}
	runtime.GC()
	for i := range int64(n) {
		if got := a.At(int(i)); got != [3]int64{i, -i, 7} {
			t.Fatalf("item %d is %v", i, got)
		}
	}
	return &a
}

func TestWhatTheHeapHasNoRoomForGoesToFiles(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	LimitHeap(2<<20, slog.New(slog.DiscardHandler))
	a := fill(t, 500_000)
	if heap, files := Used(); heap > 2<<20+leastMapped || files < 9<<20 {
		t.Errorf("%d bytes are on the heap, and %d in files", heap, files)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("a killed process would leave %v (%v)", left, err)
	}
	runtime.KeepAlive(a)
	// Cleanups run some time after a collection, and announce nothing.
	for heap, files := Used(); heap+files > 0; heap, files = Used() {
		runtime.GC()
	}
}

func TestTheHeapStandsInForATemporaryDirectoryThatFails(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	var log bytes.Buffer
	LimitHeap(0, slog.New(slog.NewTextHandler(&log, nil)))
	fill(t, 200_000)
	if strings.Count(log.String(), "$TMPDIR") != 1 {
		t.Errorf("want one warning, got %q", log.String())
	}
}
