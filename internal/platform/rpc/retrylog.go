package rpc

import (
	"log/slog"
	"path"
	"runtime"
	"sync"
	"time"
)

const (
	// longRetry is longer than the restart of a service takes.
	longRetry        = 5 * time.Second
	reminderInterval = time.Minute
)

// retryLog speaks for all the retries of one function. In an outage every run
// and every request retries, so together they get one line when the first has
// lasted, one a minute after that, and one when a retry succeeds.
type retryLog struct {
	function string

	mu       sync.Mutex
	warnedAt time.Time
	// failing says that the last line was a warning.
	failing bool
}

// retryLogs maps a function's name to its *retryLog.
var retryLogs sync.Map

// retryLogOfCaller returns that of the function which called Retry. Only Retry may call it.
func retryLogOfCaller() *retryLog {
	caller, _, _, _ := runtime.Caller(2)
	function := path.Base(runtime.FuncForPC(caller).Name())
	log, _ := retryLogs.LoadOrStore(function, &retryLog{function: function})
	return log.(*retryLog)
}

func (l *retryLog) failed(lasted time.Duration, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.warnedAt) < reminderInterval {
		return
	}
	l.warnedAt = time.Now()
	l.failing = true
	slog.Warn("a call keeps failing; still trying", "in", l.function, "for", lasted.Round(time.Second), "error", err)
}

func (l *retryLog) succeeded(lasted time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failing {
		slog.Info("a call that kept failing has succeeded", "in", l.function, "after", lasted.Round(time.Second))
	}
	l.failing = false
}
