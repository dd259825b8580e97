package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// Backlog is the state of the whole installation's queue.
type Backlog struct {
	Pending, Running, Paused int64
	// OldestPendingSeconds counts from acceptance. OldestReadySeconds counts only the wait for a coordinator.
	OldestPendingSeconds, OldestReadySeconds float64
}

var (
	openRuns      = prometheus.NewDesc("turnstead_queue_runs", "Runs that have not ended.", []string{"status"}, nil)
	oldestPending = prometheus.NewDesc("turnstead_queue_oldest_pending_seconds", "The age of the oldest pending run, which may wait behind its own session.", nil, nil)
	oldestReady   = prometheus.NewDesc("turnstead_queue_oldest_ready_seconds", "The longest that a run which could start has waited for a coordinator.", nil, nil)
)

const backlogTimeout = 3 * time.Second

// BacklogCollector reads the backlog at each scrape.
type BacklogCollector func(context.Context) (Backlog, error)

// Describe implements prometheus.Collector.
func (BacklogCollector) Describe(to chan<- *prometheus.Desc) {
	to <- openRuns
	to <- oldestPending
	to <- oldestReady
}

// Collect implements prometheus.Collector. If the backlog cannot be read, its series are absent rather than 0.
func (read BacklogCollector) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	// The registry calls Collect on a goroutine of its own, which net/http does not guard.
	var b Backlog
	err := panics.Catch(func() (err error) {
		b, err = read(ctx)
		return err
	})
	if err != nil {
		to <- prometheus.NewInvalidMetric(openRuns, err)
		return
	}
	for status, count := range map[string]int64{"pending": b.Pending, "running": b.Running, "paused": b.Paused} {
		to <- prometheus.MustNewConstMetric(openRuns, prometheus.GaugeValue, float64(count), status)
	}
	to <- prometheus.MustNewConstMetric(oldestPending, prometheus.GaugeValue, b.OldestPendingSeconds)
	to <- prometheus.MustNewConstMetric(oldestReady, prometheus.GaugeValue, b.OldestReadySeconds)
}
