package idle

import (
	"context"
	"runtime/metrics"
	"testing"
	"testing/synctest"
	"time"
)

var garbage []byte

func forcedCollections() uint64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/forced:gc-cycles"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestTrimWaitsForQuietAndActsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go Trim(ctx)
		synctest.Wait()
		before := forcedCollections()
		for range 5 {
			garbage = make([]byte, worthBytes)
			time.Sleep(interval)
			synctest.Wait()
		}
		if n := forcedCollections() - before; n != 0 {
			t.Errorf("%d collections were forced during work", n)
		}
		time.Sleep(100 * interval)
		if n := forcedCollections() - before; n != 2 {
			t.Errorf("%d collections were forced at rest, want 2", n)
		}
	})
}
