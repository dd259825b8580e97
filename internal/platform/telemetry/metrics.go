// Package telemetry holds a process's traces, metrics and probes.
// docs/operate/observability.md describes them. No span or label may hold a prompt, a
// key or an error's message, and no label any text that a caller chose.
package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/version"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Phase is a step of a run, and the name of its span.
type Phase string

// The phases, which are those of a run's timing.
const (
	Queue    Phase = "queue"
	Computer Phase = "computer"
	Restore  Phase = "restore"
	Turn     Phase = "turn"
	Capture  Phase = "capture"
	Publish  Phase = "publish"
)

var (
	registry = prometheus.NewRegistry()
	define   = promauto.With(registry)
)

func counter(name, help string) prometheus.Counter {
	return define.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

// counters starts a series at 0 for each value, so that a rate sees its first increase.
func counters(name, help, label string, values ...string) *prometheus.CounterVec {
	vector := define.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	for _, value := range values {
		vector.WithLabelValues(value)
	}
	return vector
}

// What the services count.
var (
	RunsAccepted = counter("turnstead_runs_accepted_total", "Runs that the queue committed.")
	RunsRefused  = counter("turnstead_runs_refused_total", "Submissions refused because the queue, or a user's share of it, was full.")
	RunsEnded    = counters("turnstead_runs_ended_total", "Runs that came to their end.", "status", "completed", "failed", "cancelled")
	Postponed    = counter("turnstead_executions_postponed_total", "Claims given back because no node had room for a computer.")
	Adoptions    = counter("turnstead_adoptions_total", "Turns that a coordinator took over from another.")
	Resumes      = counter("turnstead_resumes_total", "Times that a run lost its computer and went on by itself.")
	Savepoints   = counters("turnstead_savepoints_total", "Savepoints, by whether they were stored.", "outcome", "stored", "failed")
	LeasesLapsed = counter("turnstead_leases_expired_total", "Leases that ran out because their coordinator fell silent.")
	Computers    = counters("turnstead_computers_readied_total", "Computers readied for an execution.", "start", "warm", "spare", "parked", "cached", "cold")
	ToolCalls    = counters("turnstead_tool_calls_total", "Tool calls that ended.", "outcome", "ok", "error")

	DeliveryAttempts = counters("turnstead_webhook_attempts_total", "Attempts to deliver a webhook, by the status that they left it in.", "status", "delivered", "pending", "failed")
	ScheduleFirings  = counters("turnstead_schedule_firings_total", "Times of schedules that came.", "outcome", "submitted", "refused")

	BudgetRefusals = counters("turnstead_budget_refusals_total", "Requests refused because their user's budget was spent.", "request", "submission", "model_call")

	CheckpointBytes = counters("turnstead_checkpoint_transferred_bytes_total", "Bytes of checkpoints carried from and to computers.", "phase", string(Capture), string(Restore))
	CheckpointSize  = define.NewHistogram(prometheus.HistogramOpts{
		Name: "turnstead_checkpoint_size_bytes", Help: "The size of all files in each published checkpoint.",
		Buckets: prometheus.ExponentialBuckets(64<<10, 4, 9),
	})
)

var (
	failures = counters("turnstead_executions_failed_total", "Executions that failed, whether or not their run is tried again.", "reason")
	tokens   = counters("turnstead_tokens_total", "Tokens that ended executions used.", "type", "input", "output", "cache_read", "cache_write")
	cost     = counter("turnstead_cost_usd_total", "What ended executions cost, by the harnesses' own estimates.")
	phases   = define.NewHistogramVec(prometheus.HistogramOpts{
		Name: "turnstead_phase_duration_seconds", Help: "The time that each phase of a run took.",
		Buckets: []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 1800, 3600, 14400},
	}, []string{"phase"})
	requests = define.NewCounterVec(prometheus.CounterOpts{
		Name: "turnstead_requests_total", Help: "Calls of the public API over any protocol, by gRPC method and code.",
	}, []string{"method", "code"})
	requestTimes = define.NewHistogramVec(prometheus.HistogramOpts{
		Name: "turnstead_request_duration_seconds", Help: "The time that calls of the public API took, streams excepted.",
		Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30},
	}, []string{"method"})
)

func init() {
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	define.NewGauge(prometheus.GaugeOpts{
		Name: "turnstead_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.Version},
	}).Set(1)
	for _, phase := range []Phase{Queue, Computer, Restore, Turn, Capture, Publish} {
		phases.WithLabelValues(string(phase))
	}
	for _, reason := range failure.RunReasons() {
		failures.WithLabelValues(string(reason))
	}
}

// Took records one pass through the phase.
func (p Phase) Took(d time.Duration) { phases.WithLabelValues(string(p)).Observe(d.Seconds()) }

// CountFailure counts an execution that failed.
func CountFailure(reason failure.Reason) {
	if !reason.EndsRuns() {
		reason = "other"
	}
	failures.WithLabelValues(string(reason)).Inc()
}

// CountUsage counts what an execution used.
func CountUsage(usage *apiv1.Usage) {
	add := func(to prometheus.Counter, amount float64) {
		if amount > 0 {
			to.Add(amount)
		}
	}
	add(tokens.WithLabelValues("input"), float64(usage.GetInputTokens()))
	add(tokens.WithLabelValues("output"), float64(usage.GetOutputTokens()))
	add(tokens.WithLabelValues("cache_read"), float64(usage.GetCacheReadTokens()))
	add(tokens.WithLabelValues("cache_write"), float64(usage.GetCacheWriteTokens()))
	add(cost, usage.GetCostUsd())
}
