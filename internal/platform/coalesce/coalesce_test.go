package coalesce_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/coalesce"
)

func TestRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var served [][]int
		rounds := &coalesce.Rounds[int, int]{Size: 2, Timeout: time.Minute, Serve: func(ctx context.Context, requests []int) ([]int, error) {
			served = append(served, requests)
			if requests[0] == 0 {
				<-ctx.Done()
			}
			return requests, ctx.Err()
		}}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		// The first round hangs, and the third caller gives up meanwhile.
		for i, want := range []error{context.DeadlineExceeded, nil, context.DeadlineExceeded, nil, nil} {
			ctx := t.Context()
			if i == 2 {
				ctx = impatient
			}
			go func() {
				if answer, err := rounds.Do(ctx, i); !errors.Is(err, want) || (err == nil && answer != i) {
					t.Errorf("request %d got %d, %v", i, answer, err)
				}
			}()
			synctest.Wait()
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		if got := fmt.Sprint(served); got != "[[0] [1 3] [4]]" {
			t.Errorf("the rounds were %s", got)
		}
	})
}

func TestAPanicFailsOnlyItsRound(t *testing.T) {
	rounds := &coalesce.Rounds[int, int]{Size: 1, Timeout: time.Minute, Serve: func(_ context.Context, requests []int) ([]int, error) {
		return []int{6 / requests[0]}, nil
	}}
	if _, err := rounds.Do(t.Context(), 0); !failure.Is(err, failure.InternalError) {
		t.Errorf("the round that panicked gave %v", err)
	}
	if answer, err := rounds.Do(t.Context(), 2); answer != 3 || err != nil {
		t.Errorf("the next round gave %d, %v", answer, err)
	}
}
