package background_test

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnstead/turnstead/internal/platform/background"
)

func TestEveryLogsASeriesOfFailuresOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3500*time.Millisecond)
		defer cancel()
		var log strings.Builder
		results, wake := []error{io.EOF, io.EOF, nil, io.EOF, io.EOF}, make(chan struct{}, 1)
		wake <- struct{}{}
		background.Every(ctx, slog.New(slog.NewTextHandler(&log, nil)), "sweep", time.Second, wake, func(context.Context) (err error) {
			err, results = results[0], results[1:]
			return err
		})
		if len(results) != 0 || strings.Count(log.String(), "cannot sweep") != 2 {
			t.Errorf("%d calls were not made; the log is %q", len(results), log.String())
		}
	})
}

func TestEveryLogsALongFailureNowAndThenAndItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var log strings.Builder
		mended := time.Now().Add(150 * time.Second)
		background.Every(ctx, slog.New(slog.NewTextHandler(&log, nil)), "sweep", time.Second, nil, func(context.Context) error {
			if time.Now().Before(mended) {
				return io.EOF
			}
			return nil
		})
		text := log.String()
		if strings.Count(text, "\n") != 4 || strings.Count(text, "still cannot sweep") != 2 || !strings.Contains(text, `"can sweep again" after=2m30s`) {
			t.Errorf("the log is %q", text)
		}
	})
}

func TestAPanicEndsOnlyItsRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		rounds := 0
		background.Every(ctx, slog.New(slog.DiscardHandler), "sweep", time.Second, nil, func(context.Context) error {
			rounds++
			panic("a bug")
		})
		if rounds != 3 {
			t.Errorf("the job ran %d times, want 3", rounds)
		}
	})
}
