package auth

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestKeysAreRefreshedAfterARefreshThatPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetches := 0
		keys, err := keepFresh(t.Context(), func(context.Context) (jwt.Keyfunc, error) {
			fetches++
			if fetches == 2 {
				panic("a bug")
			}
			return fixed(fetches), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for hour, want := range []int{1, 1, 3} {
			synctest.Wait()
			if got, _ := keys(nil); got != want {
				t.Errorf("after %d hours, the keys are those of fetch %v, want %d", hour, got, want)
			}
			// The clock is synctest's, so this takes no time.
			<-time.After(keyRefreshInterval)
		}
	})
}
