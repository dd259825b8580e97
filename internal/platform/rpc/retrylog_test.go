package rpc

import (
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetriesThatLastShareAFewLines(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	for outage, want := range map[time.Duration][2]int{2 * time.Second: {0, 0}, 150 * time.Second: {3, 1}} {
		var log strings.Builder
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		retryLogs.Clear()
		synctest.Test(t, func(t *testing.T) {
			mended := time.Now().Add(outage)
			var retries sync.WaitGroup
			for range 100 {
				retries.Go(func() {
					_ = Retry(t.Context(), Forever, func() error {
						if time.Now().Before(mended) {
							return io.EOF
						}
						return nil
					})
				})
			}
			retries.Wait()
		})
		got := [2]int{strings.Count(log.String(), `still trying" in=rpc.TestRetries`), strings.Count(log.String(), "has succeeded")}
		if got != want {
			t.Errorf("an outage of %v gave %v warnings and recoveries, want %v:\n%s", outage, got, want, log.String())
		}
	}
}
