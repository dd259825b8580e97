package rpc_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/rpc"
)

func TestRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, last := range []error{nil, failure.New(failure.LeaseLost, "lost")} {
			calls := 0
			err := rpc.Retry(t.Context(), time.Minute, func() error {
				calls++
				if calls < 3 {
					return io.EOF
				}
				return last
			})
			if !errors.Is(err, last) || calls != 3 {
				t.Errorf("got %v after %d calls, want %v after 3", err, calls, last)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		// Patience ends the first, and the context the second.
		for _, patience := range []time.Duration{time.Minute, time.Hour} {
			began := time.Now()
			err := rpc.Retry(ctx, patience, func() error { return io.EOF })
			if took := time.Since(began); !errors.Is(err, io.EOF) || (took-time.Minute).Abs() > time.Second {
				t.Errorf("patience %v: got %v after %v, want a minute", patience, err, took)
			}
		}
	})
}

func TestIsLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:1": true, "LocalHost": true, "[::1]": true, "[::1]:1": true,
		"": false, ":1": false, "0.0.0.0:1": false, "localhost.example.com": false, "127.0.0.1.example.com:1": false,
	} {
		if got := rpc.IsLoopback(address); got != want {
			t.Errorf("IsLoopback(%q) = %v", address, got)
		}
	}
}
