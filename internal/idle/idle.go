// Package idle gives back the memory that a server no longer needs.
package idle

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	interval = 2 * time.Second
	// quietBytes is more than the background jobs allocate in an interval.
	quietBytes = 512 << 10
	// worthBytes must have been allocated since the last time, to make up for two collections.
	worthBytes = 4 << 20
)

// Trim runs until ctx ends. Whenever the process falls quiet after some work, it
// returns the garbage to the system, for which the runtime would take minutes.
func Trim(ctx context.Context) {
	forgetStartup()
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for trimmed, before := uint64(0), allocated(); ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		now := allocated()
		if now-before < quietBytes && now-trimmed > worthBytes {
			// A sync.Pool keeps its buffers through one collection.
			runtime.GC()
			debug.FreeOSMemory()
			trimmed = now
		}
		before = now
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
