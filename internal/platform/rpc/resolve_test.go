package rpc

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/resolver"
)

// directory is both a name server and the connection that is told its answers.
type directory struct {
	resolver.ClientConn
	mu           sync.Mutex
	listed, told []string
}

func (d *directory) lookup(context.Context, string) ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.listed == nil {
		return nil, errors.New("no such host")
	}
	return slices.Clone(d.listed), nil
}

func (d *directory) ReportError(error) {}

func (d *directory) UpdateState(state resolver.State) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.told = nil
	for _, address := range state.Addresses {
		d.told = append(d.told, address.Addr)
	}
	return nil
}

func TestANameIsFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &directory{}
		poll, err := pollingDNS{"queue", "1", d.lookup}.Build(resolver.Target{}, d, resolver.BuildOptions{})
		if err != nil {
			t.Fatal(err)
		}
		defer poll.Close()
		step := func(what string, within time.Duration, listed []string, want ...string) {
			synctest.Wait()
			d.mu.Lock()
			d.listed = listed
			d.mu.Unlock()
			time.Sleep(within)
			synctest.Wait()
			d.mu.Lock()
			defer d.mu.Unlock()
			if !slices.Equal(d.told, want) {
				t.Errorf("after %s the addresses are %v, want %v", what, d.told, want)
			}
		}
		step("a long absence", time.Hour, nil)
		step("the first replica", lookupPause, []string{"10.0.0.1"}, "10.0.0.1:1")
		step("an added replica", lookupInterval, []string{"fd00::2", "10.0.0.1"}, "10.0.0.1:1", "[fd00::2]:1")
		step("a failed lookup", lookupInterval, nil, "10.0.0.1:1", "[fd00::2]:1")
		poll.ResolveNow(resolver.ResolveNowOptions{})
		step("a broken connection", lookupPause, []string{"10.0.0.3"}, "10.0.0.3:1")
	})
}
