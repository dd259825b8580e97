//go:build integration && failpoints

package chaos

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

// reached waits until the model holds a request, and reports whether it did.
func (c *cluster) reached(hold string) bool {
	select {
	case <-c.model.Held(hold):
		return true
	case <-time.After(*patience):
		c.t.Errorf("no turn reached @hold %s", hold)
		return false
	}
}

// caughtCoordinator waits for an armed coordinator to act.
func (c *cluster) caughtCoordinator() *process {
	hit := c.victims(stack.Coordinator, *patience)
	if len(hit) != 1 {
		c.t.Fatalf("%d coordinators reached the step, not one", len(hit))
	}
	return hit[0]
}

// unharmed follows runs, which must complete at their first attempt.
func (c *cluster) unharmed(s *story, by string, entries ...*entry) {
	for _, e := range entries {
		c.follow(s, e)
		if !e.completed() || e.run.GetAttempt() != 1 {
			c.t.Errorf("%s cost a turn: %v", by, e.run)
		}
	}
}

func (c *cluster) finish(s *story) {
	c.close(s)
	c.check()
}

func TestTurnOutlivesEveryService(t *testing.T) {
	c := newCluster(t, lease)
	s := c.newStory(coder)
	midTurn := func(name string, repeatsCall bool, disturb func()) {
		e := c.submit(s, "\n@say Half.\n@hold "+name)
		if !c.reached(name) {
			return
		}
		disturb()
		c.model.Release(name)
		c.unharmed(s, name, e)
		calls := slices.DeleteFunc(c.model.Requests(), func(r model.Request) bool { return !strings.HasPrefix(r.Prompt(), e.task.token+"\n") })
		if !repeatsCall && len(calls) != 2 {
			t.Errorf("%s: the model was called %d times, not twice", name, len(calls))
		}
	}
	for _, service := range stack.Services {
		midTurn("killing-"+service, service == stack.Sandboxd, func() {
			for _, p := range c.replicas[service] {
				p.kill()
			}
			for _, p := range c.replicas[service] {
				p.start()
			}
		})
	}
	midTurn("restarting-postgres", false, func() { c.restartPostgres(nil) })
	midTurn("a-rolling-restart", true, func() {
		for _, p := range c.processes() {
			p.stop()
			p.start()
		}
	})
	c.finish(s)
}

// The stalled coordinator wakes while its successor is in the middle of this turn or the next.
func TestStalledCoordinatorIsFenced(t *testing.T) {
	c := newCluster(t, lease)
	s := c.newStory(coder)
	for _, at := range []struct {
		step
		turnIsOver bool
	}{
		{step{stack.Coordinator, failpoint.Create, ""}, false},
		{step{stack.Coordinator, failpoint.Commit, "begin turn"}, false},
		{step{stack.Coordinator, failpoint.Start, ""}, false},
		{step{stack.Coordinator, failpoint.Commit, "append"}, false},
		{step{stack.Coordinator, failpoint.Capture, ""}, true},
		{step{stack.Coordinator, failpoint.Publish, ""}, true},
		{step{stack.Coordinator, failpoint.Commit, "publish"}, true},
	} {
		hold := strings.ReplaceAll(at.String(), " ", "-")
		c.arm(at.step, failpoint.Stall)
		var entries []*entry
		if at.turnIsOver {
			entries = append(entries, c.submit(s, ""))
		}
		entries = append(entries, c.submit(s, "\n@hold "+hold))
		stale := c.caughtCoordinator()
		adopted := eventually(func() bool {
			return c.count("SELECT count(*) FROM turnstead.tickets WHERE run_id = $1 AND adoptions > 0 AND NOT ready", entries[0].ids[0]) == 1
		})
		if !adopted || !c.reached(hold) {
			t.Fatalf("%v: the run was not adopted", at)
		}
		stale.mend(failpoint.Stall)
		eventually(func() bool {
			return strings.Contains(stale.server.Log(), `given up" service=coordinator run=`+entries[0].ids[0])
		})
		c.model.Release(hold)
		c.unharmed(s, "a stall at "+at.String(), entries...)
	}
	c.finish(s)
}

// A cancel that lands between capture and publish wins, and a crash just after the publish loses nothing.
func TestPublishIsOneStep(t *testing.T) {
	c := newCluster(t, 10*lease)
	s := c.newStory(coder)
	c.arm(step{stack.Coordinator, failpoint.Publish, ""}, failpoint.Stall)
	late := c.submit(s, "")
	holder := c.caughtCoordinator()
	c.cancel(late)
	holder.mend(failpoint.Stall)
	c.follow(s, late)
	if late.run.GetStatus() != apiv1.RunStatus_RUN_STATUS_CANCELLED {
		t.Errorf("the cancel did not hold: %v", late.run)
	}

	c.arm(step{stack.Coordinator, failpoint.Committed, "publish"}, failpoint.Kill)
	published := c.submit(s, "")
	c.caughtCoordinator().mend(failpoint.Kill)
	c.unharmed(s, "a crash after the publish", published)
	c.finish(s)
}

func TestDamageIsNeverRunOn(t *testing.T) {
	c := newCluster(t, lease)
	s := c.newStory(coder)
	c.unharmed(s, "nothing", c.submit(s, ""))
	repair := c.damage(s)
	c.follow(s, c.submit(s, ""))
	repair()
	c.unharmed(s, "damage that was repaired", c.submit(s, ""))
	c.finish(s)
}

// BenchmarkAdoption reports the longest silence in a stream whose coordinator gets a signal, with the default lease.
func BenchmarkAdoption(b *testing.B) {
	c := newCluster(b, 15*time.Second)
	for name, signal := range map[string]syscall.Signal{"SIGKILL": syscall.SIGKILL, "SIGTERM": syscall.SIGTERM} {
		b.Run(name, func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				longest = max(longest, c.silenceAfter(signal))
			}
			b.ReportMetric(float64(longest.Milliseconds()), "worst-ms")
		})
	}
}

func (c *cluster) silenceAfter(signal syscall.Signal) (longest time.Duration) {
	ctx, gateway := c.t.Context(), c.gateways[0]
	holder, successor := c.replicas[stack.Coordinator][0], c.replicas[stack.Coordinator][1]
	successor.stop()
	run := must(gateway.Submit(ctx, &apiv1.CreateRunRequest{AgentId: "coder", Command: &apiv1.Command{Script: "while sleep 0.01; do echo; done"}}))
	const signalAt, eventsAfter = 10, 100
	var last time.Time
	for event, err := range gateway.Watch(ctx, run.GetId(), 0) {
		must(0, err)
		if event.GetIndex() == 0 {
			successor.start()
		} else if event.GetIndex() > signalAt {
			longest = max(longest, time.Since(last))
		}
		last = time.Now()
		if event.GetIndex() == signalAt {
			holder.server.Signal(signal)
		} else if event.GetIndex() == signalAt+eventsAfter {
			break
		}
	}
	must(gateway.Runs.CancelRun(ctx, &apiv1.CancelRunRequest{RunId: run.GetId()}))
	holder.kill()
	holder.start()
	return longest
}
