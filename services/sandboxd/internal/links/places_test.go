package links

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// takeAll takes places until one would have to be waited for.
func takeAll(t *testing.T, p places) (releases []func()) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	for {
		release, err := p.take(ctx)
		if err != nil {
			return releases
		}
		releases = append(releases, release)
	}
}

func TestComputersShareConnectionsButKeepTheirOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := make(chan struct{}, 20)
		ports := []places{newPlaces(16, shared), newPlaces(16, shared), newPlaces(16, shared)}
		var first []func()
		for i, want := range []int{16, 8, 2} {
			taken := takeAll(t, ports[i])
			if len(taken) != want {
				t.Errorf("computer %d got %d connections, want %d", i, len(taken), want)
			}
			if i == 0 {
				first = taken
			}
		}
		for _, release := range first {
			release()
		}
		if more := takeAll(t, ports[2]); len(more) != 14 {
			t.Errorf("the last computer got %d more when the first had ended, want 14", len(more))
		}
	})
}
