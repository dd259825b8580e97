package rpc

import (
	"context"
	"log/slog"
	"time"
)

// Every runs a service's background job now, then after each interval or
// wake-up, until ctx ends. It logs the first of a series of failures.
func Every(ctx context.Context, log *slog.Logger, job string, interval time.Duration, wake <-chan struct{}, fn func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := fn(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("cannot "+job+"; will keep trying", "error", err)
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-wake:
		case <-ctx.Done():
			return
		}
	}
}

// Signal makes a channel with room for one wake-up ready. It never blocks.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
