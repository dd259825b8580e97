// Package panics keeps a bug in one request, run or job from ending a whole
// service, and with it the work of everyone else.
//
// Go ends the process when any goroutine panics, so each goroutine needs a
// guard of its own. The gRPC servers and background.Every have one already.
// A guard logs the panic with its stack, and turns it into an error with the
// reason internal_error. That error is final: callers do not repeat the call,
// which would only meet the same bug again.
package panics

import (
	"fmt"
	"log/slog"
	"path"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
)

// Recover stops a panic, and stores it in *err. It must be deferred directly.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = report(cause)
	}
}

// Log stops a panic in a goroutine that has nobody to return an error to. It
// must be deferred directly, and the goroutine's other deferred calls must
// release whoever waits for it.
func Log() {
	if cause := recover(); cause != nil {
		_ = report(cause)
	}
}

// Catch calls fn, and returns its error or its panic.
func Catch(fn func() error) (err error) {
	defer Recover(&err)
	return fn()
}

// Guard returns fn with Catch around it, as an errgroup takes it.
func Guard(fn func() error) func() error {
	return func() error { return Catch(fn) }
}

// report keeps the cause out of the error, since it may quote another caller's data.
// The error names the place, because a guest's log is removed with its computer.
func report(cause any) error {
	slog.Error("recovered from a panic", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
	return failure.New(failure.InternalError, "Turnstead met a bug of its own, at %s: try again, and report it with this message", place())
}

// place names the innermost line of Turnstead's own code on the stack of a panic.
func place() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		function, isOurs := strings.CutPrefix(frame.Function, "github.com/turnstead/turnstead/")
		if isOurs && !strings.HasPrefix(function, "internal/platform/panics.") {
			return fmt.Sprintf("%s (%s:%d)", path.Base(function), path.Base(frame.File), frame.Line)
		}
		if !more {
			return "an unknown place"
		}
	}
}
