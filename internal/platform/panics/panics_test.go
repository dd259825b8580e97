package panics_test

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

func TestAPanicIsLoggedAndBecomesAFinalError(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))

	err := panics.Catch(func() error { panic("private text") })
	if !failure.Is(err, failure.InternalError) || strings.Contains(err.Error(), "private text") {
		t.Errorf("the error is %v", err)
	}
	if !strings.Contains(log.String(), "private text") || !strings.Contains(log.String(), "panics_test.go") {
		t.Errorf("the log lacks the cause or the stack: %s", &log)
	}

	log.Reset()
	func() {
		defer panics.Log()
		panic("nobody waits")
	}()
	if !strings.Contains(log.String(), "nobody waits") {
		t.Errorf("the log lacks the cause: %s", &log)
	}
}

func repeatBadly() error { return errors.New(strings.Repeat("a", -len(io.EOF.Error()))) }

func TestTheErrorNamesOurCodeThatCalledThePanickingLibrary(t *testing.T) {
	err := panics.Catch(repeatBadly)
	if err == nil || !strings.Contains(err.Error(), "at panics_test.repeatBadly (panics_test.go:") {
		t.Errorf("the error is %v", err)
	}
}

func TestAnErrorPassesThrough(t *testing.T) {
	if err := panics.Guard(func() error { return io.EOF })(); !errors.Is(err, io.EOF) {
		t.Errorf("the error is %v", err)
	}
}
