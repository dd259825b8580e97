// Package background runs the jobs that a service repeats for as long as it is up.
package background

import (
	"context"
	"log/slog"
	"time"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// reminderInterval is how often a job that keeps failing is logged.
const reminderInterval = time.Minute

// Every runs a job now, and again after each interval or wake-up, until ctx
// ends. A round that fails or panics does not stop the next one. So that an
// outage does not flood the log, a series of failures is logged when it begins,
// once a minute while it lasts, and when it ends.
func Every(ctx context.Context, log *slog.Logger, job string, interval time.Duration, wake <-chan struct{}, fn func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	// failingSince is zero while the job succeeds.
	var failingSince, loggedAt time.Time
	for {
		err := panics.Catch(func() error { return fn(ctx) })
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && failingSince.IsZero():
			log.Warn("cannot "+job+"; will keep trying", "error", err)
			failingSince = time.Now()
			loggedAt = failingSince
		case err != nil && time.Since(loggedAt) >= reminderInterval:
			log.Warn("still cannot "+job, "for", time.Since(failingSince).Round(time.Second), "error", err)
			loggedAt = time.Now()
		case err == nil && !failingSince.IsZero():
			log.Info("can "+job+" again", "after", time.Since(failingSince).Round(time.Millisecond))
			failingSince = time.Time{}
		}
		select {
		case <-ticker.C:
		case <-wake:
		case <-ctx.Done():
			return
		}
	}
}

// Signal wakes whoever waits on a channel that has room for one wake-up. It
// never blocks, since a wake-up that is already waiting serves for this one too.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
