//go:build integration && failpoints

package sandboxd_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
)

func TestCreateIsRepeatedAfterAFailedEnrolment(t *testing.T) {
	c := newWorld(t).record()
	var failed atomic.Bool
	defer failpoint.Arm(failpoint.Enrol, func(_ context.Context, session string) error {
		if session == c.sessionID() && !failed.Swap(true) {
			return errors.New("injected")
		}
		return nil
	})()
	err := c.create()
	if _, final := failure.From(err); err == nil || final {
		t.Fatalf("got %v, want an error that may be repeated", err)
	}
	id := c.inspect().ID
	check(t, c.create())
	if c.inspect().ID != id {
		t.Error("the repeat made another container")
	}
}

func TestFreezingGoesOnAfterAPanic(t *testing.T) {
	c := newWorld(t).computer()
	panicked := make(chan struct{})
	var fired atomic.Bool
	defer failpoint.Arm(failpoint.Freeze, func(_ context.Context, session string) error {
		if session == c.sessionID() && !fired.Swap(true) {
			close(panicked)
			panic("injected")
		}
		return nil
	})()
	c.setPhase("idle")
	<-panicked
	wantText(t, c.turn("@say still here").GetContent(), "still here")
	c.setPhase("idle")
	c.awaitFrozen()
}

func TestLateFreezeFromAnotherSandboxd(t *testing.T) {
	w := newWorld(t)
	c := w.computer()
	decided := make(chan struct{})
	proceed := make(chan struct{})
	announce := sync.OnceFunc(func() { close(decided) })
	defer failpoint.Arm(failpoint.Freeze, func(ctx context.Context, session string) error {
		if session == c.sessionID() {
			announce()
			select {
			case <-proceed:
			case <-ctx.Done():
			}
		}
		return nil
	})()
	c.setPhase("idle")
	<-decided

	w.replica = w.start(key)
	c.begin("@hold gate\n@run true\n@say done")
	c.awaitHold("gate")
	id := c.inspect().ID
	changes, failed := w.docker.Events(t.Context(), events.ListOptions{
		Since: "1", Filters: filters.NewArgs(filters.Arg("container", id), filters.Arg("event", "unpause")),
	})
	// No call is waiting, so only the freezer itself can undo this.
	close(proceed)
	select {
	case <-changes:
	case err := <-failed:
		t.Fatal(err)
	}
	w.model.Release("gate")
	check(t, c.finish().err())
}
